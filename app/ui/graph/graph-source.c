#include "config.h"

#include "ui/graph/graph-source.h"

#include "common/signals.h"

#include <adwaita.h>
#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE (TsGraphSource, ts_graph_source, G_TYPE_OBJECT)

typedef struct {
  TsTrace *trace;
  TsStep *step;
  TsGraphOptions options;
  TsDiagram *diagram;
} LayoutJob;

static void
say (TsGraphSource *self, const char *title, const char *description)
{
  g_signal_emit_by_name (self, "message", title, description);
}

TsGraphOptions
ts_graph_source_get_options (TsGraphSource *self)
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
  TsGraphSource *self = owner;

  if (error)
    say (self, _ ("The Graph Is Not Drawn"), error->message);
  else
    g_signal_emit_by_name (self, "laid-out", job->diagram, job->step);
  if (self->needs_layout)
    ts_graph_source_lay_out (self);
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
ts_graph_source_lay_out (TsGraphSource *self)
{
  static const TsJobKind kind = { lay_out, end_layout, free_layout_job };

  self->needs_layout = self->trace && self->laying_out;
  if (!self->trace || self->laying_out)
    return;

  LayoutJob job = { ts_trace_ref (self->trace), self->step ? ts_step_ref (self->step) : NULL,
                    ts_graph_source_get_options (self) };
  ts_job_track (ts_jobs_start (self->training->document->jobs, TS_LANE_VIEW, &kind, self,
                               g_memdup2 (&job, sizeof job), _ ("Laying out the graph")),
                &self->laying_out);
}

static void
set_trace (TsGraphSource *self, TsTrace *trace, TsStep *step)
{
  g_clear_pointer (&self->trace, ts_trace_unref);
  g_clear_pointer (&self->step, ts_step_unref);
  self->trace = trace ? ts_trace_ref (trace) : NULL;
  self->step = step ? ts_step_ref (step) : NULL;
  if (!trace)
    ts_job_abandon (self->laying_out);
  ts_graph_source_lay_out (self);
}

/* The root is the first entry. */
typedef struct {
  GPtrArray *entries;
  TsTrace *trace;
} TraceJob;

static bool
trace_variable (TsInterpreter *interpreter, gpointer data, GError **error)
{
  TraceJob *job = data;
  GPtrArray *entries = job->entries;
  g_autoptr (TsTracer) tracer = ts_tracer_new ();

  for (guint i = 1; i < entries->len; i++)
    if (!g_str_equal (ts_entry_get_name (entries->pdata[i]), "_"))
      ts_tracer_name (tracer, ts_entry_get_name (entries->pdata[i]),
                      ts_entry_get_variable (entries->pdata[i]));

  job->trace =
      ts_tracer_finish (tracer, ts_entry_get_variable (entries->pdata[0]),
                        ts_scope_get_cancellable (ts_interpreter_get_scope (interpreter)), error);
  if (job->trace)
    ts_journal_annotate (ts_interpreter_get_journal (interpreter), job->trace);
  return job->trace != NULL;
}

static void
on_traced (gpointer self, gpointer job, const GError *error)
{
  if (error)
    say (self, _ ("The Graph Is Not Drawn"), error->message);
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
show_variable (TsGraphSource *self)
{
  static const TsWorkspaceJob kind = { trace_variable, on_traced, free_trace_job,
                                       .only_reads = true };
  GListModel *variables = ts_workspace_get_entries (self->training->document->workspace);
  GPtrArray *entries = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < g_list_model_get_n_items (variables); i++) {
    TsEntry *entry = g_list_model_get_item (variables, i);

    g_ptr_array_add (entries, entry);
    if (g_str_equal (ts_entry_get_name (entry), self->variable))
      g_ptr_array_insert (entries, 0, g_object_ref (entry));
  }
  ts_job_track (ts_workspace_start (self->training->document->workspace, &kind, self,
                                    g_memdup2 (&(TraceJob){ entries }, sizeof (TraceJob)), NULL),
                &self->tracing);
}

static void
show_step (TsGraphSource *self)
{
  TsStep *step = ts_transport_get_step (self->training->transport);
  TsRun *run = ts_transport_get_run (self->training->transport);

  if (step && step->trace && step != self->step) {
    set_trace (self, step->trace, step);
  } else if (step && step->trace) {
    g_signal_emit_by_name (self, "moved");
  } else if (!step || !self->step) {
    set_trace (self, NULL, NULL);
    if (run && ts_run_get_script (run))
      say (self, NULL, _ ("Tracing the step…"));
    else
      say (self, _ ("No Graph Yet"),
           _ ("Compute something in the console, such as relu(randn(4, 3) @ randn(3, 5)), "
              "or take a step of training"));
  }
}

void
ts_graph_source_choose (TsGraphSource *self, const char *variable)
{
  if (g_strcmp0 (variable, self->variable) == 0)
    return;
  g_free (self->variable);
  self->variable = g_strdup (variable);
  g_ptr_array_set_size (self->toggled, 0);
  set_trace (self, NULL, NULL);
}

void
ts_graph_source_refresh (TsGraphSource *self, bool is_watched)
{
  ts_transport_set_watched (self->training->transport, true, is_watched && !self->variable);
  ts_job_abandon (self->tracing);
  if (is_watched)
    (self->variable ? show_variable : show_step) (self);
}

void
ts_graph_source_toggle (TsGraphSource *self, const char *call)
{
  guint index;

  if (g_ptr_array_find_with_equal_func (self->toggled, call, g_str_equal, &index))
    g_ptr_array_remove_index (self->toggled, index);
  else
    g_ptr_array_add (self->toggled, g_strdup (call));
}

void
ts_graph_source_unfold_all (TsGraphSource *self, bool unfolds)
{
  self->unfold_all = unfolds;
  g_ptr_array_set_size (self->toggled, 0);
}

TsGraphSource *
ts_graph_source_new (TsTraining *training)
{
  TsGraphSource *self = g_object_new (TS_TYPE_GRAPH_SOURCE, NULL);

  self->training = training;
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (ts_graph_source_lay_out), self, G_CONNECT_SWAPPED);
  return self;
}

static void
ts_graph_source_finalize (GObject *object)
{
  TsGraphSource *self = TS_GRAPH_SOURCE (object);

  g_clear_pointer (&self->trace, ts_trace_unref);
  g_clear_pointer (&self->step, ts_step_unref);
  g_ptr_array_unref (self->toggled);
  g_free (self->variable);
  G_OBJECT_CLASS (ts_graph_source_parent_class)->finalize (object);
}

static void
ts_graph_source_class_init (TsGraphSourceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_graph_source_finalize;
  ts_add_signals (TS_TYPE_GRAPH_SOURCE, "moved");
  g_signal_new ("laid-out", TS_TYPE_GRAPH_SOURCE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_POINTER);
  g_signal_new ("message", TS_TYPE_GRAPH_SOURCE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 2, G_TYPE_STRING, G_TYPE_STRING);
}

static void
ts_graph_source_init (TsGraphSource *self)
{
  self->toggled = g_ptr_array_new_null_terminated (1, g_free, TRUE);
}
