#include "render/chart/evaluation.h"

#include "render/array/thumbnail.h"
#include "render/chart/axes.h"

#define TOP 34
#define MARGIN 12
#define PICTURE 112
#define CAPTION 34
#define MOST_WRITTEN 6

char *
ts_name_class (const TsEvaluation *evaluation, int64_t index)
{
  if (evaluation->classes && index >= 0 && index < g_strv_length (evaluation->classes))
    return g_strdup (evaluation->classes[index]);
  return g_strdup_printf ("%" G_GINT64_FORMAT, index);
}

static void
draw_class_names (TsPen *pen, const TsEvaluation *evaluation, double left, double cell, double room)
{
  int64_t count = evaluation->confusion->shape[0], every = (int64_t) ceil (12 / cell);

  ts_pen_use_ink (pen, 0.7);
  for (int64_t i = 0; i < count; i += every) {
    g_autofree char *name = ts_name_class (evaluation, i);
    double middle = ((double) i + 0.5) * cell, bottom = TOP + (double) count * cell + 4;

    ts_pen_write (pen, name, left - 5, TOP + middle, 1, 0.5, room);
    if (room <= cell * (double) every) {
      ts_pen_write (pen, name, left + middle, bottom, 0.5, 0, 0);
      continue;
    }
    cairo_save (pen->cr);
    cairo_translate (pen->cr, left + middle, bottom + 2);
    cairo_rotate (pen->cr, -G_PI / 4);
    ts_pen_write (pen, name, 0, 0, 1, 0.5, room);
    cairo_restore (pen->cr);
  }
}

static void
draw_confusion_row (TsPen *pen, const int64_t *counts, int64_t n, int64_t row, double left,
                    double cell)
{
  double total = 0, y = TOP + (double) row * cell, gap = cell > 8 ? 1 : 0;

  for (int64_t column = 0; column < n; column++)
    total += (double) counts[column];
  for (int64_t column = 0; column < n; column++) {
    double x = left + (double) column * cell,
           shade = sqrt ((double) counts[column] / MAX (total, 1));
    char text[24];

    if (counts[column] > 0)
      ts_pen_use_colour (pen, column == row ? 0x1C71D8 : 0xE66100, 0.08 + 0.92 * shade);
    else
      ts_pen_use_ink (pen, 0.03);
    ts_pen_fill (pen, x, y, cell - gap, cell - gap);
    g_snprintf (text, sizeof text, "%" G_GINT64_FORMAT, counts[column]);
    if (counts[column] == 0 || cell < 14 || ts_pen_measure (pen, text) > cell - 1)
      continue;
    ts_pen_use_colour (pen, shade > 0.65 || pen->dark ? 0xFFFFFF : 0x000000, 0.9);
    ts_pen_write (pen, text, x + (cell - gap) / 2, y + (cell - gap) / 2, 0.5, 0.5, 0);
  }
}

void
ts_draw_confusion (TsPen *pen, const TsEvaluation *evaluation, const double pointer[2],
                   double width, double height)
{
  if (!evaluation->confusion)
    return;

  const int64_t *counts = ts_tensor_get_data (evaluation->confusion);
  int64_t n = evaluation->confusion->shape[0];
  double room = 0;

  for (int64_t i = 0; i < n; i++) {
    g_autofree char *name = ts_name_class (evaluation, i);
    room = CLAMP (ts_pen_measure (pen, name), room, 80);
  }

  double side = MIN (width - room - 2 * MARGIN - 5, height - TOP - MAX (16, room * 0.75 + 8) - 22);
  double cell = CLAMP (side / (double) n, 0.5, 64);
  double left = round ((width + room - cell * (double) n) / 2);
  for (int64_t row = 0; row < n; row++)
    draw_confusion_row (pen, counts + row * n, n, row, left, cell);
  draw_class_names (pen, evaluation, left, cell, room);

  int64_t column = pointer ? (int64_t) floor ((pointer[0] - left) / cell) : -1;
  int64_t row = pointer ? (int64_t) floor ((pointer[1] - TOP) / cell) : -1;
  g_autofree char *truth = ts_name_class (evaluation, row),
                  *guess = ts_name_class (evaluation, column);
  g_autofree char *note = row >= 0 && row < n && column >= 0 && column < n
                              ? g_strdup_printf ("%s taken for %s: %" G_GINT64_FORMAT, truth, guess,
                                                 counts[row * n + column])
                              : g_strdup ("Rows are true classes, columns predicted");
  ts_pen_use_ink (pen, 0.6);
  ts_pen_write (pen, note, width / 2, height - 6, 0.5, 1, width - 2 * MARGIN);
}

