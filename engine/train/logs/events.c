#include "train/logs/events.h"

#include <math.h>

#define MOST_TAG_BYTES 1024
#define ROW_WIDTH (2 + TS_SERIES_BINS)

/* The numbers of the messages' fields. */
enum { EVENT_TIME = 1, EVENT_STEP, EVENT_SUMMARY = 5 };
enum { VALUE_TAG = 1, VALUE_SIMPLE, VALUE_HISTOGRAM = 5, VALUE_TENSOR = 8, VALUE_METADATA };
enum { HISTOGRAM_MIN = 1, HISTOGRAM_MAX, HISTOGRAM_LIMITS = 6, HISTOGRAM_COUNTS };
enum { TENSOR_DTYPE = 1, TENSOR_SHAPE, TENSOR_CONTENT = 4 };

typedef enum { SCALARS, HISTOGRAMS, OTHER } Plugin;

typedef struct {
  Plugin plugin;
  TsSeries *series[2]; /* of scalars, and of histograms */
} Tag;

struct TsEvents {
  GHashTable *tags;
  GPtrArray *series;
  GArray *numbers, *limits; /* doubles, for the value at hand */
};

static void
free_series (gpointer data)
{
  TsSeries *series = data;

  g_array_unref (series->steps);
  g_array_unref (series->values);
  g_free (series->name);
  g_free (series);
}

TsEvents *
ts_events_new (void)
{
  TsEvents events = { g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
                      g_ptr_array_new_with_free_func (free_series),
                      g_array_new (FALSE, TRUE, sizeof (double)),
                      g_array_new (FALSE, TRUE, sizeof (double)) };

  return g_memdup2 (&events, sizeof events);
}

void
ts_events_free (TsEvents *events)
{
  g_hash_table_unref (events->tags);
  g_ptr_array_unref (events->series);
  g_array_unref (events->numbers);
  g_array_unref (events->limits);
  g_free (events);
}

static void
append_packed (GArray *numbers, TsProtobuf bytes, TsDType dtype)
{
  size_t size = ts_dtype_get_size (dtype);

  for (; (size_t) (bytes.end - bytes.at) >= size; bytes.at += size) {
    uint64_t aligned;
    double number;

    memcpy (&aligned, bytes.at, size);
    ts_dtype_convert (&number, TS_FLOAT64, 1, &aligned, dtype, 1, 1);
    g_array_append_val (numbers, number);
  }
}

/* A repeated field, packed or not. Integers and 16-bit floats come as varints. */
static void
read_numbers (GArray *numbers, TsProtobuf message, uint64_t number, TsDType dtype)
{
  uint64_t bits;

  g_array_set_size (numbers, 0);
  for (TsProtobufField field; ts_protobuf_read_field (&message, &field);)
    if (field.number == number && dtype >= TS_FLOAT32)
      append_packed (numbers, field.body, dtype);
    else if (field.number == number)
      while (field.body.at < field.body.end && ts_protobuf_read_varint (&field.body, &bits))
        append_packed (
            numbers,
            (TsProtobuf){ (uint8_t *) &bits, (uint8_t *) &bits + ts_dtype_get_size (dtype) },
            dtype);
}

static double
read_double (TsProtobuf message, uint64_t number)
{
  TsProtobufField field = ts_protobuf_find (message, number);
  double value = 0;

  if (field.wire == TS_WIRE_64 && !field.body.is_damaged)
    memcpy (&value, field.body.at, sizeof value);
  return value;
}

double
ts_event_get_time (TsProtobuf event)
{
  return read_double (event, EVENT_TIME);
}

/* False unless it holds real numbers. */
static bool
read_tensor (GArray *numbers, TsProtobuf tensor)
{
  static const struct {
    uint64_t code, field;
    TsDType dtype;
  } types[] = { { 1, 5, TS_FLOAT32 }, { 2, 6, TS_FLOAT64 },   { 3, 7, TS_INT32 },
                { 4, 7, TS_UINT8 },   { 5, 7, TS_INT16 },     { 6, 7, TS_INT8 },
                { 9, 10, TS_INT64 },  { 10, 11, TS_BOOL },    { 14, 13, TS_BFLOAT16 },
                { 17, 7, TS_UINT16 }, { 19, 13, TS_FLOAT16 }, { 22, 16, TS_UINT32 },
                { 23, 17, TS_UINT64 } };
  uint64_t code = ts_protobuf_find (tensor, TENSOR_DTYPE).value;

  for (size_t i = 0; i < G_N_ELEMENTS (types); i++)
    if (types[i].code == code) {
      TsDType dtype = types[i].dtype == TS_BOOL ? TS_UINT8 : types[i].dtype;

      read_numbers (numbers, tensor, types[i].field, dtype);
      append_packed (numbers, ts_protobuf_find (tensor, TENSOR_CONTENT).body, dtype);
      return true;
    }
  return false;
}

