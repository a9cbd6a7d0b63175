/* The files that were opened or saved lately, in the desktop's own list. */
#pragma once

#include <gtk/gtk.h>

void ts_recent_add (const char *path);

/* The paths, latest first. GtkRecentManager's signal "changed" says when to ask again. */
GStrv ts_recent_list (guint limit);
