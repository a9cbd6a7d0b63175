/* Layers, losses and images. An optional tensor, such as a bias, may be NULL. A loss's
 * `reduction` is "mean", "sum" or "none". */
#pragma once

#include "core/value.h"

/* How a window moves: one number, or one for each spatial axis. What is left empty is the default:
 * no padding, no dilation, and a stride of 1 or, for a pool, of its kernel. A pool's `indices` may
 * be NULL. */
typedef struct {
  TsInts stride, padding, dilation;
} TsSlide;

TsTensor *ts_logsumexp (TsScope *s, TsTensor *x, TsInts dims, bool keepdim);

/* `dims` is one axis, or none for the whole tensor. */
TsTensor *ts_softmax (TsScope *s, TsTensor *x, TsInts dims);

TsTensor *ts_log_softmax (TsScope *s, TsTensor *x, TsInts dims);

/* `mask` is NULL, bool (true attends) or added to the scores. A `scale` of NaN is the usual one. */
TsTensor *ts_scaled_dot_product_attention (TsScope *s, TsTensor *query, TsTensor *key,
                                           TsTensor *value, TsTensor *mask, double dropout_p,
                                           bool is_causal, double scale);

TsTensor *ts_layer_norm (TsScope *s, TsTensor *x, TsInts shape, TsTensor *weight, TsTensor *bias,
                         double eps);
TsTensor *ts_rms_norm (TsScope *s, TsTensor *x, TsInts shape, TsTensor *weight, double eps);

/* In training it uses the batch's statistics, and updates the running ones unless they are NULL. */
TsTensor *ts_batch_norm (TsScope *s, TsTensor *x, TsTensor *running_mean, TsTensor *running_var,
                         TsTensor *weight, TsTensor *bias, bool training, double momentum,
                         double eps);

TsTensor *ts_group_norm (TsScope *s, TsTensor *x, int64_t groups, TsTensor *weight, TsTensor *bias,
                         double eps);

TsTensor *ts_mse_loss (TsScope *s, TsTensor *x, TsTensor *target, const char *reduction);
TsTensor *ts_l1_loss (TsScope *s, TsTensor *x, TsTensor *target, const char *reduction);
TsTensor *ts_huber_loss (TsScope *s, TsTensor *x, TsTensor *target, const char *reduction,
                         double delta);
TsTensor *ts_binary_cross_entropy (TsScope *s, TsTensor *x, TsTensor *target, TsTensor *weight,
                                   const char *reduction);
TsTensor *ts_binary_cross_entropy_with_logits (TsScope *s, TsTensor *x, TsTensor *target,
                                               TsTensor *weight, const char *reduction,
                                               TsTensor *pos_weight);
TsTensor *ts_nll_loss (TsScope *s, TsTensor *x, TsTensor *target, TsTensor *weight,
                       int64_t ignore_index, const char *reduction);

/* The target holds classes, or probabilities in the input's shape. */
TsTensor *ts_cross_entropy (TsScope *s, TsTensor *x, TsTensor *target, TsTensor *weight,
                            int64_t ignore_index, const char *reduction, double smoothing);

TsTensor *ts_conv1d (TsScope *s, TsTensor *x, TsTensor *weight, TsTensor *bias, TsSlide slide,
                     int64_t groups);
TsTensor *ts_conv_transpose1d (TsScope *s, TsTensor *x, TsTensor *weight, TsTensor *bias,
                               TsSlide slide, TsInts output_padding, int64_t groups);
TsTensor *ts_conv2d (TsScope *s, TsTensor *x, TsTensor *weight, TsTensor *bias, TsSlide slide,
                     int64_t groups);
TsTensor *ts_conv_transpose2d (TsScope *s, TsTensor *x, TsTensor *weight, TsTensor *bias,
                               TsSlide slide, TsInts output_padding, int64_t groups);
TsTensor *ts_conv3d (TsScope *s, TsTensor *x, TsTensor *weight, TsTensor *bias, TsSlide slide,
                     int64_t groups);
TsTensor *ts_conv_transpose3d (TsScope *s, TsTensor *x, TsTensor *weight, TsTensor *bias,
                               TsSlide slide, TsInts output_padding, int64_t groups);

TsTensor *ts_max_pool1d (TsScope *s, TsTensor *x, TsInts kernel, TsSlide slide, bool ceil_mode,
                         TsTensor **indices);
TsTensor *ts_max_unpool1d (TsScope *s, TsTensor *x, TsTensor *indices, TsInts kernel, TsSlide slide,
                           TsInts output_size);
