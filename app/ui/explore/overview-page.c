#include "ui/explore/overview-page.h"

#include "ui/common/resources.h"
#include "ui/explore/drift-card.h"
#include "ui/explore/overview-cells.h"
#include "ui/explore/overview-table.h"

#include <glib/gi18n.h>

#define MOST_FACTS 3

struct _TsOverviewPage {
  GtkBox parent_instance;
  GtkLabel *title, *totals;
  GtkEditable *search;
  GtkButton *series_button;
  GtkProgressBar *progress;
  TsDriftCard *drift;
  TsOverviewTable *table;
  GSimpleActionGroup *actions;
  TsSource *source;
  TsFileSurvey *survey;
};

G_DEFINE_FINAL_TYPE (TsOverviewPage, ts_overview_page, GTK_TYPE_BOX)

/* A checkpoint's own numbers, such as its epoch. */
static void
append_facts (GString *text, TsFile *file)
{
  g_autoptr (GVariant) attributes = ts_file_dup_attributes (file, NULL);
  const char *name;
  GVariantIter iter;
  GVariant *value;
  int count = 0;

  for (g_variant_iter_init (&iter, attributes);
       g_variant_iter_loop (&iter, "{&sv}", &name, &value);) {
    bool is_whole = g_variant_is_of_type (value, G_VARIANT_TYPE_INT64);

    if (strpbrk (name, "./") || !(is_whole || g_variant_is_of_type (value, G_VARIANT_TYPE_DOUBLE))
        || count++ >= MOST_FACTS)
      continue;
    if (is_whole)
      g_string_append_printf (text, " · %s %" G_GINT64_FORMAT, name, g_variant_get_int64 (value));
    else
      g_string_append_printf (text, " · %s %.4g", name, g_variant_get_double (value));
  }
}

static void
update (TsOverviewPage *self)
{
  const TsOverview *overview = self->survey->overview;
  const TsOverviewRow *root = overview->root;
  double fraction = ts_file_survey_get_fraction (self->survey);
  g_autofree char *size = ts_format_count (root->size),
                  *bad = ts_format_count ((double) root->figures.bad);
  g_autofree char *series = g_strdup_printf (_ ("Across %u Files"), self->survey->n_series);
  g_autoptr (GString) text = g_string_new (NULL);

  if (overview->n_files > 0)
    g_string_printf (text, ngettext ("%ld file of ", "%ld files of ", overview->n_files),
                     (long) overview->n_files);
  g_string_append_printf (text, _ ("%u tensors · %s values"), root->n_tensors, size);
  if (root->figures.bad > 0)
    g_string_append_printf (text, _ (" · %s NaN or Inf"), bad);
  append_facts (text, overview->file);
  gtk_label_set_text (self->totals, text->str);
  gtk_progress_bar_set_fraction (self->progress, fraction);
  gtk_widget_set_opacity (GTK_WIDGET (self->progress), fraction < 1);
  gtk_button_set_label (self->series_button, series);
  gtk_widget_set_visible (GTK_WIDGET (self->series_button), self->survey->n_series > 1);
}

static void
show_drift (TsOverviewPage *self)
{
  g_autoptr (GPtrArray) rows = !self->survey ? NULL
                               : *gtk_editable_get_text (self->search)
                                   ? ts_overview_table_dup_found (self->table)
                                   : ts_overview_list_layers (self->survey->overview);

  /* A weight's name also finds its moments, which move far more. */
  for (guint i = rows && rows->len && !((TsOverviewRow *) rows->pdata[0])->weight ? rows->len : 0;
       i-- > 0;)
    if (((TsOverviewRow *) rows->pdata[i])->weight)
      g_ptr_array_remove_index (rows, i);
  ts_drift_card_show (self->drift, self->survey, rows);
}

static void
on_search (TsOverviewPage *self)
{
  ts_overview_table_set_search (self->table, gtk_editable_get_text (self->search));
  show_drift (self);
}

static void
on_mapped (TsOverviewPage *self)
{
  if (self->survey)
    ts_file_survey_set_wanted (self->survey, gtk_widget_get_mapped (GTK_WIDGET (self)));
}