/* The colour of the best class, the stronger the further it leads the second. */
static uint32_t
shade_region (const TsPen *pen, const float *scores, int64_t n_classes)
{
  int64_t best = 0;
  double sum = 0, second = 0;

  for (int64_t i = 1; i < n_classes; i++)
    best = scores[i] > scores[best] ? i : best;
  for (int64_t i = 0; i < n_classes; i++) {
    double weight = exp ((double) scores[i] - scores[best]);
    sum += weight;
    second = i == best ? second : MAX (second, weight);
  }

  double alpha = isfinite (sum) ? 0.42 * (1 - second) / sum : 0;
  uint32_t rgb = ts_pen_get_series_colour (pen, best), pixel = (uint32_t) (alpha * 255) << 24;
  for (int shift = 0; shift < 24; shift += 8)
    pixel |= (uint32_t) ((rgb >> shift & 0xFF) * alpha) << shift;
  return pixel;
}

static void
paint_regions (TsPen *pen, const TsTensor *regions, const cairo_rectangle_t *box)
{
  int height = (int) regions->shape[0], width = (int) regions->shape[1];
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width, height);
  uint32_t *pixels = (uint32_t *) cairo_image_surface_get_data (image);
  const float *scores = ts_tensor_get_data (regions);

  for (int64_t i = 0; i < (int64_t) width * height; i++)
    pixels[i] = shade_region (pen, scores + i * regions->shape[2], regions->shape[2]);
  cairo_surface_mark_dirty (image);
  cairo_save (pen->cr);
  cairo_translate (pen->cr, box->x, box->y + box->height);
  cairo_scale (pen->cr, box->width / width, -box->height / height);
  cairo_set_source_surface (pen->cr, image, 0, 0);
  cairo_pattern_set_extend (cairo_get_source (pen->cr), CAIRO_EXTEND_PAD);
  cairo_rectangle (pen->cr, 0, 0, width, height);
  cairo_fill (pen->cr);
  cairo_restore (pen->cr);
  cairo_surface_destroy (image);
}

void
ts_draw_regions (TsPen *pen, const TsEvaluation *evaluation, double width, double height)
{
  if (!evaluation->regions)
    return;

  double side = MAX (1, floor (MIN (width - 2 * MARGIN, height - TOP - MARGIN)));
  cairo_rectangle_t box = { round ((width - side) / 2), TOP, side, side };
  const double *bounds = evaluation->bounds, *point = ts_tensor_get_data (evaluation->points);

  paint_regions (pen, evaluation->regions, &box);
  for (int64_t i = 0; i < evaluation->points->shape[0]; i++, point += 3) {
    double x = box.x + (point[0] - bounds[0]) / (bounds[1] - bounds[0]) * side;
    double y = box.y + (bounds[3] - point[1]) / (bounds[3] - bounds[2]) * side;

    if (!isfinite (x + y))
      continue;
    ts_pen_use_colour (pen, ts_pen_get_series_colour (pen, (int64_t) point[2]), 1);
    cairo_arc (pen->cr, x, y, CLAMP (side / 160, 1.3, 2.6), 0, 2 * G_PI);
    cairo_fill (pen->cr);
  }
}

/* A few features read better as numbers than as a line. */
static void
write_features (cairo_t *cr, const TsArray *sample, double x, bool dark)
{
  g_auto (TsPen) pen = ts_pen_make (cr, NULL, dark);
  int count = (int) ts_array_get_numel (sample);
  double values[MOST_WRITTEN], height = MIN (24, (double) PICTURE / count);
  char text[TS_NUMBER_TEXT_SIZE];

  ts_array_read_flat (sample, 0, count, TS_PART_REAL, values);
  ts_pen_use_ink (&pen, 0.06);
  ts_pen_fill (&pen, x + 2, 0, PICTURE - 4, PICTURE);
  ts_pen_use_ink (&pen, 0.85);
  ts_pen_set_font (&pen, height * 0.85, false);
  for (int i = 0; i < count; i++)
    ts_pen_write (&pen, ts_print_number (text, values[i], 4), x + PICTURE / 2.0,
                  (PICTURE + (2 * i + 1 - count) * height) / 2, 0.5, 0.5, 0);
}

