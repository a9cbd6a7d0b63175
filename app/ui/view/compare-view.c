#include "ui/view/compare-view-private.h"
#include "ui/view/inspector.h"
#include "ui/view/tensor-view-private.h"
#include "ui/view/view-actions.h"

#include <glib/gi18n.h>
#include <math.h>

#define PROGRESS_MS 100

G_DEFINE_FINAL_TYPE (TsCompareView, ts_compare_view, GTK_TYPE_WIDGET)

enum { SIGNAL_KEEP_REGION, SIGNAL_MESSAGE, N_SIGNALS };
static guint signals[N_SIGNALS];

static const char *const pane_names[] = { "a", "b", "difference", "all", NULL };

GtkWidget *
ts_compare_view_new (void)
{
  return g_object_new (TS_TYPE_COMPARE_VIEW, NULL);
}

static bool
is_whole_file (const TsCompareSide *side)
{
  return side->array == NULL && side->file != NULL && side->member == NULL;
}

bool
ts_compare_view_has_files (TsCompareView *self)
{
  const TsCompareSide *sides = self->sides;

  return is_whole_file (&sides[0]) && is_whole_file (&sides[1])
         && (ts_file_get_n_members (sides[0].file) != 1
             || ts_file_get_n_members (sides[1].file) != 1
             || (!ts_file_is_single (sides[0].file) && !ts_file_is_single (sides[1].file)));
}

static GSimpleAction *
get_action (TsCompareView *self, const char *name)
{
  return G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), name));
}

static char *
summarise_pair (TsCompareView *self)
{
  const TsDifference *d = &self->difference;
  char max_abs[TS_NUMBER_TEXT_SIZE], max_rel[TS_NUMBER_TEXT_SIZE], cosine[TS_NUMBER_TEXT_SIZE];

  if (!self->has_difference)
    return g_strdup (ts_worker_is_busy (&self->pair_worker) ? _ ("Comparing…") : "");
  if (d->mismatched == 0 && !(d->max_abs > 0))
    return g_strdup (_ ("Equal"));

  GString *text = g_string_new (NULL);
  g_string_printf (text, _ ("%'lld of %'lld out of tolerance"), (long long) d->mismatched,
                   (long long) d->count);
  if (d->non_finite > 0)
    g_string_append_printf (text, _ (", %'lld not finite"), (long long) d->non_finite);
  if (!isnan (d->max_abs))
    g_string_append_printf (text, _ (" · max absolute %s · max relative %s"),
                            ts_print_number (max_abs, d->max_abs, 3),
                            ts_print_number (max_rel, d->max_rel, 3));
  if (!isnan (d->cosine))
    g_string_append_printf (text, _ (" · cosine %s"), ts_print_number (cosine, d->cosine, 7));
  return g_string_free (text, FALSE);
}

static char *
summarise_files (TsCompareView *self)
{
  if (self->n_rows < 0 || ts_worker_is_busy (&self->files_worker))
    return g_strdup (ts_worker_is_busy (&self->files_worker) ? _ ("Comparing…") : "");
  if (self->n_different == 0)
    return g_strdup_printf (ngettext ("%'d tensor agrees", "All %'d tensors agree", self->n_rows),
                            self->n_rows);
  return g_strdup_printf (
      ngettext ("%'d of %'d tensors differs", "%'d of %'d tensors differ", self->n_different),
      self->n_different, self->n_rows);
}

static gboolean
show_progress (gpointer data)
{
  TsCompareView *self = data;

  gtk_progress_bar_set_fraction (self->progress,
                                 ts_worker_get_fraction (ts_worker_is_busy (&self->read_worker)
                                                             ? &self->read_worker
                                                             : &self->files_worker));
  return G_SOURCE_CONTINUE;
}

