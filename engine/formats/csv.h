/* Tables of text: splitting rows, reading cells, and working out how a file is laid out. */
#pragma once

#include "formats/file-private.h"

#define TS_CSV_MAX_COLUMNS 1000000

/* A cell's text within the file, without its quotes and the space around it. */
typedef struct {
  const char *text;
  size_t length;
  bool quoted;
} TsCsvCell;

typedef struct {
  const char *at, *end;
  int64_t line;   /* of `at` */
  char delimiter; /* ' ' for any run of space, '\0' for none */
} TsCsvScanner;

typedef struct {
  GArray *cells; /* TsCsvCell */
  int64_t line;
  guint n_filled; /* up to the last cell that is not empty */
  bool is_comment;
} TsCsvRow;

/* Reads the next row into `row->cells`. The scanner must not be at its end. */
bool ts_csv_scan_row (TsCsvScanner *scanner, TsCsvRow *row, GError **error);

/* An empty cell past the row's end. */
TsCsvCell ts_csv_get_cell (const TsCsvRow *row, guint column);
char *ts_csv_dup_text (TsCsvCell cell);

typedef enum { TS_CSV_EMPTY, TS_CSV_MISSING, TS_CSV_NUMBER, TS_CSV_WORD } TsCsvKind;

/* `decimal` is '.' or ','; the other may group thousands. `value` is NaN unless it is a number. */
TsCsvKind ts_csv_parse_cell (TsCsvCell cell, char decimal, double *value);

/* The same with whichever decimal mark makes it a number. */
TsCsvKind ts_csv_classify (TsCsvCell cell, double *value);

typedef struct {
  TsCsvScanner data; /* at the first row of data */
  char decimal;
  guint width;
  guint shortest_row; /* less than `width` if the rows end in a delimiter */
  GPtrArray *names;   /* a string or NULL for each column */
  GArray *has_words;  /* a bool for each column */
} TsCsvLayout;

/* Looks at the first rows. It warns of any choice that could have gone the other way. */
bool ts_csv_find_layout (TsFile *file, const char *text, size_t size, TsCsvLayout *layout,
                         GError **error);
void ts_csv_layout_clear (TsCsvLayout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsCsvLayout, ts_csv_layout_clear)

bool ts_csv_write (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
                   GError **error);