TsTensor *ts_avg_pool1d (TsScope *s, TsTensor *x, TsInts kernel, TsSlide slide, bool ceil_mode,
                         bool count_include_pad);
TsTensor *ts_max_pool2d (TsScope *s, TsTensor *x, TsInts kernel, TsSlide slide, bool ceil_mode,
                         TsTensor **indices);
TsTensor *ts_max_unpool2d (TsScope *s, TsTensor *x, TsTensor *indices, TsInts kernel, TsSlide slide,
                           TsInts output_size);
TsTensor *ts_avg_pool2d (TsScope *s, TsTensor *x, TsInts kernel, TsSlide slide, bool ceil_mode,
                         bool count_include_pad);
TsTensor *ts_max_pool3d (TsScope *s, TsTensor *x, TsInts kernel, TsSlide slide, bool ceil_mode,
                         TsTensor **indices);
TsTensor *ts_max_unpool3d (TsScope *s, TsTensor *x, TsTensor *indices, TsInts kernel, TsSlide slide,
                           TsInts output_size);
TsTensor *ts_avg_pool3d (TsScope *s, TsTensor *x, TsInts kernel, TsSlide slide, bool ceil_mode,
                         bool count_include_pad);

/* Resizes the axes after the second, to `size` or, if that is empty, by `factors`: one for each of
 * those axes. `mode` is "nearest", "nearest-exact", "linear", "bilinear", "trilinear", "area" or
 * "bicubic".
 */
TsTensor *ts_interpolate (TsScope *s, TsTensor *x, TsInts size, const double *factors,
                          const char *mode, bool align_corners);

/* A nearest-neighbour resize of [N, C, H, W]. `transform` is "asymmetric", "half_pixel" or
 * "align_corners". With `keep_size` the result is cropped, or bordered with `fill`, to x's size. */
TsTensor *ts_scale (TsScope *s, TsTensor *x, TsInts size, const char *transform, bool keep_size,
                    double fill);

/* One to four axes as [3, H, W], a batch as a grid of `cols` columns (0 for a square one). The
 * range from 0 to 1 is mapped onto `low` to `high`. */
TsTensor *ts_to_image (TsScope *s, TsTensor *x, double low, double high, bool normalize,
                       int64_t cols);

/* ts_to_image() as text, one character of `palette` (dark to light; NULL for ours) for each pixel.
 * Free it with g_free(). */
char *ts_to_ascii (TsScope *s, TsTensor *x, double low, double high, bool normalize, int64_t cols,
                   const char *palette);

/* `size` has a number for each of the last one to three axes. */
TsTensor *ts_adaptive_avg_pool (TsScope *s, TsTensor *x, TsInts size);

TsTensor *ts_adaptive_max_pool (TsScope *s, TsTensor *x, TsInts size, TsTensor **indices);

/* Each window of [N, C, H, W] as a column of [N, C × kernel, windows]. N may be missing. */
TsTensor *ts_im2col (TsScope *s, TsTensor *x, TsInts kernel, TsSlide slide);

TsTensor *ts_pixel_shuffle (TsScope *s, TsTensor *x, int64_t factor);
TsTensor *ts_pixel_unshuffle (TsScope *s, TsTensor *x, int64_t factor);

/* `mode` is "bilinear" or "nearest", and `padding_mode` "zeros", "border" or "reflection". */
TsTensor *ts_grid_sample (TsScope *s, TsTensor *x, TsTensor *grid, const char *mode,
                          const char *padding_mode, bool align_corners);

TsTensor *ts_smooth_l1_loss (TsScope *s, TsTensor *x, TsTensor *target, const char *reduction,
                             double beta);

/* x holds logarithms. `reduction` may also be "batchmean". */
TsTensor *ts_kl_div (TsScope *s, TsTensor *x, TsTensor *target, const char *reduction,
                     bool log_target);

/* With `uses_input` it takes each sample's statistics, and updates the running ones unless NULL. */
TsTensor *ts_instance_norm (TsScope *s, TsTensor *x, TsTensor *running_mean, TsTensor *running_var,
                            TsTensor *weight, TsTensor *bias, bool uses_input, double momentum,
                            double eps);

TsTensor *ts_margin_ranking_loss (TsScope *s, TsTensor *x, TsTensor *other, TsTensor *target,
                                  double margin, const char *reduction);
TsTensor *ts_pairwise_distance (TsScope *s, TsTensor *x, TsTensor *other, double p, double eps,
                                bool keepdim);
