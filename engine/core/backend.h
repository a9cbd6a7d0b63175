/* What a back end implements: memory, and the primitives that all operations are made of.
 * Private to the engine.
 *
 * primitives/primitives.h prepares the commands. Their tensors are on the back end's device and not
 * empty, and outputs are allocated. Unless a command says otherwise its tensors are row-major and
 * of one compute type: float32, float64 or int64. Equal commands give equal bits. */
#pragma once

#include "core/formula.h"
#include "core/interrupt.h"

#include <inttypes.h>

typedef struct TsNominal TsNominal;
typedef struct TsLazyKind TsLazyKind;

struct TsStorage {
  int ref_count;
  int n_held; /* how many of those references are of commands that the CPU has not run yet */
  TsDevice *device;
  size_t size;
  uint64_t version;
  void *data;       /* on the CPU */
  uint64_t address; /* on a GPU */
  GDestroyNotify release;
  gpointer owner;         /* for `release`, or else the back end's own */
  const TsLazyKind *lazy; /* NULL unless the elements are read on demand */
  TsNominal *nominal;     /* NULL if PyTorch would lay it out the same */
  bool is_false_view;     /* the copy that `view` had to make */
  uint64_t payer;         /* the serial of the node that a scope's history counts it for, or 0 */
};

typedef struct {
  TsStorage *storage; /* NULL for a number, and for an input that is not used */
  TsDType dtype;
  int64_t offset;
  int64_t strides[TS_MAX_RANK];
  union {
    float float32;
    double float64;
    int64_t int64;
  } number; /* in the compute type */
} TsOperand;

/* Adjacent axes are already merged, and there is at least one. Operands have any real dtype. */
typedef struct {
  const TsFormula *formula;
  TsDType compute;
  int rank;
  int64_t shape[TS_MAX_RANK];
  int64_t count;
  TsOperand operands[TS_FORMULA_MAX_INPUTS + TS_FORMULA_MAX_OUTPUTS]; /* inputs, then outputs */
  TsTensor *alarm;
} TsMapCommand;

/* The arg forms give the first extreme, and NaN counts as the extreme. */
typedef enum {
  TS_REDUCE_SUM,
  TS_REDUCE_PROD,
  TS_REDUCE_MAX,
  TS_REDUCE_MIN,
  TS_REDUCE_ARGMAX,
  TS_REDUCE_ARGMIN,
} TsReduction;

/* Along the middle axis of [outer, length, inner]. For a reduction, x has any real dtype, and out
 * is [outer, inner] in the compute type or, for the arg forms, int64. A scan sums or multiplies. */
typedef struct {
  TsReduction reduction;
  TsDType compute;
  int64_t outer, length, inner;
  TsTensor *x, *out;
} TsAxisCommand;

/* out [p, q, m, n] = a [p, q, m, k] times b [p, q, k, n], plus bias [n] unless it is NULL. a and b
 * have any strides; out has any strides but for its last axis. */
typedef struct {
  TsTensor *a, *b, *bias, *out;
} TsProductCommand;

/* `table` is [outer, length, inner]; `index` (int64) and `items` are [outer, count, inner]. All
 * have any strides. A gather fills items from the table, in any dtype. A scatter stores or adds
 * them into it, in index order. */
typedef struct {
  TsTensor *table, *index, *items;
  bool wrap; /* a negative index counts from the end */
  bool add;
  const char *operation; /* static, to name in the error about a bad index */
} TsIndexCommand;

/* A window sliding over three spatial axes; unused leading axes have size 1. */
typedef struct {
  int64_t batch, in_channels, out_channels, groups;
  int64_t input[3], output[3], kernel[3], stride[3], padding[3], dilation[3];
} TsSlidingWindow;

typedef enum { TS_FORWARD, TS_INPUT_GRADIENT, TS_WEIGHT_GRADIENT } TsDirection;

/* x is [batch, input..., in_channels], y [batch, output..., out_channels] and the weight
 * [out_channels, kernel..., in_channels / groups]. The direction says which one is written. */
typedef struct {
  TsDirection direction;
  TsSlidingWindow window;
  TsTensor *x, *weight, *y;
  TsTensor *bias;        /* added to y going forward; may be NULL */
  bool fast_convolution; /* allowed, as by TS_SCOPE_FAST_CONVOLUTION */
} TsConvolutionCommand;

/* x and y as for a convolution. `where` (int32, shaped like y) holds each maximum's position in its
 * plane. Forward writes y and where; the input gradient writes x. */
typedef struct {
  TsDirection direction;
  TsSlidingWindow window;
  TsTensor *x, *y, *where;
} TsPoolCommand;

#define TS_MAX_ROW_LENGTH 65536

/* Float32 kernels over the rows of x [rows, length]. Each has a composition that defines it. */
typedef enum {
  TS_ROWS_SOFTMAX,              /* out = softmax (scale x), masked if `causal` */
  TS_ROWS_SOFTMAX_GRADIENT,     /* x is the softmax, a its gradient */
  TS_ROWS_LOG_SOFTMAX,          /* out = log_softmax (x) */
  TS_ROWS_LOG_SOFTMAX_GRADIENT, /* x is the log_softmax, a its gradient */
  TS_ROWS_NORM,                 /* out = normalised x, times a, plus b; extra = (mean, 1 / std) */
  TS_ROWS_NORM_GRADIENT,        /* a: weight, b: gradient, c: statistics; extra = b normalised x */
  TS_ROWS_CROSS_ENTROPY,        /* a: int64 labels; out = (loss, 1 if counted); extra = logsumexp */
  TS_ROWS_CROSS_ENTROPY_GRADIENT, /* a: labels, b: gradient of out, c: logsumexp */
} TsRowKernel;

