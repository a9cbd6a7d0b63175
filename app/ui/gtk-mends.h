/* Makes up for faults of GTK 4.8's own widgets. */
#pragma once

#include <gtk/gtk.h>
#include <stdbool.h>

/* Applies to `root` and all that is below it now:
 * - While one child of a GtkPaned is hidden, it still takes the clicks where its handle last was.
 * - The focus in a GtkDropDown goes to an inner button, which has no name for a screen reader. */
void ts_mend_gtk_widgets (GtkWidget *root);

/* Keeps a view in a scrolled window from ending up scrolled past its text when either changes size.
 * With `follows_end`, it is held at the end of the text. */
void ts_steady_text_view (GtkTextView *view, bool follows_end);
