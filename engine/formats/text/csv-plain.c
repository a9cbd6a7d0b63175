/* The quick way through rows that hold nothing but numbers as C spells them, on all cores. Any
 * other row is left to csv-rows.c. */
#include "cpu/cpu.h"
#include "formats/text/csv.h"
#include "formats/text/decimal.h"

#include <math.h>

#define MOST_PIECES 16
#define LEAST_PIECE 65536 /* bytes */

typedef struct {
  const char *at, *end; /* `at` moves past each row that is read */
  int64_t first_row, n_lines, n_read;
  int64_t *first_fractions; /* for each column, the first row that has no plain integer there */
} Piece;

typedef struct {
  const TsCsvLayout *layout;
  double *values;
  Piece pieces[MOST_PIECES];
} Job;

static const char *
skip_spaces (const char *at)
{
  while (*at == ' ')
    at++;
  return at;
}

/* Returns the start of the next line, or NULL. The piece ends with a line, which stops every loop.
 */
static const char *
read_row (const TsCsvLayout *layout, Piece *piece, double *values)
{
  const char *at = piece->at;

  for (guint column = 0; column < layout->width; column++) {
    if (column > 0 && *at++ != layout->data.delimiter)
      return NULL;

    const char *start = skip_spaces (at);
    if (!(at = ts_read_decimal (start, piece->end, &values[column])) || !isfinite (values[column]))
      return NULL;

    /* A long integer needs more care than a double gives it. */
    size_t length = at - start;
    if (fabs (values[column]) >= 0x1p53 && !memchr (start, 'e', length))
      return NULL;
    for (const char *c = start; c < at && piece->first_fractions[column] > piece->n_read; c++)
      if (*c == '.' || *c > '9')
        piece->first_fractions[column] = piece->n_read;
  }
  at += *at == '\r';
  return *at == '\n' ? at + 1 : NULL;
}

static void
count_lines (void *data, int64_t index)
{
  Piece *piece = &((Job *) data)->pieces[index];

  for (const char *at = piece->at; (at = memchr (at, '\n', piece->end - at)); at++)
    piece->n_lines++;
}

static void
read_piece (void *data, int64_t index)
{
  Job *job = data;
  Piece piece = job->pieces[index];
  guint width = job->layout->width;

  for (guint column = 0; column < width; column++)
    piece.first_fractions[column] = G_MAXINT64;
  for (const char *next; piece.n_read < piece.n_lines; piece.n_read++, piece.at = next)
    if (!(next = read_row (job->layout, &piece,
                           job->values + (piece.first_row + piece.n_read) * width)))
      break;
  job->pieces[index] = piece;
}

bool
ts_csv_has_plain_rows (const TsCsvLayout *layout)
{
  return layout->decimal == '.' && !memchr (layout->has_words->data, true, layout->width);
}

int64_t
ts_csv_read_plain_rows (TsCsvTable *table, TsCsvScanner *scanner, int64_t size, int64_t room)
{
  guint width = table->layout.width;
  int n_pieces = (int) CLAMP (size / MAX (LEAST_PIECE, 64 * width), 1, MOST_PIECES);
  g_autofree int64_t *first_fractions = g_new (int64_t, (size_t) n_pieces * width);
  Job job = { &table->layout, table->values + table->n_rows * width };
  const char *at = scanner->at;
  int64_t n_rows = 0;

  for (int i = 0; i < n_pieces; i++) {
    const char *end = at + MIN (size / n_pieces, scanner->end - at);

    while (end > at && end[-1] != '\n')
      end--;
    job.pieces[i] = (Piece){ at, end, .first_fractions = first_fractions + (size_t) i * width };
    at = end;
  }
  ts_cpu_run (n_pieces, size, count_lines, &job);
  for (Piece *piece = job.pieces; piece < job.pieces + n_pieces; n_rows += piece++->n_lines) {
    piece->first_row = n_rows;
    piece->n_lines = MIN (piece->n_lines, room - n_rows);
  }
  ts_cpu_run (n_pieces, size, read_piece, &job);

  n_rows = 0;
  for (const Piece *piece = job.pieces; piece < job.pieces + n_pieces; piece++) {
    for (guint column = 0; column < width && piece->n_read > 0; column++) {
      table->spellings[column].not_truths = true;
      table->spellings[column].not_integers |= piece->first_fractions[column] < piece->n_read;
    }
    n_rows += piece->n_read;
    scanner->at = piece->at;
    if (piece->at < piece->end)
      break;
  }
  scanner->line += n_rows;
  table->n_rows += n_rows;
  return n_rows;
}
