#include "formats/pickle/strided.h"

#include <inttypes.h>

#define MAX_EXPANDED (INT64_C (1) << 36)
#define EMBEDDED_HEAD_SIZE 1024

static void
clear_storage (TsTorchStorage *storage)
{
  g_clear_pointer (&storage->packed.bytes, g_bytes_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsTorchStorage, clear_storage)

static bool
find_referred (TsPickle *pickle, TsPickled reference, TsTorchStorage *storage, GError **error)
{
  TsPickled identity = ts_pickled_at (reference, 0);
  bool is_key = identity.kind != TS_PICKLED_LIST;
  TsPickled key = is_key ? identity : ts_pickled_at (identity, TS_STORAGE_KEY);
  const char *class_name = ts_pickled_get_name (ts_pickled_at (identity, TS_STORAGE_CLASS));
  const TsTorchStorage *found = ts_pickle_find_storage (pickle, key);

  if (found == NULL || reference.kind != TS_PICKLED_REFERENCE) {
    g_autofree char *text = ts_torch_dup_key (key);

    return ts_format_error (error, "its storage “%s” is not in the file", text);
  }
  if (found->problem != NULL)
    return ts_format_error (error, "%s", found->problem);
  *storage = *found;
  g_bytes_ref (storage->packed.bytes);
  if (!is_key)
    storage->type = ts_torch_find_type (class_name);
  if (storage->type == NULL)
    return ts_format_error (error, "its storage class, “%s”, is not known", class_name);

  TsPickled start = ts_pickled_at (ts_pickled_at (identity, TS_STORAGE_PART), 1);
  if (ts_pickled_is_count (start) && storage->packed.packing == TS_PACKING_NONE) {
    int64_t size = storage->packed.size;
    int64_t skipped =
        MIN (start.integer * (int64_t) ts_dtype_get_size (storage->type->dtype), size);

    g_bytes_unref (storage->packed.bytes);
    storage->packed.bytes = g_bytes_new_from_bytes (found->packed.bytes, skipped, size - skipped);
    storage->packed.size -= skipped;
  }
  return true;
}

/* pickle.dump() puts each storage into the pickle, as the bytes of a legacy file. */
static bool
find_embedded (const TsTorchReading *c, TsPickled call, TsTorchStorage *storage, GError **error)
{
  TsPickled data = ts_pickled_find_bytes (ts_pickled_get_argument (call, 0)), root;
  g_autoptr (GBytes) bytes = ts_pickled_read_bytes (
      data, c->pickle->contents, c->is_listing ? EMBEDDED_HEAD_SIZE : SIZE_MAX, c->monitor, error);

  if (bytes == NULL)
    return false;

  g_autoptr (GBytes) part = g_bytes_new_from_bytes (
      bytes, 0, MIN (g_bytes_get_size (bytes), c->is_listing ? EMBEDDED_HEAD_SIZE : SIZE_MAX));
  g_autoptr (TsPickle) inner = ts_pickle_new (part);
  if (!ts_torch_load_legacy (inner, &root, c->monitor, error)
      || !find_referred (inner, root, storage, error))
    return false;

  TsPickled count = ts_pickled_at (ts_pickled_at (root, 0), TS_STORAGE_COUNT);
  int64_t stated = ts_pickled_is_count (count)
                       ? count.integer * (int64_t) ts_dtype_get_size (storage->type->dtype)
                       : -1;
  if (stated < 0 || stated > (c->is_listing ? (int64_t) data.size : storage->packed.size))
    return ts_format_error (error, "it is damaged: its storage is shorter than it says");
  storage->packed.size = stated;
  return true;
}

static bool
find_storage (const TsTorchReading *c, TsPickled value, TsTorchStorage *storage, GError **error)
{
  return ts_pickled_is_call (value) ? find_embedded (c, value, storage, error)
                                    : find_referred (c->pickle, value, storage, error);
}

bool
ts_torch_check_shape (const TsTorchTensor *tensor, int64_t *numel, GError **error)
{
  TsLayout layout = { .dtype = TS_COMPLEX128 };

  if (!ts_layout_set_shape (&layout, ts_torch_get_shape (tensor), error)
      || !ts_layout_get_end (&layout, numel, error))
    return false;
  *numel /= 16;
  return true;
}

static bool
check_view (TsTorchTensor *tensor, int64_t count, GError **error)
{
  TsTorchView *view = &tensor->view;
  int64_t numel, last = view->offset;
  bool is_bad = last < 0;

  if (!ts_torch_check_shape (tensor, &numel, error))
    return false;
  for (int axis = 0; axis < view->rank; axis++) {
    int64_t span;

    /* A stride that is never taken may be anything. */
    if (numel == 0 || view->shape[axis] == 1)
      view->strides[axis] = 1;
    is_bad = is_bad || view->strides[axis] < 0
             || __builtin_mul_overflow (view->strides[axis], view->shape[axis] - 1, &span)
             || __builtin_add_overflow (last, span, &last);
  }
  if (numel == 0)
    view->offset = 0;
  else if (is_bad)
    return ts_format_error (error,
                            "it is damaged: its offset or strides are negative or too large");
  else if (last >= count)
    return ts_format_error (error,
                            "it is truncated or damaged: it reaches element %" PRId64
                            " of a storage of %" PRId64,
                            last, count);
  return numel <= MAX (count, MAX_EXPANDED)
         || ts_format_error (error, "it is expanded to more than 2³⁶ elements, the limit");
}

/* All of a storage, as a vector. */
static TsArray *
open_storage (const TsTorchReading *c, const TsTorchStorage *storage, int64_t count, GError **error)
{
  const TsTorchType *type = storage->type;
  TsLayout layout = {
    .dtype = type->dtype, .swapped = storage->swapped, .rank = 1, .shape = { count }
  };

  if (ts_packed_wants_blocks (&storage->packed) && type->grouping == NULL) {
    g_autoptr (TsArraySource) source = ts_packed_open (&storage->packed);

    return ts_array_new_from_source (source, &layout, error);
  }

  g_autoptr (GBytes) bytes = ts_packed_read (&storage->packed, c->monitor, error);
  if (bytes == NULL)
    return NULL;
  return type->grouping != NULL
             ? ts_array_new_grouped (bytes, type->grouping, TS_INTS (count), error)
             : ts_array_new_from_layout (bytes, &layout, error);
}

void
ts_torch_replace_values (TsTorchTensor *tensor, TsArray *other, TsDType dtype,
                         TsComputeFunc compute, gpointer data)
{
  g_autoptr (TsArray) stored = tensor->array;

  tensor->dtype = dtype;
  if (stored != NULL)
    tensor->array = ts_array_new_computed (stored, other, dtype, compute, data);
  else
    g_free (data);
}

static void
widen_complex32 (const TsElementRun *run, const TsArray *a, const TsArray *b, gconstpointer data,
                 void *items)
{
  uint32_t pairs[TS_RUN_LENGTH];

  ts_element_run_copy (run, a, pairs);
  for (int64_t i = 0; a->swapped && i < run->count; i++)
    pairs[i] = pairs[i] << 16 | pairs[i] >> 16;
  ts_dtype_convert (items, TS_FLOAT32, 1, pairs, TS_FLOAT16, 1, 2 * run->count);
}

typedef struct {
  bool real, imaginary;
} Negation;

static void
negate (const TsElementRun *run, const TsArray *a, const TsArray *b, gconstpointer data,
        void *items)
{
  const Negation *negation = data;
  double values[2 * TS_RUN_LENGTH];
  TsDType wide = ts_dtype_is_integer (a->dtype) ? TS_INT64 : TS_COMPLEX128;

  ts_element_run_copy (run, a, items);
  ts_dtype_convert (values, wide, 1, items, a->dtype, 1, run->count);
  for (int64_t i = 0; i < run->count; i++)
    if (wide == TS_INT64) {
      uint64_t integer;

      memcpy (&integer, &values[i], sizeof integer);
      integer = negation->real ? -integer : integer;
      memcpy (&values[i], &integer, sizeof integer);
    } else {
      values[2 * i] = negation->real ? -values[2 * i] : values[2 * i];
      values[2 * i + 1] = negation->imaginary ? -values[2 * i + 1] : values[2 * i + 1];
    }
  ts_dtype_convert (items, a->dtype, 1, values, wide, 1, run->count);
}

static bool
has_flag (TsPickled flags, const char *name)
{
  TsPickled flag = ts_pickled_lookup (flags, name);

  return flag.kind == TS_PICKLED_BOOL && flag.integer;
}

/* The arguments start with the storage, the offset, the shape and the strides. */
bool
ts_torch_build_strided (const TsTorchReading *c, TsTorchCall call, TsTorchTensor *tensor,
                        GError **error)
{
  TsPickled arguments = call.arguments, offset = ts_pickled_at (arguments, 1);
  bool is_bare = *call.function == '\0', is_v3 = g_str_has_suffix (call.function, "_v3");
  g_auto (TsTorchStorage) storage = { 0 };
  TsTorchView *view = &tensor->view;
  int n_strides = 0;

  if (!find_storage (c, is_bare ? arguments : ts_pickled_at (arguments, 0), &storage, error))
    return false;
  if (is_v3) {
    const char *name = ts_pickled_get_name (ts_pickled_at (arguments, 6));

    storage.type = ts_torch_find_type (name);
    if (storage.type == NULL)
      return ts_format_error (error, "its dtype, “%s”, is not known", name);
  }

  const TsTorchType *type = storage.type;
  int64_t size = (int64_t) ts_dtype_get_size (type->dtype);
  int64_t count = storage.packed.size / size * (type->grouping ? type->grouping->length : 1);
  if (is_bare) {
    *view = storage.view != NULL ? *storage.view : (TsTorchView){ 1, 0, { count }, { 1 } };
  } else {
    if (!ts_pickled_get_shape (ts_pickled_at (arguments, 2), view->shape, &view->rank, error)
        || !ts_pickled_get_shape (ts_pickled_at (arguments, 3), view->strides, &n_strides, error))
      return false;
    if (n_strides != view->rank || offset.kind != TS_PICKLED_INTEGER)
      return ts_format_error (error, "it is damaged: it has no offset, or too few or many strides");
    view->offset = offset.integer;
  }
  if (!check_view (tensor, count, error))
    return false;
  tensor->dtype = type->dtype;
  tensor->note = type->note;

  if (!c->is_listing) {
    g_autoptr (TsArray) whole = open_storage (c, &storage, count, error);
    int64_t strides[TS_MAX_RANK];

    if (whole == NULL)
      return false;
    for (int axis = 0; axis < view->rank; axis++)
      strides[axis] = view->strides[axis] * size;
    tensor->array =
        ts_array_restride (whole, view->offset * size, ts_torch_get_shape (tensor), strides);
  }
  if (strcmp (type->name, "complex32") == 0)
    ts_torch_replace_values (tensor, NULL, TS_COMPLEX64, widen_complex32, NULL);

  TsPickled flags = ts_pickled_at (is_bare ? (TsPickled){ 0 } : arguments, is_v3 ? 7 : 6);
  Negation negation = { has_flag (flags, "neg"),
                        has_flag (flags, "neg") != has_flag (flags, "conj") };
  if (negation.real || negation.imaginary)
    ts_torch_replace_values (tensor, NULL, tensor->dtype, negate,
                             g_memdup2 (&negation, sizeof negation));
  return true;
}