void
ts_compare_view_arrange (TsCompareView *self)
{
  bool files = ts_compare_view_has_files (self), pair = !files || self->open_name != NULL;
  bool ready = pair ? self->has_pair : self->n_rows >= 0;
  bool busy = ts_worker_is_busy (pair ? &self->read_worker : &self->files_worker);
  g_autofree char *summary = pair ? summarise_pair (self) : summarise_files (self);
  g_autofree char *heading =
      self->open_name != NULL || self->sides[0].title == NULL
          ? g_strdup (self->open_name)
          : g_strdup_printf (_ ("%s against %s"), self->sides[0].title, self->sides[1].title);

  gtk_label_set_text (self->heading, heading);
  gtk_label_set_text (self->summary, summary);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->summary), summary);
  gtk_widget_set_visible (self->row_buttons, files && pair);
  gtk_widget_set_visible (self->pair_tools, pair);
  gtk_widget_set_visible (self->search, !pair);
  gtk_stack_set_visible_child_name (self->stack, !ready ? (busy ? "progress" : "cancelled")
                                                 : pair ? "pair"
                                                        : "table");
  g_simple_action_set_enabled (get_action (self, "back"), files && pair);
  g_simple_action_set_enabled (get_action (self, "previous"),
                               ts_comparison_table_step (self->table, self->open_name, -1) != NULL);
  g_simple_action_set_enabled (get_action (self, "next"),
                               ts_comparison_table_step (self->table, self->open_name, 1) != NULL);
  g_simple_action_set_enabled (
      get_action (self, "worst"),
      pair && self->has_difference
          && (self->difference.mismatched > 0 || self->difference.max_abs > 0));

  g_clear_handle_id (&self->progress_source, g_source_remove);
  if (busy && !ready) {
    show_progress (self);
    self->progress_source = g_timeout_add (PROGRESS_MS, show_progress, self);
  }
}

static void
start (TsCompareView *self)
{
  if (ts_compare_view_has_files (self))
    ts_compare_view_compare_files (self);
  if (!ts_compare_view_has_files (self) || self->open_name != NULL)
    ts_compare_view_read_pair (self);
  ts_compare_view_arrange (self);
}

static void
clear_side (TsCompareSide *side)
{
  g_free ((char *) side->title);
  g_clear_pointer (&side->array, ts_array_unref);
  g_clear_pointer (&side->file, ts_file_unref);
  *side = (TsCompareSide){ NULL };
}

void
ts_compare_view_set_sides (TsCompareView *self, const TsCompareSide *a, const TsCompareSide *b)
{
  TsCompareSide sides[2] = { *a, *b };
  bool same = true;

  for (int i = 0; i < 2; i++) {
    sides[i].title = g_strdup (sides[i].title != NULL ? sides[i].title : "");
    same &= g_strcmp0 (sides[i].title, self->sides[i].title) == 0;
    if (sides[i].array != NULL)
      ts_array_ref (sides[i].array);
    if (sides[i].file != NULL)
      ts_file_ref (sides[i].file);
  }
  for (int i = 0; i < 2; i++) {
    clear_side (&self->sides[i]);
    self->sides[i] = sides[i];
  }

  ts_compare_view_stop (self);
  if (!same || !ts_compare_view_has_files (self))
    g_clear_pointer (&self->open_name, g_free);
  if (!same) {
    self->n_rows = -1;
    self->has_pair = self->has_difference = false;
    self->goes_to_worst = true;
    gtk_editable_set_text (GTK_EDITABLE (self->search), "");
    ts_comparison_table_set_rows (self->table, NULL);
  }
  start (self);
}

static void
open_row (TsCompareView *self, const char *name)
{
  char *copy = g_strdup (name);

  self->has_pair &= self->open_name != NULL;
  self->has_difference = false;
  g_free (self->open_name);
  self->open_name = copy;
  self->goes_to_worst = true;
  if (copy != NULL)
    ts_compare_view_read_pair (self);
  else
    ts_worker_cancel (&self->read_worker);
  ts_compare_view_arrange (self);
  gtk_widget_child_focus (copy != NULL ? self->row_buttons : GTK_WIDGET (self->table),
                          GTK_DIR_TAB_FORWARD);
}

static void
open_named (GSimpleAction *action, GVariant *name, gpointer self)
{
  if (ts_compare_view_has_files (self))
    open_row (self, name != NULL ? g_variant_get_string (name, NULL) : NULL);
}

