/* What the window's files share. window.c lays it out, the others add its commands, and
 * window-open.c makes it. */
#pragma once

#include "ui/console/console.h"
#include "ui/explore/explore-page.h"
#include "ui/graph/graph-page.h"
#include "ui/sidebar/sidebar.h"
#include "ui/train/train-page.h"
#include "ui/window/job-bar.h"
#include "ui/window/window.h"

typedef enum { TS_SIDEBAR_AUTOMATIC, TS_SIDEBAR_SHOWN, TS_SIDEBAR_HIDDEN } TsSidebarChoice;

struct _TsWindow {
  AdwApplicationWindow parent;
  AdwViewStack *pages;
  AdwToastOverlay *toasts;
  GtkRevealer *problem_bar;
  GtkLabel *problem, *project_name;
  GtkMenuButton *open_button, *main_button, *device_button;
  GMenuModel *open_menu, *main_menu;
  GtkPaned *columns;
  GMenu *recent_menu, *device_menu, *session_menu;
  TsSidebar *sidebar;
  TsExplorePage *explore;
  TsGraphPage *graph; /* NULL, as is the next, before ts_window_build_pages */
  TsTrainPage *train;
  AdwBin *console_slot;
  TsConsole *console; /* NULL before ts_window_build_console */
  TsJobBar *job_bar;

  TsDocument *document;
  AdwToast *toast; /* the one on screen; a weak pointer, as is the next */
  GtkWindow *question;
  GPtrArray *waiting; /* openings that wait for the project */
  char *variable;     /* the last that was selected before there was a Graph page, or NULL */
  int n_opening;
  TsSidebarChoice sidebar_choices[2]; /* on the other pages, and on Train */
  guint exported[2];
  gint64 presents_by; /* on the monotonic clock */
  bool awaits_project, closes_after_saving, is_closing;
};

void ts_window_export_groups (TsWindow *self, GApplication *application);
void ts_window_build_console (TsWindow *self);
void ts_window_build_pages (TsWindow *self); /* and the console */
void ts_window_show_page (TsWindow *self, const char *name);
void ts_window_type_in_console (TsWindow *self, const char *text);

/* Each adds its actions and keeps its menus. */

void ts_window_init_project (TsWindow *self);
void ts_window_init_start (TsWindow *self);
void ts_window_init_tensors (TsWindow *self);

/* An item whose label is the user's own text. */
void ts_menu_append_text (GMenu *menu, const char *text, const char *action, GVariant *target);
