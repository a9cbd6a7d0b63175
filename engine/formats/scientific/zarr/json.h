/* Reading Zarr's JSON, in which Python may have left a bare NaN. Any `dict` may be NULL. */
#pragma once

#include "array/literal.h"
#include "formats/file-private.h"

/* Of any kind but null; or NULL. */
const TsLiteral *ts_zarr_get (const TsLiteral *dict, const char *key);

/* "" unless it is a string. */
const char *ts_zarr_get_text (const TsLiteral *dict, const char *key);

/* NULL unless `list` is one and is long enough. */
const TsLiteral *ts_zarr_get_item (const TsLiteral *list, guint position);

/* Takes "NaN" and "Infinity" too. False, with `number` untouched, if `value` is NULL or no number.
 */
bool ts_zarr_to_number (const TsLiteral *value, long double *number);

/* An extension, such as a codec, is a name or has one, and may have a configuration. Version 2 has
 * an "id" beside the settings. */
const char *ts_zarr_get_name (const TsLiteral *extension);
const TsLiteral *ts_zarr_get_settings (const TsLiteral *extension);

/* A dictionary, or a list of mixed values, gives an attribute for each of its parts, with
 * names such as "axes.0.unit". */
void ts_zarr_set_attribute (TsFile *file, const TsMember *member, const char *name,
                            const TsLiteral *value);
