#include "formats/scientific/fits/tiles.h"

#include "array/chunked.h"
#include "array/cursor.h"
#include "formats/archive/inflate.h"
#include "formats/fields.h"
#include "formats/scientific/fits/codecs.h"
#include "formats/scientific/fits/table.h"

#include <math.h>

#define N_RANDOMS 10000
#define QUANTISED_ZERO (-2147483646)

typedef enum { RICE, PLIO, HCOMPRESS, GZIP, SHUFFLED_GZIP, PLAIN, N_CODECS } Codec;

/* A number that each tile has in a column, or all of them in the header. */
typedef struct {
  TsFitsColumn column; /* whose number is 0 if there is none */
  double shared;
} Setting;

typedef struct {
  GBytes *contents;
  TsChunkGrid grid;
  TsDType dtype;
  int64_t rows, row_size, heap;
  Codec codec;
  int64_t rice_block, rice_width;

  /* A tile that could not be compressed lies in the second or third. */
  TsFitsColumn compressed, gzipped, plain;

  /* Floats are usually rounded to integers, after adding noise from a known sequence. */
  bool is_quantised;
  int dither; /* 0 for none; 2 keeps zeros exact */
  int64_t seed;
  Setting scale, zero, blank;
} Tiles;

static const float *
get_randoms (void)
{
  static float randoms[N_RANDOMS];
  static gsize made;

  if (g_once_init_enter (&made)) {
    for (int64_t i = 0, state = 1; i < N_RANDOMS; i++) {
      state = state * 16807 % G_MAXINT32;
      randoms[i] = (float) ((double) state / G_MAXINT32);
    }
    g_once_init_leave (&made, 1);
  }
  return randoms;
}

static TsFields
get_row (const Tiles *tiles, int64_t tile)
{
  const uint8_t *bytes = g_bytes_get_data (tiles->contents, NULL);

  return (TsFields){ bytes + tiles->rows + tile * tiles->row_size, true };
}

static double
get_setting (const Tiles *tiles, const Setting *setting, int64_t tile)
{
  if (setting->column.number == 0)
    return setting->shared;

  TsDType dtype = ts_fits_find_dtype (setting->column.code);
  size_t at = setting->column.offset, size = ts_dtype_get_size (dtype);
  return ts_dtype_is_float (dtype)
             ? ts_fields_get_real (get_row (tiles, tile), at, size)
             : (double) ts_fields_get_signed (get_row (tiles, tile), at, size);
}

/* Leaves `bits` empty if the column has nothing for this tile. */
static bool
find_list (const Tiles *tiles, const TsFitsColumn *column, int64_t tile, TsBits *bits,
           GError **error)
{
  size_t size, word = column->code == 'P' ? 4 : 8;
  const uint8_t *bytes = g_bytes_get_data (tiles->contents, &size);

  if (column->number == 0)
    return true;

  uint64_t count = ts_fields_get_unsigned (get_row (tiles, tile), column->offset, word);
  uint64_t at = ts_fields_get_unsigned (get_row (tiles, tile), column->offset + word, word);
  size_t room = size - tiles->heap,
         width = ts_dtype_get_size (ts_fits_find_dtype (column->list_code));
  if (count > 0 && (at > room || count > (room - at) / width))
    return ts_format_error (error, "it is truncated: the tile lies past the end of the file");
  if (count > 0)
    *bits = (TsBits){ bytes + tiles->heap + at, (int64_t) (count * width) };
  return true;
}

/* Their width follows from the size. Floats keep their bits. Shuffled values have all their first
 * bytes first. */
static bool
read_plain (TsBits bits, bool shuffled, int64_t *values, int64_t count, int *width)
{
  *width = (int) MIN (bits.size / count, 9);
  if (bits.size != count * *width || (*width != 1 && *width != 2 && *width != 4 && *width != 8))
    return false;
  for (int64_t i = 0; i < count; i++) {
    uint8_t bytes[8];

    for (int64_t j = 0; j < *width; j++)
      bytes[j] = bits.bytes[shuffled ? j * count + i : i * *width + j];
    values[i] =
        *width == 1 ? bytes[0] : ts_fields_get_signed ((TsFields){ bytes, true }, 0, *width);
  }
  return true;
}

