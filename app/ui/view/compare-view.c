#include "ui/common/actions.h"
#include "ui/view/compare-view-private.h"
#include "ui/view/inspector.h"
#include "ui/view/tensor-view-private.h"
#include "ui/view/view-actions.h"

G_DEFINE_FINAL_TYPE (TsCompareView, ts_compare_view, GTK_TYPE_WIDGET)

enum { SIGNAL_KEEP_REGION, SIGNAL_MESSAGE, N_SIGNALS };
static guint signals[N_SIGNALS];

static const char *const pane_names[] = { "a", "b", "difference", "all", NULL };

GtkWidget *
ts_compare_view_new (void)
{
  return g_object_new (TS_TYPE_COMPARE_VIEW, NULL);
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

  open_row (self, ts_comparison_table_step (
                      self->table, self->open_name,
                      g_str_equal (g_action_get_name (G_ACTION (action)), "next") ? 1 : -1));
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

  g_action_group_change_action_state (G_ACTION_GROUP (self->actions), "show",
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
  g_action_group_activate_action (G_ACTION_GROUP (self->actions), "set-tolerance",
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
  ts_enable_action (self->actions, "worst", false);
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_insert_action_group (GTK_WIDGET (self), "compare", G_ACTION_GROUP (self->actions));
  show_tolerance (self);
  for (TsPane pane = 0; pane < TS_PANE_ALL; pane++) {
    TsTensorView *view = ts_tensor_pair_get_view (self->pair, pane);

    g_signal_connect_swapped (view, "keep-region", G_CALLBACK (pass_region), self);
    g_signal_connect_swapped (view, "message", G_CALLBACK (pass_message), self);
  }
}
