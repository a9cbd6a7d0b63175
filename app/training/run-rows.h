/* The rows and the columns of the table of runs. Main thread only. */
#pragma once

#include "training/training.h"

/* A run, or a group of seeds. The signal "changed" says that its cells have. */
#define TS_TYPE_RUN_ROW (ts_run_row_get_type ())
G_DECLARE_FINAL_TYPE (TsRunRow, ts_run_row, TS, RUN_ROW, GObject)

struct _TsRunRow {
  GObject parent;
  GPtrArray *runs; /* more than one for a group */
  int colour;
  int version; /* of its script, among those of one name */
  bool is_member, is_expanded;
  uint64_t revision;
};

/* A fact as ts_run_dup_fact() names them, and what its column is called. */
typedef struct {
  char *key, *title;
  bool is_result;
} TsRunColumn;

/* Of TsRunColumn: the results that some run has, and the settings in which the runs differ. */
GArray *ts_run_columns_list (const GPtrArray *runs);

/* A group's result is the mean, with its standard deviation. */
char *ts_run_row_dup_text (TsRunRow *row, const TsRunColumn *column);
char *ts_run_row_dup_name (TsRunRow *row);
int ts_run_row_compare (TsRunRow *a, TsRunRow *b, const TsRunColumn *column);

/* Emits "changed" if a run has. */
void ts_run_row_refresh (TsRunRow *row);

/* The rows that last from one listing to the next. */
typedef struct TsRunRows TsRunRows;

TsRunRows *ts_run_rows_new (void);
void ts_run_rows_free (TsRunRows *rows);

/* The groups and lone runs that pass the filter, in the order of `compare`. A group that is
 * expanded is followed by its runs. The rows are lent until the next call. */
GPtrArray *ts_run_rows_list (TsRunRows *rows, TsTraining *training, const char *filter,
                             GCompareDataFunc compare, gpointer data);
