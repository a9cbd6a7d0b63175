/* Writing HDF5 as version 1.8 and later read it. libhdf5 cannot write to a stream, and contiguous
 * datasets need little of the format: a superblock, then a header for each object, then the values.
 */
#include "formats/scientific/hdf5/writer.h"

#include "formats/codecs/codecs.h"

#define SUPERBLOCK_SIZE 48
#define ALIGNMENT 64
#define UNDEFINED G_MAXUINT64
#define MAX_NAME_SIZE 60000
#define MAX_LINKS 65000

enum { DATASPACE = 1, LINK_INFO, DATATYPE, FILL_VALUE = 5, LINK, LAYOUT = 8, GROUP_INFO = 10 };
enum { INTEGER, FLOAT, STRING = 3, OPAQUE = 5, COMPOUND, ENUM = 8 };

typedef struct {
  char *path;
  GPtrArray *children; /* NULL in a dataset */
  TsArray *array;
  uint64_t address, values;
} Node;

static void
free_node (gpointer data)
{
  Node *node = data;

  g_free (node->path);
  g_clear_pointer (&node->children, g_ptr_array_unref);
  g_free (node);
}

static void
put (GString *out, uint64_t number, int size)
{
  g_string_append_len (out, (const char *) &number, size);
}

/* HDF5's floats end in infinities and NaNs, which most kinds of float8 do not. */
static TsDType
get_written_dtype (const TsArray *array)
{
  return ts_dtype_is_float (array->dtype) && array->item_size == 1 && array->dtype != TS_FLOAT8_E5M2
             ? TS_FLOAT32
             : array->dtype;
}

static uint64_t
get_item_size (const TsArray *array)
{
  return array->element == TS_ELEMENT_NUMBER ? ts_dtype_get_size (get_written_dtype (array))
                                             : (uint64_t) MAX (array->item_size, 1);
}

static void
put_class (GString *out, int class, uint32_t flags, uint64_t size)
{
  put (out, (class == COMPOUND || class == ENUM ? 3 : 1) << 4 | class, 1);
  put (out, flags, 3);
  put (out, size, 4);
}

/* Booleans and complex numbers are as h5py has them. */
static void
put_dtype (GString *out, TsDType dtype)
{
  uint32_t size = ts_dtype_get_size (dtype), bits = 8 * size;

  if (dtype == TS_BOOL) {
    put_class (out, ENUM, 2, 1);
    put_dtype (out, TS_INT8);
    g_string_append_len (out, "FALSE\0TRUE\0\0\1", 13);
  } else if (ts_dtype_is_complex (dtype)) {
    put_class (out, COMPOUND, 2, size);
    for (uint32_t part = 0; part < 2; part++) {
      put (out, "ri"[part], 2);
      put (out, part * size / 2, 1);
      put_dtype (out, dtype == TS_COMPLEX64 ? TS_FLOAT32 : TS_FLOAT64);
    }
  } else if (ts_dtype_is_integer (dtype)) {
    put_class (out, INTEGER, (*ts_dtype_get_name (dtype) == 'i') << 3, size);
    put (out, bits << 16, 4);
  } else {
    uint32_t exponent = dtype == TS_FLOAT64                           ? 11
                        : dtype == TS_FLOAT32 || dtype == TS_BFLOAT16 ? 8
                                                                      : 5;
    uint32_t fraction = bits - 1 - exponent, implied_one = 2 << 4;

    put_class (out, FLOAT, (bits - 1) << 8 | implied_one, size);
    put (out, bits << 16, 4);
    put (out, fraction | exponent << 8 | fraction << 24, 4);
    put (out, (1 << (exponent - 1)) - 1, 4);
  }
}

/* Moves `body` into a message. */
static void
put_message (GString *out, int type, GString *body)
{
  put (out, type, 1);
  put (out, body->len, 2);
  put (out, 0, 1);
  g_string_append_len (out, body->str, (gssize) body->len);
  g_string_truncate (body, 0);
}

static void
put_dataset (GString *out, const Node *node, GString *body)
{
  const TsArray *array = node->array;
  uint64_t size = ts_array_get_numel (array) * get_item_size (array);
  uint32_t padded_utf8 = 1 | 1 << 4, allocated_late_and_filled_if_set = 2 | 2 << 2;

  put (body, 2 | array->rank << 8 | (array->rank > 0) << 24, 4);
  for (int axis = 0; axis < array->rank; axis++)
    put (body, array->shape[axis], 8);
  put_message (out, DATASPACE, body);

  if (array->element == TS_ELEMENT_NUMBER)
    put_dtype (body, get_written_dtype (array));
  else if (array->element == TS_ELEMENT_RAW)
    put_class (body, OPAQUE, 0, get_item_size (array));
  else
    put_class (body, STRING, padded_utf8, get_item_size (array));
  put_message (out, DATATYPE, body);

  put (body, 3 | allocated_late_and_filled_if_set << 8, 2);
  put_message (out, FILL_VALUE, body);

  put (body, 3 | 1 << 8, 2); /* contiguous */
  put (body, size > 0 ? node->values : UNDEFINED, 8);
  put (body, size, 8);
  put_message (out, LAYOUT, body);
}

static void
put_group (GString *out, const Node *node, GString *body)
{
  uint32_t long_utf8_name = 1 | 1 << 4;

  put (body, 0, 2);
  put (body, UNDEFINED, 8); /* The links are in no heap, and have no index. */
  put (body, UNDEFINED, 8);
  put_message (out, LINK_INFO, body);
  put (body, 0, 2);
  put_message (out, GROUP_INFO, body);
  for (guint i = 0; i < node->children->len; i++) {
    const Node *child = node->children->pdata[i];
    const char *name = strrchr (child->path, '/') + 1;

    put (body, 1 | long_utf8_name << 8 | 1 << 16, 3);
    put (body, strlen (name), 2);
    g_string_append (body, name);
    put (body, child->address, 8);
    put_message (out, LINK, body);
  }
}

