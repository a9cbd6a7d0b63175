/* For the samples that samples/make_scientific.py writes. */
#pragma once

#include "formats/imaging.h"

#include <stdio.h>

const char *scientific_sample (const char *name);
TsFile *open_path (const char *path);

/* A copy in the test's folder, less its last `cut` bytes. */
const char *copy_sample (const char *name, size_t cut);

/* One of the file's own. */
void assert_file_attribute (TsFile *file, const char *name, const char *text);

void assert_text (const char *path, const char *member, TsInts index, const char *text);

/* Changes every `step`th byte of a sample in turn, and reads all that then opens. Each failure must
 * name the file, and there must be some. */
void assert_survives_damage (const char *name, size_t step);
