/* The files of torch.save() and torch.jit.save(). Since PyTorch 1.6 they are ZIP archives of one
 * folder, with a pickle NAME.pkl whose storages are NAME/KEY. */
#include "formats/checkpoint/pytorch.h"

#include "formats/archive/zip.h"
#include "formats/pickle/storage.h"
#include "formats/pickle/walk.h"

#define ZIP_NAME_OFFSET 30
#define MAX_PICKLE_SIZE (INT64_C (16) << 30)

static const TsZipEntry *
find_entry (GArray *entries, const char *folder, const char *name)
{
  g_autofree char *path = g_strconcat (folder, name, NULL);

  for (guint i = entries->len; i-- > 0;)
    if (strcmp (g_array_index (entries, TsZipEntry, i).name, path) == 0)
      return &g_array_index (entries, TsZipEntry, i);
  return NULL;
}

/* The shortest path that leads to a data.pkl. */
static char *
dup_folder (GArray *entries)
{
  const char *best = NULL;

  for (guint i = 0; i < entries->len; i++) {
    const char *name = g_array_index (entries, TsZipEntry, i).name;

    if ((g_str_has_suffix (name, "/data.pkl") || strcmp (name, "data.pkl") == 0)
        && (best == NULL || strlen (name) < strlen (best)))
      best = name;
  }
  return best != NULL ? g_strndup (best, strlen (best) - strlen ("data.pkl")) : NULL;
}

static bool
is_big_endian (GArray *entries, const char *folder)
{
  const TsZipEntry *entry = find_entry (entries, folder, "byteorder");
  g_autoptr (GBytes) text = entry != NULL && entry->problem == NULL && entry->packed.size == 3
                                ? ts_packed_read (&entry->packed, NULL, NULL)
                                : NULL;

  return text != NULL && memcmp (g_bytes_get_data (text, NULL), "big", 3) == 0;
}

static bool
add_pickle (TsFile *file, GArray *entries, const char *folder, const char *stem,
            const TsMonitor *monitor, GError **error)
{
  g_autofree char *name = g_strconcat (stem, ".pkl", NULL);
  g_autofree char *prefix = g_strconcat (folder, stem, "/", NULL);
  const TsZipEntry *entry = find_entry (entries, folder, name);
  bool swapped = is_big_endian (entries, folder);
  TsPickled root;

  if (entry == NULL)
    return true;
  if (entry->problem != NULL || entry->packed.size > MAX_PICKLE_SIZE)
    return ts_format_error (error, "%s: %s", name,
                            entry->problem ?: "it is over 16 GiB, the limit");

  g_autoptr (GBytes) bytes = ts_packed_read (&entry->packed, monitor, error);
  if (bytes == NULL)
    return false;

  g_autoptr (TsPickle) pickle = ts_pickle_new (bytes);
  for (guint i = 0; i < entries->len; i++) {
    TsZipEntry *other = &g_array_index (entries, TsZipEntry, i);

    if (!g_str_has_prefix (other->name, prefix))
      continue;
    ts_pickle_add_storage (pickle, other->name + strlen (prefix),
                           (TsTorchStorage){ other->packed, swapped, other->problem });
    if (other->packed.bytes != NULL)
      g_bytes_ref (other->packed.bytes);
  }
  return ts_pickle_load (pickle, &root, monitor, error)
         && ts_pickle_add_members (file, pickle, strcmp (stem, "data") == 0 ? NULL : stem, root,
                                   monitor, error);
}

static bool
list_zip (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GArray) entries = ts_zip_list (contents, error);
  g_autofree char *folder = entries != NULL ? dup_folder (entries) : NULL;

  if (folder == NULL)
    return entries != NULL && ts_format_error (error, "it is a ZIP archive with no data.pkl in it");
  return add_pickle (file, entries, folder, "data", monitor, error)
         && add_pickle (file, entries, folder, "constants", monitor, error);
}

static bool
list_legacy (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  g_autoptr (TsPickle) pickle = ts_pickle_new (contents);
  TsPickled root;

  return ts_torch_load_legacy (pickle, &root, monitor, error)
         && ts_pickle_add_members (file, pickle, NULL, root, monitor, error);
}

static bool
is_zip (const uint8_t *bytes, size_t size)
{
  return size >= 4 && memcmp (bytes, "PK\3\4", 4) == 0;
}

bool
ts_pytorch_add_members (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  size_t size;
  const uint8_t *bytes = g_bytes_get_data (contents, &size);
  TsListFunc *list_kind = is_zip (bytes, size)               ? list_zip
                          : ts_torch_is_legacy (bytes, size) ? list_legacy
                          : ts_pytorch_is_tar (bytes, size)  ? ts_pytorch_list_tar
                                                             : NULL;

  if (list_kind == NULL)
    return ts_format_error (error, "it is truncated, or does not start as a PyTorch file does");
  return list_kind (file, contents, monitor, error);
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  return ts_pytorch_add_members (file, contents, monitor, error)
         && ts_file_review_members (file, error);
}

/* The first entry tells even if the archive's end is missing, or is still gzipped. */
static bool
recognise (const uint8_t *bytes, size_t size)
{
  size_t end = is_zip (bytes, size) && size > ZIP_NAME_OFFSET
                   ? ZIP_NAME_OFFSET + ts_read_le (bytes + 26, 2)
                   : 0;

  return (end > 0 && end <= size
          && memcmp (bytes + end - strlen ("/data.pkl"), "/data.pkl", strlen ("/data.pkl")) == 0)
         || ts_zip_has_entry (bytes, size, "data.pkl") || ts_torch_is_legacy (bytes, size)
         || ts_pytorch_is_tar (bytes, size);
}

const TsFormat ts_pytorch_format = { "PyTorch", "pt pth ckpt",    recognise,
                                     list,      ts_pytorch_write, .holds_many = true };
