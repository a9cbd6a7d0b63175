/* Moving an image's pixels: into patches, between channels and space, and along a grid. */
#include "ops/define.h"

#define FAMILY "Images"

TsTensor *
ts_im2col (TsScope *s, TsTensor *x, TsInts kernel, TsSlide slide)
{
  TS_ENTER (s);

  const TsInts given[] = { kernel, slide.stride, slide.padding, slide.dilation };
  int64_t settings[4][2];
  for (int k = 0; k < 4; k++)
    for (int i = 0; i < 2; i++) {
      settings[k][i] = given[k].n ? given[k].v[MIN (i, given[k].n - 1)] : k == 1 || k == 3;
      if (given[k].n > 2 || settings[k][i] < (k != 2) || settings[k][i] > INT32_MAX)
        return ts_fail (s, "%s is no kernel_size, stride, padding or dilation for two axes",
                        ts_show (given[k]));
    }
  if (!ts_need_rank (s, x, "the input", 3, 4))
    return NULL;

  const int64_t *padding = settings[2];
  x = ts_pad (s, x, TS_INTS (padding[1], padding[1], padding[0], padding[0]), "constant", 0);
  for (int i = 0; i < 2; i++) {
    int64_t dilation = settings[3][i], reach = (settings[0][i] - 1) * dilation + 1;

    x = ts_slice (s, ts_unfold (s, x, -2, reach, settings[1][i]), -1, 0, INT64_MAX, dilation);
  }
  x = ts_transpose (s, ts_flatten (s, ts_flatten (s, x, -2, -1), -3, -2), -2, -1);
  return ts_flatten (s, ts_clone (s, x), -3, -2);
}

/* Unfolding the numbers of the pixels tells where each element belongs. The padding gets 0. */
static TsTensor *
fold (TsScope *s, TsTensor *x, TsInts size, TsInts kernel, TsSlide slide)
{
  if (!ts_need_rank (s, x, "the input", 2, 3) || size.n < 1 || size.n > 2)
    return ts_fail (s, "output_size is a height and a width, not %s", ts_show (size));

  TsInts image = TS_INTS (size.v[0], size.v[size.n - 1]);
  TsTensor *numbers = ts_to_device (s, ts_iota (s, image, TS_INT64), x->storage->device);
  TsTensor *places =
      ts_im2col (s, ts_unsqueeze (s, ts_add (s, numbers, ts_integer (s, 1)), 0), kernel, slide);
  if (!places)
    return NULL;
  if (x->shape[x->rank - 2] % places->shape[0] || x->shape[x->rank - 1] != places->shape[1])
    return ts_fail (s, "each channel needs patches of shape %s, which %s does not hold",
                    TS_SHOW (places), TS_SHOW (x));

  TsShape shape = ts_shape_from (TS_SHAPE (x));
  shape.v[shape.n - 2] /= places->shape[0];
  shape.v[shape.n - 1] = ts_tensor_get_numel (places);
  x = ts_reshape (s, x, TS_AS_INTS (shape));
  shape.v[shape.n - 1] = ts_tensor_get_numel (numbers) + 1;
  x = ts_index_add (s, ts_new_zeros (s, x, TS_AS_INTS (shape)), -1, ts_flatten (s, places, 0, -1),
                    x);
  return ts_unflatten (s, ts_slice (s, x, -1, 1, INT64_MAX, 1), -1, image);
}

TsTensor *
ts_pixel_shuffle (TsScope *s, TsTensor *x, int64_t factor)
{
  TS_ENTER (s);
  if (!ts_need_rank (s, x, "the input", 3, TS_MAX_RANK) || factor < 1 || factor > INT32_MAX
      || x->shape[x->rank - 3] % (factor * factor))
    return ts_fail (s, "the channels of %s do not divide by the square of %" PRId64, TS_SHOW (x),
                    factor);
  x = ts_unflatten (s, x, -3, TS_INTS (x->shape[x->rank - 3] / (factor * factor), factor, factor));
  x = ts_clone (s, ts_movedim (s, ts_movedim (s, x, -3, -1), -4, -3));
  return ts_flatten (s, ts_flatten (s, x, -2, -1), -3, -2);
}

TsTensor *
ts_pixel_unshuffle (TsScope *s, TsTensor *x, int64_t factor)
{
  TS_ENTER (s);
  if (!ts_need_rank (s, x, "the input", 3, TS_MAX_RANK) || factor < 1
      || x->shape[x->rank - 2] % factor || x->shape[x->rank - 1] % factor)
    return ts_fail (s, "the height and width of %s do not divide by %" PRId64, TS_SHOW (x), factor);

  int64_t height = x->shape[x->rank - 2] / factor, width = x->shape[x->rank - 1] / factor;
  x = ts_unflatten (s, ts_unflatten (s, x, -2, TS_INTS (height, factor)), -1,
                    TS_INTS (width, factor));
  return ts_flatten (s, ts_clone (s, ts_movedim (s, ts_movedim (s, x, -3, -4), -1, -3)), -5, -3);
}

typedef enum { ZEROS, BORDER, REFLECTION } Padding;

/* A coordinate from -1 to 1 in pixels, of which the axis has `n`. */
static TsTensor *
find_pixel (TsScope *s, TsTensor *at, int64_t n, Padding padding, bool align_corners)
{
  TsTensor *span = ts_integer (s, n - align_corners),
           *shift = ts_scalar (s, align_corners ? 0 : 0.5);

  at = TS_COMPUTE (s, "g, span -> (g + 1) / 2 * span", at, span);
  if (padding == REFLECTION && n > 1)
    at = TS_COMPUTE (s,
                     "x, span -> d = abs(x); r = d - 2 * span * floor(d / (2 * span)); select(r > "
                     "span, 2 * span - r, r)",
                     at, span);
  at = ts_sub (s, at, shift);
  return padding == ZEROS
             ? at
             : TS_COMPUTE (s, "x, last -> select(x <= 0, 0, select(x >= last, last, x))", at,
                           ts_integer (s, n - 1));
}

