/* The values of a dataset: an array for each field of its type. Errors give just the cause. */
#pragma once

#include "formats/scientific/hdf5/object.h"

/* What is known of a field before it is read. The dataset owns the strings. */
typedef struct {
  const char *name; /* NULL unless the type is a compound */
  TsHdf5FieldKind kind;
  TsLayout layout; /* just the elements and the whole shape */
  const char *type_name, *note, *problem;
} TsHdf5Field;

TsHdf5Field ts_hdf5_dataset_get_field (TsHdf5Object *dataset, guint position);

/* Reads nothing yet, except for texts of any length. */
TsArray *ts_hdf5_dataset_open (TsHdf5Object *dataset, guint position, GError **error);
