/* Tensors by name, in the order of adding. Counted. Once shared, a map is not changed, and then any
 * thread may read it. */
#pragma once

#include "core/tensor.h"

typedef struct TsTensorMap TsTensorMap;

TsTensorMap *ts_tensor_map_new (void);
TsTensorMap *ts_tensor_map_ref (TsTensorMap *map);
void ts_tensor_map_unref (TsTensorMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsTensorMap, ts_tensor_map_unref)

/* Both ignore a NULL tensor, and a name that is already there. */
void ts_tensor_map_add (TsTensorMap *map, const char *name, TsTensor *tensor);
void ts_tensor_map_take (TsTensorMap *map, const char *name, TsTensor *tensor);

guint ts_tensor_map_get_size (const TsTensorMap *map);
const char *const *ts_tensor_map_get_names (const TsTensorMap *map);
TsTensor *const *ts_tensor_map_get_tensors (const TsTensorMap *map);
TsTensor *ts_tensor_map_lookup (const TsTensorMap *map, const char *name); /* or NULL */

int64_t ts_tensor_map_count_bytes (const TsTensorMap *map);

/* Snapshots of all the tensors, as by ts_tensor_dup_to_host(). */
TsTensorMap *ts_tensor_map_dup_to_host (const TsTensorMap *map, GError **error);

/* The tensors whose names start with `prefix`, under the rest of their names. */
TsTensorMap *ts_tensor_map_dup_group (const TsTensorMap *map, const char *prefix);

/* Every member of a file that holds numbers, and back, by the path's extension. FILE:GROUP loads
 * the members GROUP.NAME or GROUP/NAME, each as NAME. */
TsTensorMap *ts_tensor_map_load (const char *path, GCancellable *cancellable, GError **error);
bool ts_tensor_map_save (const TsTensorMap *map, const char *path, GCancellable *cancellable,
                         GError **error);
