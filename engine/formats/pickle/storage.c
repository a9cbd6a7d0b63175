#include "formats/pickle/storage.h"

#define MAX_KEY_SIZE 256

static const char packed_note[] = "These are the bytes of a type that PyTorch itself keeps packed.";

/* The first row of a dtype is the one written. */
static const TsTorchType types[] = {
  { "BoolStorage", "bool", TS_BOOL },
  { "ByteStorage", "uint8", TS_UINT8 },
  { "CharStorage", "int8", TS_INT8 },
  { "ShortStorage", "int16", TS_INT16 },
  { "IntStorage", "int32", TS_INT32 },
  { "LongStorage", "int64", TS_INT64 },
  { "HalfStorage", "float16", TS_FLOAT16 },
  { "BFloat16Storage", "bfloat16", TS_BFLOAT16 },
  { "FloatStorage", "float32", TS_FLOAT32 },
  { "DoubleStorage", "float64", TS_FLOAT64 },
  { "ComplexFloatStorage", "complex64", TS_COMPLEX64 },
  { "ComplexDoubleStorage", "complex128", TS_COMPLEX128 },
  { NULL, "uint16", TS_UINT16 },
  { NULL, "uint32", TS_UINT32 },
  { NULL, "uint64", TS_UINT64 },
  { NULL, "float8_e4m3fn", TS_FLOAT8_E4M3FN },
  { NULL, "float8_e4m3fnuz", TS_FLOAT8_E4M3FNUZ },
  { NULL, "float8_e5m2", TS_FLOAT8_E5M2 },
  { NULL, "float8_e5m2fnuz", TS_FLOAT8_E5M2FNUZ },
  { NULL, "float8_e8m0fnu", TS_FLOAT8_E8M0FNU },
  { "UntypedStorage", "uint8", TS_UINT8 },
  { "QUInt8Storage", "quint8", TS_UINT8 },
  { "QInt8Storage", "qint8", TS_INT8 },
  { "QInt32Storage", "qint32", TS_INT32 },
  { "QUInt4x2Storage", "quint4x2", TS_UINT8, &ts_grouping_uint4 },
  { "QUInt2x4Storage", "quint2x4", TS_UINT8, &ts_grouping_uint2 },
  { NULL, "complex32", TS_UINT32 },
  { NULL, "float4_e2m1fn_x2", TS_UINT8, NULL, packed_note },
  { NULL, "bits1x8", TS_UINT8, NULL, packed_note },
  { NULL, "bits2x4", TS_UINT8, NULL, packed_note },
  { NULL, "bits4x2", TS_UINT8, NULL, packed_note },
  { NULL, "bits8", TS_UINT8, NULL, packed_note },
  { NULL, "bits16", TS_UINT16, NULL, packed_note },
};

const TsTorchType *
ts_torch_find_type (const char *name)
{
  /* The module may also be torch.cuda or torch.storage. */
  const char *last = g_str_has_prefix (name, "torch.") ? strrchr (name, '.') + 1 : "";

  for (size_t i = 0; i < G_N_ELEMENTS (types); i++)
    if (g_strcmp0 (last, types[i].storage_class) == 0 || strcmp (last, types[i].name) == 0)
      return &types[i];
  return NULL;
}

const TsTorchType *
ts_torch_get_type (TsDType dtype)
{
  for (size_t i = 0; i < G_N_ELEMENTS (types); i++)
    if (types[i].dtype == dtype)
      return &types[i];
  return NULL;
}

static void
free_storage (gpointer data)
{
  TsTorchStorage *storage = data;

  g_bytes_unref (storage->packed.bytes);
  g_free (storage->view);
  g_free (storage);
}

void
ts_pickle_add_storage (TsPickle *pickle, const char *key, TsTorchStorage storage)
{
  if (pickle->storages == NULL)
    pickle->storages = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_storage);
  g_hash_table_insert (pickle->storages, g_strdup (key), g_memdup2 (&storage, sizeof storage));
}

char *
ts_torch_dup_key (TsPickled key)
{
  if (key.kind == TS_PICKLED_INTEGER)
    return g_strdup_printf ("%" G_GINT64_FORMAT, key.integer);

  char *text = ts_pickled_dup_text (key, MAX_KEY_SIZE);
  return text != NULL ? text : g_strdup ("");
}

const TsTorchStorage *
ts_pickle_find_storage (TsPickle *pickle, TsPickled key)
{
  g_autofree char *text = ts_torch_dup_key (key);

  return pickle->storages != NULL ? g_hash_table_lookup (pickle->storages, text) : NULL;
}

TsTorchStorage
ts_pickle_take_storage (TsPickle *pickle, const TsTorchType *type)
{
  const uint8_t *count = ts_pickle_skip (pickle, 1, 8, NULL);
  size_t start = pickle->position;

  if (count == NULL
      || ts_pickle_skip (pickle, ts_read_le (count, 8), ts_dtype_get_size (type->dtype), NULL)
             == NULL)
    pickle->position = g_bytes_get_size (pickle->contents);

  size_t size = pickle->position - start;
  return (TsTorchStorage){ { g_bytes_new_from_bytes (pickle->contents, start, size),
                             TS_PACKING_NONE, (int64_t) size },
                           .type = type };
}

bool
ts_torch_is_legacy (const uint8_t *bytes, size_t size)
{
  static const char number[] = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19";
  static const char decimal[] = "L119547037146038801333356";
  size_t start = size > 2 && bytes[0] == 0x80 ? (bytes[2] == 0x95 ? 11 : 2) : 0;
  const char *magic = start > 0 ? number : decimal;

  return size >= start + strlen (magic) && memcmp (bytes + start, magic, strlen (magic)) == 0;
}

bool
ts_torch_load_legacy (TsPickle *pickle, TsPickled *root, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GHashTable) types_by_key =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  TsPickled keys;

  /* The signature, the version and the writer's machine come first. Storages are little-endian. */
  for (int i = 0; i < 5; i++)
    if (!ts_pickle_load (pickle, i == 3 ? root : &keys, monitor, error))
      return false;

  for (guint i = 0; i < pickle->references->len; i++) {
    TsPickled identity = ts_pickled_at (g_array_index (pickle->references, TsPickled, i), 0);
    const TsTorchType *type =
        ts_torch_find_type (ts_pickled_get_name (ts_pickled_at (identity, TS_STORAGE_CLASS)));

    if (type != NULL && g_hash_table_size (types_by_key) < TS_MAX_MEMBERS)
      g_hash_table_insert (types_by_key,
                           ts_torch_dup_key (ts_pickled_at (identity, TS_STORAGE_KEY)),
                           (gpointer) type);
  }

  /* Nothing after a storage of unknown width can be found. */
  for (guint i = 0; i < ts_pickled_count (keys); i++) {
    g_autofree char *key = ts_torch_dup_key (ts_pickled_at (keys, i));
    const TsTorchType *type = g_hash_table_lookup (types_by_key, key);

    if (type == NULL)
      break;
    ts_pickle_add_storage (pickle, key, ts_pickle_take_storage (pickle, type));
  }
  return true;
}
