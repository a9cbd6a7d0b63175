/* A plane's values as a table with headings. Any thread. */
#pragma once

#include "render/array/pen.h"
#include "render/array/viewport.h"

#define TS_TABLE_ROW_HEIGHT 26

/* Cells that have been read, row by row. */
typedef struct {
  TsPlane plane; /* held */
  TsCells cells;
  GPtrArray *texts;
  double *values; /* NULL for text */
  long longest;   /* in characters */
} TsTableBlock;

/* Fills in a block that has its plane and its cells. */
void ts_table_block_read (TsTableBlock *block);
void ts_table_block_clear (TsTableBlock *block);

/* Where a cell of the plane is among the block's, or -1. */
int64_t ts_table_block_find (const TsTableBlock *block, int64_t x, int64_t y);

/* Its plot is the part under and beside the headings and over the columns' figures, with columns
 * for so many characters. */
TsFrame ts_table_make_frame (const TsPlane *plane, long characters, const double first_cell[2],
                             double width, double height);

/* What the setting `sort` calls a column: its name if that tells it apart, and else its number. */
char *ts_table_name_column (const TsPlane *plane, int64_t column);

typedef struct {
  const TsPlane *plane;
  const TsFrame *frame;
  const TsTableBlock *block; /* cells that it lacks stay blank */
  const TsCells *region;     /* may be NULL */
  const int64_t *cursor;     /* an index, or NULL */
} TsTable;

void ts_table_draw (TsPen *pen, const TsTable *table);
