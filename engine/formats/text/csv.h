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
  int64_t line;        /* of `at` */
  char delimiter;      /* ' ' for any run of space, '\0' for none */
  bool marks_are_text; /* a # or % may begin a name, as in "#1,0.5" */
} TsCsvScanner;

typedef struct {
  GArray *cells; /* TsCsvCell */
  int64_t line;
  guint n_filled; /* up to the last cell that is not empty */
  bool is_comment;
  bool is_marked;      /* it starts like a comment, but was split as data */
  bool is_quoted_gaps; /* every cell is "" */
} TsCsvRow;

/* Reads the next row into `row->cells`. The scanner must not be at its end. */
bool ts_csv_scan_row (TsCsvScanner *scanner, TsCsvRow *row, GError **error);

/* An empty cell past the row's end. */
TsCsvCell ts_csv_get_cell (const TsCsvRow *row, guint column);
char *ts_csv_dup_text (TsCsvCell cell);
bool ts_csv_cells_equal (TsCsvCell a, TsCsvCell b);
bool ts_csv_has_any (TsCsvCell cell, const char *characters);

typedef enum { TS_CSV_EMPTY, TS_CSV_MISSING, TS_CSV_NUMBER, TS_CSV_WORD } TsCsvKind;

/* `decimal` is '.' or ','; the other may group thousands. `value` is NaN unless it is a number. */
TsCsvKind ts_csv_parse_cell (TsCsvCell cell, char decimal, double *value);

/* The same with whichever decimal mark makes it a number. */
TsCsvKind ts_csv_classify (TsCsvCell cell, double *value);

/* Among words only what programs write for a missing value is one: "-" and "None" are words. */
bool ts_csv_is_gap_among_words (TsCsvCell cell);
bool ts_csv_is_gap_among_numbers (const char *word);

/* True for what people write in place of a measurement, such as "ND" or "<0.5". */
bool ts_csv_is_marker (TsCsvCell cell);

/* True if `value`, from 2^53 up, is not the whole number that the cell spells, or overflowed. */
bool ts_csv_is_rounded (TsCsvCell cell, char decimal, double value);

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

/* For messages: column “mass”, or column 3. */
char *ts_csv_name_column (const TsCsvLayout *layout, guint column);

/* One column's words, in the order of their first use. It starts as zeros. */
typedef struct {
  GHashTable *codes;
  GPtrArray *list;
  double *times; /* once they are sorted, the key of each code; NULL unless they are times */
} TsCsvWords;

double ts_csv_encode_word (TsCsvWords *words, TsCsvCell cell);
bool ts_csv_has_word (const TsCsvWords *words, const char *word);
void ts_csv_words_clear (TsCsvWords *words);

/* Gives the column of the row-major `values` its lasting codes, and returns their labels. */
GPtrArray *ts_csv_sort_words (TsFile *file, const TsCsvLayout *layout, guint column,
                              TsCsvWords *words, double *values, int64_t n_rows);

/* What a row's label suggests that it is. */
typedef enum {
  TS_CSV_NO_SUMMARY,
  TS_CSV_TOTAL,
  TS_CSV_MAYBE_TOTAL, /* "North total", but also "Total protein" */
  TS_CSV_MEAN,
  TS_CSV_STATISTIC,
} TsCsvSummary;

TsCsvSummary ts_csv_read_summary (TsCsvCell cell);

typedef struct {
  int64_t row, line;
  TsCsvCell label;
  TsCsvSummary summary;
  bool left_out;
} TsCsvOddRow;

/* Removes those of the odd rows that do sum up others. Returns how many rows remain. */
int64_t ts_csv_drop_summaries (TsFile *file, const TsCsvLayout *layout, GArray *odd_rows,
                               double *values, int64_t n_rows);

/* A whole number that a double would round. */
typedef struct {
  int64_t row, value;
} TsCsvInteger;

/* How a column's numbers are written, which gives it its type. It starts as zeros. */
typedef struct {
  bool not_integers, not_truths;
  GArray *large; /* TsCsvInteger, or NULL */
} TsCsvSpelling;

/* Takes in a cell, with the value that ts_csv_parse_cell() gave it. */
void ts_csv_note_spelling (TsCsvSpelling *spelling, TsCsvCell cell, char decimal, double value,
                           int64_t row);

typedef struct {
  TsCsvLayout layout;
  TsCsvWords *words;        /* for each column */
  TsCsvSpelling *spellings; /* likewise */
  double *values;
  int64_t n_rows;
  bool marks_nan;                   /* see ts_csv_read_marking_nan() */
  bool first_is_used, last_is_used; /* of the columns */
} TsCsvTable;

/* Fills in a table that has its layout and room for its words and spellings. It warns of all that
 * it leaves out or cannot hold. */
bool ts_csv_read_rows (TsFile *file, TsCsvTable *table, const TsMonitor *monitor, GError **error);

/* Whether the layout is one of numbers alone. Then the second reads rows as long as they hold only
 * plain numbers: at most `room`, for which the table has memory, and within `size` bytes. It moves
 * the scanner past them, and returns their count. */
bool ts_csv_has_plain_rows (const TsCsvLayout *layout);
int64_t ts_csv_read_plain_rows (TsCsvTable *table, TsCsvScanner *scanner, int64_t size,
                                int64_t room);

/* Reads a CSV file once more, and tells the cells that say NaN from those that are empty or say
 * that they are missing. NULL if it is no plain CSV. Nobody else may have the file yet. */
#define TS_CSV_SPELLED_NAN __builtin_nan ("0x4E0000000")
TsArray *ts_csv_read_marking_nan (TsFile *file);
bool ts_csv_is_spelled_nan (double value);

/* After the matrix, whose first column is the table's `first`. */
void ts_csv_add_columns (TsFile *file, const TsCsvTable *table, TsArray *matrix, guint first);

bool ts_csv_write (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
                   GError **error);
