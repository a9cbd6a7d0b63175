/* What a Zarr array's metadata says beside its values: attributes, and the conventions of xarray
 * and OME-Zarr. `metadata`, `attributes` and `group_attributes` are JSON, and may be NULL. */
#pragma once

#include "formats/scientific/zarr/json.h"

/* `prefix` goes before each name. */
void ts_zarr_set_attributes (TsFile *file, const TsMember *member, const char *prefix,
                             const TsLiteral *attributes);

/* Sets a member's attributes, and applies those that say what its numbers stand for. */
void ts_zarr_label_values (TsFile *file, const TsMember *member, const TsLiteral *metadata,
                           const TsLiteral *attributes);

/* A string or NULL for each of the first `rank` axes. */
GPtrArray *ts_zarr_list_axis_names (const TsLiteral *metadata, const TsLiteral *attributes,
                                    int rank);

/* Gives the images of an OME-Zarr group their axes and spacing. */
void ts_zarr_label_images (TsFile *file, const char *group, const TsLiteral *group_attributes);
