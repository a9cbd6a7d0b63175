/* What the tests of operations and back ends share. */
#pragma once

#include <tensorscope.h>

/* The first Vulkan device. Without one the test is skipped and NULL returned, but in CI it fails.
 */
TsDevice *find_vulkan (void);

/* The lines of a file in tests/ops that are neither empty nor comments. */
GStrv read_lines (const char *name);

/* Runs a script, and fails the test with its error if it has one. */
TsValue *run_text (TsScript *script, const char *text);

/* Equal shapes and dtypes, and values within `tolerance` of each other's size or a tenth of the
 * largest ordinary one. NaN matches NaN. */
void assert_close (const char *what, TsTensor *got, TsTensor *want, double tolerance);