/* The values of x at whole coordinates, each [N, 1, points]; 0 outside it. */
static TsTensor *
read_pixels (TsScope *s, TsTensor *x, TsTensor *const *at)
{
  TsTensor *place = ts_integer (s, 0), *is_inside = NULL;

  for (int i = 0; i < x->rank - 2; i++) {
    TsTensor *size = ts_integer (s, x->shape[i + 2]);
    TsTensor *fits =
        ts_logical_and (s, ts_ge (s, at[i], ts_integer (s, 0)), ts_lt (s, at[i], size));

    is_inside = i ? ts_logical_and (s, is_inside, fits) : fits;
    place = ts_add (s, ts_mul (s, place, size),
                    ts_to_dtype (s, ts_where (s, fits, at[i], ts_integer (s, 0)), TS_INT64));
  }
  return ts_where (s, is_inside,
                   ts_gather (s, ts_flatten (s, x, 2, -1), 2,
                              ts_expand (s, place, TS_INTS (-1, x->shape[1], -1))),
                   ts_integer (s, 0));
}

/* Blends the two neighbours along each axis from `axis` on. `whole` has those before it. */
static TsTensor *
blend (TsScope *s, TsTensor *x, TsTensor *const *at, TsTensor **whole, int axis)
{
  if (axis == x->rank - 2)
    return read_pixels (s, x, whole);

  TsTensor *below = whole[axis] = ts_floor (s, ts_detach (s, at[axis]));
  TsTensor *first = blend (s, x, at, whole, axis + 1);
  whole[axis] = ts_add (s, below, ts_integer (s, 1));
  return ts_lerp (s, first, blend (s, x, at, whole, axis + 1), ts_sub (s, at[axis], below));
}

TsTensor *
ts_grid_sample (TsScope *s, TsTensor *x, TsTensor *grid, const char *mode, const char *padding_mode,
                bool align_corners)
{
  TS_ENTER (s);

  bool blends = ts_choose (s, "mode", mode, (const char *[]){ "bilinear", "nearest", NULL }) == 0;
  int padding = ts_choose (s, "padding_mode", padding_mode,
                           (const char *[]){ "zeros", "border", "reflection", NULL });
  int n = x->rank - 2;
  if (padding < 0 || !ts_need_float (s, x, "the input") || !ts_need_same_dtype (s, x, grid)
      || !ts_need_rank (s, x, "the input", 4, 5) || grid->rank != x->rank
      || grid->shape[0] != x->shape[0] || grid->shape[n + 1] != n
      || ts_count_over (x, ~(uint64_t) 3) == 0)
    return ts_fail (s, "a grid of shape %s does not fit an input of shape %s", TS_SHOW (grid),
                    TS_SHOW (x));

  TsTensor *points =
      ts_to_dtype (s, ts_unsqueeze (s, ts_flatten (s, grid, 1, n), 1), ts_compute_type (x->dtype));
  TsTensor *at[3] = { NULL }, *whole[3] = { NULL };
  TsShape shape = ts_shape_from (TS_SHAPE (x));
  for (int i = 0; i < n; i++) {
    at[i] = find_pixel (s, ts_select (s, points, -1, n - 1 - i), x->shape[i + 2], padding,
                        align_corners);
    whole[i] = blends ? NULL : ts_round (s, ts_detach (s, at[i]), 0);
    shape.v[i + 2] = grid->shape[i + 1];
  }
  return ts_to_dtype (s,
                      ts_reshape (s,
                                  blends ? blend (s, x, at, whole, 0) : read_pixels (s, x, whole),
                                  TS_AS_INTS (shape)),
                      x->dtype);
}

TS_OP (unfold, "input:T, kernel_size:I, dilation:I=1, padding:I=0, stride:I=1",
       "Each window of an image as a column.", "unfold(rand(1, 1, 3, 3), 2)", "",
       ts_im2col (s, a[0].t, a[1].ints, (TsSlide){ a[4].ints, a[3].ints, a[2].ints }));
TS_OP (fold, "input:T, output_size:I, kernel_size:I, dilation:I=1, padding:I=0, stride:I=1",
       "Adds the patches that unfold takes back into an image.", "fold(ones(1, 4, 4), 3, 2)", "",
       fold (s, a[0].t, a[1].ints, a[2].ints, (TsSlide){ a[5].ints, a[4].ints, a[3].ints }));
TS_OP (pixel_shuffle, "input:T, upscale_factor:i", "Spreads channels out into squares of pixels.",
       "pixel_shuffle(iota(4, 2, 2), 2)", "", ts_pixel_shuffle (s, a[0].t, a[1].i));
TS_OP (pixel_unshuffle, "input:T, downscale_factor:i", "Gathers squares of pixels into channels.",
       "pixel_unshuffle(iota(1, 4, 4), 2)", "", ts_pixel_unshuffle (s, a[0].t, a[1].i));
TS_OP (grid_sample,
       "input:T, grid:T, mode:s='bilinear', padding_mode:s='zeros', align_corners:b=None",
       "Reads an image or a volume at a grid's (x, y) points, from -1 to 1; bilinear or nearest.",
       "grid_sample(rand(1, 1, 4, 4), zeros(1, 2, 2, 2))", "",
       ts_grid_sample (s, a[0].t, a[1].t, a[2].s, a[3].s, a[4].b));
