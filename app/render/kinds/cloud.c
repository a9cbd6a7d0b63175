#include "render/kinds/cloud.h"

#include <math.h>

#define BATCH 4096
#define SAMPLED_BATCHES 64
#define COARSE_BELOW 2000000 /* points, which would be sparse in squares of one unit */
#define MAX_SQUARES_A_SIDE 2048
#define NO_COLOUR 0x9A9996

typedef struct {
  const TsPictureOrder *order;
  const TsPoints *points;
  const TsCells *cells;
  TsCloud *cloud;
  uint32_t palette[TS_COLORMAP_SIZE];
  uint32_t *counts;
  uint64_t (*sums)[3]; /* of the colours in each square; NULL if the points have none */
} Loader;

uint32_t
ts_get_class_colour (int64_t class)
{
  static const uint32_t colours[TS_MAX_LISTED_CLASSES] = {
    0x1C71D8, 0xF57900, 0x26A269, 0xD81E2C, 0x9141AC, 0x986A44, 0xF06FC0,
    0x6B6A72, 0xC9B400, 0x12B8CF, 0x8FBCF2, 0xFFBE6F, 0x7CDB8A, 0xF79A90,
    0xCDA6E8, 0x0B3D7A, 0x8A1B4C, 0x0E5E3C, 0xC0BFBC, 0x5C4A00,
  };

  return class >= 0 ? colours[class % TS_MAX_LISTED_CLASSES] : NO_COLOUR;
}

TsColouring
ts_colour_density (const TsColouring *chosen, double most)
{
  return (TsColouring){ ts_value_scale_make (TS_SCALING_LOG, 1, MAX (most, 10), 1),
                        chosen->colormap, chosen->reversed };
}

static uint32_t
look_up (const uint32_t *palette, const TsValueScale *scale, double value)
{
  double place = ts_value_scale_place (scale, value) * TS_COLORMAP_SIZE;

  return isnan (value) ? NO_COLOUR
                       : palette[(int) CLAMP (place, 0, TS_COLORMAP_SIZE - 1)] & 0xFFFFFF;
}

static void
add_point (Loader *l, TsDot dot, double value)
{
  TsCloud *cloud = l->cloud;
  int64_t square = MIN ((int) (dot.at[1] * (float) cloud->size[1]), cloud->size[1] - 1)
                       * (int64_t) cloud->size[0]
                   + MIN ((int) (dot.at[0] * (float) cloud->size[0]), cloud->size[0] - 1);

  if (l->sums != NULL) {
    dot.colour = l->points->classes.names != NULL
                     ? ts_get_class_colour (ts_classes_find (&l->points->classes, value))
                     : look_up (l->palette, &l->order->colouring->scale, value);
    for (int i = 0; i < 3; i++)
      l->sums[square][i] += dot.colour >> 8 * i & 0xFF;
  }
  l->counts[square] += l->counts[square] < UINT32_MAX;
  cloud->numbers[square] = dot.number + 1;
  if (cloud->dots != NULL && cloud->dots->len == TS_MAX_DOTS)
    g_clear_pointer (&cloud->dots, g_array_unref);
  if (cloud->dots != NULL)
    g_array_append_val (cloud->dots, dot);
}

static void
add_batch (Loader *l, int64_t first, int64_t count)
{
  double values[3][BATCH];

  for (int which = 0; which < (l->sums != NULL ? 3 : 2); which++)
    ts_points_read (l->points, which, first, count, values[which]);
  for (int64_t i = 0; i < count; i++) {
    double at[2];

    for (int d = 0; d < 2; d++) {
      double place = ts_value_scale_place (&l->points->scales[d], values[d][i]);

      at[d] = ((d == 0 ? place : 1 - place) * TS_CLOUD_SIDE - (double) l->cells->start[d])
              / (double) l->cells->count[d];
    }
    l->cloud->n_unplaced += !isfinite (at[0] + at[1]);
    if (at[0] >= 0 && at[0] <= 1 && at[1] >= 0 && at[1] <= 1)
      add_point (l, (TsDot){ { (float) at[0], (float) at[1] }, ts_get_class_colour (0), first + i },
                 l->sums != NULL ? values[TS_POINT_COLOUR][i] : 0);
  }
}

void
ts_cloud_paint_dots (cairo_t *cr, const TsCloud *cloud, const cairo_rectangle_t *box, double scale)
{
  for (guint i = 0; i < cloud->dots->len; i++) {
    const TsDot *dot = &g_array_index (cloud->dots, TsDot, i);

    ts_pen_use_colour (&(TsPen){ cr }, dot->colour, cloud->opacity);
    cairo_arc (cr, box->x + dot->at[0] * box->width, box->y + dot->at[1] * box->height,
               cloud->radius * scale, 0, 2 * G_PI);
    cairo_fill (cr);
  }
}

