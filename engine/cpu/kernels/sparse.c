/* The gradients of a 3x3 convolution whose result's gradient is mostly zeros, as it is behind a max
 * pool. For a region of an image, each filter lists the pixels that are not. One vector of channels
 * at a time, the filter's nine taps then stay in registers, and the region in the first cache. */
#include "cpu/kernels/image.h"
#include "cpu/kernels/vector.h"

#include <string.h>

#define SIDE 16 /* the most of a region */
#define PATCH (SIDE + 2)
#define FILTERS 64 /* that are listed at once */
#define MOST_PARTS 8
#define N_SAMPLES 256

typedef struct {
  int32_t corner; /* of the window, in bytes of a patch */
  float slope;
} Entry;

typedef struct {
  Vector patch[PATCH][PATCH] ALIGNED;
  Entry *ends[FILTERS];
  TsChainNeed needs[MOST_AHEAD], *wanted; /* fetched from the last to the first */
  Entry lists[FILTERS][SIDE * SIDE + 8];  /* padded, or they would meet in the cache's sets */
} Scratch;

typedef struct {
  const TsSlidingWindow *w;
  T *x, *y, *weight;
  T *sums; /* a weight's gradient for each part of the batch; NULL for the input's gradient */
  int64_t n_parts;
  Scratch *scratch;
  const TsChain *chain;
} Job;

typedef struct {
  int64_t image, top, left, height, width; /* in y */
  int64_t filter, n_filters;
} Region;

/* A bit for each lane that is not zero. */
INLINE uint64_t
find_nonzero (Vector v)
{
#ifdef HAVE_MASKS
  return _mm512_cmp_ps_mask (v, _mm512_setzero_ps (), _CMP_NEQ_UQ);
#elif defined(__AVX2__)
  return (uint64_t) _mm256_movemask_ps ((__m256) (v != 0));
#else
  uint64_t bits = 0;

  UNROLL for (int i = 0; i < LANES; i++) bits |= (uint64_t) (v[i] != 0) << i;
  return bits;
#endif
}

static void
list_entries (const Job *job, const Region *r, Scratch *s)
{
  const TsSlidingWindow *w = job->w;
  int64_t filters = w->out_channels, n = r->n_filters;

  for (int64_t k = 0; k < n; k++)
    s->ends[k] = s->lists[k];
  for (int64_t i = 0; i < r->height; i++) {
    const T *y = job->y
                 + ((r->image * w->output[1] + r->top + i) * w->output[2] + r->left) * filters
                 + r->filter;

    for (int64_t j = 0; j < r->width; j++, y += filters) {
      int32_t corner = (int32_t) ((i * PATCH + j) * sizeof (Vector));
      uint64_t bits = 0;

      for (int64_t k = 0; k < n; k += LANES) {
        __builtin_prefetch (y + 16 * filters + k);
        bits |= find_nonzero (load_part (y + k, MIN (LANES, n - k))) << k;
      }
      for (; bits; bits &= bits - 1) {
        int k = __builtin_ctzll (bits);

        *s->ends[k]++ = (Entry){ corner, y[k] };
      }
    }
  }
}

/* Copies one vector of channels from x to the patch, or adds it back. */
INLINE void
exchange_patch (const Job *job, const Region *r, int64_t channel, Scratch *s, bool adds)
{
  const TsSlidingWindow *w = job->w;
  int64_t top = r->top - w->padding[1], left = r->left - w->padding[2], channels = w->in_channels;
  int64_t first = MAX (-left, 0), end = MIN (r->width + 2, w->input[2] - left);
  int64_t part = MIN (LANES, channels - channel);

  for (int64_t i = MAX (-top, 0); i < MIN (r->height + 2, w->input[1] - top); i++) {
    T *x = job->x + ((r->image * w->input[1] + top + i) * w->input[2] + left + first) * channels
           + channel;

    for (int64_t j = first; j < end; j++, x += channels)
      if (adds)
        store_part (x, load_part (x, part) + s->patch[i][j], part);
      else
        s->patch[i][j] = load_part (x, part);
  }
}

/* `taps` is the filter's weights for the input's gradient, and otherwise its sums. Each entry also
 * fetches a line of what is wanted next. */
INLINE void
run_filter (Scratch *s, int64_t k, T *taps, int64_t channels, int64_t part, bool for_input)
{
  const char *next = s->wanted->start;
  Vector held[9];

  UNROLL for (int t = 0; t < 9; t++) held[t] = load_part (taps + t * channels, part);
  for (const Entry *entry = s->lists[k], *end = s->ends[k]; entry < end; entry++, next += 64) {
    Vector *window = (Vector *) ((char *) s->patch + entry->corner);
    float slope = entry->slope;

    __builtin_prefetch (next, 0, 2);
    __asm__("" : "+r"(window)); /* one address, and nine constant offsets */
    UNROLL for (int t = 0; t < 9; t++)
    {
      if (for_input)
        window[t / 3 * PATCH + t % 3] += slope * held[t];
      else
        held[t] += slope * window[t / 3 * PATCH + t % 3];
    }
  }
  UNROLL for (int t = 0; t < 9 && !for_input; t++) store_part (taps + t * channels, held[t], part);
  if (next - s->wanted->start < s->wanted->size)
    *s->wanted = (TsChainNeed){ next, s->wanted->size - (next - s->wanted->start) };
  else if (s->wanted > s->needs)
    s->wanted--;
}

