/* MRC and CCP4, the formats of electron microscopy and of density maps. */
#include "array/chunked.h"
#include "formats/archive/inflate.h"
#include "formats/archive/stored.h"
#include "formats/fields.h"

#include <math.h>

#define HEADER_SIZE 1024
#define IMOD_STAMP 1146047817
#define LABEL_SIZE 80
#define MAX_LABELS 10

/* The header's words, by their names in MRC2014. */
enum { NX, NY, NZ, MODE, NXSTART, MX = 7, MZ = 9, CELLA, CELLB = 13, MAPC = 16, ISPG = 22, NSYMBT };
enum { STAMP = 38, FLAGS, ORIGIN = 49, MAP = 52, MACHST, NLABL = 55, LABELS };

enum { BYTES, COMPLEX_SHORTS = 3, COLOURS = 16, NIBBLES = 101 };

static int64_t
get_word (TsFields h, size_t word)
{
  return ts_fields_get_signed (h, 4 * word, 4);
}

static double
get_real (TsFields h, size_t word)
{
  return ts_fields_get_real (h, 4 * word, 4);
}

static TsDType
find_dtype (TsFields h)
{
  switch (get_word (h, MODE)) {
  case BYTES:
    return get_word (h, STAMP) == IMOD_STAMP && (get_word (h, FLAGS) & 1) == 0 ? TS_UINT8 : TS_INT8;
  case 1:
    return TS_INT16;
  case 2:
    return TS_FLOAT32;
  case COMPLEX_SHORTS:
  case 4:
    return TS_COMPLEX64;
  case 6:
    return TS_UINT16;
  case 12:
    return TS_FLOAT16;
  case COLOURS:
  case NIBBLES:
    return TS_UINT8;
  default:
    return TS_DTYPE_AUTO;
  }
}

/* Many writers leave the machine stamp empty or wrong, so the small numbers tell the byte order. */
static TsFields
find_byte_order (const uint8_t *bytes)
{
  static const size_t small[] = { MODE, MAPC, NX, NY, NZ };
  TsFields little = { bytes, false }, big = { bytes, true };

  for (size_t i = 0; i < G_N_ELEMENTS (small); i++) {
    uint32_t as_little = get_word (little, small[i]), as_big = get_word (big, small[i]);

    if (as_little != as_big)
      return as_little < as_big ? little : big;
  }
  return little;
}

static bool
recognise (const uint8_t *bytes, size_t size)
{
  return size >= sizeof (int32_t) * NLABL && memcmp (bytes + sizeof (int32_t) * MAP, "MAP", 3) == 0
         && find_dtype (find_byte_order (bytes)) != TS_DTYPE_AUTO;
}

/* One image has two axes, and a stack of volumes four. */
static void
find_shape (TsFields h, TsLayout *layout)
{
  int64_t group = get_word (h, ISPG), sections = get_word (h, NZ), depth = get_word (h, MZ);

  if (group >= 401 && group <= 630 && depth > 0 && sections % depth == 0) {
    layout->shape[layout->rank++] = sections / depth;
    sections = depth;
  }
  if (group != 0 || sections != 1)
    layout->shape[layout->rank++] = sections;
  layout->shape[layout->rank++] = get_word (h, NY);
  layout->shape[layout->rank++] = get_word (h, NX);
}

static bool
widen_row (gpointer stored, const int64_t *start, void *items, int64_t size, GError **error)
{
  g_autoptr (TsArray) row = ts_array_ref (stored);

  for (int axis = 0; row->rank > 1; axis++) {
    TsArray *inner = ts_array_select (row, 0, start[axis]);

    ts_array_unref (row);
    row = inner;
  }
  if (row->dtype == TS_UINT8) {
    for (int64_t i = 0; i < size; i++)
      ((uint8_t *) items)[i] = row->data[i / 2] >> 4 * (i % 2) & 15;
    return true;
  }
  for (int64_t i = 0; i < row->shape[0]; i++)
    ((float *) items)[i] =
        (float) ts_fields_get_signed ((TsFields){ row->data, row->swapped }, 2 * i, 2);
  return true;
}

/* For the modes that no dtype matches: pairs of int16, and two values in each byte. */
static TsArray *
widen (GBytes *contents, TsLayout layout, GError **error)
{
  TsChunkGrid grid = { layout.rank };
  TsDType dtype = layout.dtype;
  int64_t *width = &layout.shape[layout.rank - 1];

  for (int axis = 0; axis < layout.rank; axis++) {
    grid.shape[axis] = layout.shape[axis];
    grid.chunk[axis] = axis + 1 < layout.rank ? 1 : *width;
  }
  *width = dtype == TS_UINT8 ? (*width + 1) / 2 : 2 * *width;
  layout.dtype = dtype == TS_UINT8 ? dtype : TS_INT16;

  TsArray *stored = ts_array_new_from_layout (contents, &layout, error);
  return stored != NULL ? ts_array_new_chunked (grid, dtype, false, contents, widen_row, stored,
                                                (GDestroyNotify) ts_array_unref, error)
                        : NULL;
}

