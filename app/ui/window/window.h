/* The main window. It owns one document, and every command is one of its actions. */
#pragma once

#include "document/document.h"
#include "ui/common/dialogs.h"

#define TS_TYPE_WINDOW (ts_window_get_type ())
G_DECLARE_FINAL_TYPE (TsWindow, ts_window, TS, WINDOW, AdwApplicationWindow)

/* What becomes of files that are opened together. */
typedef enum {
  TS_GROUP_OFFER,   /* two can be compared, and more can be stacked */
  TS_GROUP_COMPARE, /* the same, but two are compared at once */
  TS_GROUP_STACK,
} TsGroupMode;

TsWindow *ts_window_new (GtkApplication *application);

/* A window with nothing in it, which is made if there is none. */
TsWindow *ts_window_find_blank (GtkApplication *application);

/* A new window first waits a moment for what it is opening, so that it comes up filled. */
void ts_window_present (TsWindow *self);

TsDocument *ts_window_get_document (TsWindow *self);

/* Opens files, members, folders and scripts. A project goes to a blank window. */
void ts_window_open (TsWindow *self, const char *const *locations, TsGroupMode mode);

/* Shows plain text in place of the toast on screen. The last three may be NULL, for no button. */
void ts_window_toast (TsWindow *self, const char *text, const char *button, const char *action,
                      GVariant *target);

/* Opens them if they came from Python's tensorscope.show(), and says whether they did. */
bool ts_window_open_shown (GtkApplication *application, const char *const *locations);
