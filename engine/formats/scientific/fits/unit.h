/* A FITS file is a row of units, each a header of 80-character cards and then its data. Errors give
 * just the cause. */
#pragma once

#include "formats/file-private.h"

#define TS_FITS_BLOCK 2880

typedef struct {
  GBytes *contents;   /* the whole file */
  int64_t data, size; /* where the data starts, and how long the header says it is */
  GPtrArray *keys;    /* in the header's order */
  GHashTable *values; /* a GVariant for each key */
} TsFitsUnit;

/* Reads the header that starts at `offset`. Clear the unit even if that fails. */
bool ts_fits_unit_read (TsFitsUnit *unit, GBytes *contents, int64_t offset, GError **error);
void ts_fits_unit_clear (TsFitsUnit *unit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsFitsUnit, ts_fits_unit_clear)

/* The value of a key, such as NAXIS with `number` 0, or NAXIS2 with 2. A flag counts as 0 or 1. */
int64_t ts_fits_get_integer (const TsFitsUnit *unit, const char *key, int number, int64_t absent);
double ts_fits_get_real (const TsFitsUnit *unit, const char *key, int number, double absent);
const char *ts_fits_get_text (const TsFitsUnit *unit, const char *key, int number); /* or "" */
bool ts_fits_has (const TsFitsUnit *unit, const char *key, int number);

/* The dtype and shape that BITPIX and NAXISn give, or with the `prefix` "Z", ZBITPIX and ZNAXISn.
 */
bool ts_fits_get_layout (const TsFitsUnit *unit, const char *prefix, TsLayout *layout,
                         GError **error);

/* Parses all of a number as Fortran writes it, in place. */
bool ts_fits_parse_real (char *text, double *value);
