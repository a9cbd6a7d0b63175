/* Rows such as "Total" and "Mean", which sum a table up and are no part of its data.
 *
 * A firm may be called Total and a person Max. So in a column of words the name is not enough: the
 * numbers must be the sums or the means of the other rows. */
#include "formats/text/csv.h"

#include <inttypes.h>
#include <math.h>

#define MAX_LABEL 60
#define MAX_LAST_ROWS 16

static const char *const totals[] = { "total", "totals", "grand total", "subtotal", "sub-total",
                                      "sum",   "summe",  "gesamt",      "totale",   "totaal",
                                      "somme", "suma",   "Σ",           NULL };
static const char *const means[] = { "mean", "average", "avg", "mittelwert", "moyenne", NULL };
static const char *const others[] = { "median", "min",   "max", "minimum",  "maximum",
                                      "sd",     "std",   "sem", "stdev",    "std dev",
                                      "count",  "range", "n",   "variance", "standard deviation",
                                      NULL };

TsCsvSummary
ts_csv_read_summary (TsCsvCell cell)
{
  char label[MAX_LABEL + 1];
  size_t length = cell.length;

  if (length == 0 || length > MAX_LABEL || g_ascii_isdigit (cell.text[length - 1]))
    return TS_CSV_NO_SUMMARY;
  length -= cell.text[length - 1] == ':' || cell.text[length - 1] == '.';
  for (size_t i = 0; i < length; i++)
    label[i] = g_ascii_tolower (cell.text[i]);
  label[length] = '\0';

  if (g_strv_contains (totals, label))
    return TS_CSV_TOTAL;
  if (g_str_has_prefix (label, "total ") || g_str_has_suffix (label, " total")
      || g_str_has_prefix (label, "subtotal ") || g_str_has_suffix (label, " subtotal")
      || g_str_equal (label, "all") || g_str_equal (label, "overall"))
    return TS_CSV_MAYBE_TOTAL;
  return g_strv_contains (means, label)    ? TS_CSV_MEAN
         : g_strv_contains (others, label) ? TS_CSV_STATISTIC
                                           : TS_CSV_NO_SUMMARY;
}

typedef struct {
  double sum;
  int64_t count, nonzero;
} Sum;

typedef struct {
  const TsCsvLayout *layout;
  double *values;
  int64_t n_rows;
  Sum *all, *block; /* for each column: of the rows kept so far, and of those since a subtotal */
} Sheet;

static void
add_row (const Sheet *sheet, Sum *sums, int64_t row, int sign)
{
  for (guint column = 0; column < sheet->layout->width; column++) {
    double value = sheet->values[row * sheet->layout->width + column];
    Sum *s = &sums[column];

    if (isfinite (value))
      *s = (Sum){ s->sum + sign * value, s->count + sign, s->nonzero + (value != 0 ? sign : 0) };
  }
}

/* The place of a value's last digit: 0.01 for 2.35. */
static double
get_unit (double value)
{
  int places = 0;

  while (places < 9 && fabs (value * pow (10, places) - round (value * pow (10, places))) > 1e-5)
    places++;
  return pow (10, -places);
}

/* `is_next` says that the sums are of all the rows above this one. */
static bool
adds_up (const Sheet *sheet, const Sum *sums, const TsCsvOddRow *odd, bool is_next)
{
  bool is_total = odd->summary == TS_CSV_TOTAL;
  /* The last line may count rows that the table does not list. */
  bool is_last_total = is_total && odd->row == sheet->n_rows - 1 && is_next;
  guint n_numbers = 0, n_sums = 0, n_means = 0;

  for (guint column = 0; column < sheet->layout->width; column++) {
    double value = sheet->values[odd->row * sheet->layout->width + column];
    const Sum *s = &sums[column];

    if (g_array_index (sheet->layout->has_words, bool, column) || !isfinite (value))
      continue;

    /* A total of rounded figures may be off in its last digit. */
    double unit = get_unit (value), noise = 1e-6 * fabs (value);
    double slack = is_total && fabs (value) >= 50 * unit ? 1.5 * unit : 0.5 * unit;
    n_numbers++;
    n_sums += (s->nonzero > !is_total && fabs (value - s->sum) <= slack + noise)
              || (is_last_total && s->nonzero > 1 && s->sum > 0 && value > s->sum);
    n_means += s->count > 1 && fabs (value - s->sum / (double) s->count) <= 0.5 * unit + noise;
  }
  if (odd->summary == TS_CSV_MEAN)
    return n_means > 0 && n_means == n_numbers;
  return odd->summary <= TS_CSV_MAYBE_TOTAL && n_sums > 0 && (is_total || 2 * n_sums >= n_numbers);
}

