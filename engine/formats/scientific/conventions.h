/* The Climate and Forecast conventions, which NetCDF, HDF5 and Zarr files share. Both functions go
 * by attributes, so those are set first. */
#pragma once

#include "formats/file-private.h"

/* What NetCDF leaves in a float that was never written. */
#define TS_NETCDF_FLOAT_FILL 0x1.ep122L

/* Applies `_FillValue`, `missing_value`, `_Unsigned`, `scale_factor` and `add_offset`. `fill` may
 * be NULL, or stands in for a missing `_FillValue`. */
void ts_cf_unpack (TsFile *file, const TsMember *member, const long double *fill);

/* Names an axis. `coordinates` is ignored unless it is a vector of numbers of the axis's size. */
void ts_cf_set_axis (TsFile *file, const TsMember *member, int axis, const char *name,
                     const TsMember *coordinates);