/* The dots together cover about the same share of the plot, however many they are. */
static cairo_surface_t *
paint_dots (TsCloud *cloud, const TsPictureOrder *order)
{
  double resolution = order->plane->resolution;
  double area = (double) order->pixels[0] * (double) order->pixels[1] / resolution / resolution;
  cairo_surface_t *layer = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, (int) order->pixels[0],
                                                       (int) order->pixels[1]);
  cairo_t *cr = cairo_create (layer);

  cloud->radius = CLAMP (0.55 * pow (area / MAX (cloud->dots->len, 1), 0.27), 0.7, 3.4);
  cloud->opacity = cloud->dots->len < 500 ? 0.88 : cloud->dots->len < 10000 ? 0.75 : 0.6;
  ts_cloud_paint_dots (
      cr, cloud, &(cairo_rectangle_t){ 0, 0, (double) order->pixels[0], (double) order->pixels[1] },
      resolution);
  cairo_destroy (cr);
  return layer;
}

/* Points with colours give a square their mean, which is fainter where they are few. */
static cairo_surface_t *
paint_density (const Loader *l, double weight)
{
  TsCloud *cloud = l->cloud;
  cairo_surface_t *layer =
      cairo_image_surface_create (CAIRO_FORMAT_ARGB32, cloud->size[0], cloud->size[1]);
  uint32_t *pixels = (uint32_t *) cairo_image_surface_get_data (layer);
  int64_t count = pixels != NULL ? (int64_t) cloud->size[0] * cloud->size[1] : 0;

  for (int64_t i = 0; i < count; i++)
    cloud->most = MAX (cloud->most, l->counts[i] * weight);

  TsValueScale scale = ts_colour_density (l->order->colouring, cloud->most).scale;
  for (int64_t i = 0; i < count; i++) {
    if (l->counts[i] == 0)
      continue;

    double alpha = MIN (0.35 + 0.9 * ts_value_scale_place (&scale, l->counts[i] * weight), 1);
    pixels[i] = l->sums == NULL ? 0xFF000000 | look_up (l->palette, &scale, l->counts[i] * weight)
                                : (uint32_t) (255 * alpha) << 24;
    for (int c = 0; l->sums != NULL && c < 3; c++)
      pixels[i] |= (uint32_t) (alpha * (double) l->sums[i][c] / l->counts[i]) << 8 * c;
  }
  cairo_surface_mark_dirty (layer);
  return layer;
}

static void
free_cloud (gpointer data)
{
  TsCloud *cloud = data;

  g_clear_pointer (&cloud->dots, g_array_unref);
  g_free (cloud->numbers);
  g_free (cloud);
}

void
ts_cloud_load (TsPicture *picture, const TsPictureOrder *order)
{
  const TsPlane *plane = order->plane;
  const TsPoints *points = plane->scene != NULL ? plane->scene->points : NULL;

  if (points == NULL)
    return;

  TsCloud *cloud = picture->data = g_new0 (TsCloud, 1);
  picture->free_data = free_cloud;
  cloud->dots = g_array_new (FALSE, FALSE, sizeof (TsDot));
  for (int d = 0; d < 2; d++)
    cloud->size[d] = (int) CLAMP ((double) order->pixels[d] / plane->resolution
                                      / (points->count < COARSE_BELOW ? 2 : 1),
                                  1, MAX_SQUARES_A_SIDE);

  size_t n_squares = (size_t) cloud->size[0] * cloud->size[1];
  Loader l = { order, points, &picture->binning.cells, cloud,
               .counts = g_new0 (uint32_t, n_squares) };
  int64_t first = ts_points_find_number (points, plane->array, plane->spec.index) / points->count
                  * points->count;
  int64_t stride = picture->exact ? 1 : MAX (points->count / BATCH / SAMPLED_BATCHES, 1);

  cloud->numbers = g_new0 (int64_t, n_squares);
  l.sums = points->values[TS_POINT_COLOUR] != NULL ? g_malloc0_n (n_squares, sizeof *l.sums) : NULL;
  ts_colormap_fill (order->colouring->colormap, order->colouring->reversed, l.palette);
  for (int64_t done = 0; done < points->count && !g_cancellable_is_cancelled (order->cancellable);
       done += stride * BATCH)
    add_batch (&l, first + done, MIN (points->count - done, BATCH));
  if (!g_cancellable_is_cancelled (order->cancellable))
    picture->layer =
        cloud->dots != NULL ? paint_dots (cloud, order) : paint_density (&l, (double) stride);
  g_free (l.counts);
  g_free (l.sums);
}
