/* Which graph the page shows: it follows its list, the selection and the transport. */
#include "ui/graph/graph-page-private.h"

static guint
find_source (TsGraphPage *self, const char *variable)
{
  for (guint i = 1; variable && i < g_list_model_get_n_items (G_LIST_MODEL (self->sources)); i++)
    if (g_str_equal (gtk_string_list_get_string (self->sources, i), variable))
      return i;
  return 0;
}

static void
refresh (TsGraphPage *self)
{
  if (find_source (self, self->source->variable) == 0)
    ts_graph_source_choose (self->source, NULL);
  self->is_listing = true;
  gtk_drop_down_set_selected (self->source_choice, find_source (self, self->source->variable));
  self->is_listing = false;
  gtk_widget_set_visible (
      GTK_WIDGET (self->transport),
      !self->source->variable
          && (ts_transport_get_run (self->training->transport)
              || *ts_recipe_editor_get_recipe (self->training->editor)->script));
  ts_graph_source_refresh (self->source, gtk_widget_get_mapped (GTK_WIDGET (self)));
}

void
ts_graph_page_choose (TsGraphPage *self, const char *variable)
{
  if (g_strcmp0 (variable, self->source->variable) != 0)
    self->next_selected = TS_SELECT_AFRESH;
  ts_graph_source_choose (self->source, variable);
  refresh (self);
}

static void
on_source_chosen (TsGraphPage *self)
{
  guint index = gtk_drop_down_get_selected (self->source_choice);

  if (!self->is_listing && index != GTK_INVALID_LIST_POSITION)
    ts_graph_page_choose (self, index ? gtk_string_list_get_string (self->sources, index) : NULL);
}

static void
on_variables_changed (TsGraphPage *self)
{
  GListModel *variables = ts_workspace_get_entries (self->document->workspace);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (guint i = 0; i < g_list_model_get_n_items (variables); i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (variables, i);
    g_strv_builder_add (builder, ts_entry_get_name (entry));
  }

  g_auto (GStrv) names = g_strv_builder_end (builder);
  self->is_listing = true;
  gtk_string_list_splice (self->sources, 1,
                          g_list_model_get_n_items (G_LIST_MODEL (self->sources)) - 1,
                          (const char *const *) names);
  self->is_listing = false;
  refresh (self);
}

/* The page follows the selection, and so what the console has just computed. */
static void
on_selected (TsGraphPage *self)
{
  TsEntry *entry = ts_document_get_selected (self->document);

  if (entry && ts_entry_get_kind (entry) == TS_ENTRY_VARIABLE) {
    on_variables_changed (self);
    ts_graph_page_choose (self, ts_entry_get_name (entry));
  }
}

static void
on_step_changed (TsGraphPage *self)
{
  if (!self->source->variable)
    refresh (self);
}

static void
on_runs_changed (TsGraphPage *self)
{
  if (ts_transport_is_playing (self->training->transport))
    ts_graph_page_choose (self, NULL);
  else
    on_step_changed (self);
}

static void
on_halted (TsGraphPage *self)
{
  ts_graph_page_choose (self, NULL);
  g_signal_emit_by_name (self, "present");
}

void
ts_graph_page_follow_sources (TsGraphPage *self)
{
  GConnectFlags swapped = G_CONNECT_SWAPPED;

  g_signal_connect_object (self->document->workspace, "changed", G_CALLBACK (on_variables_changed),
                           self, swapped);
  g_signal_connect_object (self->document, "selection-changed", G_CALLBACK (on_selected), self,
                           swapped);
  g_signal_connect_object (self->training->transport, "step-changed", G_CALLBACK (on_step_changed),
                           self, swapped);
  g_signal_connect_object (self->training, "runs-changed", G_CALLBACK (on_runs_changed), self,
                           swapped);
  g_signal_connect_object (self->training->transport, "halted", G_CALLBACK (on_halted), self,
                           swapped);
  g_signal_connect_object (self->source_choice, "notify::selected", G_CALLBACK (on_source_chosen),
                           self, swapped);

  g_signal_connect_after (self, "map", G_CALLBACK (on_variables_changed), NULL);
  g_signal_connect_after (self, "unmap", G_CALLBACK (refresh), NULL);
  on_variables_changed (self);
}
