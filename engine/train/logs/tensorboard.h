/* Runs from TensorBoard's event files. Each folder of them is one run, with a series for each tag
 * of scalars and, after TS_SERIES_HISTOGRAM, of histograms. All of this reads the disk. */
#pragma once

#include "array/monitor.h"
#include "train/run/run.h"

/* The folders at or under `path` that hold event files, sorted, or just `path` if it is such a
 * file. */
GStrv ts_find_event_logs (const char *path, GCancellable *cancellable);

/* `stem`, followed by where `log` lies under `root`. A log that is alone gets just the stem. */
char *ts_name_event_log (const char *stem, const char *root, const char *log, bool is_alone);

/* Follows one of those as it grows. It belongs to one thread at a time. */
typedef struct TsEventLog TsEventLog;

/* `stored` is NULL, or the run that it gave before, which it then goes on from if it can. */
TsEventLog *ts_event_log_new (const char *path, TsRun *stored);
void ts_event_log_free (TsEventLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsEventLog, ts_event_log_free)

typedef enum {
  TS_LOG_GREW,      /* or stayed as it was */
  TS_LOG_REWRITTEN, /* a restarted job replaced some values, so a new run takes the old one's place
                     */
  TS_LOG_OTHER,     /* the first run, or that of other files than before */
} TsLogChange;

typedef struct {
  TsRun *run; /* lent; NULL while there are no numbers. Its file is the log's path */
  TsLogChange change;
  const char *warning; /* of damage that it has just met, or NULL; lent until the next reading */
} TsLogNews;

/* Reads what has been written since the last time. */
bool ts_event_log_read (TsEventLog *log, TsLogNews *news, const TsMonitor *monitor, GError **error);
