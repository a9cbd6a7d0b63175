#include "ui/view/readout.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <math.h>

#define PROGRESS_MS 200
#define MAX_TEXT_BYTES 400

struct _TsReadout {
  GtkBox parent_instance;

  TsViewModel *model;
  GtkLabel *value, *selection;
  GtkProgressBar *progress;
  GtkWidget *progress_box, *selection_box, *row_button;
  TsWorker worker;
  guint progress_source;
  bool compact;
};

G_DEFINE_FINAL_TYPE (TsReadout, ts_readout, GTK_TYPE_BOX)

typedef struct {
  TsScene *scene;
  TsSpot spot;
  int channels;
  GString *text;
  bool is_point, is_brief;
} Job;

/* "  ·  lat 45°N, lon 10°E" */
static void
append_positions (const Job *job)
{
  const char *separator = "  ·  ";

  for (int axis = 0; axis < job->scene->array->rank; axis++) {
    const TsAxisLabel *label = ts_labels_get_axis (job->scene->labels, axis);
    const char *name = label->name;
    bool only_counts = axis == job->scene->order_axis && name == NULL && label->texts == NULL;
    g_autofree char *position =
        axis != job->channels && !only_counts
            ? ts_labels_dup_position (job->scene->labels, axis, job->spot.index[axis])
            : NULL;

    if (position == NULL)
      continue;
    g_string_append_printf (job->text, "%s%s%s%s", separator, name ?: "", name != NULL ? " " : "",
                            position);
    separator = ", ";
  }
}

static void
append_value (GString *text, const TsArray *array, const int64_t *index, const char *unit)
{
  double value = 0;

  if (array->element == TS_ELEMENT_NUMBER)
    ts_array_read_line (array, index, 0, 1, TS_PART_REAL, &value);
  if (ts_is_absent (value))
    g_string_append (text, _ ("missing"));
  else
    ts_array_append_element (array, index, text);
  if (unit != NULL && !ts_is_absent (value))
    g_string_append_printf (text, " %s", unit);
}

/* An axis that shows all its indices at once has a colon. */
static void
append_index (const Job *job, uint32_t whole_axes)
{
  const TsScene *scene = job->scene;

  g_string_append_c (job->text, '[');
  for (int axis = 0; axis < scene->array->rank; axis++) {
    g_string_append (job->text, axis > 0 ? ", " : "");
    if (whole_axes >> axis & 1 || scene->projected->shape[axis] != scene->given->shape[axis])
      g_string_append_c (job->text, ':');
    else
      g_string_append_printf (job->text, "%" PRId64,
                              ts_scene_trace_index (scene, axis, job->spot.index[axis]));
  }
  g_string_append (job->text, "] ");
}

static void
append_cell (const Job *job)
{
  const TsArray *array = job->scene->array;
  const TsOverlay *overlay = job->scene->overlay;
  const char *unit = job->scene->labels != NULL ? job->scene->labels->unit : NULL;
  TsSpot spot = job->spot;
  int column_axis = ts_array_get_column_axis (array);
  const char *name =
      column_axis >= 0 ? ts_array_get_column_name (array, spot.index[column_axis]) : NULL;
  const char *label = ts_array_get_label (array, spot.index);
  int64_t count = job->channels >= 0 ? array->shape[job->channels] : 1;

  append_index (job, job->channels >= 0 ? 1U << job->channels : 0);
  g_string_append_printf (job->text, "%s%s= ", name ?: "", name != NULL ? " " : "");
  for (int64_t i = 0; i < count; i++) {
    if (job->channels >= 0)
      spot.index[job->channels] = i;
    append_value (g_string_append (job->text, i > 0 ? ", " : ""), array, spot.index,
                  i == count - 1 ? unit : NULL);
  }
  if (label != NULL)
    g_string_append_printf (job->text, " (%s)", label);
  if (overlay != NULL) {
    g_string_append_printf (job->text, "  ·  %s = ", overlay->name ?: "");
    append_value (job->text, overlay->array, job->spot.index, overlay->unit);
  }
  append_positions (job);
}

/* "[12, :]  PC 1 = 0.5, PC 2 = 3, species = setosa" */
static void
append_point (const Job *job)
{
  const TsPoints *points = job->scene->points;
  int64_t number = ts_points_find_number (points, job->scene->array, job->spot.index);
  uint32_t row_axes = UINT32_MAX;
  bool is_coloured = points->values[TS_POINT_COLOUR] != NULL;
  int first = is_coloured && job->is_brief ? TS_POINT_COLOUR : 0;

  for (int i = 0; i < points->n_axes; i++)
    row_axes &= ~(1U << points->axes[i]);
  append_index (job, row_axes);
  for (int which = first; which < (is_coloured ? 3 : 2); which++) {
    double value;

    ts_points_read (points, which, number, 1, &value);

    int64_t class = which == TS_POINT_COLOUR && points->classes.names != NULL
                        ? ts_classes_find (&points->classes, value)
                        : -1;
    g_autofree char *text = class >= 0 ? ts_dup_short_text (points->classes.names->pdata[class])
                                       : ts_axis_label_print (&points->labels[which], value);
    g_string_append_printf (job->text, "%s %s = %s", which > first ? "," : "",
                            points->labels[which].name ?: "y", text ?: "");
  }
}

static bool
describe_element (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  (job->is_point ? append_point : append_cell) (job);
  if (job->text->len > MAX_TEXT_BYTES)
    g_string_truncate (job->text,
                       g_utf8_find_prev_char (job->text->str, job->text->str + MAX_TEXT_BYTES)
                           - job->text->str);
  return ts_scene_verify (job->scene, error);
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

  ts_scene_unref (job->scene);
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

  Job job = { ts_scene_ref (model->scene),
              *spot,
              model->spec.axes[TS_ROLE_CHANNELS],
              g_string_new (NULL),
              model->spec.kind->is_cloud && model->scene->points != NULL,
              self->compact };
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
  gtk_widget_set_visible (self->row_button,
                          !self->compact && model->spec.kind->is_cloud && model->cursor.is_set);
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
  gtk_widget_class_bind_template_child (widget_class, TsReadout, row_button);
}

static void
ts_readout_init (TsReadout *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
