/* For the samples that samples/make_imaging.py writes. */
#pragma once

#include "formats/fixtures.h"

const char *imaging_sample (const char *name);
TsFile *open_imaging_sample (const char *name);

/* What the samples hold, in row-major order. */
double ramp (int64_t position);
void assert_ramp (const char *path, const char *member, TsDType dtype, TsInts shape);

void assert_attribute (TsFile *file, const char *member, const char *name, const char *text);
void assert_axis (TsFile *file, const char *member, int axis, TsAxis wanted);

/* A copy of a sample that is cut to `size` bytes unless that is 0, with `patch` written at `at`. */
const char *alter_sample (const char *name, size_t size, size_t at, const void *patch,
                          size_t patch_size);
