/* A tensor is a call of one of PyTorch's _rebuild functions. The same code describes it for the
 * listing and opens it later, so a member keeps only the call. */
#include "formats/pickle/tensor.h"

#include "array/mapping.h"
#include "formats/pickle/strided.h"
#include "formats/sparse.h"

#define MAX_WRAPPERS 8
#define MAX_SCALES (1 << 24)

#define IS(name, ...) g_strv_contains ((const char *const[]){ __VA_ARGS__, NULL }, name)

/* Looks through parameters and subclasses. The function is NULL if the value is no tensor. */
static TsTorchCall
find_call (TsPickled value)
{
  for (int depth = 0; depth < MAX_WRAPPERS && ts_pickled_is_call (value); depth++) {
    const char *name = ts_pickled_get_name (value);
    TsPickled arguments = ts_pickled_at (value, TS_CALL_ARGUMENTS);

    if (!g_str_has_prefix (name, "torch."))
      break;
    if (IS (strrchr (name, '.'), "._rebuild_from_type", "._rebuild_from_type_v2")) {
      name = ts_pickled_get_name (ts_pickled_at (arguments, 0));
      arguments = ts_pickled_at (arguments, 2);
    }
    name = g_str_has_prefix (name, "torch.") ? strrchr (name, '.') + 1 : "";
    if (IS (name, "_rebuild_tensor", "_rebuild_tensor_v2", "_rebuild_tensor_v3", "_rebuild_qtensor",
            "_rebuild_sparse_tensor", "_rebuild_sparse_csr_tensor",
            "_rebuild_meta_tensor_no_storage"))
      return (TsTorchCall){ name, arguments };
    if (IS (name, "_load_from_bytes"))
      return (TsTorchCall){ "", value };
    if (!IS (name, "_rebuild_parameter", "_rebuild_parameter_with_state", "Parameter",
             "_rebuild_device_tensor_from_cpu_tensor"))
      break;
    value = ts_pickled_at (arguments, 0);
  }

  TsPickled identity = ts_pickled_at (value, 0);
  bool is_storage = value.kind == TS_PICKLED_REFERENCE
                    && (identity.kind == TS_PICKLED_LIST
                            ? ts_pickled_equals (ts_pickled_at (identity, 0), "storage")
                            : identity.kind != TS_PICKLED_NONE);
  return (TsTorchCall){ is_storage ? "" : NULL, value };
}

/* A part of a quantised or a sparse tensor. */
static bool
build_part (const TsTorchReading *c, TsPickled value, TsTorchTensor *tensor, GError **error)
{
  TsTorchCall call = find_call (value);

  if (call.function == NULL || !g_str_has_prefix (call.function, "_rebuild_tensor"))
    return ts_format_error (error, "it is damaged: one of its parts is not a plain tensor");
  return ts_torch_build_strided (c, call, tensor, error);
}

/* `b` has the scale as its real part, and the zero point as its imaginary one. */
static void
dequantise (const TsElementRun *run, const TsArray *a, const TsArray *b, gconstpointer data,
            void *items)
{
  double codes[TS_RUN_LENGTH], pairs[TS_RUN_LENGTH][2];

  ts_element_run_read (run, a, TS_PART_REAL, codes);
  ts_element_run_copy (run, b, pairs);
  for (int64_t i = 0; i < run->count; i++)
    ((float *) items)[i] = (float) ((float) (codes[i] - pairs[i][1]) * pairs[i][0]);
}

/* Fills every other double from a number, a list or a tensor of `count`. */
static bool
read_channels (const TsTorchReading *c, TsPickled value, int64_t count, double *to, GError **error)
{
  bool is_tensor = ts_pickled_is_call (value), is_list = value.kind == TS_PICKLED_LIST;
  g_auto (TsTorchTensor) part = { 0 };

  if (is_tensor && !build_part (c, value, &part, error))
    return false;
  if (count
      != (is_tensor ? ts_array_get_numel (part.array)
          : is_list ? ts_pickled_count (value)
                    : 1))
    return ts_format_error (error, "it is damaged: it does not have a scale for each channel");
  for (int64_t i = 0; i < count; i++) {
    TsPickled number = is_list ? ts_pickled_at (value, i) : value;

    if (is_tensor)
      ts_array_read_flat (part.array, i, 1, TS_PART_REAL, &to[2 * i]);
    else if (number.kind == TS_PICKLED_REAL || number.kind == TS_PICKLED_INTEGER)
      to[2 * i] = number.kind == TS_PICKLED_REAL ? number.real : (double) number.integer;
    else
      return ts_format_error (error, "it is damaged: a scale or a zero point is not a number");
  }
  return !is_tensor || ts_array_check (part.array, error);
}