typedef struct {
  TsRowKernel kernel;
  int64_t rows, length;
  TsTensor *x, *a, *b, *c, *out,
      *extra;           /* a norm's weight, bias and `extra` gradient are optional */
  float scale;          /* a norm's epsilon */
  int64_t causal;       /* if not 0, row r keeps its first r % causal + 1 elements */
  int64_t ignored;      /* the label that counts for nothing */
  int64_t gradient_row; /* the stride between the rows of a cross-entropy's b */
  const char *operation;
} TsRowsCommand;

/* Float32 softmax (scale q k') v, for each matrix of [batch, heads, rows, width]. The last axis of
 * every tensor is contiguous. With `gradients`, `out` is read as the result's gradient, and those
 * of q, k and v are written. */
typedef struct {
  TsTensor *q, *k, *v, *out;
  TsTensor *gradients[3];
  float scale;
  bool causal;
} TsAttentionCommand;

/* Float32 sums down the columns of x [rows, length], into two vectors. They are the mean and the
 * variance or, given g and `mean`, the sums of g and of g (x - mean). */
typedef struct {
  int64_t rows, length;
  TsTensor *x, *g, *mean, *out[2];
} TsMomentsCommand;

/* Element i of `out` comes from Philox4x32-10 of the counter (i / 4, random.counter), or i / 2 if
 * elements have 64 bits. Floats are uniform in [0, 1) or normal; int64 has 63 random bits. */
typedef struct {
  TsRandom random;
  bool normal;
  TsTensor *out;
} TsRandomCommand;

typedef struct {
  bool (*supports) (TsDType dtype);
  bool (*allocate) (TsDevice *device, TsStorage *storage, GError **error);
  void (*free) (TsDevice *device, TsStorage *storage);
  bool (*write) (TsStorage *storage, size_t offset, const void *data, size_t size, GError **error);
  bool (*read) (TsStorage *storage, size_t offset, void *data, size_t size, GError **error);
  bool (*flush) (TsDevice *device, bool wait, GError **error); /* NULL if work is never queued */

  /* The CPU's: whether the process may grow by so much in small pieces, which cannot fail. */
  bool (*claim) (size_t size, GError **error);

  /* The CPU's: around a training step, of which the calling thread's commands may be held back.
   * `catch_up` runs them, before their memory is touched in any other way. A short step is like
   * those before it, but on fewer samples. */
  void (*begin_step) (bool is_short);
  bool (*end_step) (GError **error);
  void (*catch_up) (void);

  bool (*map) (TsDevice *device, const TsMapCommand *command, GError **error);
  bool (*reduce) (TsDevice *device, const TsAxisCommand *command, GError **error);
  bool (*scan) (TsDevice *device, const TsAxisCommand *command, GError **error);
  /* A stable ascending order of each row of x [outer, length], NaN last, as int64 positions.
   * TS_REDUCE_MAX asks for descending order. */
  bool (*sort) (TsDevice *device, const TsAxisCommand *command, GError **error);
  bool (*product) (TsDevice *device, const TsProductCommand *command, GError **error);
  bool (*gather) (TsDevice *device, const TsIndexCommand *command, GError **error);
  bool (*scatter) (TsDevice *device, const TsIndexCommand *command, GError **error);
  bool (*convolve) (TsDevice *device, const TsConvolutionCommand *command, GError **error);
  bool (*pool) (TsDevice *device, const TsPoolCommand *command, GError **error);
  bool (*rows) (TsDevice *device, const TsRowsCommand *command, GError **error);
  /* NULL where two products and a softmax are fast enough. */
  bool (*attend) (TsDevice *device, const TsAttentionCommand *command, GError **error);
  bool (*moments) (TsDevice *device, const TsMomentsCommand *command, GError **error);
  bool (*random) (TsDevice *device, const TsRandomCommand *command, GError **error);
} TsBackend;

struct TsDevice {
  const TsBackend *backend;
  TsDeviceInfo info;
  TsDeviceCounters counters;
  bool is_host;
  bool is_discrete;       /* a GPU with memory of its own */
  int64_t largest_window; /* of a pool, in elements; 0 if there is no limit */
};

/* What "auto" takes among the GPUs, which end with NULL, and the CPU. */
TsDevice *ts_device_choose (TsDevice *const *gpus);

/* The usable Vulkan devices, ending with NULL, and why there are none if so. The back ends define
 * this and ts_device_get_cpu(). */
TsDevice *const *ts_vulkan_list_devices (const char **why_none);

/* Sets the error for an index outside an axis, and returns false. */
bool ts_set_index_error (GError **error, int64_t index, int64_t length);

static inline int64_t
ts_ceil_div (int64_t a, int64_t b)
{
  return (a + b - 1) / b;
}

static inline int64_t
ts_volume (const int64_t sizes[3])
{
  return sizes[0] * sizes[1] * sizes[2];
}
