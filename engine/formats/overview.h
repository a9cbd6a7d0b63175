/* A file of many tensors at a glance: a row of figures for each, with totals for the modules that
 * their names imply. Of a stack, the figures are those of one of its files, and each row also has
 * its drift over all of them.
 *
 * An overview belongs to one thread. Any may measure for it. */
#pragma once

#include "formats/file.h"

#define TS_OVERVIEW_BINS 32

/* A module's RMS and extremes leave out its integers, which are counters and indices. */
typedef struct {
  int64_t count, zeros, bad; /* NaN and the infinities are bad */
  int64_t n_finite;          /* behind the next three, which are NaN without any */
  double rms, min, max;
  float bins[TS_OVERVIEW_BINS]; /* from `min` to `max`, the highest 1; of a sample if it is large */
} TsFigures;

/* Sums of squares in one file of a stack: of the values, and of their differences. */
typedef struct {
  double values, from_first, from_previous;
} TsDrift;

typedef struct TsOverviewRow TsOverviewRow;

struct TsOverviewRow {
  char *name;
  const char *label;      /* what its name adds to its parent's */
  const TsMember *member; /* NULL for a module */
  TsOverviewRow *parent;
  GPtrArray *children; /* NULL for a member */
  int depth;           /* -1 for the root */

  const char *type_name; /* of a module, that of its floats if they have just one, or NULL */
  TsInts shape;
  double size; /* in elements */
  guint n_tensors, n_measured;
  const TsOverviewRow *weight; /* for an optimiser's state, whose it is if that is certain */

  TsFigures figures;
  char *problem;
  GArray *drift; /* a TsDrift for each file, or NULL. A module's leaves out running statistics */
};

typedef struct {
  TsFile *file;
  TsOverviewRow *root;
  GPtrArray *tensors; /* the rows of the members, in the file's order */
  int64_t n_files;    /* 0 unless it is a stack */
  int64_t *numbers;   /* of those files: the ones in their names if they rise, or else from 1 */
} TsOverview;

/* Whether it has so many that an overview says more than the first of them. */
bool ts_file_has_many_tensors (TsFile *file);

/* It has no figures yet. */
TsOverview *ts_overview_new (TsFile *file);
void ts_overview_free (TsOverview *overview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsOverview, ts_overview_free)

/* `place` picks a file of a stack, and is -1 for anything else. What holds no numbers gets none. */
bool ts_member_measure (TsFile *file, const TsMember *member, int64_t place, TsFigures *figures,
                        const TsMonitor *monitor, GError **error);

/* For a member of a stack. NULL, with no error, unless it holds floats. */
GArray *ts_member_measure_drift (TsFile *file, const TsMember *member, const TsMonitor *monitor,
                                 GError **error);

/* Both add to the modules above the row too. `problem` may be NULL. */
void ts_overview_row_set_figures (TsOverviewRow *row, const TsFigures *figures,
                                  const char *problem);
void ts_overview_row_set_drift (TsOverviewRow *row, const GArray *drift);

void ts_overview_forget_figures (TsOverview *overview);

typedef enum {
  TS_DRIFT_FROM_FIRST, /* the norm of the difference, as a share of the earlier one's norm */
  TS_DRIFT_FROM_PREVIOUS,
  TS_DRIFT_NORM,
} TsDriftKind;

/* NaN if it is not known, a value is bad, or the earlier tensor is all zeros. */
double ts_overview_row_get_drift (const TsOverviewRow *row, int64_t place, TsDriftKind kind);

/* The rows that stand for a network's layers, leaving out its optimiser if there is more. */
GPtrArray *ts_overview_list_layers (TsOverview *overview);

/* "name", "dtype", "size", "rms", "min", "max", "zeros", "bad" and "drift"; it ends with NULL. */
const char *const *ts_overview_get_keys (void);

/* The row's figure under one of those that are numbers, or NaN. `zeros` is a share. */
double ts_overview_row_get_number (const TsOverviewRow *row, const char *key, int64_t place);

/* Rows without the figure come last, and equal ones keep their order. */
void ts_overview_sort (GPtrArray *rows, const char *key, bool is_falling, int64_t place);
