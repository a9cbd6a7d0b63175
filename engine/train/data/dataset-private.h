/* What tables and stored runs need of a dataset beyond the public interface. */
#pragma once

#include "train/data/tables.h"

/* For a new dataset, before anything else sees it. It takes both, and either may be NULL. */
void ts_dataset_take_description (TsDataset *data, GStrv classes, char *notice);

/* The names and words of an input's columns, as ts_array_describe_columns() gives them; or NULL.
 * They too are set before anything else sees the dataset. */
void ts_dataset_take_columns (TsDataset *data, TsDataPart part, char *columns);
const char *ts_dataset_get_columns (const TsDataset *data, TsDataPart part);

char *ts_tensor_dup_fingerprint (TsTensor *tensor, GCancellable *cancellable, GError **error);

/* The tensor of `given`, with the columns and the codes of `training` if both are tables. The
 * latter may have no array, or be NULL. What was done is added to `notice`. */
TsTensor *ts_table_dup_matched (const TsDataChoice *given, const TsDataChoice *training,
                                GString *notice, GCancellable *cancellable, GError **error);

/* The tensor with that fingerprint that a run made of a table, or NULL if there is none. `training`
 * is the table that a test table went with, or NULL. */
TsTensor *ts_table_recover_tensor (TsArray *table, TsArray *training, const char *fingerprint,
                                   GCancellable *cancellable);
