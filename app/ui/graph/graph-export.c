/* Writing the graph on show to a file. */
#include "render/graph/export.h"
#include "ui/common/dialogs.h"
#include "ui/graph/graph-page-private.h"

#include <glib/gi18n.h>

typedef struct {
  TsTrace *trace;
  TsGraphOptions options;
  TsColourBy colour_by;
  char *path;
} ExportJob;

static bool
write_graph (gpointer data, const TsMonitor *monitor, GError **error)
{
  ExportJob *job = data;

  return ts_graph_export (job->trace, &job->options, job->colour_by, job->path,
                          monitor->cancellable, error);
}

static void
end_export (gpointer self, gpointer job, const GError *error)
{
  TsMessages *messages = ((TsGraphPage *) self)->document->messages;

  ts_messages_report (messages, error);
  if (!error)
    ts_messages_toast (messages, "%s", _ ("Graph exported"));
}

static void
free_export (gpointer data)
{
  ExportJob *job = data;

  ts_trace_unref (job->trace);
  g_strfreev ((char **) job->options.toggled);
  g_free (job->path);
  g_free (job);
}

static void
start_export (GtkWidget *page, const char *const *paths, gpointer unused)
{
  static const TsJobKind kind = { write_graph, end_export, free_export };
  TsGraphPage *self = (TsGraphPage *) page;

  if (!self->source->trace)
    return;

  ExportJob job = { ts_trace_ref (self->source->trace), ts_graph_source_get_options (self->source),
                    self->look.colour_by, g_strdup (paths[0]) };
  ts_jobs_start (self->document->jobs, TS_LANE_FILES, &kind, self, g_memdup2 (&job, sizeof job),
                 _ ("Exporting the graph"));
}

void
ts_graph_page_export (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  const char *text = g_variant_get_string (parameter, NULL);
  g_autofree char *name = g_strconcat ("graph.", text, NULL);

  if (strchr (text, '.'))
    start_export (self, &text, NULL);
  else
    ts_choose_files (self,
                     &(TsChooser){ TS_CHOOSE_SAVE, _ ("Export Graph"), name, text,
                                   (const char *[]){ text, NULL } },
                     start_export, NULL, NULL);
}