/* Shares a bucket's count among the row's even bins. */
static void
spread_bucket (double *row, double left, double right, double count)
{
  double scale = TS_SERIES_BINS / (row[1] - row[0]);
  double from = (left - row[0]) * scale, to = (right - row[0]) * scale;

  from = isnan (from) ? 0 : CLAMP (from, 0, TS_SERIES_BINS);
  to = isnan (to) ? 0 : CLAMP (to, 0, TS_SERIES_BINS);
  if (!(count > 0))
    return;
  if (to <= from)
    row[2 + MIN ((int) from, TS_SERIES_BINS - 1)] += count;
  for (int bin = (int) from; to > from && bin < to; bin++)
    row[2 + bin] += count * (MIN (to, bin + 1) - MAX (from, bin)) / (to - from);
}

/* Counts become shares. False if there are none. */
static bool
finish_row (double *row)
{
  double total = 0;

  for (int i = 2; i < ROW_WIDTH; i++)
    total += row[i];
  for (int i = 2; i < ROW_WIDTH; i++)
    row[i] /= total;
  return total > 0 && isfinite (total) && isfinite (row[1] - row[0]);
}

static bool
read_histogram (TsEvents *events, TsProtobuf histogram, double *row)
{
  read_numbers (events->limits, histogram, HISTOGRAM_LIMITS, TS_FLOAT64);
  read_numbers (events->numbers, histogram, HISTOGRAM_COUNTS, TS_FLOAT64);
  row[0] = read_double (histogram, HISTOGRAM_MIN);
  row[1] = read_double (histogram, HISTOGRAM_MAX);

  const double *limits = (double *) events->limits->data;
  for (guint i = 0; i < MIN (events->limits->len, events->numbers->len); i++)
    spread_bucket (row, i ? limits[i - 1] : row[0], limits[i],
                   g_array_index (events->numbers, double, i));
  return finish_row (row);
}

/* The newer form: each bucket's left edge, right edge and count. */
static bool
read_buckets (const GArray *numbers, double *row)
{
  const double *bucket = (double *) numbers->data, *end = bucket + numbers->len;

  if (numbers->len == 0 || numbers->len % 3 != 0)
    return false;
  row[0] = bucket[0];
  row[1] = end[-2];
  for (; bucket < end; bucket += 3)
    spread_bucket (row, bucket[0], bucket[1], bucket[2]);
  return finish_row (row);
}

static void
append_row (TsEvents *events, Tag *tag, const char *name, Plugin kind, int64_t step,
            const double *row)
{
  TsSeries *series = tag->series[kind];

  if (!series) {
    g_autofree char *valid = g_utf8_make_valid (name, -1);
    bool is_mistakable =
        kind == SCALARS
        && (g_str_equal (name, "step") || g_str_has_prefix (name, TS_SERIES_HISTOGRAM));

    series = tag->series[kind] = g_new (TsSeries, 1);
    *series = (TsSeries){ g_strconcat (kind == HISTOGRAMS ? TS_SERIES_HISTOGRAM
                                       : is_mistakable    ? "scalar/"
                                                          : "",
                                       valid, NULL),
                          kind == HISTOGRAMS ? ROW_WIDTH : 1,
                          g_array_new (FALSE, FALSE, sizeof (int64_t)),
                          g_array_new (FALSE, FALSE, sizeof (double)) };
    g_ptr_array_add (events->series, series);
  }
  g_array_append_val (series->steps, step);
  g_array_append_vals (series->values, row, series->width);
}