static void
draw_sample (cairo_t *cr, TsTensor *samples, int index, double x, bool dark)
{
  g_autoptr (TsArray) all = ts_array_new_sharing_tensor (samples, NULL);
  g_autoptr (TsArray) sample = all ? ts_array_select (all, 0, index) : NULL;

  if (sample && ts_array_get_numel (sample) > MOST_WRITTEN)
    ts_thumbnail_draw (cr, sample, x, 0, PICTURE, PICTURE, dark);
  else if (sample && ts_array_get_numel (sample) > 0)
    write_features (cr, sample, x, dark);
}

GPtrArray *
ts_picture_worst_samples (const TsEvaluation *evaluation, bool dark)
{
  GPtrArray *pictures = g_ptr_array_new_with_free_func ((GDestroyNotify) cairo_surface_destroy);
  TsTensor *x = evaluation->worst_x, *output = evaluation->worst_output;
  bool paired = x && output && !evaluation->confusion
                && ts_ints_equal (ts_tensor_get_shape (x), ts_tensor_get_shape (output));

  for (int i = 0; x && i < evaluation->n_worst; i++) {
    cairo_surface_t *image =
        cairo_image_surface_create (CAIRO_FORMAT_ARGB32, PICTURE << paired, PICTURE);
    cairo_t *cr = cairo_create (image);

    draw_sample (cr, x, i, 0, dark);
    if (paired)
      draw_sample (cr, output, i, PICTURE, dark);
    cairo_destroy (cr);
    g_ptr_array_add (pictures, image);
  }
  return pictures;
}

static void
draw_caption (TsPen *pen, const TsEvaluation *evaluation, int index, double x, double y,
              double room)
{
  int64_t label = evaluation->worst[index].label, guess = evaluation->worst[index].guess;
  g_autofree char *truth = ts_name_class (evaluation, label),
                  *taken = ts_name_class (evaluation, guess);
  char loss[TS_NUMBER_TEXT_SIZE];
  g_autofree char *figures =
      g_strdup_printf ("#%" G_GINT64_FORMAT " · loss %s", evaluation->worst[index].row,
                       ts_print_number (loss, evaluation->worst[index].loss, 2));
  g_autofree char *classes =
      label == guess ? g_strdup (truth) : g_strconcat (truth, " → ", taken, NULL);

  ts_pen_use_ink (pen, 0.85);
  ts_pen_write (pen, guess >= 0 ? classes : figures, x, y, 0.5, 0, room);
  ts_pen_use_ink (pen, 0.55);
  if (guess >= 0)
    ts_pen_write (pen, figures, x, y + 14, 0.5, 0, room);
}

void
ts_draw_worst_samples (TsPen *pen, const TsEvaluation *evaluation, GPtrArray *pictures,
                       double width, double height)
{
  if (pictures->len == 0)
    return;

  double aspect = (double) cairo_image_surface_get_width (pictures->pdata[0]) / PICTURE;
  int n_columns = CLAMP ((int) ((width - MARGIN) / MAX (112, 70 * aspect)), 1, 6);
  int n_rows = CLAMP ((int) ((height - TOP) / (44 + CAPTION)), 1,
                      ((int) pictures->len + n_columns - 1) / n_columns);
  double column = (width - MARGIN) / n_columns, row = (height - TOP - 4) / n_rows;
  double side = floor (CLAMP (MIN ((column - 8) / aspect, row - CAPTION - 4), 8, PICTURE));

  for (int i = 0; i < MIN ((int) pictures->len, n_rows * n_columns); i++) {
    int line = i / n_columns;
    double x = MARGIN / 2.0 + (i % n_columns + 0.5) * column, y = TOP + line * row;

    cairo_save (pen->cr);
    cairo_translate (pen->cr, round (x - side * aspect / 2), round (y));
    cairo_scale (pen->cr, side / PICTURE, side / PICTURE);
    cairo_set_source_surface (pen->cr, pictures->pdata[i], 0, 0);
    cairo_paint (pen->cr);
    cairo_restore (pen->cr);
    draw_caption (pen, evaluation, i, x, y + side + 2, column - 4);
  }
}
