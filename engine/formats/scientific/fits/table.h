/* FITS tables, whose columns become members. Errors give just the cause. */
#pragma once

#include "formats/scientific/fits/unit.h"

/* A column of a binary table. */
typedef struct {
  int number;     /* from 1 */
  char code;      /* the letter of its TFORM: 'E' for float32, 'P' or 'Q' for lists in the heap */
  char list_code; /* that of a list's elements */
  int64_t repeat; /* how many of them a row has */
  int64_t offset; /* within a row */
} TsFitsColumn;

typedef struct {
  int64_t n_rows, row_size;
  GArray *columns;
} TsFitsTable;

/* Fails unless all the rows lie within the file. Clear the table even then. */
bool ts_fits_table_read (TsFitsTable *table, const TsFitsUnit *unit, GError **error);
void ts_fits_table_clear (TsFitsTable *table);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsFitsTable, ts_fits_table_clear)

/* TS_DTYPE_AUTO unless the letter stands for numbers. */
TsDType ts_fits_find_dtype (char code);

/* Each adds the members NAME.COLUMN: of a binary table, a table of text, and "random groups", an
 * old form of table that radio telescopes still write. */
bool ts_fits_add_binary_table (TsFile *file, const char *name, const TsFitsUnit *unit,
                               GError **error);
bool ts_fits_add_text_table (TsFile *file, const char *name, const TsFitsUnit *unit,
                             GError **error);
bool ts_fits_add_groups (TsFile *file, const char *name, const TsFitsUnit *unit, GError **error);
