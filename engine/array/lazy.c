#include "array/lazy.h"

#include "array/computed.h"
#include "array/mapping.h"
#include "array/spool.h"
#include "core/lazy.h"
#include "core/tensor-private.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define LAZY_FROM_BYTES (64 << 20)

/* A view this large is filled in, since whoever computes with it may well do so again. */
#define FILL_FROM_BYTES (64 << 20)
#define MIN_SEGMENT_ELEMENTS (1 << 18)
#define MAX_SEGMENTS (1 << 20)

typedef struct {
  TsArray *array;  /* row-major, so that its flat positions are the storage's offsets */
  int64_t segment; /* how many elements are filled in together */

  GMutex filling;
  int fd; /* of the nameless, sparse file that is the storage's memory; -1 until it is needed */
  TsArray *overlay;        /* the memory where it is filled in, and else the array */
  uint8_t *_Atomic filled; /* a flag for each segment; the overlay owns them */
  _Atomic int64_t n_missing;
} Lazy;

/* It outlives the tensor if an array of the overlay does. */
typedef struct {
  uint8_t *data, *filled;
  size_t size;
  int64_t segment;
} Memory;

typedef struct {
  int64_t first, end;
} Segments;

static Lazy *
get_lazy (const TsTensor *tensor)
{
  return tensor->storage->owner;
}

static size_t
get_size (const Lazy *lazy)
{
  return ts_array_get_numel (lazy->array) * lazy->array->item_size;
}

static void
free_lazy (gpointer data)
{
  Lazy *lazy = data;

  g_clear_pointer (&lazy->overlay, ts_array_unref);
  if (lazy->fd >= 0)
    close (lazy->fd);
  g_mutex_clear (&lazy->filling);
  ts_array_unref (lazy->array);
  g_free (lazy);
}

static Segments
find_segments (const TsTensor *view)
{
  int64_t low, high, size = (int64_t) ts_dtype_get_size (view->dtype);
  int64_t length = get_lazy (view)->segment * get_lazy (view)->array->item_size;

  if (ts_tensor_get_numel (view) == 0)
    return (Segments){ 0, 0 };
  ts_find_extent (view->rank, view->shape, view->strides, view->offset, &low, &high);
  return (Segments){ low * size / length, high * size / length + 1 };
}

static bool
has_flag (const Lazy *lazy, Segments segments, bool flag)
{
  const uint8_t *filled = lazy->filled;

  for (int64_t i = segments.first; filled != NULL && i < segments.end; i++)
    if (__atomic_load_n (&filled[i], __ATOMIC_ACQUIRE) == flag)
      return true;
  return filled == NULL && !flag;
}

/* A view of the same bytes as another dtype has no counterpart in the array. */
static bool
is_unread (const TsTensor *view)
{
  const Lazy *lazy = get_lazy (view);

  return view->dtype == lazy->array->dtype && has_flag (lazy, find_segments (view), false);
}

static void
free_memory (gpointer data)
{
  Memory *memory = data;

  munmap (memory->data, memory->size);
  g_free (memory->filled);
  g_free (memory);
}

static void
read_overlay (const TsElementRun *run, const TsArray *a, const TsArray *b, gconstpointer data,
              void *items)
{
  const Memory *memory = data;

  ts_element_run_copy (run, a, items);
  for (int64_t i = 0, at = run->start; i < run->count; i++, at += run->step)
    if (__atomic_load_n (&memory->filled[at / memory->segment], __ATOMIC_ACQUIRE))
      memcpy ((uint8_t *) items + i * a->item_size, memory->data + at * a->item_size, a->item_size);
}

static bool
reserve (Lazy *lazy, TsStorage *storage, GError **error)
{
  if (lazy->fd < 0 && (lazy->fd = ts_spool_open_file (error)) < 0)
    return false;

  void *data = ftruncate (lazy->fd, (off_t) get_size (lazy)) == 0
                   ? mmap (NULL, get_size (lazy), PROT_READ | PROT_WRITE, MAP_SHARED, lazy->fd, 0)
                   : MAP_FAILED;
  if (data == MAP_FAILED)
    return ts_set_system_error (error);

  /* The second operand only keeps the memory alive. */
  Memory memory = { data, g_malloc0 (lazy->n_missing), get_size (lazy), lazy->segment };
  g_autoptr (GBytes) bytes = g_bytes_new_with_free_func (data, memory.size, free_memory,
                                                         g_memdup2 (&memory, sizeof memory));
  g_autoptr (TsArray) own =
      ts_array_new (bytes, 0, lazy->array->dtype, ts_array_get_shape (lazy->array), NULL);

  lazy->overlay = ts_array_new_computed (lazy->array, own, own->dtype, read_overlay,
                                         g_memdup2 (&memory, sizeof memory));
  storage->data = data;
  lazy->filled = memory.filled;
  return true;
}

