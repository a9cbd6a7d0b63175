#include "formats/scientific/zarr/store.h"

#include "array/mapping.h"
#include "formats/archive/zip.h"

struct TsZarrStore {
  char *folder;
  GBytes *archive;
  GArray *entries;
  GHashTable *by_key;
  GHashTable *children; /* a set of nodes for each group */
};

static const char *const metadata_names[] = { "zarr.json", ".zarray", ".zgroup", NULL };

static bool
is_metadata (const char *name)
{
  return g_strv_contains (metadata_names, name);
}

bool
ts_zarr_is_node (const char *folder)
{
  for (const char *const *name = metadata_names; *name != NULL; name++) {
    g_autofree char *path = g_build_filename (folder, *name, NULL);

    if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
      return true;
  }
  return false;
}

static void
clear_store (gpointer data)
{
  TsZarrStore *store = data;

  g_free (store->folder);
  g_clear_pointer (&store->by_key, g_hash_table_unref);
  g_clear_pointer (&store->children, g_hash_table_unref);
  g_clear_pointer (&store->entries, g_array_unref);
  g_clear_pointer (&store->archive, g_bytes_unref);
}

TsZarrStore *
ts_zarr_store_ref (TsZarrStore *store)
{
  return g_atomic_rc_box_acquire (store);
}

void
ts_zarr_store_unref (TsZarrStore *store)
{
  g_atomic_rc_box_release_full (store, clear_store);
}

TsZarrStore *
ts_zarr_store_new_folder (const char *path)
{
  TsZarrStore *store = g_atomic_rc_box_new0 (TsZarrStore);

  store->folder = g_canonicalize_filename (path, NULL);
  return store;
}

/* The length of the folder that the first `length` bytes of a path lie in, with its slash. */
static size_t
measure_folder (const char *path, size_t length)
{
  while (length > 0 && path[length - 1] != '/')
    length--;
  return length;
}

static void
add_node (TsZarrStore *store, const char *key, size_t length)
{
  g_autofree char *group = g_strndup (key, measure_folder (key, length - 1));
  GHashTable *nodes = g_hash_table_lookup (store->children, group);

  if (nodes == NULL) {
    nodes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_insert (store->children, g_steal_pointer (&group), nodes);
  }
  g_hash_table_add (nodes, g_strndup (key, length));
}

/* A zip of the folder itself has the root within that. Of two entries of a name the last counts. */
TsZarrStore *
ts_zarr_store_new_zip (GBytes *archive, GError **error)
{
  g_autoptr (TsZarrStore) store = g_atomic_rc_box_new0 (TsZarrStore);
  const char *root = NULL;
  size_t root_length = G_MAXSIZE;

  store->archive = g_bytes_ref (archive);
  store->entries = ts_zip_list (archive, error);
  if (store->entries == NULL)
    return NULL;
  for (guint i = 0; i < store->entries->len; i++) {
    const char *name = g_array_index (store->entries, TsZipEntry, i).name;
    size_t length = measure_folder (name, strlen (name));

    if (length < root_length && is_metadata (name + length)) {
      root = name;
      root_length = length;
    }
  }
  store->by_key = g_hash_table_new (g_str_hash, g_str_equal);
  store->children =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_hash_table_unref);
  for (guint i = 0; root != NULL && i < store->entries->len; i++) {
    TsZipEntry *entry = &g_array_index (store->entries, TsZipEntry, i);

    if (strncmp (entry->name, root, root_length) != 0)
      continue;

    char *key = entry->name + root_length;
    size_t length = measure_folder (key, strlen (key));
    g_hash_table_insert (store->by_key, key, entry);
    if (length > 0 && is_metadata (key + length))
      add_node (store, key, length);
  }
  return g_steal_pointer (&store);
}

char *
ts_zarr_store_dup_path (TsZarrStore *store, const char *key)
{
  return store->folder != NULL ? g_build_filename (store->folder, key, NULL) : NULL;
}

GBytes *
ts_zarr_store_get_archive (TsZarrStore *store)
{
  return store->archive;
}

GBytes *
ts_zarr_store_read (TsZarrStore *store, const char *key, GError **error)
{
  if (store->folder == NULL) {
    const TsZipEntry *entry = g_hash_table_lookup (store->by_key, key);

    if (entry != NULL && entry->problem != NULL)
      ts_format_error (error, "%s", entry->problem);
    return entry != NULL && entry->problem == NULL ? ts_packed_read (&entry->packed, NULL, error)
                                                   : NULL;
  }

  g_autofree char *path = ts_zarr_store_dup_path (store, key);
  g_autoptr (GError) cause = NULL;
  GBytes *bytes = ts_map_file (path, &cause);

  /* A link that leads nowhere stands for data that was not fetched, as in git-annex. */
  if (bytes == NULL
      && (!g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NOT_FOUND)
          || g_file_test (path, G_FILE_TEST_IS_SYMLINK)))
    g_propagate_error (error, g_steal_pointer (&cause));
  return bytes;
}

static int
compare_nodes (gconstpointer a, gconstpointer b)
{
  return strverscmp (*(const char *const *) a, *(const char *const *) b);
}

/* A link to a folder above would lead round and round. */
static bool
is_loop (const char *folder, const char *path)
{
  g_autofree char *target =
      g_file_test (path, G_FILE_TEST_IS_SYMLINK) ? realpath (path, NULL) : NULL;
  g_autofree char *parent = target != NULL ? realpath (folder, NULL) : NULL;

  return parent != NULL && g_str_has_prefix (parent, target)
         && strchr ("/", parent[strlen (target)]) != NULL;
}

GPtrArray *
ts_zarr_store_list (TsZarrStore *store, const char *group, GError **error)
{
  g_autoptr (GPtrArray) nodes = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *folder = ts_zarr_store_dup_path (store, group);

  if (folder != NULL) {
    g_autoptr (GDir) dir = g_dir_open (folder, 0, error);

    if (dir == NULL)
      return NULL;
    for (const char *name; (name = g_dir_read_name (dir)) != NULL;) {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      if (ts_zarr_is_node (path) && !is_loop (folder, path))
        g_ptr_array_add (nodes, g_strconcat (group, name, "/", NULL));
    }
  } else if (g_hash_table_contains (store->children, group)) {
    GHashTableIter iter;
    gpointer node;

    g_hash_table_iter_init (&iter, g_hash_table_lookup (store->children, group));
    while (g_hash_table_iter_next (&iter, &node, NULL))
      g_ptr_array_add (nodes, g_strdup (node));
  }
  g_ptr_array_sort (nodes, compare_nodes);
  return g_steal_pointer (&nodes);
}