/* The colours come before the height, as in a picture. */
static TsArray *
map_colours (GBytes *contents, TsLayout layout, GError **error)
{
  int rank = layout.rank, axes[TS_MAX_RANK];

  layout.shape[layout.rank++] = 3;
  for (int axis = 0; axis <= rank; axis++)
    axes[axis] = axis < rank - 2 ? axis : axis == rank - 2 ? rank : axis - 1;

  g_autoptr (TsArray) pixels = ts_array_new_from_layout (contents, &layout, error);
  return pixels != NULL ? ts_array_permute (pixels, axes) : NULL;
}

static bool
add_values (TsFile *file, TsFields h, GBytes *contents, bool gzipped, const TsMonitor *monitor,
            GError **error)
{
  TsLayout layout = { .dtype = find_dtype (h), .swapped = h.big_endian };
  int64_t mode = get_word (h, MODE);

  if (layout.dtype == TS_DTYPE_AUTO)
    return ts_format_error (error, "it is no MRC file, or one of the unknown mode %d", (int) mode);
  if (get_word (h, NSYMBT) < 0)
    return ts_format_error (error, "it is damaged: its extended header has a negative size");
  layout.offset = HEADER_SIZE + get_word (h, NSYMBT);
  find_shape (h, &layout);
  if (mode != COMPLEX_SHORTS && mode != COLOURS && mode != NIBBLES)
    return ts_file_add_stored (file, NULL, contents, gzipped, &layout, error);

  g_autoptr (GBytes) plain =
      gzipped ? ts_gunzip (contents, monitor, error) : g_bytes_ref (contents);
  g_autoptr (TsArray) array =
      plain != NULL ? (mode == COLOURS ? map_colours : widen) (plain, layout, error) : NULL;
  if (array != NULL)
    ts_file_add_array (file, NULL, array, NULL);
  return array != NULL;
}

/* Columns, rows and sections each run along the axis of the cell that the header names. */
static void
describe_axes (TsFile *file, const TsMember *member, TsFields h)
{
  static const char *const names[] = { "x", "y", "z" };
  bool has_colours = get_word (h, MODE) == COLOURS;
  int n_spatial = get_word (h, ISPG) == 0 && get_word (h, MZ) <= 1 ? 2 : 3;

  for (int i = 0; i < MIN (n_spatial, member->shape.n - has_colours); i++) {
    int64_t along = get_word (h, MAPC + i) - 1;

    along = along >= 0 && along < 3 ? along : i;

    double step = get_real (h, CELLA + along) / (double) get_word (h, MX + along);
    double origin = get_real (h, ORIGIN + along);
    TsAxis axis = { names[along] };

    if (step > 0 && isfinite (step) && isfinite (origin))
      axis = (TsAxis){ axis.name, "Å", .step = step,
                       .start = origin != 0 ? origin : step * (double) get_word (h, NXSTART + i) };
    ts_file_set_axis (file, member, member->shape.n - 1 - i - (has_colours && i == 2), axis);
  }
}

static void
describe_file (TsFile *file, TsFields h)
{
  size_t word = sizeof (int32_t);

  ts_file_set_attribute (file, NULL, "cella", ts_fields_new_reals (h, word * CELLA, word, 3));
  ts_file_set_attribute (file, NULL, "cellb", ts_fields_new_reals (h, word * CELLB, word, 3));
  ts_file_set_attribute (file, NULL, "origin", ts_fields_new_reals (h, word * ORIGIN, word, 3));
  ts_file_set_attribute (file, NULL, "ispg", g_variant_new_int64 (get_word (h, ISPG)));
  for (int64_t i = 0; i < MIN (get_word (h, NLABL), MAX_LABELS); i++) {
    g_autofree char *name = g_strdup_printf ("label.%d", (int) i);
    g_autofree char *label =
        g_strndup ((const char *) h.bytes + word * LABELS + i * LABEL_SIZE, LABEL_SIZE);

    ts_file_set_attribute (file, NULL, name, ts_attribute_new_text (g_strchomp (label), -1));
  }
}

static bool
list_either (TsFile *file, GBytes *contents, bool gzipped, const TsMonitor *monitor, GError **error)
{
  uint8_t bytes[HEADER_SIZE];

  if (!ts_read_header (contents, gzipped, bytes, sizeof bytes, sizeof bytes, error))
    return false;

  TsFields h = find_byte_order (bytes);
  if (!add_values (file, h, contents, gzipped, monitor, error))
    return false;
  describe_axes (file, ts_file_get_newest (file), h);
  describe_file (file, h);
  return true;
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  return list_either (file, contents, false, monitor, error);
}

static bool
list_gzipped (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  return list_either (file, contents, true, monitor, error);
}

const TsFormat ts_mrc_format = { "MRC", "mrc mrcs map ccp4 rec st ali", recognise, list };
const TsFormatHooks ts_mrc_hooks = { .list_gzipped = list_gzipped };
