/* Files that are dragged onto a widget. */
#pragma once

#include <gtk/gtk.h>

typedef void (*TsDroppedFunc) (gpointer widget, const char *const *locations);

/* Takes a drop anywhere on the widget, whether it offers to copy, link or move. The files are only
 * read, so a move is chosen last, and is reported as not done. */
void ts_accept_dropped_files (GtkWidget *widget, TsDroppedFunc func);
