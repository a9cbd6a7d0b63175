/* Which graph the page shows, and the jobs that trace it and lay it out. */
#include "ui/graph/graph-page-private.h"

#include <glib/gi18n.h>

typedef struct {
  TsTrace *trace;
  TsStep *step;
  TsGraphOptions options;
  TsDiagram *diagram;
} LayoutJob;

TsGraphOptions
ts_graph_page_get_options (TsGraphPage *self)
{
  return (TsGraphOptions){ self->unfold_all,
                           (const char *const *) g_strdupv ((char **) self->toggled->pdata),
                           adw_style_manager_get_dark (adw_style_manager_get_default ()) };
}

static bool
lay_out (gpointer data, const TsMonitor *monitor, GError **error)
{
  LayoutJob *job = data;

  job->diagram = ts_diagram_new (job->trace, &job->options, monitor->cancellable, error);
  return job->diagram != NULL;
}

static void
end_layout (gpointer owner, gpointer data, const GError *error)
{
  LayoutJob *job = data;
  TsGraphPage *self = owner;

  if (error)
    ts_graph_page_say (self, _ ("The Graph Is Not Drawn"), error->message);
  else
    ts_graph_page_set_diagram (self, job->diagram, job->step);
  if (self->needs_layout)
    ts_graph_page_lay_out (self);
}

static void
free_layout_job (gpointer data)
{
  LayoutJob *job = data;

  ts_trace_unref (job->trace);
  g_clear_pointer (&job->step, ts_step_unref);
  g_strfreev ((char **) job->options.toggled);

  g_clear_pointer (&job->diagram, ts_diagram_unref);
  g_free (job);
}

/* One at a time, and then the newest, so that a run that plays cannot starve it. */
void
ts_graph_page_lay_out (TsGraphPage *self)
{
  static const TsJobKind kind = { lay_out, end_layout, free_layout_job };

  self->needs_layout = self->trace && self->laying_out;
  if (!self->trace || self->laying_out)
    return;

  LayoutJob job = { ts_trace_ref (self->trace), self->step ? ts_step_ref (self->step) : NULL,
                    ts_graph_page_get_options (self) };
  ts_job_track (ts_jobs_start (self->document->jobs, TS_LANE_VIEW, &kind, self,
                               g_memdup2 (&job, sizeof job), _ ("Laying out the graph")),
                &self->laying_out);
}

static void
set_trace (TsGraphPage *self, TsTrace *trace, TsStep *step)
{
  g_clear_pointer (&self->trace, ts_trace_unref);
  g_clear_pointer (&self->step, ts_step_unref);
  self->trace = trace ? ts_trace_ref (trace) : NULL;
  self->step = step ? ts_step_ref (step) : NULL;
  if (!trace)
    ts_job_abandon (self->laying_out);
  ts_graph_page_lay_out (self);
}

/* The root is the first entry. */
typedef struct {
  GPtrArray *entries;
  TsTrace *trace;
} TraceJob;

static bool
trace_variable (TsKernel *kernel, gpointer data, GError **error)
{
  TraceJob *job = data;
  GPtrArray *entries = job->entries;
  g_autoptr (TsTracer) tracer = ts_tracer_new ();

  for (guint i = 1; i < entries->len; i++)
    if (!g_str_equal (ts_entry_get_name (entries->pdata[i]), "_"))
      ts_tracer_name (tracer, ts_entry_get_name (entries->pdata[i]),
                      ts_entry_get_variable (entries->pdata[i]));

  job->trace = ts_tracer_finish (tracer, ts_entry_get_variable (entries->pdata[0]),
                                 ts_scope_get_cancellable (ts_kernel_get_scope (kernel)), error);
  if (job->trace)
    ts_journal_annotate (ts_kernel_get_journal (kernel), job->trace);
  return job->trace != NULL;
}

static void
on_traced (gpointer self, gpointer job, const GError *error)
{
  if (error)
    ts_graph_page_say (self, _ ("The Graph Is Not Drawn"), error->message);
  else
    set_trace (self, ((TraceJob *) job)->trace, NULL);
}

static void
free_trace_job (gpointer data)
{
  TraceJob *job = data;

  g_ptr_array_unref (job->entries);
  g_clear_pointer (&job->trace, ts_trace_unref);
  g_free (job);
}

static void
show_variable (TsGraphPage *self)
{
  static const TsWorkspaceJob kind = { trace_variable, on_traced, free_trace_job,
                                       .only_reads = true };
  GListModel *variables = ts_workspace_get_entries (self->document->workspace);
  GPtrArray *entries = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < g_list_model_get_n_items (variables); i++) {
    TsEntry *entry = g_list_model_get_item (variables, i);

    g_ptr_array_add (entries, entry);
    if (g_str_equal (ts_entry_get_name (entry), self->variable))
      g_ptr_array_insert (entries, 0, g_object_ref (entry));
  }
  ts_job_track (ts_workspace_start (self->document->workspace, &kind, self,
                                    g_memdup2 (&(TraceJob){ entries }, sizeof (TraceJob)), NULL),
                &self->tracing);
}

static void
show_step (TsGraphPage *self)
{
  TsStep *step = ts_transport_get_step (self->training->transport);
  TsRun *run = ts_transport_get_run (self->training->transport);

  if (step && step->trace && step != self->step) {
    set_trace (self, step->trace, step);
  } else if (step && step->trace) {
    ts_graph_page_follow_move (self);
  } else if (!step || !self->step) {
    set_trace (self, NULL, NULL);
    if (run && ts_run_get_script (run))
      ts_graph_page_say (self, NULL, _ ("Tracing the step…"));
    else
      ts_graph_page_say (
          self, _ ("No Graph Yet"),
          _ ("Compute something in the console, such as relu(randn(4, 3) @ randn(3, 5)), "
             "or take a step of training"));
  }
}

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
  bool is_mapped = gtk_widget_get_mapped (GTK_WIDGET (self));

  if (find_source (self, self->variable) == 0)
    g_clear_pointer (&self->variable, g_free);
  self->is_listing = true;
  gtk_drop_down_set_selected (self->source_choice, find_source (self, self->variable));
  self->is_listing = false;
  gtk_widget_set_visible (
      GTK_WIDGET (self->transport),
      !self->variable
          && (ts_transport_get_run (self->training->transport)
              || *ts_recipe_editor_get_recipe (self->training->editor)->script));
  ts_transport_set_watched (self->training->transport, true, is_mapped && !self->variable);

  ts_job_abandon (self->tracing);
  if (is_mapped)
    (self->variable ? show_variable : show_step) (self);
}

void
ts_graph_page_choose (TsGraphPage *self, const char *variable)
{
  if (g_strcmp0 (variable, self->variable) != 0) {
    g_free (self->variable);
    self->variable = g_strdup (variable);
    self->next_selected = TS_SELECT_AFRESH;
    g_ptr_array_set_size (self->toggled, 0);
    set_trace (self, NULL, NULL);
  }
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
  if (!self->variable)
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
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (ts_graph_page_lay_out), self, swapped);
  g_signal_connect_after (self, "map", G_CALLBACK (on_variables_changed), NULL);
  g_signal_connect_after (self, "unmap", G_CALLBACK (refresh), NULL);
}