static bool
read_gzipped (TsBits bits, bool shuffled, int64_t *values, int64_t count, int *width)
{
  g_autoptr (GBytes) packed = g_bytes_new_static (bits.bytes, bits.size);
  g_autoptr (TsInflater) inflater = ts_inflater_new (packed, true);
  g_autofree uint8_t *bytes = ts_allocate_bytes (8 * count + 1, NULL);
  int64_t size = bytes != NULL ? ts_inflater_read (inflater, bytes, 8 * count + 1, NULL, NULL) : -1;

  return size > 0 && read_plain ((TsBits){ bytes, size }, shuffled, values, count, width);
}

/* Sets `width` only if the values were stored plainly, and so may be floats. */
static bool
decode (const Tiles *tiles, Codec codec, TsBits bits, int64_t *values, int64_t count, int *width)
{
  switch (codec) {
  case RICE:
    return ts_rice_decode (bits, (int) tiles->rice_width, tiles->rice_block, values, count);
  case PLIO:
    return ts_plio_decode (bits, values, count);
  case HCOMPRESS:
    return ts_hcompress_decode (bits, values, count);
  case PLAIN:
    return read_plain (bits, false, values, count, width);
  default:
    return read_gzipped (bits, codec == SHUFFLED_GZIP, values, count, width);
  }
}

/* Replaces each integer by a double. */
static void
dequantise (const Tiles *tiles, int64_t tile, int64_t *values, int64_t count)
{
  const float *randoms = get_randoms ();
  double scale = get_setting (tiles, &tiles->scale, tile);
  double zero = get_setting (tiles, &tiles->zero, tile);
  double blank = get_setting (tiles, &tiles->blank, tile);
  int64_t seed = tile + tiles->seed + N_RANDOMS - 1, next = N_RANDOMS;

  for (int64_t i = 0; i < count; i++, next++) {
    double value = (double) values[i];

    if (next == N_RANDOMS)
      next = (int64_t) (randoms[seed++ % N_RANDOMS] * 500);
    if (value == blank)
      value = NAN;
    else if (tiles->dither == 2 && value == QUANTISED_ZERO)
      value = 0;
    else
      value = (tiles->dither > 0 ? value - randoms[next] + 0.5 : value) * scale + zero;
    memcpy (&values[i], &value, sizeof value);
  }
}

/* Lossy compression can overshoot the dtype. */
static void
clamp_integers (TsDType dtype, int64_t *values, int64_t count)
{
  int64_t top = dtype == TS_UINT8 ? G_MAXUINT8 : dtype == TS_INT16 ? G_MAXINT16 : G_MAXINT32;

  for (int64_t i = 0; i < count; i++)
    values[i] = CLAMP (values[i], dtype == TS_UINT8 ? 0 : -top - 1, top);
}

/* Fills `items` with a tile as it is stored, cut at the image's edges. */
static bool
read_values (const Tiles *tiles, int64_t tile, void *items, int64_t count, GError **error)
{
  const TsFitsColumn *columns[] = { &tiles->compressed, &tiles->gzipped, &tiles->plain };
  const Codec codecs[] = { tiles->codec, GZIP, PLAIN };
  TsBits bits = { 0 };
  int found = -1, width = 0;

  while (bits.size == 0 && ++found < 3)
    if (!find_list (tiles, columns[found], tile, &bits, error))
      return false;

  g_autofree int64_t *values = ts_allocate_bytes (8 * count, error);
  bool is_float = ts_dtype_is_float (tiles->dtype);

  if (values == NULL)
    return false;
  if (bits.size == 0 || !decode (tiles, codecs[found], bits, values, count, &width))
    return ts_format_error (error, "it is damaged, and cannot be decompressed");

  bool is_quantised = is_float && (width < 4 || (tiles->is_quantised && found == 0));
  if (is_quantised)
    dequantise (tiles, tile, values, count);
  else if (codecs[found] == HCOMPRESS && tiles->dtype != TS_INT64)
    clamp_integers (tiles->dtype, values, count);
  if (is_float && !is_quantised && width == 4)
    ts_dtype_convert (items, tiles->dtype, 1, values, TS_FLOAT32, 2, count);
  else
    ts_dtype_convert (items, tiles->dtype, 1, values, is_float ? TS_FLOAT64 : TS_INT64, 1, count);
  return true;
}

