/* Training data from tables, whose columns have names and may hold words. Any thread may call. */
#pragma once

#include "array/array.h"
#include "train/data/dataset.h"

typedef struct {
  TsDataInput input;     /* its tensor may be NULL if there is an array */
  TsArray *array;        /* the same values with their column names and words, or NULL */
  const GArray *columns; /* the int64 columns to take from a matrix; NULL for all but row numbers */
} TsDataChoice;

/* As ts_dataset_new(), but the test tables get the columns and the codes of the training ones. A
 * word that only they have gets a further code. One chosen column of targets becomes a vector. */
TsDataset *ts_dataset_new_from_tables (const TsDataChoice choices[TS_N_DATA_PARTS], double split,
                                       GCancellable *cancellable, GError **error);

/* The same for inputs with names, as ts_dataset_new_named() takes them. */
TsDataset *ts_dataset_new_from_named_tables (const TsDataChoice *choices, const char *const *names,
                                             double split, GCancellable *cancellable,
                                             GError **error);

/* How many first columns only number or name the rows, as pandas and R write them. */
int64_t ts_table_count_index_columns (const TsArray *table);

/* The int64 columns of `other` that have the names of `columns` in `table`, in that order. NULL if
 * one of them is missing. */
GArray *ts_table_find_columns (const TsArray *table, const GArray *columns, const TsArray *other);
