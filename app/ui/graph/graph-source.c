/* Which graph the page shows, and the jobs that trace it and lay it out. */
#include "ui/graph/graph-page-private.h"

#include <glib/gi18n.h>

typedef struct {
  TsGraphPage *self;
  TsTrace *trace;
  TsStep *step;
  TsGraphOptions options;
  GCancellable *cancellable;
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

  job->diagram = ts_diagram_new (job->trace, &job->options, job->cancellable, error);
  return job->diagram != NULL;
}

static void
end_layout (gpointer data, const GError *error)
{
  LayoutJob *job = data;
  TsGraphPage *self = job->self;

  if (job->cancellable != self->laying_out)
    return;
  g_clear_object (&self->laying_out);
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
  g_object_unref (job->cancellable);
  g_clear_pointer (&job->diagram, ts_diagram_unref);
  g_free (job);
}

/* One at a time, and then the newest, so that a run that plays cannot starve it. */
void
ts_graph_page_lay_out (TsGraphPage *self)
{
  static const TsJobKind kind = { TS_LANE_VIEW, lay_out, end_layout, free_layout_job };

  self->needs_layout = self->trace && self->laying_out;
  if (!self->trace || self->laying_out)
    return;

  LayoutJob job = { self, ts_trace_ref (self->trace), self->step ? ts_step_ref (self->step) : NULL,
                    ts_graph_page_get_options (self), g_cancellable_new () };
  self->laying_out = g_object_ref (job.cancellable);
  ts_jobs_start (ts_document_get_jobs (self->document), &kind, self, g_memdup2 (&job, sizeof job),
                 _ ("Laying out the graph"), job.cancellable);
}

static void
set_trace (TsGraphPage *self, TsTrace *trace, TsStep *step)
{
  g_clear_pointer (&self->trace, ts_trace_unref);
  g_clear_pointer (&self->step, ts_step_unref);
  self->trace = trace ? ts_trace_ref (trace) : NULL;
  self->step = step ? ts_step_ref (step) : NULL;
  if (!trace) {
    g_cancellable_cancel (self->laying_out);
    g_clear_object (&self->laying_out);
  }
  ts_graph_page_lay_out (self);
}

/* The root is the first entry. */
static void
trace_variable (GTask *task, TsScope *s, gpointer data)
{
  GPtrArray *entries = data;
  g_autoptr (TsTracer) tracer = ts_tracer_new ();
  GError *error = NULL;

  for (guint i = 1; i < entries->len; i++)
    if (!g_str_equal (ts_entry_get_name (entries->pdata[i]), "_"))
      ts_tracer_name (tracer, ts_entry_get_name (entries->pdata[i]),
                      ts_entry_get_variable (entries->pdata[i]));

  TsTrace *trace = ts_tracer_finish (tracer, ts_entry_get_variable (entries->pdata[0]),
                                     g_task_get_cancellable (task), &error);
  if (!trace) {
    g_task_return_error (task, error);
    return;
  }
  ts_journal_annotate (ts_document_get_journal (g_task_get_source_object (task)), trace);
  g_task_return_pointer (task, trace, (GDestroyNotify) ts_trace_unref);
}

static void
on_traced (GObject *document, GAsyncResult *result, gpointer data)
{
  g_autoptr (TsGraphPage) self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (TsTrace) trace = g_task_propagate_pointer (G_TASK (result), &error);

  if (trace)
    set_trace (self, trace, NULL);
  else if (ts_error_is_news (error))
    ts_graph_page_say (self, _ ("The Graph Is Not Drawn"), error->message);
}

static void
show_variable (TsGraphPage *self)
{
  GListModel *variables = ts_document_get_variables (self->document);
  GPtrArray *entries = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < g_list_model_get_n_items (variables); i++) {
    TsEntry *entry = g_list_model_get_item (variables, i);

    g_ptr_array_add (entries, entry);
    if (g_str_equal (ts_entry_get_name (entry), self->variable))
      g_ptr_array_insert (entries, 0, g_object_ref (entry));
  }
  self->tracing = g_cancellable_new ();
  ts_document_run_async (self->document, trace_variable, entries,
                         (GDestroyNotify) g_ptr_array_unref, self->tracing, on_traced,
                         g_object_ref (self));
}

static void
show_step (TsGraphPage *self)
{
  TsStep *step = ts_training_get_step (self->training);
  TsRun *run = ts_training_get_run (self->training);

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
  gtk_widget_set_visible (GTK_WIDGET (self->transport),
                          !self->variable
                              && (ts_training_get_run (self->training)
                                  || *ts_training_get_recipe (self->training)->script));
  ts_training_set_watched (self->training, true, is_mapped && !self->variable);

  g_cancellable_cancel (self->tracing);
  g_clear_object (&self->tracing);
  if (is_mapped)
    (self->variable ? show_variable : show_step) (self);
}

void
ts_graph_page_choose (TsGraphPage *self, const char *variable)
{
  if (g_strcmp0 (variable, self->variable) != 0) {
    g_free (self->variable);
    self->variable = g_strdup (variable);
    self->look.selected = -1;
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
  GListModel *variables = ts_document_get_variables (self->document);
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
  if (ts_training_is_playing (self->training))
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

  g_signal_connect_object (self->document, "variables-changed", G_CALLBACK (on_variables_changed),
                           self, swapped);
  g_signal_connect_object (self->document, "notify::selected", G_CALLBACK (on_selected), self,
                           swapped);
  g_signal_connect_object (self->training, "step-changed", G_CALLBACK (on_step_changed), self,
                           swapped);
  g_signal_connect_object (self->training, "runs-changed", G_CALLBACK (on_runs_changed), self,
                           swapped);
  g_signal_connect_object (self->training, "halted", G_CALLBACK (on_halted), self, swapped);
  g_signal_connect_object (self->source_choice, "notify::selected", G_CALLBACK (on_source_chosen),
                           self, swapped);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (ts_graph_page_lay_out), self, swapped);
  g_signal_connect_after (self, "map", G_CALLBACK (on_variables_changed), NULL);
  g_signal_connect_after (self, "unmap", G_CALLBACK (refresh), NULL);
}
