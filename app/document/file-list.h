/* The files that a document has open, or links to. It watches them. Main thread only.
 *
 * Signals:
 *   "changed"                     a file came or went, or its entries or its problem changed
 *   "opened" (const char *id)     the user should now see this entry
 *   "located" (const char *path)  a file that had moved was found there */
#pragma once

#include "document/services.h"
#include "document/source.h"

#define TS_TYPE_FILE_LIST (ts_file_list_get_type ())
G_DECLARE_FINAL_TYPE (TsFileList, ts_file_list, TS, FILE_LIST, GObject)

TsFileList *ts_file_list_new (TsServices services);

GListModel *ts_file_list_get_sources (TsFileList *self);
TsSource *ts_file_list_find (TsFileList *self, const char *id); /* or NULL */
TsSource *ts_file_list_find_path (TsFileList *self, const char *path);

/* `source` is NULL if the file could not be opened, which the user has been told. */
typedef void (*TsOpenedFunc) (gpointer owner, TsSource *source, gpointer data);

/* Lists FILE or FILE:MEMBER, adds its members and watches it. It is a job of `owner`, with `data`
 * and `free_data` for the call. */
void ts_file_list_open (TsFileList *self, const char *location, gpointer owner, TsOpenedFunc opened,
                        gpointer data, GDestroyNotify free_data);

/* Adds a project's link. One that cannot be opened stays, with its problem. */
void ts_file_list_open_link (TsFileList *self, const TsLinkInfo *link, gpointer owner,
                             TsOpenedFunc opened);

/* Reads a source from `path` from now on, which for a stack is its folder. Other missing files are
 * looked for where the same move would have taken them. */
void ts_file_list_relocate (TsFileList *self, TsSource *source, const char *path);

void ts_file_list_close (TsFileList *self, TsSource *source);
void ts_file_list_stop_watching (TsFileList *self);

TsSnapshot ts_file_list_snapshot (TsFileList *self);
