/* Chooses the x, y and colour of a scatter plot's points. */
#include "render/scene/work.h"

#include <math.h>

#define PADDING 0.04 /* of the plot, round the points */
#define MAX_WIDTH (1 << 20)

typedef struct {
  const TsSceneWork *work;
  TsPoints *points;
  TsArray *rows;          /* the array with its sliders first, and then the points' axis */
  int order[TS_MAX_RANK]; /* of those axes */
  int64_t width;          /* of a row */
  int column_axis;        /* along which a row lies, if there is just one; else -1 */
  int64_t columns[3];     /* that the three values come from, or -1 */
} Choice;

static void
order_axes (Choice *c)
{
  const TsViewSpec *spec = c->work->spec;
  TsArray *array = c->work->scene->array;
  int count = 0, axis = spec->axes[TS_ROLE_ROWS];

  for (int i = 0; i < array->rank; i++)
    if (ts_view_spec_has_slider (spec, i))
      c->order[count++] = i;
  c->points->n_sliders = count;
  c->order[count++] = axis;
  c->points->n_axes = count;
  c->points->count = array->shape[axis];
  for (int i = 0; i < array->rank; i++)
    if (i != axis && !ts_view_spec_has_slider (spec, i)) {
      c->width *= array->shape[i];
      c->order[count++] = i;
    }
  c->column_axis = count == c->points->n_axes + 1 ? c->order[count - 1] : -1;
  c->rows = ts_array_permute (array, c->order);
  memcpy (c->points->axes, c->order, sizeof c->order);
}

/* A column has lost one of the array's axes. */
static TsArray *
order_column (const Choice *c, TsArray *column)
{
  int order[TS_MAX_RANK];

  for (int i = 0; i < column->rank; i++)
    order[i] = c->order[i] - (c->order[i] > c->column_axis);
  return ts_array_permute (column, order);
}

/* A column of words lies at their codes. */
static void
name_codes (TsAxisLabel *label, const TsArray *column)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);

  for (guint code = 0; code < ts_array_count_words (column, 0); code++)
    g_ptr_array_add (words,
                     ts_dup_short_text (ts_array_get_word (column, 0, code)) ?: g_strdup (""));
  if (words->len > 0)
    ts_axis_label_set_texts (label, words);
}

/* Takes a value for each point: from a column, a vector, or a tensor of the array's shape. */
static bool
take_values (Choice *c, int which, TsPartner *partner, GError **error)
{
  const TsSceneWork *work = c->work;
  TsPoints *points = c->points;
  g_autoptr (TsArray) aligned =
      c->columns[which] < 0
          ? ts_align_partner (work, partner, ts_orient_partner (work, partner).lacking)
          : NULL;
  bool is_alike =
      aligned != NULL
      && ts_ints_equal (ts_array_get_shape (aligned), ts_array_get_shape (work->scene->array));

  /* Against a tensor of the same shape, each element is a point. */
  if (is_alike && c->width > 1 && which == TS_POINT_X && work->settings[TS_SET_Y] == NULL) {
    points->count *= c->width;
    points->n_axes = c->rows->rank;
    c->width = 1;
    c->column_axis = -1;
  }

  bool is_elementwise = points->n_axes > points->n_sliders + 1;
  ts_describe_partner (partner, &points->labels[which]);
  if (which != TS_POINT_COLOUR && c->columns[which] >= 0)
    name_codes (&points->labels[which], partner->array);
  if (c->columns[which] >= 0)
    points->values[which] = order_column (c, partner->array);
  else if (is_alike && c->width == 1)
    points->values[which] = ts_array_permute (aligned, c->order);
  else if (is_elementwise)
    return ts_refuse_partner (work, partner, error, "it must have a value for each element");
  else if (ts_fit_vector (work, partner, work->spec->axes[TS_ROLE_ROWS], error))
    points->values[which] = ts_array_ref (partner->array);
  else
    return false;
  return which == TS_POINT_COLOUR || partner->array->element == TS_ELEMENT_NUMBER
         || ts_refuse_partner (work, partner, error, "an axis takes numbers, not text");
}

static bool
open_values (Choice *c, int which, const char *source, GError **error)
{
  g_auto (TsPartner) partner = { 0 };

  return source == NULL
         || (ts_open_partner (c->work, source, c->column_axis, &partner, &c->columns[which], error)
             && (c->columns[which] >= 0 || ts_mark_partner (c->work, &partner, error))
             && take_values (c, which, &partner, error));
}

static bool
use_column (Choice *c, int which, int64_t column, GError **error)
{
  g_auto (TsPartner) partner = { 0 };

  c->columns[which] = column;
  return ts_open_column (c->work, c->column_axis, column, &partner, error)
         && take_values (c, which, &partner, error);
}

static guint
count_words (const Choice *c, int64_t column)
{
  const TsArray *array = c->work->scene->array;

  return c->column_axis >= 0 && c->column_axis == ts_array_get_column_axis (array)
             ? ts_array_count_words (array, column)
             : 0;
}

