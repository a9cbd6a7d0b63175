/* A FITS image that is compressed in tiles, one to each row of a binary table. */
#pragma once

#include "formats/scientific/fits/unit.h"

/* Adds the image's stored values as a member. The error gives just the cause. */
bool ts_fits_add_tiles (TsFile *file, const char *name, const TsFitsUnit *unit, GError **error);
