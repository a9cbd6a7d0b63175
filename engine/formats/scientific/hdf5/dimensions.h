/* The axes of an HDF5 file's datasets, from dimension scales and labels, NetCDF-4's use of them,
 * and NeXus's `axes`. */
#pragma once

#include "formats/scientific/hdf5/object.h"

/* A dataset under one of its names. */
typedef struct {
  char *name;
  TsHdf5Object *dataset, *group;
  guint first_member, n_members; /* in the file, once they are added */
} TsHdf5Variable;

typedef struct TsHdf5Dimensions TsHdf5Dimensions;

/* `variables` is a GArray of TsHdf5Variable, and must outlive it. */
TsHdf5Dimensions *ts_hdf5_dimensions_new (const GArray *variables);
void ts_hdf5_dimensions_free (TsHdf5Dimensions *dimensions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsHdf5Dimensions, ts_hdf5_dimensions_free)

/* In NetCDF, all variables along an unlimited dimension are as long as the longest. */
void ts_hdf5_dimensions_pad (TsHdf5Dimensions *dimensions);

void ts_hdf5_dimensions_name_axes (TsHdf5Dimensions *dimensions, TsFile *file);

/* True for the dataset by which NetCDF-4 keeps a dimension that has no variable. */
bool ts_hdf5_is_bare_dimension (TsHdf5Object *dataset);