static bool
read_tile (gpointer data, const int64_t *start, void *items, int64_t size, GError **error)
{
  const Tiles *tiles = data;
  const TsChunkGrid *grid = &tiles->grid;
  int64_t tile = 0, count = 1, cut[TS_MAX_RANK], strides[TS_MAX_RANK];

  for (int axis = 0; axis < grid->rank; axis++) {
    tile =
        tile * ((grid->shape[axis] - 1) / grid->chunk[axis] + 1) + start[axis] / grid->chunk[axis];
    cut[axis] = MIN (grid->chunk[axis], grid->shape[axis] - start[axis]);
    count *= cut[axis];
  }
  if (count * grid->item_size == size)
    return read_values (tiles, tile, items, count, error);

  g_autofree void *edge = ts_allocate_bytes (count * grid->item_size, error);
  TsCursor to;
  if (edge == NULL || !read_values (tiles, tile, edge, count, error))
    return false;
  ts_fill_strides (grid->rank, grid->chunk, grid->item_size, strides);
  ts_cursor_init (&to, grid->rank, NULL, cut, strides, 0);
  ts_cursor_scatter (&to, edge, count, grid->item_size, items);
  return true;
}

static void
clear_tiles (gpointer tiles)
{
  g_bytes_unref (((Tiles *) tiles)->contents);
}

static void
release_tiles (gpointer tiles)
{
  g_atomic_rc_box_release_full (tiles, clear_tiles);
}

static TsArray *
open_tiles (gpointer data, const TsMonitor *monitor, GError **error)
{
  Tiles *tiles = g_atomic_rc_box_acquire (data);

  return ts_array_new_chunked (tiles->grid, tiles->dtype, false, tiles->contents, read_tile, tiles,
                               release_tiles, error);
}

/* A column of lists, or of plain real numbers. */
static TsFitsColumn
find_column (const TsFitsUnit *unit, const TsFitsTable *table, const char *name, bool of_lists)
{
  for (guint i = 0; i < table->columns->len; i++) {
    TsFitsColumn column = g_array_index (table->columns, TsFitsColumn, i);
    TsDType dtype = ts_fits_find_dtype (of_lists ? column.list_code : column.code);

    if (g_ascii_strcasecmp (ts_fits_get_text (unit, "TTYPE", column.number), name) == 0
        && of_lists == (column.code == 'P' || column.code == 'Q') && column.repeat > 0
        && dtype != TS_DTYPE_AUTO && !ts_dtype_is_complex (dtype))
      return column;
  }
  return (TsFitsColumn){ 0 };
}

static Setting
find_setting (const TsFitsUnit *unit, const TsFitsTable *table, const char *name, double absent)
{
  return (Setting){ find_column (unit, table, name, false),
                    ts_fits_get_real (unit, name, 0, absent) };
}

static int64_t
get_parameter (const TsFitsUnit *unit, const char *name, int64_t absent)
{
  for (int i = 1; ts_fits_has (unit, "ZNAME", i); i++)
    if (g_ascii_strcasecmp (ts_fits_get_text (unit, "ZNAME", i), name) == 0)
      return ts_fits_get_integer (unit, "ZVAL", i, absent);
  return absent;
}

static bool
find_codec (Tiles *tiles, const TsFitsUnit *unit, GError **error)
{
  static const char *const names[] = { "RICE_",  "PLIO_1", "HCOMPRESS_1",
                                       "GZIP_1", "GZIP_2", "NOCOMPRESS" };
  const char *name = ts_fits_get_text (unit, "ZCMPTYPE", 0);

  while (tiles->codec < N_CODECS && !g_str_has_prefix (name, names[tiles->codec]))
    tiles->codec++;
  if (tiles->codec == N_CODECS)
    return ts_format_error (error, "its compression “%s” is unknown", name);
  tiles->rice_block = get_parameter (unit, "BLOCKSIZE", 32);
  tiles->rice_width = get_parameter (unit, "BYTEPIX", 4);
  return tiles->codec != RICE
         || (tiles->rice_block > 0
             && (tiles->rice_width == 1 || tiles->rice_width == 2 || tiles->rice_width == 4))
         || ts_format_error (error,
                             "its Rice compression has a BYTEPIX or BLOCKSIZE that cannot be read");
}

