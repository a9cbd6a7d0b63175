/* Writes a dict of tensors, or one tensor, with only what torch.load(weights_only=True) allows. The
 * letters in the strings are instructions of pickle's protocol 2. */
#include "formats/archive/zip.h"
#include "formats/checkpoint/pytorch.h"
#include "formats/pickle/storage.h"

static void
put_number (GString *pickle, const char *instruction, int64_t value, int size)
{
  g_string_append_len (g_string_append (pickle, instruction), (const char *) &value, size);
}

static void
put_integer (GString *pickle, int64_t value)
{
  if (value <= INT32_MAX)
    put_number (pickle, "J", value, 4);
  else
    put_number (pickle, "\x8a\x08", value, 8);
}

static void
put_text (GString *pickle, const char *text)
{
  put_number (pickle, "X", (int64_t) strlen (text), 4);
  g_string_append (pickle, text);
}

static void
put_tuple (GString *pickle, const int64_t *values, int count)
{
  g_string_append_c (pickle, '(');
  for (int i = 0; i < count; i++)
    put_integer (pickle, values[i]);
  g_string_append_c (pickle, 't');
}

/* The newer dtypes have no storage class, and are named after a storage of bytes. */
static void
put_tensor (GString *pickle, const TsArray *array, guint position)
{
  const TsTorchType *type = ts_torch_get_type (array->dtype);
  g_autofree char *key = g_strdup_printf ("%u", position);
  bool is_typed = type->storage_class != NULL;
  int64_t strides[TS_MAX_RANK];

  for (int64_t axis = array->rank - 1, stride = 1; axis >= 0;
       stride *= MAX (array->shape[axis], 1), axis--)
    strides[axis] = stride;

  g_string_append_printf (pickle, "ctorch._utils\n_rebuild_tensor_v%d\n((", is_typed ? 2 : 3);
  put_text (pickle, "storage");
  g_string_append_printf (pickle, "ctorch%s\n%s\n", is_typed ? "" : ".storage",
                          is_typed ? type->storage_class : "UntypedStorage");
  put_text (pickle, key);
  put_text (pickle, "cpu");
  put_integer (pickle, ts_array_get_numel (array) * (is_typed ? 1 : array->item_size));
  g_string_append (pickle, "tQ");
  put_integer (pickle, 0);
  put_tuple (pickle, array->shape, array->rank);
  put_tuple (pickle, strides, array->rank);
  g_string_append (pickle, "\x89"
                           "ccollections\nOrderedDict\n)R"); /* no gradient, no hooks */
  if (!is_typed)
    g_string_append_printf (pickle, "ctorch\n%s\n", type->name);
  g_string_append (pickle, "tR");
}

static bool
write_elements (TsOutput *output, TsArray *array, GError **error)
{
  return ts_output_write_elements (output, array, TS_DTYPE_AUTO, error);
}

/* Not through write_elements(), which would count the bytes as progress. */
static bool
write_bytes (TsOutput *output, TsArray *array, GError **error)
{
  return ts_output_write (output, array->data, array->shape[0], error);
}

static bool
add_text (TsZipWriter *zip, const char *name, const char *text, size_t size, GError **error)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (text, size);
  g_autoptr (TsArray) array = ts_array_new (bytes, 0, TS_UINT8, TS_INTS ((int64_t) size), error);

  return array != NULL && ts_zip_writer_add (zip, name, write_bytes, array, error);
}

bool
ts_pytorch_write (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
                  GError **error)
{
  g_autoptr (TsZipWriter) zip = ts_zip_writer_new (output);
  bool is_bare = count == 1 && strcmp (names[0], "arr_0") == 0; /* it was given no name */
  g_autoptr (GString) pickle = g_string_new (is_bare ? "\x80\x02" : "\x80\x02}(");

  for (guint i = 0; i < count; i++) {
    if (ts_torch_get_type (arrays[i]->dtype) == NULL)
      return ts_format_error (error, "%s: a PyTorch file cannot hold %s; use .npz", names[i],
                              ts_array_get_type_name (arrays[i]));
    if (!is_bare)
      put_text (pickle, names[i]);
    put_tensor (pickle, arrays[i], i);
  }
  g_string_append (pickle, is_bare ? "." : "u.");
  if (!add_text (zip, "archive/data.pkl", pickle->str, pickle->len, error)
      || !add_text (zip, "archive/byteorder", "little", 6, error))
    return false;

  for (guint i = 0; i < count; i++) {
    g_autofree char *name = g_strdup_printf ("archive/data/%u", i);

    if (!ts_zip_writer_add (zip, name, write_elements, arrays[i], error))
      return false;
  }
  return add_text (zip, "archive/version", "3\n", 2, error) && ts_zip_writer_finish (zip, error);
}
