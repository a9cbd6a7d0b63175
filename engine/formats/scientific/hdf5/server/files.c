#include "formats/scientific/hdf5/server/files.h"

#include "formats/file-private.h"
#include "formats/scientific/hdf5/server/old-library.h"

#include <sys/stat.h>
#include <unistd.h>

#define MAX_VIRTUAL_DEPTH 8

/* In a file that is being written, libhdf5 reads again what has a wrong checksum, and waits twice
 * as long each time, from a nanosecond on. Its own limit of 100 would never end. */
#define MAX_READ_ATTEMPTS 27

static struct {
  int64_t serial;
  Handle file, file_access, access;
  char *folder;
  bool is_live;

  Handle object;
  int64_t address;
  char *path;
  GHashTable *sources; /* the other files that the object involves */
  bool is_checked;
} current;

static char *
dup_file_path (hid_t object)
{
  char path[PATH_MAX] = "";

  H5Fget_name (object, path, sizeof path);
  return g_canonicalize_filename (path, current.folder);
}

/* The file that libhdf5 will take for a name in the file at `parent`. Where an absolute path is
 * missing, as it is once data has been moved, that is the file of the same name beside `parent`. */
static char *
find_named_file (const char *parent, const char *name, bool may_have_moved, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (parent);
  g_autofree char *whole = g_canonicalize_filename (name, folder);

  if (may_have_moved && g_path_is_absolute (name) && !g_file_test (name, G_FILE_TEST_EXISTS)) {
    g_free (whole);
    whole = g_build_filename (folder, strrchr (name, '/'), NULL);
  }

  g_autofree char *path = ts_path_resolve (current.folder, whole, error);
  if (path == NULL)
    return NULL;
  g_hash_table_add (current.sources, g_strdup (path));
  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return g_steal_pointer (&path);
  ts_format_error (error, "it refers to the file %s, which is missing", name);
  return NULL;
}

static herr_t
on_external_link (const char *parent, const char *group, const char *name, const char *object,
                  unsigned *flags, hid_t file_access, void *unused)
{
  GError *error = NULL;
  g_autofree char *path = find_named_file (parent, name, true, &error);

  if (path != NULL && H5Fis_hdf5 (path) > 0)
    return 0;
  if (path != NULL)
    ts_format_error (&error, "it refers to %s, which is not an HDF5 file", name);
  blame (error);
  return -1;
}

static void
close_object (void)
{
  close_handle (&current.object);
  g_clear_pointer (&current.path, g_free);
  current.is_checked = false;
}

void
close_file (void)
{
  close_object ();
  close_handle (&current.file);
  g_clear_pointer (&current.folder, g_free);
}

static hid_t
open_for_reading (const char *path, bool *is_live, GError **error)
{
  hid_t file = H5Fopen (path, H5F_ACC_RDONLY, current.file_access);
  g_autoptr (GError) cause = NULL;

  *is_live = false;
  if (file >= 0)
    return file;
  fail (&cause);

  /* This mode would also pass over the missing end of a truncated file. */
  if (g_str_has_prefix (cause->message, "another program"))
    file = H5Fopen (path, H5F_ACC_RDONLY | H5F_ACC_SWMR_READ, current.file_access);
  *is_live = file >= 0;
  if (file < 0)
    g_propagate_error (error, g_steal_pointer (&cause));
  return file;
}

static bool
open_file (GVariant *request, GError **error)
{
  const char *path = "";
  struct stat status;

  close_file ();
  if (current.sources == NULL) {
    current.sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
    current.file_access = H5Pcreate (H5P_FILE_ACCESS);
    choose_driver (current.file_access);
    H5Pset_metadata_read_attempts (current.file_access, MAX_READ_ATTEMPTS);
    current.access = H5Pcreate (H5P_DATASET_ACCESS);
    H5Pset_elink_cb (current.access, on_external_link, NULL);
    H5Pset_efile_prefix (current.access, "${ORIGIN}");
  }
  g_variant_lookup (request, "file", "^&ay", &path);
  current.serial = ts_hdf5_get_int (request, "serial", 0);
  current.folder = g_path_get_dirname (path);

  /* The working directory is where libhdf5 looks last. */
  if (chdir (current.folder) != 0 || stat (path, &status) != 0
      || (int64_t) status.st_ino != ts_hdf5_get_int (request, "inode", 0))
    return ts_format_error (error, "it was replaced or removed while in use; load it again");
  current.file = open_for_reading (path, &current.is_live, error);
  return current.file > 0;
}

