/* The archive has the files `storages` and `tensors`, which define both under keys, and `pickle`,
 * which refers to them. */
#include "formats/checkpoint/pytorch.h"
#include "formats/pickle/storage.h"
#include "formats/pickle/walk.h"

#define BLOCK_SIZE 512
#define SIZE_OFFSET 124
#define SIZE_LENGTH 12
#define MAX_HEADERS 16

/* Moves the pickle to the start of a file of the archive. */
static bool
seek (TsPickle *pickle, const char *name, GError **error)
{
  const uint8_t *header;

  pickle->position = 0;
  for (int i = 0; i < MAX_HEADERS && (header = ts_pickle_skip (pickle, 1, BLOCK_SIZE, NULL)); i++) {
    g_autofree char *octal = g_strndup ((const char *) header + SIZE_OFFSET, SIZE_LENGTH);
    uint64_t size = g_ascii_strtoull (octal, NULL, 8);

    if (memcmp (header, name, strlen (name) + 1) == 0)
      return true;
    if (!ts_pickle_skip (pickle, size / BLOCK_SIZE + (size % BLOCK_SIZE > 0), BLOCK_SIZE, NULL))
      break;
  }
  return ts_format_error (error, "it is truncated or damaged: the archive has no “%s”", name);
}

/* By the name of its first file, which may follow an extended header. */
bool
ts_pytorch_is_tar (const uint8_t *bytes, size_t size)
{
  static const char first[] = "sys_info", extended[] = "././@PaxHeader";
  size_t at =
      size > 3 * BLOCK_SIZE && memcmp (bytes, extended, sizeof extended) == 0 ? 2 * BLOCK_SIZE : 0;

  return size >= at + sizeof first && memcmp (bytes + at, first, sizeof first) == 0;
}

static bool
load_count (TsPickle *pickle, const char *name, int64_t *count, GError **error)
{
  TsPickled value;

  if (!seek (pickle, name, error) || !ts_pickle_load (pickle, &value, NULL, error))
    return false;
  *count = value.integer;
  return (ts_pickled_is_count (value) && *count <= TS_MAX_MEMBERS)
         || ts_format_error (error, "it is damaged, or has over %d %s", TS_MAX_MEMBERS, name);
}

/* Defines the key that `entry` starts with as the storage that it names next, from `start` on. */
static bool
derive (TsPickle *pickle, TsPickled entry, int64_t start, const TsTorchView *view, GError **error)
{
  const TsTorchStorage *whole = ts_pickle_find_storage (pickle, ts_pickled_at (entry, 1));
  g_autofree char *key = ts_torch_dup_key (ts_pickled_at (entry, 0));

  if (whole == NULL)
    return ts_format_error (error, "it is damaged: it refers to a storage that it does not have");

  int64_t skipped =
      MIN (start * (int64_t) ts_dtype_get_size (whole->type->dtype), whole->packed.size);
  int64_t size = whole->packed.size - skipped;
  ts_pickle_add_storage (
      pickle, key,
      (TsTorchStorage){
          { g_bytes_new_from_bytes (whole->packed.bytes, skipped, size), TS_PACKING_NONE, size },
          .type = whole->type,
          .view = g_memdup2 (view, sizeof *view) });
  return true;
}

/* Each is (key, device, class) and its elements. A list of (key, whole, start, count) follows. */
static bool
load_storages (TsPickle *pickle, const TsMonitor *monitor, GError **error)
{
  TsPickled entry;
  int64_t count;

  if (!load_count (pickle, "storages", &count, error))
    return false;
  for (int64_t i = 0; i < count; i++) {
    if (!ts_pickle_load (pickle, &entry, monitor, error))
      return false;

    const TsTorchType *type = ts_torch_find_type (ts_pickled_get_name (ts_pickled_at (entry, 2)));
    g_autofree char *key = ts_torch_dup_key (ts_pickled_at (entry, 0));
    if (type == NULL)
      return ts_format_error (error, "it is damaged: a storage has no known class");
    ts_pickle_add_storage (pickle, key, ts_pickle_take_storage (pickle, type));
  }

  if (!ts_pickle_load (pickle, &entry, monitor, error))
    return false;
  for (guint i = 0; i < MIN (ts_pickled_count (entry), TS_MAX_MEMBERS); i++) {
    TsPickled part = ts_pickled_at (entry, i), start = ts_pickled_at (part, 2);

    if (ts_pickled_is_count (start) && !derive (pickle, part, start.integer, NULL, error))
      return false;
  }
  return true;
}

/* Each is (key, storage, class), and in 8 bytes each the rank, the sizes, the strides and the
 * offset. */
static bool
load_tensors (TsPickle *pickle, const TsMonitor *monitor, GError **error)
{
  int64_t count;

  if (!load_count (pickle, "tensors", &count, error))
    return false;
  for (int64_t i = 0; i < count; i++) {
    const uint8_t *numbers;
    TsPickled entry;

    if (!ts_pickle_load (pickle, &entry, monitor, error)
        || !(numbers = ts_pickle_skip (pickle, 1, 8, error)))
      return false;

    size_t rank = ts_read_le (numbers, 4);
    if (rank > TS_MAX_RANK)
      return ts_format_error (error, "a tensor has more than %d axes, the limit", TS_MAX_RANK);
    if (!(numbers = ts_pickle_skip (pickle, 2 * rank + 1, 8, error)))
      return false;

    /* No axes meant no elements then. */
    TsTorchView view = { (int) MAX (rank, 1), (int64_t) ts_read_le (numbers + 16 * rank, 8) };
    memcpy (view.shape, numbers, 8 * rank);
    memcpy (view.strides, numbers + 8 * rank, 8 * rank);
    if (!derive (pickle, entry, 0, &view, error))
      return false;
  }
  return true;
}

bool
ts_pytorch_list_tar (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  g_autoptr (TsPickle) pickle = ts_pickle_new (contents);
  TsPickled root;

  return load_storages (pickle, monitor, error) && load_tensors (pickle, monitor, error)
         && seek (pickle, "pickle", error) && ts_pickle_load (pickle, &root, monitor, error)
         && ts_pickle_add_members (file, pickle, NULL, root, monitor, error);
}