void
ts_overview_page_show (TsOverviewPage *self, TsSource *source)
{
  TsFile *file = source ? source->file : NULL;

  if (file == (self->survey ? self->survey->overview->file : NULL))
    return;
  if (source != self->source) {
    gtk_editable_set_text (self->search, "");
    ts_overview_table_set_search (self->table, "");
  }
  g_set_object (&self->source, source);
  g_clear_object (&self->survey);
  self->survey = file ? ts_file_survey_new (file) : NULL;
  ts_overview_table_set_survey (self->table, self->survey);
  show_drift (self);
  if (!file)
    return;
  gtk_label_set_text (self->title, source->name);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->series_button), "s", source->id);
  g_signal_connect_object (self->survey, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  on_mapped (self);
}

TsSource *
ts_overview_page_get_source (TsOverviewPage *self)
{
  return self->source;
}

static void
on_chosen (TsOverviewPage *self, const TsMember *member)
{
  GListModel *entries = G_LIST_MODEL (self->source->entries);

  for (guint i = 0; i < g_list_model_get_n_items (entries); i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (entries, i);

    if (ts_entry_get_member (entry) == member) {
      g_signal_emit_by_name (self, "chosen", entry);
      return;
    }
  }
}

static void
on_sort (GSimpleAction *action, GVariant *key, gpointer self)
{
  ts_overview_table_sort (TS_OVERVIEW_PAGE (self)->table, g_variant_get_string (key, NULL));
}

/* Modules show only in the file's order. */
static void
on_fold (GSimpleAction *action, GVariant *state, gpointer data)
{
  TsOverviewPage *self = data;

  g_simple_action_set_state (action, state);
  gtk_editable_set_text (self->search, "");
  ts_overview_table_sort (self->table, "");
  ts_overview_table_set_folded (self->table, g_variant_get_boolean (state));
}

static void
ts_overview_page_finalize (GObject *object)
{
  TsOverviewPage *self = TS_OVERVIEW_PAGE (object);

  g_clear_object (&self->survey);
  g_clear_object (&self->source);
  g_object_unref (self->actions);
  G_OBJECT_CLASS (ts_overview_page_parent_class)->finalize (object);
}

static void
ts_overview_page_class_init (TsOverviewPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_overview_page_finalize;
  g_signal_new ("chosen", TS_TYPE_OVERVIEW_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, TS_TYPE_ENTRY);
  g_type_ensure (TS_TYPE_DRIFT_CARD);
  g_type_ensure (TS_TYPE_OVERVIEW_TABLE);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               TS_RESOURCES "/explore/overview-page.ui");
  gtk_widget_class_bind_template_child (widget_class, TsOverviewPage, title);
  gtk_widget_class_bind_template_child (widget_class, TsOverviewPage, totals);
  gtk_widget_class_bind_template_child (widget_class, TsOverviewPage, search);
  gtk_widget_class_bind_template_child (widget_class, TsOverviewPage, series_button);
  gtk_widget_class_bind_template_child (widget_class, TsOverviewPage, progress);
  gtk_widget_class_bind_template_child (widget_class, TsOverviewPage, drift);
  gtk_widget_class_bind_template_child (widget_class, TsOverviewPage, table);
}

static void
ts_overview_page_init (TsOverviewPage *self)
{
  static const GActionEntry actions[] = { { "sort", on_sort, "s" },
                                          { "fold", .state = "false", .change_state = on_fold } };

  gtk_widget_init_template (GTK_WIDGET (self));

  g_autoptr (GPropertyAction) search = g_property_action_new ("search", self->search, "text");
  self->actions = g_simple_action_group_new ();
  g_action_map_add_action (G_ACTION_MAP (self->actions), G_ACTION (search));
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), actions, G_N_ELEMENTS (actions),
                                   self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "overview", G_ACTION_GROUP (self->actions));
  g_signal_connect_object (self->search, "search-changed", G_CALLBACK (on_search), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->table, "chosen", G_CALLBACK (on_chosen), self);
  g_signal_connect_after (self, "map", G_CALLBACK (on_mapped), NULL);
  g_signal_connect_after (self, "unmap", G_CALLBACK (on_mapped), NULL);
}