/* The next image, and before that what the chain needs for this one. */
static void
list_needs (const Job *job, int64_t image, Scratch *s)
{
  int64_t x_size = ts_volume (job->w->input) * job->w->in_channels * (int64_t) sizeof (T);
  int64_t y_size = ts_volume (job->w->output) * job->w->out_channels * (int64_t) sizeof (T);
  int n = 2 + ts_chain_list_needs (job->chain, s->needs + 2, MOST_AHEAD - 2);

  s->needs[0] = (TsChainNeed){ (char *) job->y + y_size, y_size };
  s->needs[1] = (TsChainNeed){ (char *) job->x + x_size, x_size };
  for (int i = 0; i < n; i++)
    s->needs[i].start += image * s->needs[i].size;
  s->wanted = &s->needs[n - 1];
}

INLINE void
run_region (const Job *job, const Region *r, T *taps, Scratch *s, bool for_input)
{
  int64_t channels = job->w->in_channels;

  list_entries (job, r, s);
  for (int64_t channel = 0; channel < channels; channel += LANES) {
    memset (s->patch, 0, (r->height + 2) * sizeof s->patch[0]);
    if (!for_input)
      exchange_patch (job, r, channel, s, false);
    for (int64_t k = 0; k < r->n_filters; k++)
      run_filter (s, k, taps + (r->filter + k) * 9 * channels + channel, channels,
                  MIN (LANES, channels - channel), for_input);
    if (for_input)
      exchange_patch (job, r, channel, s, true);
  }
}

INLINE void
run_image (const Job *job, int64_t image, T *taps, Scratch *s, bool for_input)
{
  const int64_t *sizes = job->w->output, filters = job->w->out_channels;
  int64_t height = ts_ceil_div (sizes[1], ts_ceil_div (sizes[1], SIDE));
  int64_t width = ts_ceil_div (sizes[2], ts_ceil_div (sizes[2], SIDE));

  list_needs (job, image, s);
  for (int64_t top = 0; top < sizes[1] && !ts_is_interrupted (); top += height)
    for (int64_t left = 0; left < sizes[2]; left += width)
      for (int64_t filter = 0; filter < filters; filter += FILTERS)
        run_region (job,
                    &(Region){ image, top, left, MIN (height, sizes[1] - top),
                               MIN (width, sizes[2] - left), filter,
                               MIN (FILTERS, filters - filter) },
                    taps, s, for_input);
}

static void
spread_images (void *data, TsCpuWorker *worker)
{
  const Job *job = data;
  int64_t size = ts_volume (job->w->input) * job->w->in_channels;

  for (int64_t image; ts_cpu_take_task (worker, &image);) {
    memset (job->x + image * size, 0, size * sizeof (T));
    run_image (job, image, job->weight, &job->scratch[worker->index], true);
    ts_chain_follow (job->chain, image, 1);
  }
}

static int64_t
count_weights (const TsSlidingWindow *w)
{
  return w->out_channels * 9 * w->in_channels;
}

static void
correlate_parts (void *data, TsCpuWorker *worker)
{
  const Job *job = data;
  int64_t batch = job->w->batch, size = count_weights (job->w);

  for (int64_t part; ts_cpu_take_task (worker, &part);) {
    T *sums = memset (job->sums + part * size, 0, size * sizeof (T));

    for (int64_t i = batch * part / job->n_parts; i < batch * (part + 1) / job->n_parts; i++)
      run_image (job, i, sums, &job->scratch[worker->index], false);
  }
}

static void
add_parts (void *data, int64_t filter)
{
  const Job *job = data;
  int64_t n = 9 * job->w->in_channels;
  T *total = memcpy (job->weight + filter * n, job->sums + filter * n, n * sizeof (T));
  int64_t stride = count_weights (job->w);

  add_runs (total, job->sums + stride + filter * n, job->n_parts - 1, stride, n);
}

bool
KERNEL (suits_sparse) (const TsConvolutionCommand *c)
{
  const TsSlidingWindow *w = &c->window;
  const T *y = ts_tensor_get_data (c->y);
  uint64_t n_vectors = ts_tensor_get_numel (c->y) / LANES;
  int n_nonzero = 0;

  if (c->direction == TS_FORWARD || w->batch < MOST_PARTS || ts_volume (w->output) < 64)
    return false;
  for (uint64_t i = 0; i < N_SAMPLES; i++)
    n_nonzero += __builtin_popcountll (
        find_nonzero (*(const Vector *) (y + i * 2654435761U % n_vectors * LANES)));
  return 4 * n_nonzero <= N_SAMPLES * LANES;
}

bool
KERNEL (sparse) (const TsConvolutionCommand *c, GError **error)
{
  const TsSlidingWindow *w = &c->window;
  g_auto (TsCpuBuffer) scratch = { 0 }, sums = { 0 };
  Job job = { w, ts_tensor_get_data (c->x), ts_tensor_get_data (c->y),
              ts_tensor_get_data (c->weight), .n_parts = MOST_PARTS };

  job.scratch = ts_cpu_buffer_allocate (&scratch, ts_cpu_count_workers (w->batch, G_MAXINT64),
                                        sizeof (Scratch), error);
  if (!job.scratch)
    return false;
  if (c->direction == TS_INPUT_GRADIENT) {
    job.chain = ts_chain_lead ();
    ts_cpu_share (w->batch, G_MAXINT64, spread_images, &job);
    return true;
  }
  job.sums =
      ts_cpu_buffer_allocate (&sums, (double) (job.n_parts * count_weights (w)), sizeof (T), error);
  if (!job.sums)
    return false;
  ts_cpu_share (job.n_parts, G_MAXINT64, correlate_parts, &job);
  ts_cpu_run (w->out_channels, job.n_parts * count_weights (w), add_parts, &job);
  return true;
}
