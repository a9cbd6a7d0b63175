#pragma once

#include "training/runner.h"

struct TsOrder {
  TsRunner *runner;
  TsOrderSpec spec;
  GCancellable *cancellable; /* of its job */
  GCancellable *evaluating;  /* cancelled too when another order waits */

  GMutex mutex;
  TsReport report;
  bool pausing;
  TsRunnerView view;
  GStrv watched;
  TsRecipe *new_recipe;
};

#define LOCK(order) g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(order)->mutex)

/* Takes what `news` holds. Newer news replaces what the main loop has not yet taken. */
void ts_order_publish (TsOrder *order, TsRun *run, TsReport news);

void ts_order_add_message (TsOrder *order, TsMessageKind kind, const char *text);