/* True if the odd rows from `first` on end the table, and one of them sums up all above. */
static bool
ends_in_summaries (const Sheet *sheet, const TsCsvOddRow *first, int64_t count)
{
  if (count > MAX_LAST_ROWS || first->row + count != sheet->n_rows)
    return false;
  for (int64_t i = 0; i < count; i++)
    if (adds_up (sheet, sheet->all, &first[i], i == 0))
      return true;
  return false;
}

static void
judge (const Sheet *sheet, TsCsvOddRow *odd, int64_t count)
{
  bool has_ended = false;

  for (int64_t row = 0, i = 0; row < sheet->n_rows; row++) {
    TsCsvOddRow *here = i < count && odd[i].row == row ? &odd[i++] : NULL;

    if (here != NULL) {
      has_ended = has_ended || ends_in_summaries (sheet, here, count - i + 1);
      here->left_out |= has_ended
                        || (here->summary <= TS_CSV_MAYBE_TOTAL
                            && (adds_up (sheet, sheet->block, here, false)
                                || adds_up (sheet, sheet->all, here, false)));
    }
    if (here != NULL && here->left_out) {
      memset (sheet->block, 0, sheet->layout->width * sizeof (Sum));
    } else {
      add_row (sheet, sheet->all, row, 1);
      add_row (sheet, sheet->block, row, 1);
    }
  }

  /* Statistical offices put the total on top. */
  if (count > 0 && odd->row == 0 && !odd->left_out && odd->summary == TS_CSV_TOTAL) {
    add_row (sheet, sheet->all, 0, -1);
    odd->left_out = sheet->n_rows > 2 && adds_up (sheet, sheet->all, odd, false);
  }
}

static void
warn (TsFile *file, const TsCsvOddRow *odd, int64_t count)
{
  const TsCsvOddRow *first = NULL, *kept = NULL;
  int64_t n_left_out = 0;

  for (int64_t i = count - 1; i >= 0; i--) {
    first = odd[i].left_out ? &odd[i] : first;
    kept = !odd[i].left_out && odd[i].summary == TS_CSV_TOTAL ? &odd[i] : kept;
    n_left_out += odd[i].left_out;
  }
  if (first != NULL) {
    g_autofree char *more = g_strdup_printf (", with %" PRId64 " more like it", n_left_out - 1);

    ts_file_warn (file, "the row “%.*s” on line %" PRId64 " sums up others, and is left out%s",
                  (int) first->label.length, first->label.text, first->line,
                  n_left_out > 1 ? more : "");
  }
  if (kept != NULL)
    ts_file_warn (file,
                  "the row “%.*s” on line %" PRId64 " is not the sum of the others, so it is read "
                  "as data",
                  (int) kept->label.length, kept->label.text, kept->line);
}

int64_t
ts_csv_drop_summaries (TsFile *file, const TsCsvLayout *layout, GArray *odd_rows, double *values,
                       int64_t n_rows)
{
  if (odd_rows->len == 0)
    return n_rows;

  g_autofree Sum *sums = g_new0 (Sum, 2 * (size_t) layout->width);
  Sheet sheet = { layout, values, n_rows, sums, sums + layout->width };
  TsCsvOddRow *odd = &g_array_index (odd_rows, TsCsvOddRow, 0);
  int64_t kept = 0;

  judge (&sheet, odd, odd_rows->len);
  warn (file, odd, odd_rows->len);
  for (int64_t row = 0, i = 0; row < n_rows; row++)
    if (i == odd_rows->len || odd[i].row != row || !odd[i++].left_out)
      memmove (values + kept++ * layout->width, values + row * layout->width,
               layout->width * sizeof *values);
  return kept;
}