static void
open_neighbour (GSimpleAction *action, GVariant *unused, gpointer data)
{
  TsCompareView *self = data;

  open_row (self, ts_comparison_table_step (self->table, self->open_name,
                                            action == get_action (self, "next") ? 1 : -1));
}

static void
show_pane (GSimpleAction *action, GVariant *name, gpointer data)
{
  TsCompareView *self = data;
  int pane = ts_find_name (pane_names, g_variant_get_string (name, NULL));

  if (pane < 0)
    return;
  self->pane = pane;
  g_simple_action_set_state (action, name);
  ts_tensor_pair_show (self->pair, pane);
}

static void
flip (GSimpleAction *action, GVariant *unused, gpointer data)
{
  TsCompareView *self = data;

  g_action_change_state (G_ACTION (get_action (self, "show")),
                         g_variant_new_string (self->pane == TS_PANE_A ? "b" : "a"));
}

static void
go_to_worst (GSimpleAction *action, GVariant *unused, gpointer data)
{
  TsCompareView *self = data;
  TsTensorView *view = ts_tensor_pair_get_view (self->pair, self->pane);

  ts_tensor_view_reveal (view, (TsInts){ self->difference.worst_index, self->arrays[0]->rank });
}

static void
swap (GSimpleAction *action, GVariant *unused, gpointer data)
{
  TsCompareView *self = data;
  TsCompareSide a = self->sides[0];

  self->sides[0] = self->sides[1];
  self->sides[1] = a;
  start (self);
}

static void
show_tolerance (TsCompareView *self)
{
  char text[TS_NUMBER_TEXT_SIZE];

  gtk_editable_set_text (self->rtol, ts_print_number (text, self->tolerance.rtol, 6));
  gtk_editable_set_text (self->atol, ts_print_number (text, self->tolerance.atol, 6));
}

static void
set_tolerance (GSimpleAction *action, GVariant *value, gpointer data)
{
  TsCompareView *self = data;
  TsTolerance tolerance;

  g_variant_get (value, "(dd)", &tolerance.rtol, &tolerance.atol);
  if (!(tolerance.rtol >= 0 && tolerance.atol >= 0))
    return;
  self->tolerance = tolerance;
  show_tolerance (self);
  if (ts_compare_view_has_files (self))
    ts_compare_view_compare_files (self);
  ts_compare_view_compare_pair (self);
  ts_compare_view_arrange (self);
}

static void
on_tolerance_typed (TsCompareView *self)
{
  GtkEditable *entries[] = { self->rtol, self->atol };
  double values[2];
  bool valid = true;

  for (int i = 0; i < 2; i++) {
    bool fits =
        ts_parse_typed_number (gtk_editable_get_text (entries[i]), &values[i]) && values[i] >= 0;

    (fits ? gtk_widget_remove_css_class : gtk_widget_add_css_class) (GTK_WIDGET (entries[i]),
                                                                     "error");
    valid &= fits;
  }
  if (!valid)
    return;
  gtk_menu_button_popdown (self->tolerance_button);
  g_action_activate (G_ACTION (get_action (self, "set-tolerance")),
                     g_variant_new ("(dd)", values[0], values[1]));
}

static void
cancel (GSimpleAction *action, GVariant *unused, gpointer self)
{
  ts_compare_view_stop (self);
  ts_compare_view_arrange (self);
}

static void
retry (GSimpleAction *action, GVariant *unused, gpointer self)
{
  start (self);
}

static void
on_search (TsCompareView *self, GtkEditable *entry)
{
  ts_comparison_table_search (self->table, gtk_editable_get_text (entry));
}

static void
pass_region (TsCompareView *self, TsTensor *tensor, const char *index)
{
  g_signal_emit (self, signals[SIGNAL_KEEP_REGION], 0, tensor, index);
}

static void
pass_message (TsCompareView *self, const char *text)
{
  g_signal_emit (self, signals[SIGNAL_MESSAGE], 0, text);
}

GActionGroup *
ts_compare_view_get_actions (TsCompareView *self)
{
  return G_ACTION_GROUP (self->actions);
}

