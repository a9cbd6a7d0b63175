/* Editing scripts, for the console and the model's editor. */
#pragma once

#include <gtksourceview/gtksource.h>

/* Gives the view the script language's colours, in the light or dark scheme that the application
 * has, with Python's indentation and completion of the operations' names. */
void ts_script_view_set_up (GtkSourceView *view);
