#include "ui/train/script-diff.h"

#include "jobs/worker.h"
#include "ui/common/resources.h"

#include <glib/gi18n.h>

struct _TsScriptDiff {
  AdwBin parent_instance;
  TsTraining *training;
  GtkDropDown *choice;
  GtkStringList *others;
  GtkTextBuffer *buffer;
  TsWorker worker;
  char *run_name; /* for which the choice was made */
  bool is_listing;
};

G_DEFINE_FINAL_TYPE (TsScriptDiff, ts_script_diff, ADW_TYPE_BIN)

typedef struct {
  TsRun *before, *after;
  char *lines;
} Comparison;

static bool
compare (gpointer data, const TsMonitor *monitor, GError **error)
{
  Comparison *job = data;

  job->lines = ts_scripts_compare (ts_run_get_script (job->before), ts_run_get_script (job->after));
  return true;
}

/* "@@ -3,5 +3,6 @@ forward" becomes "Line 3, in forward". */
static char *
describe_heading (const char *line)
{
  const char *owner = strstr (line + 2, "@@") + 2;
  long number = (long) g_ascii_strtoll (strchr (line, '+') + 1, NULL, 10);

  return *owner ? g_strdup_printf (_ ("Line %ld, in %s"), number, owner + 1)
                : g_strdup_printf (_ ("Line %ld"), number);
}

static void
show_lines (gpointer owner, gpointer data, const GError *error)
{
  GtkTextBuffer *buffer = TS_SCRIPT_DIFF (owner)->buffer;
  g_auto (GStrv) lines = g_strsplit (((Comparison *) data)->lines ?: "", "\n", -1);
  GtkTextIter end;

  gtk_text_buffer_set_text (buffer, lines[0] ? "" : _ ("Only the ends of their lines differ."), -1);
  gtk_text_buffer_get_end_iter (buffer, &end);
  for (char **line = lines; *line && **line; line++) {
    g_autofree char *text = **line == '@' ? describe_heading (*line) : g_strdup (*line);

    if (line > lines)
      gtk_text_buffer_insert (buffer, &end, "\n", 1);
    gtk_text_buffer_insert_with_tags_by_name (buffer, &end, text, -1,
                                              **line == '@'   ? "heading"
                                              : **line == '+' ? "added"
                                              : **line == '-' ? "removed"
                                                              : NULL,
                                              NULL);
  }
}

static void
free_comparison (gpointer data)
{
  Comparison *job = data;

  ts_run_unref (job->before);
  ts_run_unref (job->after);
  g_free (job->lines);
  g_free (job);
}

static const char *
get_chosen_name (TsScriptDiff *self)
{
  GtkStringObject *item = gtk_drop_down_get_selected_item (self->choice);

  return item ? gtk_string_object_get_string (item) : NULL;
}

static void
on_chosen (TsScriptDiff *self)
{
  static const TsJobKind kind = { compare, show_lines, free_comparison };
  TsRun *run = ts_transport_get_run (self->training->transport);
  TsRun *other =
      self->is_listing ? NULL : ts_run_list_find (self->training->runs, get_chosen_name (self));

  if (run && other)
    ts_worker_start (
        &self->worker, &kind, self,
        g_memdup2 (&(Comparison){ ts_run_ref (other), ts_run_ref (run) }, sizeof (Comparison)));
}

static void
update (TsScriptDiff *self)
{
  GPtrArray *runs = ts_run_list_get_runs (self->training->runs);
  TsRun *run = ts_transport_get_run (self->training->transport);
  const char *script = run ? ts_run_get_script (run) : NULL;
  g_autofree char *name = script ? ts_run_dup_name (run) : NULL;
  g_autofree char *wanted =
      !script ? NULL
              : g_strdup (g_strcmp0 (name, self->run_name) == 0 ? get_chosen_name (self)
                                                                : ts_run_get_parent (run, NULL));
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  guint chosen = 0;

  for (guint i = runs->len; script && i-- > 0;)
    if (ts_run_get_script (runs->pdata[i])
        && !g_str_equal (ts_run_get_script (runs->pdata[i]), script))
      g_ptr_array_add (names, ts_run_dup_name (runs->pdata[i]));
  if (!wanted || !g_ptr_array_find_with_equal_func (names, wanted, g_str_equal, &chosen))
    chosen = 0;

  self->is_listing = true;
  gtk_string_list_splice (self->others, 0, g_list_model_get_n_items (G_LIST_MODEL (self->others)),
                          (const char *const *) names->pdata);
  gtk_drop_down_set_selected (self->choice, chosen);
  self->is_listing = false;
  g_free (self->run_name);
  self->run_name = g_steal_pointer (&name);
  gtk_widget_set_visible (GTK_WIDGET (self), names->len > 0);
  on_chosen (self);
}

void
ts_script_diff_attach (TsScriptDiff *self, TsTraining *training)
{
  self->training = training;
  g_signal_connect_object (training, "runs-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->choice, "notify::selected", G_CALLBACK (on_chosen), self,
                           G_CONNECT_SWAPPED);
  update (self);
}

static void
ts_script_diff_finalize (GObject *object)
{
  g_free (TS_SCRIPT_DIFF (object)->run_name);
  G_OBJECT_CLASS (ts_script_diff_parent_class)->finalize (object);
}

static void
ts_script_diff_class_init (TsScriptDiffClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_script_diff_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/train/script-diff.ui");
  gtk_widget_class_bind_template_child (widget_class, TsScriptDiff, choice);
  gtk_widget_class_bind_template_child (widget_class, TsScriptDiff, others);
  gtk_widget_class_bind_template_child (widget_class, TsScriptDiff, buffer);
}

static void
ts_script_diff_init (TsScriptDiff *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_text_buffer_create_tag (self->buffer, "heading", "weight", PANGO_WEIGHT_BOLD,
                              "pixels-above-lines", 4, NULL);
  gtk_text_buffer_create_tag (self->buffer, "added", "paragraph-background",
                              "rgba(46, 194, 126, 0.22)", NULL);
  gtk_text_buffer_create_tag (self->buffer, "removed", "paragraph-background",
                              "rgba(224, 27, 36, 0.17)", NULL);
}
