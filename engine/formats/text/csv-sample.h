/* The first rows of a table, from which its layout is worked out. */
#pragma once

#include "formats/text/csv.h"

typedef struct {
  TsCsvRow row;
  TsCsvScanner start; /* before it, and before any rows of "" or comments just above it */
  guint n_numbers, n_words;
} TsSampleRow;

/* Those that are not empty, split by one delimiter. */
typedef struct {
  GArray *rows;
  guint width;  /* the commonest */
  double score; /* how well the delimiter explains them */
} TsSample;

static inline const TsSampleRow *
ts_sample_get_row (const TsSample *sample, guint i)
{
  return &g_array_index (sample->rows, TsSampleRow, i);
}

static inline TsCsvCell
ts_sample_get_cell (const TsSample *sample, guint i, guint column)
{
  return ts_csv_get_cell (&ts_sample_get_row (sample, i)->row, column);
}

static inline bool
ts_sample_is_full (const TsSample *sample, guint i)
{
  const TsCsvRow *row = &ts_sample_get_row (sample, i)->row;

  return !row->is_comment && row->cells->len >= sample->width && row->n_filled <= sample->width;
}

/* True if the same text comes again further down the column. */
bool ts_sample_cell_recurs (const TsSample *sample, guint position, guint column);

/* The position of the first row of data, or the number of rows if there is none. It needs the
 * layout's `has_words`, and warns where a header could be data, or data a header. */
guint ts_sample_find_data (TsFile *file, const TsSample *sample, const TsCsvLayout *layout);
