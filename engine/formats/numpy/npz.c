/* NumPy's archive of named arrays. */
#include "formats/archive/zip.h"
#include "formats/numpy/npy-header.h"

#define MAX_PICKLED_MEMORY (1 << 30)

/* An entry of objects has to be unpacked to be listed, and a small one then stays in memory. */
static bool
add_pickled (TsFile *file, const char *name, const TsPacked *packed, size_t *memory,
             const TsMonitor *monitor, GError **error)
{
  if (*memory > MAX_PICKLED_MEMORY)
    return ts_format_error (error, "the file's pickled objects take over 1 GiB, the limit");
  if (packed->packing != TS_PACKING_NONE && !ts_packed_wants_blocks (packed))
    *memory += packed->size;

  guint before = ts_file_get_n_members (file);
  if (!ts_npy_add_pickled (file, name, packed, memory, monitor, error))
    return false;
  if (ts_file_get_n_members (file) == before)
    ts_file_add_problem (
        file, name, "object", TS_NO_INTS,
        "its pickled objects hold no array; any numbers and texts are among the file's attributes");
  return true;
}

static bool
add_entry (TsFile *file, const char *name, const TsZipEntry *entry, size_t *memory,
           const TsMonitor *monitor, GError **error)
{
  if (entry->problem != NULL)
    return ts_format_error (error, "%s", entry->problem);

  g_autoptr (GArray) fields = ts_npy_read_header (&entry->packed, error);
  if (fields == NULL)
    return false;
  if (ts_file_get_n_members (file) + fields->len > TS_MAX_MEMBERS)
    return ts_format_error (error, "the file has more than %d members, the limit", TS_MAX_MEMBERS);
  if (ts_npy_is_pickled (fields))
    return add_pickled (file, name, &entry->packed, memory, monitor, error);

  ts_npy_add_members (file, name, fields, &entry->packed);
  return true;
}

/* Other programs' files are ZIP archives too. */
static bool
refuse_foreign (const char *entry_name, GError **error)
{
  if (strcmp (entry_name, "xl/workbook.xml") == 0 || strcmp (entry_name, "content.xml") == 0)
    return ts_format_error (error, "it is a spreadsheet or an office document; save it as CSV");
  return true;
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GArray) entries = ts_zip_list (contents, error);
  guint n_others = 0;
  size_t memory = 0;

  if (entries == NULL)
    return false;
  for (guint i = 0; i < entries->len; i++) {
    const TsZipEntry *entry = &g_array_index (entries, TsZipEntry, i);
    g_autoptr (GError) problem = NULL;

    if (!refuse_foreign (entry->name, error)
        || !ts_monitor_update (monitor, (double) i / entries->len, error))
      return false;
    if (!g_str_has_suffix (entry->name, ".npy") || g_str_has_prefix (entry->name, "__MACOSX/")) {
      n_others += !g_str_has_suffix (entry->name, "/");
      continue;
    }

    g_autofree char *name = g_strndup (entry->name, strlen (entry->name) - strlen (".npy"));
    if (!add_entry (file, name, entry, &memory, monitor, &problem))
      ts_file_add_problem (file, name, "unknown", TS_NO_INTS, problem->message);
  }
  if (n_others > 0 && ts_file_get_n_members (file) == 0)
    return ts_format_error (error, "it is a ZIP archive with no .npy file in it");
  if (n_others > 0)
    ts_file_warn (file, "entries that are not .npy files are left out (%u)", n_others);
  return ts_monitor_update (monitor, 1, error);
}

static bool
recognise (const uint8_t *bytes, size_t size)
{
  return size >= 8 && (memcmp (bytes, "PK\3\4", 4) == 0 || memcmp (bytes, "PK\5\6", 4) == 0);
}

static bool
write_file (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
            GError **error)
{
  g_autoptr (TsZipWriter) zip = ts_zip_writer_new (output);

  for (guint i = 0; i < count; i++) {
    g_autofree char *name = g_strconcat (names[i], ".npy", NULL);

    if (!ts_zip_writer_add (zip, name, ts_npy_write, arrays[i], error))
      return false;
  }
  return ts_zip_writer_finish (zip, error);
}

const TsFormat ts_npz_format = { "npz", "npz", recognise, list, write_file, .holds_many = true };