/* The fifth argument is (scheme, scale, zero point), with an axis if those are for each channel. */
static bool
build_quantised (const TsTorchReading *c, TsTorchCall call, TsTorchTensor *tensor, GError **error)
{
  TsPickled parameters = ts_pickled_at (call.arguments, 4), axis = ts_pickled_at (parameters, 3);
  bool per_channel = axis.kind != TS_PICKLED_NONE;
  int64_t strides[TS_MAX_RANK] = { 0 };
  double *pairs;

  if (!ts_torch_build_strided (c, call, tensor, error))
    return false;
  if (per_channel && (!ts_pickled_is_count (axis) || axis.integer >= tensor->view.rank))
    return ts_format_error (error, "it is damaged: it is quantised along an axis that it lacks");

  int64_t count = per_channel ? tensor->view.shape[axis.integer] : 1;
  if (count > MAX_SCALES)
    return ts_format_error (error, "it has more than %d scales, the limit", MAX_SCALES);
  tensor->dtype = TS_FLOAT32;
  tensor->note = "Dequantised by its scale and zero point.";
  if (c->is_listing)
    return true;

  g_autoptr (TsArray) table =
      ts_array_allocate (TS_COMPLEX128, TS_INTS (count), (void **) &pairs, error);
  if (table == NULL || !read_channels (c, ts_pickled_at (parameters, 1), count, pairs, error)
      || !read_channels (c, ts_pickled_at (parameters, 2), count, pairs + 1, error))
    return false;
  if (per_channel)
    strides[axis.integer] = table->item_size;
  else
    pairs[0] = (float) pairs[0];

  g_autoptr (TsArray) spread = ts_array_restride (table, 0, ts_torch_get_shape (tensor), strides);
  ts_torch_replace_values (tensor, spread, TS_FLOAT32, dequantise, NULL);
  return true;
}

/* The arguments are the layout and ([starts,] indices, values, shape). */
static bool
build_sparse (const TsTorchReading *c, TsTorchCall call, TsTorchTensor *tensor, GError **error)
{
  TsPickled layout = ts_pickled_at (call.arguments, 0), parts = ts_pickled_at (call.arguments, 1);
  g_autofree char *given = ts_pickled_dup_text (ts_pickled_get_argument (layout, 0), 32);
  const char *name = given != NULL ? given : ts_pickled_get_name (layout);
  TsSparse sparse = { .in_blocks = IS (name, "torch.sparse_bsr", "torch.sparse_bsc") };
  g_auto (TsTorchTensor) starts = { 0 };
  g_auto (TsTorchTensor) indices = { 0 };
  g_auto (TsTorchTensor) values = { 0 };
  int64_t numel;

  if (IS (name, "torch.sparse_coo"))
    sparse.kind = TS_SPARSE_COORDINATES;
  else if (IS (name, "torch.sparse_csr", "torch.sparse_bsr"))
    sparse.kind = TS_SPARSE_ROWS;
  else if (IS (name, "torch.sparse_csc", "torch.sparse_bsc"))
    sparse.kind = TS_SPARSE_COLUMNS;
  else
    return ts_format_error (error, "its layout, “%s”, is not known", name);

  guint first = sparse.kind != TS_SPARSE_COORDINATES;
  if ((first > 0 && !build_part (c, ts_pickled_at (parts, 0), &starts, error))
      || !build_part (c, ts_pickled_at (parts, first), &indices, error)
      || !build_part (c, ts_pickled_at (parts, first + 1), &values, error)
      || !ts_pickled_get_shape (ts_pickled_at (parts, first + 2), tensor->view.shape,
                                &tensor->view.rank, error)
      || !ts_torch_check_shape (tensor, &numel, error))
    return false;
  tensor->dtype = values.dtype;
  tensor->note = TS_SPARSE_NOTE;
  if (c->is_listing)
    return true;

  sparse.starts = starts.array;
  sparse.indices = indices.array;
  sparse.values = values.array;
  tensor->array = ts_array_new_sparse (&sparse, ts_torch_get_shape (tensor), c->monitor, error);
  return tensor->array != NULL;
}

static bool
build (const TsTorchReading *c, TsTorchCall call, TsTorchTensor *tensor, GError **error)
{
  if (IS (call.function, "_rebuild_meta_tensor_no_storage"))
    return ts_format_error (error, "it is on the meta device, and has no values");
  if (IS (call.function, "_rebuild_qtensor"))
    return build_quantised (c, call, tensor, error);
  if (g_str_has_prefix (call.function, "_rebuild_sparse"))
    return build_sparse (c, call, tensor, error);
  return ts_torch_build_strided (c, call, tensor, error);
}

typedef struct {
  TsPickle *pickle;
  TsTorchCall call;
} Reader;

static TsArray *
read_member (gpointer data, const TsMonitor *monitor, GError **error)
{
  const Reader *reader = data;
  g_auto (TsTorchTensor) tensor = { 0 };

  if (!ts_mapping_check (g_bytes_get_data (reader->pickle->contents, NULL), error)
      || !build (&(TsTorchReading){ reader->pickle, false, monitor }, reader->call, &tensor, error))
    return NULL;
  return g_steal_pointer (&tensor.array);
}

static void
free_reader (gpointer data)
{
  ts_pickle_unref (((Reader *) data)->pickle);
  g_free (data);
}

bool
ts_pickled_tensor_add (TsFile *file, TsPickle *pickle, const char *name, TsPickled value)
{
  TsTorchCall call = find_call (value);
  g_autoptr (GError) problem = NULL;
  TsTorchTensor tensor = { 0 };

  if (call.function == NULL)
    return false;
  if (!build (&(TsTorchReading){ pickle, true }, call, &tensor, &problem)) {
    ts_file_add_problem (file, name, "unknown", TS_NO_INTS, problem->message);
    return true;
  }

  TsMember member = { name, NULL, tensor.dtype, ts_torch_get_shape (&tensor), NULL, tensor.note };
  Reader reader = { ts_pickle_ref (pickle), call };
  ts_file_add_member (file, &member, read_member, g_memdup2 (&reader, sizeof reader), free_reader);
  return true;
}
