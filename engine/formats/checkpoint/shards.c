/* The index of a checkpoint that is cut into several safetensors or PyTorch files. */
#include "array/literal.h"
#include "array/mapping.h"
#include "formats/checkpoint/pytorch.h"
#include "formats/checkpoint/safetensors.h"
#include "formats/table.h"

#define MAX_INDEX_SIZE 100000000

static bool
add_members (TsFile *file, const char *path, GBytes *contents, const TsMonitor *monitor,
             GError **error)
{
  static const TsFormat pytorch_index = { "PyTorch index" };
  const TsFormat *format = ts_format_for_reading (path, contents, error);

  if (format != &ts_pytorch_format)
    return format != NULL && ts_safetensors_add_members (file, contents, error);
  ts_file_set_format (file, ts_file_get_path (file), &pytorch_index);
  return ts_pytorch_add_members (file, contents, monitor, error);
}

/* Adds a shard's tensors, and returns what to say of those that the index expects in vain. */
static char *
add_shard (TsFile *file, const char *shard, const TsMonitor *monitor)
{
  g_autofree char *folder = g_path_get_dirname (ts_file_get_path (file));
  g_autofree char *path = g_build_filename (folder, shard, NULL);
  g_auto (GStrv) steps = g_strsplit (shard, "/", -1);
  g_autoptr (GError) error = NULL;

  if (g_path_is_absolute (shard) || g_strv_contains ((const char *const *) steps, ".."))
    return g_strdup_printf ("its shard %s lies outside the index's folder", shard);

  ts_file_add_path (file, path);

  g_autoptr (GBytes) contents = ts_map_file (path, &error);
  if (contents != NULL && add_members (file, path, contents, monitor, &error))
    return g_strdup_printf ("its shard %s does not hold it", shard);
  return g_strdup_printf ("its shard %s: %s", shard, error->message);
}

static bool
list_shards (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  size_t size;
  const char *text = g_bytes_get_data (contents, &size);
  g_autoptr (TsLiteral) index = size <= MAX_INDEX_SIZE ? ts_literal_parse (text, size, NULL) : NULL;
  const TsLiteral *map =
      index != NULL ? ts_literal_lookup (index, "weight_map", TS_LITERAL_DICT) : NULL;
  g_autoptr (GHashTable) excuses = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  guint n_missing = 0;

  if (map == NULL || map->n_items / 2 > TS_MAX_MEMBERS)
    return ts_format_error (error,
                            "it is not an index of shards: JSON with a "
                            "“weight_map” of at most %d names",
                            TS_MAX_MEMBERS);
  for (guint i = 0; i < map->n_items; i += 2) {
    const char *name = map->items[i].string;
    const TsLiteral *shard = &map->items[i + 1];

    if (shard->kind != TS_LITERAL_STRING)
      return ts_format_error (error, "the weight_map gives no file name for “%s”", name);
    if (!ts_monitor_update (monitor, (double) i / map->n_items, error))
      return false;
    if (!g_hash_table_contains (excuses, shard->string))
      g_hash_table_insert (excuses, shard->string, add_shard (file, shard->string, monitor));
    if (ts_file_find_member (file, name, NULL) == NULL) {
      ts_file_add_problem (file, name, "unknown", TS_NO_INTS,
                           g_hash_table_lookup (excuses, shard->string));
      n_missing++;
    }
  }
  if (n_missing > 0 && n_missing == ts_file_get_n_members (file))
    return ts_format_error (error, "%s", ts_file_get_member (file, 0)->problem);
  if (n_missing > 0)
    ts_file_warn (file, "%u of %u tensors are missing from their shards", n_missing,
                  map->n_items / 2);
  ts_file_sort_members (file);
  return true;
}

const TsFormat ts_shards_format = { "safetensors index", "json", NULL, list_shards };
