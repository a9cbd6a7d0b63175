/* What a run trains and validates on. Counted and immutable, for any thread. */
#pragma once

#include "core/tensor.h"

typedef enum { TS_DATA_X, TS_DATA_Y, TS_DATA_TEST_X, TS_DATA_TEST_Y, TS_N_DATA_PARTS } TsDataPart;

/* A model may take several inputs by name. The first is x, and each other has two more parts after
 * the four above: one to train on, and one to validate on. */
#define TS_MOST_INPUTS 16
#define TS_MOST_DATA_PARTS (TS_N_DATA_PARTS + 2 * (TS_MOST_INPUTS - 1))

/* The part of input number `input`, from 0, and back; the targets' number is -1. */
TsDataPart ts_data_part_for_input (int input, bool is_test);
int ts_data_part_get_input (TsDataPart part);
bool ts_data_part_is_test (TsDataPart part);

/* The part that is trained on, for a test part; any other is its own. */
TsDataPart ts_data_part_get_training (TsDataPart part);

/* How many parts there are with these inputs. Without names there is one input. */
int ts_data_count_parts (const char *const *names);

/* "x", "y", "test-x" or "test-y"; then "x2", "test-x2"... */
const char *ts_data_part_get_name (TsDataPart part);

typedef struct {
  TsTensor *tensor;   /* on the host, with samples along axis 0; NULL for a part that is absent */
  const char *label;  /* what messages call it; may be NULL */
  const char *source; /* the absolute SOURCE from which it can be read again, or NULL */
} TsDataInput;

typedef struct TsDataset TsDataset;

/* Without test tensors, the share `split` of the samples is held out for validation. Which ones
 * depends on their number alone. Nobody may change the tensors afterwards. */
TsDataset *ts_dataset_new (const TsDataInput parts[TS_N_DATA_PARTS], double split, GError **error);

/* The same, with `names` for forward()'s arguments, and as many parts as those need. */
TsDataset *ts_dataset_new_named (const TsDataInput *parts, const char *const *names, double split,
                                 GError **error);
TsDataset *ts_dataset_ref (TsDataset *data);
void ts_dataset_unref (TsDataset *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsDataset, ts_dataset_unref)

const TsDataInput *ts_dataset_get_part (const TsDataset *data, TsDataPart part);
const char *const *ts_dataset_get_input_names (const TsDataset *data); /* or NULL */
double ts_dataset_get_split (const TsDataset *data);
int64_t ts_dataset_count_training (const TsDataset *data);
int64_t ts_dataset_count_validation (const TsDataset *data);
int64_t ts_dataset_count_epoch_steps (const TsDataset *data, int64_t batch);

/* One more than the largest target, if all are whole numbers from 0 up; otherwise 0. */
int64_t ts_dataset_count_labels (const TsDataset *data);

/* Of a dataset made from tables, and else NULL: the targets' words by their codes, and lines that
 * tell the user what was done to the tables. */
const char *const *ts_dataset_get_classes (const TsDataset *data);
const char *ts_dataset_get_notice (const TsDataset *data);

/* A hash of a part's dtype, shape and values, or NULL if it is absent. The first call reads it. */
const char *ts_dataset_get_fingerprint (TsDataset *data, TsDataPart part);

/* Does that reading for all parts, in a way that can be cancelled and can fail. */
bool ts_dataset_take_fingerprints (TsDataset *data, GCancellable *cancellable, GError **error);

/* The int64 rows of x that an epoch visits, in order. Epochs count from 0. */
TsTensor *ts_dataset_dup_order (const TsDataset *data, bool shuffle, int64_t seed, int64_t epoch,
                                GError **error);

/* The int64 rows that validation visits: of test-x if there is one, else of x. */
TsTensor *ts_dataset_dup_validation_rows (const TsDataset *data, GError **error);

/* A SOURCE with its file's whole path. */
char *ts_source_make_absolute (const char *source);
