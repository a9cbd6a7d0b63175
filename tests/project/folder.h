/* Files in a test's own folder. */
#pragma once

#include "formats/fixtures.h"
#include "train/fixture.h"

/* Lends the path of a file in the folder. */
const char *in_folder (const char *name);

TsProject *open_project (const char *path, TsProjectMode mode);
TsProject *new_draft (const char *path);
void save_draft (TsProject *draft, const char *path);

/* Tensors on the shelf of saved ones, given as scripts. */
void put (TsProject *project, const char *name, const char *script);
void assert_holds (TsProject *project, const char *name, const char *script);

void put_run (TsProject *project, TsRun *run);

/* With its data. */
TsRun *load_run (TsProject *project, const char *name);

GBytes *read_bytes (const char *path);
void write_bytes (const char *path, const void *bytes, gssize size);
void run_sql (const char *path, const char *sql);