/* Two columns of numbers stand against each other, and more give their principal components. */
static bool
fill_in (Choice *c, GError **error)
{
  TsPoints *points = c->points;
  TsArray **values = points->values;
  g_autoptr (GArray) unused = g_array_new (FALSE, FALSE, sizeof (int64_t));

  if (c->width > MAX_WIDTH)
    return ts_refuse (error, "a point may have at most %d values, not %" G_GINT64_FORMAT, MAX_WIDTH,
                      c->width);
  for (int64_t i = c->column_axis == 1 ? ts_table_count_index_columns (c->work->order->array) : 0;
       i < c->width; i++) {
    guint n_words = count_words (c, i);

    if (n_words == 0 && i != c->columns[0] && i != c->columns[1] && i != c->columns[2])
      g_array_append_val (unused, i);
    if (n_words > 1 && n_words <= TS_MAX_LISTED_CLASSES && n_words <= points->count / 2
        && values[TS_POINT_COLOUR] == NULL && !use_column (c, TS_POINT_COLOUR, i, error))
      return false;
  }

  const int64_t *free = (const int64_t *) unused->data;
  if (c->width == 1 && values[TS_POINT_Y] == NULL) {
    values[TS_POINT_Y] = ts_array_ref (c->rows);
    points->labels[TS_POINT_Y].name = ts_labels_dup_quantity (c->work->scene->labels);
    return true;
  }
  if (values[TS_POINT_X] != NULL && values[TS_POINT_Y] != NULL)
    return true;
  if (values[TS_POINT_X] == NULL && values[TS_POINT_Y] == NULL
      && (unused->len > 2 || c->column_axis < 0))
    return ts_find_components (c->work, c->rows, c->width, free, unused->len, error);
  if (values[TS_POINT_Y] == NULL && (unused->len == 0 || c->column_axis < 0))
    return ts_refuse (error, "there is no column of numbers for y");

  guint next = 0;
  return (values[TS_POINT_X] != NULL || c->column_axis < 0
          || unused->len < (values[TS_POINT_Y] == NULL ? 2 : 1)
          || use_column (c, TS_POINT_X, free[next++], error))
         && (values[TS_POINT_Y] != NULL || use_column (c, TS_POINT_Y, free[next], error));
}

static void
mark_missing_times (TsPoints *points, int which)
{
  if (points->labels[which].epoch != NULL && points->values[which]->dtype == TS_INT64) {
    g_autoptr (TsArray) times = points->values[which];

    points->values[which] =
        ts_array_new_with_absent (times, &(double){ (double) INT64_MIN }, 1, NULL);
  }
}

static bool
set_scale (const Choice *c, int which, GError **error)
{
  TsPoints *points = c->points;
  const char *name = c->work->settings[which == TS_POINT_X ? TS_SET_X_SCALE : TS_SET_Y_SCALE];
  TsStatistics s = { .max = (double) points->count - 1, .least_magnitude = 1 };
  TsScaling scaling = TS_SCALING_LINEAR;

  for (int i = 0; ts_scaling_names[i] != NULL && points->labels[which].epoch == NULL
                  && points->labels[which].texts == NULL;
       i++)
    scaling = g_strcmp0 (name, ts_scaling_names[i]) == 0 ? (TsScaling) i : scaling;
  if (points->values[which] == NULL)
    points->labels[which].name = g_strdup ("index");
  else if (!ts_array_get_statistics (points->values[which], TS_PART_MAGNITUDE, &s, c->work->monitor,
                                     error))
    return false;

  TsValueScale tight = ts_value_scale_make (scaling, s.min, s.max, s.least_magnitude);
  double low = ts_value_scale_get_value (&tight, -PADDING),
         high = ts_value_scale_get_value (&tight, 1 + PADDING);
  points->scales[which] =
      isfinite (high - low) ? ts_value_scale_make (scaling, low, high, s.least_magnitude) : tight;
  return true;
}

static bool
measure_colours (const Choice *c, GError **error)
{
  TsPoints *points = c->points;
  TsArray **colours = &points->values[TS_POINT_COLOUR];

  if (*colours == NULL)
    return true;
  if (!ts_read_classes (*colours, points->labels[TS_POINT_COLOUR].epoch == NULL, &points->classes,
                        c->work->monitor, error))
    return false;
  ts_array_unref (*colours);
  *colours = ts_array_ref (points->classes.array);
  return points->classes.names != NULL
         || ts_measure (
             *colours,
             &(TsViewSpec){ .range = TS_RANGE_PERCENTILE, .percentile = c->work->spec->percentile },
             false, &points->measures, c->work->monitor, error);
}

bool
ts_add_points (const TsSceneWork *work, GError **error)
{
  Choice c = { work, g_new0 (TsPoints, 1), .width = 1, .columns = { -1, -1, -1 } };

  work->scene->points = c.points;
  if (work->spec->axes[TS_ROLE_ROWS] < 0)
    return ts_refuse (error, "a scatter plot needs an axis for its points");
  order_axes (&c);

  g_autoptr (TsArray) rows = c.rows;
  if (!open_values (&c, TS_POINT_X, work->settings[TS_SET_X], error)
      || !open_values (&c, TS_POINT_Y, work->settings[TS_SET_Y], error)
      || !open_values (&c, TS_POINT_COLOUR, work->settings[TS_SET_COLOUR_BY], error)
      || !fill_in (&c, error))
    return false;
  for (int which = TS_POINT_X; which <= TS_POINT_COLOUR; which++)
    mark_missing_times (c.points, which);
  c.points->column = MAX (c.columns[TS_POINT_Y], 0);
  return set_scale (&c, TS_POINT_X, error) && set_scale (&c, TS_POINT_Y, error)
         && measure_colours (&c, error);
}
