/* Runs in a project. The rules of project/project.h hold. */
#pragma once

#include "project/project.h"
#include "train/run/run.h"

/* Writes what the run has gained since it was last put, its new name too. It may be training
 * meanwhile. From then on its checkpoints are read from this project, and not kept in memory.
 * Another run of that name is G_IO_ERROR_EXISTS.
 *
 * A part of the data is stored with it if it is small or has no source, and is otherwise linked. */
bool ts_project_put_run (TsProject *project, TsRun *run, GCancellable *cancellable, GError **error);

/* The names of the runs that wait to be trained, oldest first. */
GStrv ts_project_list_queued_runs (TsProject *project, GError **error);

/* Reads the settings and the metrics. The run has no data yet. */
TsRun *ts_project_dup_run (TsProject *project, const char *name, GError **error);

/* Finds the run's data and gives it to the run, unless that has some. A SOURCE in `sources`, which
 * may be NULL, says where a part is now. Data that has changed is refused. */
bool ts_project_load_run_data (TsProject *project, TsRun *run,
                               const char *const sources[TS_N_DATA_PARTS],
                               GCancellable *cancellable, GError **error);

/* The same, with a place in `sources` for the parts of every named input. */
bool ts_project_load_moved_run_data (TsProject *project, TsRun *run,
                                     const char *const sources[TS_MOST_DATA_PARTS],
                                     GCancellable *cancellable, GError **error);

/* Stores the linked parts of a run's data in the project. The run must have its data. */
bool ts_project_embed_run_data (TsProject *project, TsRun *run, GCancellable *cancellable,
                                GError **error);

/* Putting the run again undoes this, for as long as the project stays open. */
bool ts_project_delete_run (TsProject *project, TsRun *run, GError **error);

/* As ts_project_load_run_data(), after a file has moved: each linked part is
 * looked for beside `path` under its old name, and else in `path` itself. */
bool ts_project_find_run_data (TsProject *project, TsRun *run, const char *path,
                               GCancellable *cancellable, GError **error);