static hid_t
open_below (hid_t base, const char *path)
{
  Handle object = H5Oopen (base, path, current.access);

  /* Only H5Dopen2 heeds the prefix for external storage. */
  if (object < 0 || H5Iget_type (object) != H5I_DATASET)
    return object;

  g_auto (Handle) settings = H5Dget_create_plist (object);
  if (H5Pget_external_count (settings) == 0 && H5Pget_layout (settings) != H5D_VIRTUAL)
    return object;
  close_handle (&object);
  return H5Dopen2 (base, path, current.access);
}

hid_t
open_object (GVariant *request, bool *is_dangling, GError **error)
{
  hobj_ref_t address = ts_hdf5_get_int (request, "address", 0);
  const char *path = ".";
  H5L_info_t link;

  g_variant_lookup (request, "path", "^&ay", &path);
  if ((current.file <= 0 || current.serial != ts_hdf5_get_int (request, "serial", 0))
      && !open_file (request, error))
    return H5I_INVALID_HID;
  if (current.object > 0 && current.address == (int64_t) address
      && g_str_equal (current.path, path))
    return current.object;

  close_object ();
  g_hash_table_remove_all (current.sources);
  current.address = (int64_t) address;
  current.path = g_strdup (path);

  g_auto (Handle) referent =
      address != 0 ? H5Rdereference2 (current.file, H5P_DEFAULT, H5R_OBJECT, &address) : 0;
  hid_t base = address != 0 ? referent : current.file;
  current.object = base > 0 ? open_below (base, path) : H5I_INVALID_HID;
  if (current.object > 0)
    return current.object;

  fail (error);
  if (base > 0 && H5Lget_info (base, path, &link, current.access) >= 0 && link.type != H5L_TYPE_HARD
      && g_str_has_prefix ((*error)->message, "it is damaged")
      && H5Oexists_by_name (base, path, current.access) <= 0)
    *is_dangling = true;
  return H5I_INVALID_HID;
}

void
describe_origin (hid_t object, GVariantBuilder *reply)
{
  g_autofree char *path = dup_file_path (object);
  g_autofree gpointer *sources = g_hash_table_get_keys_as_array (current.sources, NULL);

  ts_hdf5_put (reply, "file", g_variant_new_bytestring (path));
  ts_hdf5_put_int (reply, "is_live", current.is_live);
  if (sources[0] != NULL)
    ts_hdf5_put (reply, "sources", g_variant_new_bytestring_array ((const char **) sources, -1));
}

/* libhdf5 would read zeros past the end of a file. */
static bool
check_external_files (hid_t dataset, hid_t settings, GError **error)
{
  g_autofree char *parent = dup_file_path (dataset);
  g_auto (Handle) space = H5Dget_space (dataset);
  g_auto (Handle) type = H5Dget_type (dataset);
  hsize_t left = H5Sget_simple_extent_npoints (space) * H5Tget_size (type), size;

  for (int i = 0; i < H5Pget_external_count (settings) && left > 0; i++) {
    char name[PATH_MAX] = "";
    struct stat status;
    off_t offset;

    if (H5Pget_external (settings, i, sizeof name - 1, name, &offset, &size) < 0)
      return fail (error);

    g_autofree char *path = find_named_file (parent, name, false, error);
    size = MIN (size, left);
    left -= size;
    if (path == NULL)
      return false;
    if (stat (path, &status) != 0 || offset < 0 || offset > status.st_size
        || size > (hsize_t) (status.st_size - offset))
      return ts_format_error (error, "its values are in %s, which is truncated", name);
  }
  return true;
}