static void
put_checksum (GString *out, size_t start)
{
  put (out, ts_lookup3 ((const uint8_t *) out->str + start, out->len - start), 4);
}

static void
put_header (GString *out, const Node *node)
{
  g_autoptr (GString) messages = g_string_new (NULL);
  g_autoptr (GString) body = g_string_new (NULL);
  size_t start = out->len;

  if (node->children != NULL)
    put_group (messages, node, body);
  else
    put_dataset (messages, node, body);
  g_string_append (out, "OHDR\2\3"); /* version 2, with a size of 8 bytes */
  put (out, messages->len, 8);
  g_string_append_len (out, messages->str, (gssize) messages->len);
  put_checksum (out, start);
}

static uint64_t
align (uint64_t position)
{
  return (position + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* No header's size depends on an address, so a first round finds them all. */
static GString *
make_headers (const GPtrArray *nodes)
{
  GString *out = g_string_new (NULL);
  uint64_t end = 0;

  for (int round = 0; round < 2; round++) {
    g_string_assign (out, TS_HDF5_SIGNATURE "\2\10\10"); /* version 2, with 8-byte numbers */
    put (out, 0, 1);
    put (out, 0, 8);
    put (out, UNDEFINED, 8);
    put (out, end, 8);
    put (out, SUPERBLOCK_SIZE, 8);
    put_checksum (out, 0);
    for (guint i = 0; i < nodes->len; i++) {
      ((Node *) nodes->pdata[i])->address = out->len;
      put_header (out, nodes->pdata[i]);
    }
    end = out->len;
    for (guint i = 0; i < nodes->len; i++) {
      Node *node = nodes->pdata[i];

      if (node->array != NULL) {
        node->values = align (end);
        end = node->values + ts_array_get_numel (node->array) * get_item_size (node->array);
      }
    }
  }
  return out;
}

static Node *
add_node (GPtrArray *nodes, GHashTable *by_path, const char *path, TsArray *array)
{
  Node *node = g_new0 (Node, 1);

  node->path = g_strdup (path);
  node->array = array;
  node->children = array == NULL ? g_ptr_array_new () : NULL;
  g_ptr_array_add (nodes, node);
  g_hash_table_insert (by_path, node->path, node);
  return node;
}

static bool
add_dataset (GPtrArray *nodes, GHashTable *by_path, const char *name, TsArray *array,
             GError **error)
{
  g_auto (GStrv) parts = g_strsplit (name + (*name == '/'), "/", -1);
  Node *parent = nodes->pdata[0];

  if (parts[0] == NULL || strlen (name) > MAX_NAME_SIZE
      || g_strv_contains ((const char **) parts, "")
      || g_strv_contains ((const char **) parts, "."))
    return ts_format_error (error, "“%.200s” cannot be a path in HDF5; rename it", name);
  for (char **part = parts; *part != NULL; part++) {
    g_autofree char *path = g_strconcat (parent->path, "/", *part, NULL);
    Node *node = g_hash_table_lookup (by_path, path);

    if (node != NULL && (node->array != NULL || part[1] == NULL))
      return ts_format_error (error, "“%s” would be both an array and a group, or two arrays",
                              path + 1);
    if (node == NULL && parent->children->len == MAX_LINKS)
      return ts_format_error (error, "a group would hold more than %d arrays, the limit",
                              MAX_LINKS);
    if (node == NULL) {
      node = add_node (nodes, by_path, path, part[1] == NULL ? array : NULL);
      g_ptr_array_add (parent->children, node);
    }
    parent = node;
  }
  return true;
}

/* UTF-8 takes no more than the four bytes that each character has. */
static bool
write_texts (TsOutput *output, TsArray *array, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  size_t size = get_item_size (array);

  for (int64_t i = 0; i < ts_array_get_numel (array); i++) {
    int64_t index[TS_MAX_RANK];

    for (int64_t axis = array->rank - 1, rest = i; axis >= 0; rest /= array->shape[axis--])
      index[axis] = rest % array->shape[axis];
    ts_array_append_element (array, index, g_string_truncate (text, 0));
    while (text->len < size)
      g_string_append_c (text, '\0');
    if (!ts_output_write (output, text->str, size, error) || !ts_output_advance (output, 1, error))
      return false;
  }
  return true;
}

bool
ts_hdf5_write (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
               GError **error)
{
  static const char zeros[ALIGNMENT];
  g_autoptr (GPtrArray) nodes = g_ptr_array_new_with_free_func (free_node);
  g_autoptr (GHashTable) by_path = g_hash_table_new (g_str_hash, g_str_equal);

  add_node (nodes, by_path, "", NULL);
  for (guint i = 0; i < count; i++)
    if (!add_dataset (nodes, by_path, names[i], arrays[i], error))
      return false;

  g_autoptr (GString) headers = make_headers (nodes);
  if (!ts_output_write (output, headers->str, headers->len, error))
    return false;
  for (guint i = 0; i < nodes->len; i++) {
    const Node *node = nodes->pdata[i];
    TsArray *array = node->array;

    if (array != NULL
        && !(ts_output_write (output, zeros, node->values - output->position, error)
             && (array->element == TS_ELEMENT_UCS4 || array->item_size == 0
                     ? write_texts (output, array, error)
                     : ts_output_write_elements (output, array, get_written_dtype (array), error))))
      return false;
  }
  return true;
}
