#pragma once

#include <tensorscope.h>

/* The pattern of the checkpoints in a folder, in its folder `checkpoints`, or each in a folder of
 * its own; NULL if they do not stack. It reads their headers, so it is not for the main thread. */
char *ts_find_timeline (const char *folder);