static Tag *
find_tag (TsEvents *events, const char *name, TsProtobuf metadata)
{
  Tag *tag = g_hash_table_lookup (events->tags, name);

  if (!tag)
    g_hash_table_insert (events->tags, g_strdup (name), tag = g_new0 (Tag, 1));
  if (!metadata.at)
    return tag;

  g_autofree char *plugin = ts_protobuf_dup_text (ts_protobuf_find (metadata, 1).body, 1);
  tag->plugin = !plugin || !*plugin || g_str_equal (plugin, "scalars") ? SCALARS
                : g_str_equal (plugin, "histograms")                   ? HISTOGRAMS
                                                                       : OTHER;
  return tag;
}

static void
add_value (TsEvents *events, TsProtobuf value, int64_t step)
{
  char name[MOST_TAG_BYTES + 1];
  TsProtobufField content = { 0 };
  TsProtobuf metadata = { 0 };

  *name = '\0';
  for (TsProtobufField field; ts_protobuf_read_field (&value, &field);)
    if (field.number == VALUE_TAG)
      *(char *) mempcpy (name, field.body.at,
                         MIN (field.body.end - field.body.at, MOST_TAG_BYTES)) = '\0';
    else if (field.number == VALUE_METADATA)
      metadata = field.body;
    else if (field.number == VALUE_SIMPLE || field.number == VALUE_HISTOGRAM
             || field.number == VALUE_TENSOR)
      content = field;
  if (!content.number || !*name || value.is_damaged)
    return;

  Tag *tag = find_tag (events, name, metadata);
  if (content.number == VALUE_SIMPLE && content.wire == TS_WIRE_32) {
    float number;

    memcpy (&number, content.body.at, sizeof number);
    append_row (events, tag, name, SCALARS, step, &(double){ number });
    return;
  }

  bool has_numbers = content.number == VALUE_TENSOR && tag->plugin != OTHER
                     && read_tensor (events->numbers, content.body);
  if (has_numbers && tag->plugin == SCALARS) {
    if (events->numbers->len <= 1) /* a lone 0 may be left out */
      append_row (events, tag, name, SCALARS, step,
                  (double *) g_array_set_size (events->numbers, 1)->data);
    return;
  }

  double row[ROW_WIDTH] = { 0 };
  if (has_numbers ? read_buckets (events->numbers, row)
                  : content.number == VALUE_HISTOGRAM && read_histogram (events, content.body, row))
    append_row (events, tag, name, HISTOGRAMS, step, row);
}

bool
ts_events_add (TsProtobuf event, gpointer events)
{
  TsProtobuf summary = { 0 };
  TsProtobufField field;
  int64_t step = 0;

  while (ts_protobuf_read_field (&event, &field))
    if (field.number == EVENT_STEP)
      step = MIN ((int64_t) field.value, G_MAXINT64 - 1);
    else if (field.number == EVENT_SUMMARY)
      summary = field.body;
  while (ts_protobuf_read_field (&summary, &field))
    add_value (events, field.body, step);
  return true;
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer steps)
{
  int64_t x = ((int64_t *) steps)[*(const guint *) a], y = ((int64_t *) steps)[*(const guint *) b];

  return (x > y) - (x < y);
}

static void
sort_series (TsSeries *series)
{
  const int64_t *steps = (int64_t *) series->steps->data;
  guint count = series->steps->len, sorted = 1;

  while (sorted < count && steps[sorted - 1] <= steps[sorted])
    sorted++;
  if (sorted >= count)
    return;

  g_autoptr (GArray) order = g_array_sized_new (FALSE, FALSE, sizeof (guint), count);
  g_autoptr (GArray) old_steps = g_array_copy (series->steps);
  g_autoptr (GArray) old_values = g_array_copy (series->values);
  size_t width = series->width;
  for (guint i = 0; i < count; i++)
    g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_rows, old_steps->data);
  for (guint i = 0; i < count; i++) {
    guint from = g_array_index (order, guint, i);

    g_array_index (series->steps, int64_t, i) = g_array_index (old_steps, int64_t, from);
    memcpy ((double *) series->values->data + i * width, (double *) old_values->data + from * width,
            width * sizeof (double));
  }
}

GPtrArray *
ts_events_get_series (TsEvents *events)
{
  for (guint i = 0; i < events->series->len; i++)
    sort_series (events->series->pdata[i]);
  return events->series;
}

void
ts_events_clear_rows (TsEvents *events)
{
  for (guint i = 0; i < events->series->len; i++) {
    TsSeries *series = events->series->pdata[i];

    g_free (g_array_steal (series->steps, NULL));
    g_free (g_array_steal (series->values, NULL));
  }
}