/* Room on the disk is claimed first: a write to a mapped hole has no way to fail. */
static bool
fill_segments (Lazy *lazy, const TsArray *array, uint8_t *data, Segments run, GError **error)
{
  int64_t start = run.first * lazy->segment, size = array->item_size;
  int64_t count = MIN (run.end * lazy->segment, ts_array_get_numel (array)) - start;

  if ((errno = posix_fallocate (lazy->fd, start * size, count * size)) != 0)
    return ts_set_system_error (error);
  ts_array_copy_flat (array, start, count, data + start * size);
  if (!ts_array_check (array, error))
    return false;
  for (int64_t i = run.first; i < run.end; i++)
    __atomic_store_n (&lazy->filled[i], true, __ATOMIC_RELEASE);
  lazy->n_missing -= run.end - run.first;
  return true;
}

static bool
fill (const TsTensor *view, GCancellable *cancellable, GError **error)
{
  Lazy *lazy = get_lazy (view);
  Segments wanted = find_segments (view);

  if (lazy->n_missing == 0 || !has_flag (lazy, wanted, false))
    return true;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lazy->filling);
  g_autoptr (TsArray) array = ts_array_with_cancellable (lazy->array, cancellable);
  int64_t n_missing = 0, longest = MAX (ts_array_get_copy_step (array) / lazy->segment, 1);

  if (lazy->filled == NULL && !reserve (lazy, view->storage, error))
    return false;
  for (int64_t i = wanted.first; i < wanted.end; i++)
    n_missing += !lazy->filled[i];
  if (!ts_spool_check_room (n_missing * lazy->segment * array->item_size, error))
    return false;
  for (Segments run = { wanted.first }; run.first < wanted.end; run.first = run.end) {
    for (run.end = run.first + 1; run.end < MIN (wanted.end, run.first + longest)
                                  && lazy->filled[run.end] == lazy->filled[run.first];)
      run.end++;
    if (!lazy->filled[run.first] && !fill_segments (lazy, array, view->storage->data, run, error))
      return false;
  }
  return true;
}

TsArray *
ts_lazy_tensor_dup_array (const TsTensor *tensor)
{
  const Lazy *lazy = get_lazy (tensor);
  TsArray *whole = has_flag (lazy, find_segments (tensor), true) ? lazy->overlay : lazy->array;
  int64_t strides[TS_MAX_RANK] = { 0 };

  for (int axis = 0; axis < tensor->rank; axis++)
    strides[axis] = tensor->strides[axis] * whole->item_size;

  TsArray *view = ts_array_restride (whole, tensor->offset * whole->item_size,
                                     ts_tensor_get_shape (tensor), strides);

  /* A computed source does not know its operand's chunks, so they are taken from the array. */
  view->block_size = whole->block_size;
  for (int axis = 0; ts_array_is_chunked (whole) && axis < view->rank; axis++) {
    int64_t stride = llabs (strides[axis]);

    view->grain[axis] = MAX (view->shape[axis], 1);
    for (int i = whole->rank - 1; i >= 0 && whole->strides[i] <= stride; i--)
      view->grain[axis] = MAX (whole->grain[i] * whole->strides[i] / stride, 1);
  }
  return view;
}

/* The copy has the view's order of axes in memory, and repeats its elements where the view does. */
static TsTensor *
read_copy (TsTensor *view, GCancellable *cancellable, GError **error)
{
  g_autoptr (TsTensor) distinct = ts_tensor_new_alias (view);
  int order[TS_MAX_RANK];

  for (int axis = 0; axis < view->rank; axis++)
    if (view->strides[axis] == 0)
      distinct->shape[axis] = MIN (view->shape[axis], 1);
  ts_tensor_get_order (view, order);

  g_autoptr (TsArray) array = ts_lazy_tensor_dup_array (distinct);
  g_autoptr (TsArray) sorted = ts_array_permute (array, order);
  g_autoptr (TsTensor) values = ts_array_to_tensor (sorted, TS_MONITOR (cancellable), error);
  if (values == NULL)
    return NULL;

  TsTensor *copy = ts_tensor_new_alias (values);
  for (int i = 0; i < view->rank; i++) {
    copy->shape[order[i]] = view->shape[order[i]];
    copy->strides[order[i]] = view->strides[order[i]] != 0 ? values->strides[i] : 0;
  }
  return copy;
}

static bool
is_worth_filling (const TsTensor *view)
{
  Segments segments = find_segments (view);
  int64_t spanned = (segments.end - segments.first) * get_lazy (view)->segment;

  return spanned >= FILL_FROM_BYTES / (int64_t) ts_dtype_get_size (view->dtype)
         && ts_tensor_get_numel (view) >= spanned / 2;
}

