#include "train/data/tensor-map.h"

#include "formats/file.h"

struct TsTensorMap {
  GPtrArray *names;
  GPtrArray *tensors;
  GHashTable *by_name;
};

TsTensorMap *
ts_tensor_map_new (void)
{
  TsTensorMap *map = g_atomic_rc_box_new0 (TsTensorMap);

  map->names = g_ptr_array_new_null_terminated (8, g_free, TRUE);
  map->tensors = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_tensor_unref);
  map->by_name = g_hash_table_new (g_str_hash, g_str_equal);
  return map;
}

TsTensorMap *
ts_tensor_map_ref (TsTensorMap *map)
{
  return g_atomic_rc_box_acquire (map);
}

static void
clear_map (gpointer data)
{
  TsTensorMap *map = data;

  g_hash_table_unref (map->by_name);
  g_ptr_array_unref (map->names);
  g_ptr_array_unref (map->tensors);
}

void
ts_tensor_map_unref (TsTensorMap *map)
{
  g_atomic_rc_box_release_full (map, clear_map);
}

void
ts_tensor_map_add (TsTensorMap *map, const char *name, TsTensor *tensor)
{
  if (!tensor || g_hash_table_contains (map->by_name, name))
    return;

  char *key = g_strdup (name);
  g_ptr_array_add (map->names, key);
  g_ptr_array_add (map->tensors, ts_tensor_ref (tensor));
  g_hash_table_insert (map->by_name, key, tensor);
}

void
ts_tensor_map_take (TsTensorMap *map, const char *name, TsTensor *tensor)
{
  ts_tensor_map_add (map, name, tensor);
  if (tensor)
    ts_tensor_unref (tensor);
}

guint
ts_tensor_map_get_size (const TsTensorMap *map)
{
  return map->names->len;
}

const char *const *
ts_tensor_map_get_names (const TsTensorMap *map)
{
  return (const char *const *) map->names->pdata;
}

TsTensor *const *
ts_tensor_map_get_tensors (const TsTensorMap *map)
{
  return (TsTensor *const *) map->tensors->pdata;
}

TsTensor *
ts_tensor_map_lookup (const TsTensorMap *map, const char *name)
{
  return g_hash_table_lookup (map->by_name, name);
}

int64_t
ts_tensor_map_count_bytes (const TsTensorMap *map)
{
  int64_t bytes = 0;

  for (guint i = 0; i < map->tensors->len; i++) {
    TsTensor *tensor = map->tensors->pdata[i];
    bytes += ts_tensor_get_numel (tensor) * (int64_t) ts_dtype_get_size (tensor->dtype);
  }
  return bytes;
}

TsTensorMap *
ts_tensor_map_dup_to_host (const TsTensorMap *map, GError **error)
{
  g_autoptr (TsTensorMap) copy = ts_tensor_map_new ();

  for (guint i = 0; i < map->tensors->len; i++) {
    TsTensor *tensor = ts_tensor_dup_to_host (map->tensors->pdata[i], error);
    if (!tensor)
      return NULL;
    ts_tensor_map_take (copy, map->names->pdata[i], tensor);
  }
  return g_steal_pointer (&copy);
}

TsTensorMap *
ts_tensor_map_dup_group (const TsTensorMap *map, const char *prefix)
{
  TsTensorMap *group = ts_tensor_map_new ();

  for (guint i = 0; i < map->names->len; i++)
    if (g_str_has_prefix (map->names->pdata[i], prefix))
      ts_tensor_map_add (group, (char *) map->names->pdata[i] + strlen (prefix),
                         map->tensors->pdata[i]);
  return group;
}

/* NULL if it lies outside the group. */
static const char *
get_name_within (const char *name, const char *group)
{
  if (!group)
    return name;

  const char *rest = g_str_has_prefix (name, group) ? name + strlen (group) : "";
  return *rest == '.' || *rest == '/' ? rest + 1 : NULL;
}

TsTensorMap *
ts_tensor_map_load (const char *path, GCancellable *cancellable, GError **error)
{
  g_autofree char *group = NULL;
  g_autofree char *file_path = ts_source_split (path, &group);
  g_autoptr (TsFile) file = ts_file_open (file_path, TS_MONITOR (cancellable), error);
  g_autoptr (TsTensorMap) map = ts_tensor_map_new ();

  for (guint i = 0; file && i < ts_file_get_n_members (file); i++) {
    const TsMember *member = ts_file_get_member (file, i);
    const char *name = get_name_within (member->name, group);
    if (!name || member->dtype == TS_DTYPE_AUTO)
      continue;

    g_autoptr (TsArray) array = ts_file_read (file, member, TS_MONITOR (cancellable), error);
    TsTensor *tensor = array ? ts_array_to_tensor (array, TS_MONITOR (cancellable), error) : NULL;
    if (!tensor)
      return NULL;
    ts_tensor_map_take (map, name, tensor);
  }
  if (file && group && map->names->len == 0) {
    g_set_error (error, TS_ERROR, TS_ERROR_FORMAT, "%s: there is no group “%s”", file_path, group);
    return NULL;
  }
  return file ? g_steal_pointer (&map) : NULL;
}

bool
ts_tensor_map_save (const TsTensorMap *map, const char *path, GCancellable *cancellable,
                    GError **error)
{
  return ts_save (path, ts_tensor_map_get_names (map), ts_tensor_map_get_tensors (map),
                  ts_tensor_map_get_size (map), TS_MONITOR (cancellable), error);
}
