/* Makes up for faults of GTK 4.8's own widgets:
 *
 * - While one child of a GtkPaned is hidden, it still takes the clicks where its handle last was.
 * - The focus in a GtkDropDown goes to an inner button, which has no name for a screen reader. */
#pragma once

#include <gtk/gtk.h>

/* Applies to `root` and all that is below it now. */
void ts_mend_gtk_widgets (GtkWidget *root);