static TsTensor *
read_view (TsTensor *view, GCancellable *cancellable, GError **error)
{
  if (is_unread (view) && !is_worth_filling (view))
    return read_copy (view, cancellable, error);
  return fill (view, cancellable, error) ? ts_tensor_ref (view) : NULL;
}

static int
compare_positions (const void *a, const void *b)
{
  int64_t first = **(const int64_t *const *) a, second = **(const int64_t *const *) b;

  return (first > second) - (first < second);
}

/* In the order of the file, so that slices which share a chunk have it decoded once. */
static bool
pick (const TsTensor *view, const int64_t *positions, int64_t count, void *items,
      GCancellable *cancellable, GError **error)
{
  g_autoptr (TsArray) all = ts_lazy_tensor_dup_array (view);
  g_autoptr (TsArray) array = ts_array_with_cancellable (all, cancellable);
  g_autofree const int64_t **sorted = ts_allocate_bytes (count * (int64_t) sizeof *sorted, error);
  int64_t length = ts_array_get_numel (array) / array->shape[0];

  if (sorted == NULL)
    return false;
  for (int64_t i = 0; i < count; i++)
    sorted[i] = &positions[i];
  qsort (sorted, count, sizeof *sorted, compare_positions);
#pragma omp parallel for schedule(guided) if (count > 1)
  for (int64_t i = 0; i < count; i++)
    ts_array_copy_flat (array, *sorted[i] * length, length,
                        (uint8_t *) items + (sorted[i] - positions) * length * array->item_size);
  return ts_array_check (array, error);
}

static void
copy_run (const TsElementRun *run, const TsArray *a, const TsArray *b, gconstpointer data,
          void *items)
{
  ts_element_run_copy (run, a, items);
}

static bool
is_row_major (const TsArray *array)
{
  int64_t stride = array->item_size;

  for (int axis = array->rank - 1; axis >= 0; stride *= array->shape[axis--])
    if (array->strides[axis] != stride)
      return false;
  return true;
}

TsTensor *
ts_lazy_tensor_new (TsArray *array, GError **error)
{
  static const TsLazyKind kind = { read_view, fill, is_unread, pick };
  int axes[TS_MAX_RANK];
  int64_t strides[TS_MAX_RANK], count = ts_array_get_numel (array);
  g_autoptr (TsArray) sorted = ts_array_sort_axes (array, axes);
  Lazy *lazy = g_new0 (Lazy, 1);

  /* A field of records has gaps, which a computed array closes. */
  lazy->array = is_row_major (sorted)
                    ? g_steal_pointer (&sorted)
                    : ts_array_new_computed (sorted, NULL, array->dtype, copy_run, NULL);
  lazy->segment = MAX (MIN_SEGMENT_ELEMENTS, count / MAX_SEGMENTS);
  lazy->n_missing = ts_ceil_div (count, lazy->segment);
  lazy->fd = -1;
  g_mutex_init (&lazy->filling);
  for (int i = 0; i < array->rank; i++)
    strides[axes[i]] = lazy->array->strides[i] / array->item_size;

  TsTensor *tensor = ts_tensor_new_wrapping (array->dtype, ts_array_get_shape (array), strides,
                                             NULL, free_lazy, lazy, error);
  if (tensor != NULL)
    tensor->storage->lazy = &kind;
  return tensor;
}

/* Once all is filled in, the file has no more say. */
static bool
check_lazy (const TsTensor *tensor, GError **error)
{
  const Lazy *lazy = get_lazy (tensor);

  return lazy->n_missing == 0 || ts_array_check (lazy->array, error);
}

/* A stream must be read to its end before any of it counts, so it may as well be unpacked. */
static bool
should_be_lazy (TsArray *array)
{
  int64_t least = array->data == NULL ? LAZY_FROM_BYTES : TS_MAP_FROM_BYTES;

  return array->element == TS_ELEMENT_NUMBER && !array->source->kind->is_stream
         && ts_array_get_numel (array) >= least / array->item_size
         && !ts_array_suits_mapping (array);
}

TsTensor *
ts_array_to_lazy_tensor (TsArray *array, const TsMonitor *monitor, GError **error)
{
  if (!should_be_lazy (array))
    return ts_array_to_tensor (array, monitor, error);
  return ts_array_verify (array, monitor, error) && ts_array_check (array, error)
             ? ts_lazy_tensor_new (array, error)
             : NULL;
}

bool
ts_tensor_check_file (const TsTensor *tensor, GError **error)
{
  if (ts_tensor_is_lazy (tensor))
    return check_lazy (tensor, error);
  return ts_mapping_check (ts_tensor_get_data (tensor), error);
}
