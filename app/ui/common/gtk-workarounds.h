/* Makes up for faults of GTK 4.8's own widgets. */
#pragma once

#include <gtk/gtk.h>
#include <stdbool.h>

/* Applies to `root` and all that is below it now:
 * - While one child of a GtkPaned is hidden, it still takes the clicks where its handle last was.
 * - The focus in a GtkDropDown goes to an inner button, which has no name for a screen reader. */
void ts_apply_gtk_workarounds (GtkWidget *root);

/* Keeps a view in a scrolled window from ending up scrolled past its text when either changes size.
 * With `follows_end`, it is held at the end of the text. */
void ts_steady_text_view (GtkTextView *view, bool follows_end);

/* GTK can keep a widget for good after its window has gone: one that was hidden while it had the
 * focus, or one that an action refers to. This calls `dispose` on the window, and then disposes all
 * of our own widgets that were in it, so that none hears a signal or a job again. */
void ts_dispose_with_widgets (GObject *window, void (*dispose) (GObject *window));

/* Device pixels to a unit. From GTK 4.12 on this can be 1.25, where the scale factor says 2. */
double ts_widget_get_scale (GtkWidget *widget);

/* GTK builds a menu's widgets as soon as it is set. This waits for the first click, and borrows the
 * GMenuModel until then. */
void ts_set_late_menu (GtkMenuButton *button, gpointer menu);