static void
find_columns (Tiles *tiles, const TsFitsUnit *unit, const TsFitsTable *table)
{
  const char *method = ts_fits_get_text (unit, "ZQUANTIZ", 0);

  tiles->compressed = find_column (unit, table, "COMPRESSED_DATA", true);
  tiles->gzipped = find_column (unit, table, "GZIP_COMPRESSED_DATA", true);
  tiles->plain = find_column (unit, table, "UNCOMPRESSED_DATA", true);
  tiles->scale = find_setting (unit, table, "ZSCALE", 1);
  tiles->zero = find_setting (unit, table, "ZZERO", 0);
  tiles->blank = find_setting (unit, table, "ZBLANK", ts_fits_get_real (unit, "BLANK", 0, NAN));
  tiles->is_quantised = (tiles->scale.column.number > 0 || ts_fits_has (unit, "ZSCALE", 0))
                        && !g_str_equal (method, "NONE");
  tiles->dither = g_str_equal (method, "SUBTRACTIVE_DITHER_1")   ? 1
                  : g_str_equal (method, "SUBTRACTIVE_DITHER_2") ? 2
                                                                 : 0;
  tiles->seed = (int64_t) ((uint64_t) ts_fits_get_integer (unit, "ZDITHER0", 0, 1) % N_RANDOMS);
}

static bool
find_grid (Tiles *tiles, const TsFitsUnit *unit, int64_t n_rows, GError **error)
{
  TsChunkGrid *grid = &tiles->grid;
  TsLayout layout;
  int64_t n_tiles = 1;

  if (!ts_fits_get_layout (unit, "Z", &layout, error))
    return false;
  tiles->dtype = layout.dtype;
  *grid = (TsChunkGrid){ layout.rank, (int64_t) ts_dtype_get_size (layout.dtype) };
  for (int axis = 0; axis < layout.rank; axis++) {
    int number = layout.rank - axis;
    int64_t size = layout.shape[axis];
    int64_t side = ts_fits_get_integer (unit, "ZTILE", number, number == 1 ? size : 1);

    grid->shape[axis] = size;
    grid->chunk[axis] = CLAMP (side, 1, MAX (size, 1));
    n_tiles *= (size + grid->chunk[axis] - 1) / grid->chunk[axis];
  }
  return (n_tiles == n_rows
          || ts_format_error (error,
                              "it is damaged: it has %" G_GINT64_FORMAT
                              " tiles, and needs %" G_GINT64_FORMAT,
                              n_rows, n_tiles))
         && ts_chunk_grid_check (grid, error);
}

bool
ts_fits_add_tiles (TsFile *file, const char *name, const TsFitsUnit *unit, GError **error)
{
  g_auto (TsFitsTable) table = { 0 };
  Tiles tiles = { unit->contents, .rows = unit->data };

  if (!ts_fits_table_read (&table, unit, error) || !find_grid (&tiles, unit, table.n_rows, error)
      || !find_codec (&tiles, unit, error))
    return false;

  int64_t heap = ts_fits_get_integer (unit, "THEAP", 0, table.n_rows * table.row_size);
  if (heap < 0 || heap > (int64_t) g_bytes_get_size (unit->contents) - unit->data)
    return ts_format_error (error, "it is truncated: its tiles lie past the end of the file");
  tiles.heap = unit->data + heap;
  tiles.row_size = table.row_size;
  find_columns (&tiles, unit, &table);

  TsMember member = { name, .dtype = tiles.dtype, .shape = { tiles.grid.shape, tiles.grid.rank } };
  if (tiles.codec == HCOMPRESS && get_parameter (unit, "SMOOTH", 0) != 0)
    member.note = "It is read without the smoothing that its header suggests.";
  g_bytes_ref (tiles.contents);
  ts_file_add_member (file, &member, open_tiles, g_atomic_rc_box_dup (sizeof tiles, &tiles),
                      release_tiles);
  return true;
}
