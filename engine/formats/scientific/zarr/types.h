/* A Zarr array's data type, and its fill value. Either may be NULL, if the metadata has none. */
#pragma once

#include "formats/scientific/zarr/encoding.h"

bool ts_zarr_parse_type (TsZarrEncoding *encoding, const TsLiteral *type, GError **error);
bool ts_zarr_parse_fill (TsZarrEncoding *encoding, const TsLiteral *fill, GError **error);