static bool check_dataset (hid_t dataset, int depth, Chunk *chunk, GError **error);

/* libhdf5 would give fill values for a source that is missing. */
static bool
check_source (const char *parent, const char *file_name, const char *name, int depth, Chunk *chunk,
              GError **error)
{
  g_autofree char *path = strcmp (file_name, ".") == 0
                              ? g_strdup (parent)
                              : find_named_file (parent, file_name, true, error);
  bool is_live;

  if (path == NULL)
    return false;

  g_auto (Handle) file =
      current.is_live ? H5Fopen (path, H5F_ACC_RDONLY | H5F_ACC_SWMR_READ, current.file_access)
                      : open_for_reading (path, &is_live, NULL);
  g_auto (Handle) source =
      file > 0 && (current.is_live || !is_live) ? H5Dopen2 (file, name, current.access) : 0;
  if (source > 0)
    return check_dataset (source, depth + 1, chunk, error);
  return ts_format_error (error, "its values are in %s of %s, which cannot be opened", name, path);
}

/* In a source's names "%%" is a percent sign, and "%b" counts sources for as long as they exist. */
static char *
expand_name (const char *pattern, int number, bool *is_counted)
{
  GString *name = g_string_new (NULL);

  for (const char *c = pattern; *c != '\0'; c++)
    if (c[0] == '%' && c[1] == 'b') {
      g_string_append_printf (name, "%d", number);
      *is_counted = true;
      c++;
    } else {
      g_string_append_c (name, *c);
      c += c[0] == '%' && c[1] == '%';
    }
  return g_string_free (name, FALSE);
}

static bool
check_sources (hid_t dataset, hid_t settings, int depth, Chunk *chunk, GError **error)
{
  g_autofree char *parent = dup_file_path (dataset);
  size_t count = 0;

  if (depth == MAX_VIRTUAL_DEPTH)
    return ts_format_error (error, "its virtual datasets refer to each other in a ring");
  H5Pget_virtual_count (settings, &count);
  for (size_t i = 0; i < count; i++) {
    char file_pattern[PATH_MAX] = "", pattern[PATH_MAX] = "";
    bool is_counted = false;

    H5Pget_virtual_filename (settings, i, file_pattern, sizeof file_pattern - 1);
    H5Pget_virtual_dsetname (settings, i, pattern, sizeof pattern - 1);
    for (int number = 0; number == 0 || is_counted; number++) {
      g_autofree char *file_name = expand_name (file_pattern, number, &is_counted);
      g_autofree char *name = expand_name (pattern, number, &is_counted);
      g_autoptr (GError) cause = NULL;

      if (depth == 0)
        allow_time (USUAL_SECONDS);
      if (check_source (parent, file_name, name, depth, chunk, &cause))
        continue;
      if (number > 0 && strstr (cause->message, "outside its folder") == NULL)
        break;
      g_propagate_error (error, g_steal_pointer (&cause));
      return false;
    }
  }
  return true;
}

static bool
check_dataset (hid_t dataset, int depth, Chunk *chunk, GError **error)
{
  g_auto (Handle) settings = H5Dget_create_plist (dataset);

  if (settings < 0)
    return fail (error);
  if (H5Pget_layout (settings) == H5D_VIRTUAL)
    return check_sources (dataset, settings, depth, chunk, error);
  if (H5Pget_layout (settings) == H5D_CHUNKED && chunk->rank == 0)
    chunk->rank = H5Pget_chunk (settings, H5S_MAX_RANK, chunk->sides);
  return H5Pget_external_count (settings) <= 0 || check_external_files (dataset, settings, error);
}

bool
check_storage (hid_t dataset, Chunk *chunk, GError **error)
{
  static Chunk found;

  if (!current.is_checked) {
    found.rank = 0;
    current.is_checked = check_dataset (dataset, 0, &found, error);
  }
  *chunk = found;
  return current.is_checked;
}
