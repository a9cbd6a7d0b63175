#include "ui/view/readout.h"

#include <inttypes.h>

#define PROGRESS_MS 200
#define MAX_TEXT_BYTES 400

struct _TsReadout {
  GtkBox parent_instance;

  TsViewModel *model;
  GtkLabel *value, *selection;
  GtkProgressBar *progress;
  GtkWidget *progress_box, *selection_box;
  TsWorker worker;
  guint progress_source;
  bool compact;
};

G_DEFINE_FINAL_TYPE (TsReadout, ts_readout, GTK_TYPE_BOX)

typedef struct {
  TsArray *array;
  TsSpot spot;
  int channels;
  GString *text;
  TsLabels *labels;
} Job;

/* "  ·  lat 45°N, lon 10°E" */
static void
append_positions (const Job *job)
{
  const char *separator = "  ·  ";

  for (int axis = 0; axis < job->array->rank; axis++) {
    const char *name = ts_labels_get_name (job->labels, axis);
    g_autofree char *position =
        axis != job->channels ? ts_labels_dup_position (job->labels, axis, job->spot.index[axis])
                              : NULL;

    if (position == NULL)
      continue;
    g_string_append_printf (job->text, "%s%s%s%s", separator, name ?: "", name != NULL ? " " : "",
                            position);
    separator = ", ";
  }
}

static bool
describe_element (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  const TsArray *array = job->array;
  int64_t *index = job->spot.index;
  int column_axis = ts_array_get_column_axis (array);
  const char *name = column_axis >= 0 ? ts_array_get_column_name (array, index[column_axis]) : NULL;
  const char *label = ts_array_get_label (array, index);

  g_string_append_c (job->text, '[');
  for (int axis = 0; axis < array->rank; axis++) {
    g_string_append (job->text, axis > 0 ? ", " : "");
    if (axis == job->channels)
      g_string_append_c (job->text, ':');
    else
      g_string_append_printf (job->text, "%" PRId64, index[axis]);
  }
  g_string_append_printf (job->text, "] %s%s= ", name != NULL ? name : "", name != NULL ? " " : "");
  for (int64_t i = 0; i < (job->channels >= 0 ? array->shape[job->channels] : 1); i++) {
    if (job->channels >= 0)
      index[job->channels] = i;
    ts_array_append_element (array, index, g_string_append (job->text, i > 0 ? ", " : ""));
  }
  if (label != NULL)
    g_string_append_printf (job->text, " (%s)", label);
  if (job->labels != NULL && job->labels->unit != NULL)
    g_string_append_printf (job->text, " %s", job->labels->unit);
  append_positions (job);
  if (job->text->len > MAX_TEXT_BYTES)
    g_string_truncate (job->text,
                       g_utf8_find_prev_char (job->text->str, job->text->str + MAX_TEXT_BYTES)
                           - job->text->str);
  return ts_array_verify (array, monitor, error);
}

static void
on_described (gpointer self, gpointer job, const GError *error)
{
  gtk_label_set_text (TS_READOUT (self)->value,
                      error != NULL ? error->message : ((Job *) job)->text->str);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  ts_array_unref (job->array);
  ts_labels_unref (job->labels);
  g_string_free (job->text, TRUE);
  g_free (job);
}

static void
show_element (TsReadout *self)
{
  static const TsJobKind work = { describe_element, on_described, free_job };
  const TsViewModel *model = self->model;
  const TsSpot *spot = model->pointer.is_set ? &model->pointer : &model->cursor;

  if (model->array == NULL || !spot->is_set) {
    ts_worker_cancel (&self->worker);
    gtk_label_set_text (self->value, "");
    return;
  }

  Job job = { ts_array_ref (model->array), *spot, model->spec.axes[TS_ROLE_CHANNELS],
              g_string_new (NULL), ts_labels_ref (ts_view_model_get_labels (model)) };
  ts_worker_queue (&self->worker, &work, self, g_memdup2 (&job, sizeof job));
}

static void
show_selection (TsReadout *self)
{
  TsViewModel *model = self->model;
  g_autofree char *description = NULL;
  g_autoptr (TsArray) region = !self->compact && ts_view_model_has_region (model)
                                   ? ts_plane_cut (&model->plane, &model->region, &description)
                                   : NULL;

  gtk_widget_set_visible (self->selection_box, region != NULL);
  if (region != NULL)
    gtk_label_set_text (self->selection, description);
}

/* Work that is over within one period shows no bar at all. */
static gboolean
show_progress (gpointer data)
{
  TsReadout *self = data;
  double fraction = ts_view_model_get_progress (self->model);

  gtk_widget_set_visible (self->progress_box, fraction >= 0);
  gtk_progress_bar_set_fraction (self->progress, MAX (fraction, 0));
  if (fraction < 0)
    self->progress_source = 0;
  return fraction >= 0;
}

static void
on_model_changed (TsReadout *self, TsChange changes)
{
  if (changes & (TS_CHANGE_POINTER | TS_CHANGE_SELECTION | TS_CHANGE_DATA))
    show_element (self);
  if (changes & TS_CHANGE_SELECTION)
    show_selection (self);
  if (ts_view_model_get_progress (self->model) < 0) {
    g_clear_handle_id (&self->progress_source, g_source_remove);
    gtk_widget_set_visible (self->progress_box, FALSE);
  } else if (self->progress_source == 0) {
    self->progress_source = g_timeout_add (PROGRESS_MS, show_progress, self);
  }
}

void
ts_readout_set_model (TsReadout *self, TsViewModel *model)
{
  self->model = g_object_ref (model);
  ts_view_model_follow (model, G_CALLBACK (on_model_changed), self);
}

void
ts_readout_set_compact (TsReadout *self, bool compact)
{
  self->compact = compact;
  show_selection (self);
}

const char *
ts_readout_get_text (TsReadout *self)
{
  return gtk_label_get_text (self->value);
}

static void
ts_readout_dispose (GObject *object)
{
  TsReadout *self = TS_READOUT (object);

  ts_worker_cancel (&self->worker);
  g_clear_handle_id (&self->progress_source, g_source_remove);
  g_clear_object (&self->model);
  G_OBJECT_CLASS (ts_readout_parent_class)->dispose (object);
}

static void
ts_readout_class_init (TsReadoutClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ts_readout_dispose;
  gtk_widget_class_set_css_name (widget_class, "readout");
  gtk_widget_class_set_template_from_resource (widget_class, TS_VIEW_RESOURCES "readout.ui");
  gtk_widget_class_bind_template_child (widget_class, TsReadout, value);
  gtk_widget_class_bind_template_child (widget_class, TsReadout, selection);
  gtk_widget_class_bind_template_child (widget_class, TsReadout, progress);
  gtk_widget_class_bind_template_child (widget_class, TsReadout, progress_box);
  gtk_widget_class_bind_template_child (widget_class, TsReadout, selection_box);
}

static void
ts_readout_init (TsReadout *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
