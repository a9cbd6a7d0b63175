/* Brings TensorBoard logs into a document's runs, and keeps up with them while their jobs write.
 * Main thread only.
 *
 * Signals:
 *   "imported" (TsRun *run)  a log has become a run, or its run has been replaced
 *   "grew"                   some run has gained points */
#pragma once

#include "document/run-list.h"

#define TS_TYPE_LOG_FOLLOWER (ts_log_follower_get_type ())
G_DECLARE_FINAL_TYPE (TsLogFollower, ts_log_follower, TS, LOG_FOLLOWER, GObject)

TsLogFollower *ts_log_follower_new (TsServices services, TsRunList *runs);

/* An event file, or a folder with some at any depth. Folders that appear in it later count too. */
void ts_log_follower_open (TsLogFollower *self, const char *path);

/* Takes up the logs of a project's runs, as far as they are still there. */
void ts_log_follower_resume (TsLogFollower *self);
