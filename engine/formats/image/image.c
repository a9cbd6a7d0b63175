#include "formats/image/image.h"

#include "array/statistics.h"

#include <math.h>

#define MAX_PIXELS (INT64_C (1) << 28)
#define MAX_SIDE 1000000

bool
ts_image_check_size (int64_t width, int64_t height, GError **error)
{
  return (width <= MAX_SIDE && height <= MAX_SIDE && width * height <= MAX_PIXELS)
         || ts_format_error (error,
                             "an image of %" G_GINT64_FORMAT " × %" G_GINT64_FORMAT
                             " is too large: the limit is 2^28 pixels, and %d a side",
                             width, height, MAX_SIDE);
}

bool
ts_image_refuse_frames (GError **error)
{
  return ts_format_error (error, "it is an animation, of which only the first frame could be read; "
                                 "save its frames with numpy.save");
}

static TsArray *
reverse_if (TsArray *array, int axis, bool reversed)
{
  int64_t size = array->shape[axis];

  return ts_array_slice (array, axis, reversed ? size - 1 : 0, size, reversed ? -1 : 1);
}

/* Orientations 1 to 4 mirror nothing, left and right, both, and top and bottom. Those from 5 on do
 * the same after a transposition. */
TsArray *
ts_image_from_pixels (TsArray *pixels, int orientation)
{
  int swapped = orientation > 4, mirror = (orientation - 1) % 4;
  g_autoptr (TsArray) image = ts_array_permute (pixels, (const int[]){ 2, swapped, !swapped });
  g_autoptr (TsArray) upright = reverse_if (image, 1, mirror >= 2);

  return reverse_if (upright, 2, mirror == 1 || mirror == 2);
}

void
ts_image_turn_shape (int64_t shape[3], int orientation)
{
  int64_t height = shape[1];

  if (orientation > 4) {
    shape[1] = shape[2];
    shape[2] = height;
  }
}

/* A view as [height, width] or [height, width, channels]. */
static TsArray *
put_channels_last (TsArray *array, GError **error)
{
  g_autoptr (TsArray) image = array->rank == 4 && array->shape[0] == 1
                                  ? ts_array_select (array, 0, 0)
                                  : ts_array_ref (array);

  if (ts_array_get_numel (image) > 0) {
    if (image->rank == 3 && image->shape[0] <= 4)
      return ts_array_permute (image, (const int[]){ 1, 2, 0 });
    if (image->rank == 2 || (image->rank == 3 && image->shape[2] <= 4))
      return g_steal_pointer (&image);
  }

  g_autofree char *shape = ts_ints_to_string (ts_array_get_shape (array));
  ts_format_error (error, "an image is (height, width), with 1 to 4 channels first or last, not %s",
                   shape);
  return NULL;
}

static bool
find_scale (TsArray *image, double top, bool exact, double *scale, GError **error)
{
  TsStatistics figures;

  if (ts_dtype_is_complex (image->dtype))
    return ts_format_error (error, "an image cannot hold complex numbers");
  if (!ts_array_get_statistics (image, TS_PART_REAL, &figures, NULL, error))
    return false;
  if (figures.finite < figures.count)
    return ts_format_error (error, "an image cannot hold NaN or infinity");
  if (figures.min < 0 || figures.max > top)
    return ts_format_error (error,
                            "an image holds 0 to 1 or 0 to %g, but the values run from %g to %g; "
                            "scale them, or export a picture of them instead",
                            top, figures.min, figures.max);
  *scale = !exact && !ts_dtype_is_integer (image->dtype) && figures.max <= 1 ? top : 1;
  return true;
}

TsArray *
ts_image_to_pixels (TsArray *array, bool deep, bool exact, GError **error)
{
  g_autoptr (TsArray) image = put_channels_last (array, error);
  TsDType dtype = deep && array->dtype == TS_UINT16 ? TS_UINT16 : TS_UINT8;
  double scale = 1;
  void *data;

  if (image == NULL || !ts_image_check_size (image->shape[1], image->shape[0], error)
      || !find_scale (image, dtype == TS_UINT16 ? G_MAXUINT16 : G_MAXUINT8, exact, &scale, error))
    return NULL;

  int64_t channels = image->rank == 3 ? image->shape[2] : 1, length = image->shape[1] * channels;
  g_autoptr (TsArray) pixels =
      ts_array_allocate (dtype, TS_INTS (image->shape[0], image->shape[1], channels), &data, error);
  g_autofree double *row = g_new (double, length);

  for (int64_t y = 0; pixels != NULL && y < image->shape[0]; y++) {
    ts_array_read_flat (image, y * length, length, TS_PART_REAL, row);
    for (int64_t i = 0; i < length; i++) {
      if (exact && row[i] != rint (row[i])) {
        ts_format_error (error, "a picture holds whole numbers, which would round %g", row[i]);
        return NULL;
      }
      row[i] = rint (row[i] * scale);
    }
    ts_dtype_convert ((uint8_t *) data + y * pixels->strides[0], dtype, 1, row, TS_FLOAT64, 1,
                      length);
  }
  return g_steal_pointer (&pixels);
}
