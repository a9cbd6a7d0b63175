#pragma once

#include "jobs/worker.h"
#include "ui/view/compare-view.h"
#include "ui/view/comparison-table.h"
#include "ui/view/tensor-pair.h"

struct _TsCompareView {
  GtkWidget parent_instance;

  TsCompareSide sides[2]; /* with references and copies */
  TsTolerance tolerance;
  int n_rows, n_different; /* of two files; -1 rows until they have been compared */
  char *open_name;         /* of the row that is open */
  TsDifference difference;
  bool has_pair, has_difference;
  TsPane pane;
  TsWorker files_worker, read_worker, pair_worker;
  TsArray *arrays[2];
  bool goes_to_worst;
  guint progress_source;
  GSimpleActionGroup *actions;

  GtkWidget *root, *row_buttons, *pair_tools, *search;
  GtkStack *stack;
  GtkLabel *heading, *summary;
  GtkMenuButton *tolerance_button;
  GtkEditable *rtol, *atol;
  GtkProgressBar *progress;
  TsComparisonTable *table;
  TsTensorPair *pair;
};

/* In compare-work.c. Each starts work whose result is shown when it arrives. */
void ts_compare_view_compare_files (TsCompareView *self);
void ts_compare_view_read_pair (TsCompareView *self);
void ts_compare_view_compare_pair (TsCompareView *self);
void ts_compare_view_stop (TsCompareView *self);

/* In compare-display.c. */
bool ts_compare_view_has_files (TsCompareView *self);

/* Shows the table, a pair or progress, and the controls that go with it. */
void ts_compare_view_arrange (TsCompareView *self);
