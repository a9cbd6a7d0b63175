/* What the commands that look into files share: progress, JSON and columns of text. */
#pragma once

#include "cli/cli.h"

#include <json-glib/json-glib.h>

/* Shows `label`, which must outlive the monitor, beside the progress bar. */
TsMonitor ts_cli_make_monitor (TsCli *cli, const char *label);

/* Opens a source, and prints any warning about its file on standard error. */
TsFile *ts_cli_open_source (TsCli *cli, const char *source, const TsMember **member,
                            GError **error);

/* The numbers of a source, with any warning printed likewise. */
TsArray *ts_cli_read_source (TsCli *cli, const char *source, GError **error);

/* The same once the source is open. */
TsArray *ts_cli_read_member (TsCli *cli, const char *source, TsFile *file, const TsMember *member,
                             GError **error);

void ts_json_set_ints (JsonObject *object, const char *key, TsInts ints);
void ts_cli_print_json_list (JsonArray *list);

typedef struct TsTextTable TsTextTable;

/* A letter for each column: 'l' or 'r' for its alignment. */
TsTextTable *ts_text_table_new (const char *alignments);
void ts_text_table_free (TsTextTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsTextTable, ts_text_table_free)

/* Cells fill the rows in turn. Control characters are shown escaped. */
void ts_text_table_add (TsTextTable *table, const char *format, ...) G_GNUC_PRINTF (2, 3);
void ts_text_table_add_number (TsTextTable *table, double value, int digits);

/* Leaves the row's other cells empty. A `remark` takes their place, and may be NULL. */
void ts_text_table_end_row (TsTextTable *table, const char *remark);
void ts_text_table_print (TsTextTable *table);