static const GActionEntry entries[] = {
  { "open", open_named, "s" }, { "back", open_named }, { "previous", open_neighbour },
  { "next", open_neighbour },  { "flip", flip },       { "show", NULL, "s", "'all'", show_pane },
  { "worst", go_to_worst },    { "swap", swap },       { "set-tolerance", set_tolerance, "(dd)" },
  { "cancel", cancel },        { "retry", retry },
};

static void
ts_compare_view_dispose (GObject *object)
{
  TsCompareView *self = TS_COMPARE_VIEW (object);

  ts_compare_view_stop (self);
  g_clear_handle_id (&self->progress_source, g_source_remove);
  gtk_widget_dispose_template (GTK_WIDGET (self), TS_TYPE_COMPARE_VIEW);
  for (size_t i = 0; self->actions != NULL && i < G_N_ELEMENTS (entries); i++)
    g_action_map_remove_action (G_ACTION_MAP (self->actions), entries[i].name);
  for (int i = 0; i < 2; i++) {
    clear_side (&self->sides[i]);
    g_clear_pointer (&self->arrays[i], ts_array_unref);
  }
  g_clear_object (&self->actions);
  g_clear_pointer (&self->open_name, g_free);
  G_OBJECT_CLASS (ts_compare_view_parent_class)->dispose (object);
}

static void
ts_compare_view_class_init (TsCompareViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ts_compare_view_dispose;
  signals[SIGNAL_KEEP_REGION] =
      g_signal_new ("keep-region", TS_TYPE_COMPARE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_STRING);
  signals[SIGNAL_MESSAGE] = g_signal_new ("message", TS_TYPE_COMPARE_VIEW, G_SIGNAL_RUN_LAST, 0,
                                          NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  g_type_ensure (TS_TYPE_COMPARISON_TABLE);
  g_type_ensure (TS_TYPE_TENSOR_PAIR);
  gtk_widget_class_set_css_name (widget_class, "compareview");
  gtk_widget_class_set_layout_manager_type (widget_class, GTK_TYPE_BIN_LAYOUT);
  gtk_widget_class_set_template_from_resource (widget_class, TS_VIEW_RESOURCES "compare-view.ui");
  gtk_widget_class_bind_template_child (widget_class, TsCompareView, root);
  gtk_widget_class_bind_template_child (widget_class, TsCompareView, row_buttons);
  gtk_widget_class_bind_template_child (widget_class, TsCompareView, pair_tools);
  gtk_widget_class_bind_template_child (widget_class, TsCompareView, search);
  gtk_widget_class_bind_template_child (widget_class, TsCompareView, stack);
  gtk_widget_class_bind_template_child (widget_class, TsCompareView, heading);
  gtk_widget_class_bind_template_child (widget_class, TsCompareView, summary);
  gtk_widget_class_bind_template_child (widget_class, TsCompareView, tolerance_button);
  gtk_widget_class_bind_template_child (widget_class, TsCompareView, rtol);
  gtk_widget_class_bind_template_child (widget_class, TsCompareView, atol);
  gtk_widget_class_bind_template_child (widget_class, TsCompareView, progress);
  gtk_widget_class_bind_template_child (widget_class, TsCompareView, table);
  gtk_widget_class_bind_template_child (widget_class, TsCompareView, pair);
  gtk_widget_class_bind_template_callback (widget_class, on_search);
  gtk_widget_class_bind_template_callback (widget_class, on_tolerance_typed);
  gtk_widget_class_bind_template_callback (widget_class, open_row);
}

static void
ts_compare_view_init (TsCompareView *self)
{
  self->tolerance = TS_DEFAULT_TOLERANCE;
  self->pane = TS_PANE_ALL;
  self->n_rows = -1;
  self->actions = g_simple_action_group_new ();
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
  g_simple_action_set_enabled (get_action (self, "worst"), FALSE);
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_insert_action_group (GTK_WIDGET (self), "compare", G_ACTION_GROUP (self->actions));
  show_tolerance (self);
  for (TsPane pane = 0; pane < TS_PANE_ALL; pane++) {
    TsTensorView *view = ts_tensor_pair_get_view (self->pair, pane);

    g_signal_connect_swapped (view, "keep-region", G_CALLBACK (pass_region), self);
    g_signal_connect_swapped (view, "message", G_CALLBACK (pass_message), self);
  }
}
