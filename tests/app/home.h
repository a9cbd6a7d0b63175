/* A temporary folder that stands for the user's: drafts, recent files and the files of a case all
 * go there. G_TEST_OPTION_ISOLATE_DIRS would do this, but leaks as it does. */
#pragma once

/* Call it before anything asks GLib for the user's folders. */
void home_init (void);

/* Round each case: makes the folder the current one, and removes it with all that it holds. */
void home_enter (void);
void home_leave (void);
