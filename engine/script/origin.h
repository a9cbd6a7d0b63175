/* What a script that was exported from PyTorch says about the model that it came from. Any thread
 * may call these. */
#pragma once

#include "core/value.h"

/* The innermost module around an operation: "layer1.0.conv1" inside a function under
 * @module("layer1.0.conv1"). NULL if there is none. `text` is the script. */
char *ts_site_dup_module (const TsSite *site, const char *text);

/* The line of Python behind a line of the script, "net.py:12: h = h.log()", from the nearest
 * comment of that form above it in its function. NULL if there is none. */
char *ts_script_dup_origin (const char *text, int line);

/* The constant that the script's top level gives a name, found without running it. Or NULL. */
TsValue *ts_script_dup_declared (const char *text, const char *name);
