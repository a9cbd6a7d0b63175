#include "formats/image/tiff/series.h"

#include "array/chunked.h"
#include "array/mapping.h"
#include "formats/image/tiff/decode.h"

#include <math.h>

/* Segments are decoded several together, to about this size. */
#define CHUNK_SIZE (512 << 10)

static void
clear_place (gpointer place)
{
  g_clear_pointer (&((TsTiffPlace *) place)->path, g_ref_string_release);
}

TsTiffSeries *
ts_tiff_series_new (GBytes *contents, const TsTiffPage *key)
{
  TsTiffSeries *series = g_atomic_rc_box_new0 (TsTiffSeries);

  series->contents = g_bytes_ref (contents);
  series->key = *key;
  series->places = g_array_new (FALSE, TRUE, sizeof (TsTiffPlace));
  g_array_set_clear_func (series->places, clear_place);
  g_variant_builder_init (&series->attributes, G_VARIANT_TYPE_VARDICT);
  return series;
}

static void
clear_series (gpointer data)
{
  TsTiffSeries *series = data;

  g_bytes_unref (series->contents);
  g_array_unref (series->places);
  for (size_t i = 0; i < G_N_ELEMENTS (series->spacing); i++)
    g_free (series->spacing[i].unit);
  g_variant_builder_clear (&series->attributes);
}

TsTiffSeries *
ts_tiff_series_ref (TsTiffSeries *series)
{
  return g_atomic_rc_box_acquire (series);
}

void
ts_tiff_series_unref (TsTiffSeries *series)
{
  g_atomic_rc_box_release_full (series, clear_series);
}

void
ts_tiff_series_add_page (TsTiffSeries *series, uint64_t at)
{
  g_array_append_vals (series->places, &(TsTiffPlace){ at }, 1);
}

static void
append_axis (TsTiffSeries *series, char letter, int64_t size)
{
  series->axes[series->rank] = letter;
  series->shape[series->rank++] = size;
}

void
ts_tiff_series_add_axis (TsTiffSeries *series, char letter, int64_t size)
{
  if (size != 1)
    append_axis (series, letter, size);
}

void
ts_tiff_series_add_page_axes (TsTiffSeries *series)
{
  for (int axis = 0; axis < TS_TIFF_RANK; axis++)
    if (axis == TS_TIFF_ROWS || axis == TS_TIFF_COLUMNS || series->key.kind.shape[axis] > 1)
      append_axis (series, "SZYXS"[axis], series -> key.kind.shape[axis]);
}

void
ts_tiff_series_set_spacing (TsTiffSeries *series, char letter, double step, const char *unit)
{
  int i = letter == 'T' ? 3 : letter - 'X';

  if (!(step > 0 && isfinite (step)))
    return;
  series->spacing[i].step = step;
  g_free (series->spacing[i].unit);
  series->spacing[i].unit = g_strdup (unit);
}

void
ts_tiff_series_add_attribute (TsTiffSeries *series, const char *name, GVariant *value)
{
  g_variant_builder_add (&series->attributes, "{sv}", name, value);
}

static bool
read_page (const TsTiffSeries *series, GBytes *contents, uint64_t at, TsTiffPage *page)
{
  TsTiffDirectory directory;

  if (!ts_tiff_open (&directory, g_bytes_get_data (contents, NULL), g_bytes_get_size (contents)))
    return false;
  directory.at = at;
  return ts_tiff_page_read (page, &directory)
         && memcmp (page->kind.shape, series->key.kind.shape, sizeof page->kind.shape) == 0
         && ts_tiff_page_get_dtype (page) == ts_tiff_page_get_dtype (&series->key);
}

/* Where the elements of a page start if they can be mapped, and else -1. */
static int64_t
locate (const TsTiffSeries *series, guint position)
{
  const TsTiffPlace *place = &g_array_index (series->places, TsTiffPlace, position);
  TsTiffPage page;

  return place->path == NULL && read_page (series, series->contents, place->at, &page)
             ? ts_tiff_page_locate (&page)
             : -1;
}

/* True if the pages are plain and evenly spaced, and the shape's last axes make one page. */
static bool
find_layout (const TsTiffSeries *series, TsLayout *layout)
{
  int64_t numel = ts_tiff_page_get_numel (&series->key), inner = 1;
  int64_t size = numel * (int64_t) ts_dtype_get_size (layout->dtype);
  int64_t count = series->is_run ? 1 : series->places->len;

  layout->swapped = series->key.directory.file.big_endian;
  layout->offset = locate (series, 0);

  int64_t step = count > 1 ? locate (series, 1) - layout->offset : size;
  if (layout->offset < 0 || step < size
      || count - 1 > (int64_t) g_bytes_get_size (series->contents) / step)
    return false;
  for (int64_t i = 2; i < count; i++)
    if (locate (series, i) != layout->offset + i * step)
      return false;
  if (step == size)
    return true;
  for (layout->record_size = step; inner < numel && layout->field_rank < layout->rank;)
    inner *= layout->shape[layout->rank - ++layout->field_rank];
  return inner == numel;
}

/* The pages lie along the first axis. */
static void
find_grid (const TsTiffSeries *series, TsChunkGrid *grid)
{
  const TsTiffPage *key = &series->key;
  int64_t *shape = grid->shape + 1, *chunk = grid->chunk + 1;
  double size = (double) ts_dtype_get_size (ts_tiff_page_get_dtype (key));

  *grid = (TsChunkGrid){ 1 + TS_TIFF_RANK, (int64_t) size, { series->places->len }, { 1 } };
  for (int axis = 0; axis < TS_TIFF_RANK; axis++) {
    shape[axis] = key->kind.shape[axis];
    chunk[axis] = MIN (key->segment[axis], shape[axis]);
    size *= (double) chunk[axis];
  }
  for (int axis = TS_TIFF_COLUMNS; axis >= TS_TIFF_ROWS; axis--) {
    double times = axis == TS_TIFF_ROWS ? CHUNK_SIZE / size : sqrt (CHUNK_SIZE / size);
    int64_t side = MIN (chunk[axis] * MAX ((int64_t) times, 1), shape[axis]);

    size *= (double) side / (double) chunk[axis];
    chunk[axis] = side;
  }
}

static bool
read_chunk (gpointer data, const int64_t *start, void *items, int64_t size, GError **error)
{
  const TsTiffSeries *series = data;
  const TsTiffPlace *place = &g_array_index (series->places, TsTiffPlace, start[0]);
  TsChunkGrid grid;
  TsTiffPage page;

  if (place->at == 0) {
    memset (items, 0, size);
    return true;
  }

  /* Thousands of files cannot all stay open. */
  g_autoptr (GBytes) contents =
      place->path != NULL ? ts_map_file (place->path, error) : g_bytes_ref (series->contents);
  find_grid (series, &grid);
  if (contents != NULL
      && (read_page (series, contents, place->at, &page)
          || ts_format_error (error, "its page differs from the first in size or type"))
      && ts_tiff_page_decode (&page, start + 1, grid.chunk + 1, items, error)
      && (place->path == NULL || ts_mapping_check (g_bytes_get_data (contents, NULL), error)))
    return true;
  if (place->path != NULL) {
    g_autofree char *name = g_filename_display_basename (place->path);

    g_prefix_error (error, "%s: ", name);
  }
  return false;
}

TsArray *
ts_tiff_series_open (TsTiffSeries *series, GError **error)
{
  TsLayout layout = { .dtype = ts_tiff_page_get_dtype (&series->key), .rank = series->rank };
  TsChunkGrid grid;

  memcpy (layout.shape, series->shape, sizeof layout.shape);

  TsLayout mapped = layout;
  if (find_layout (series, &mapped))
    return ts_array_new_from_layout (series->contents, &mapped, error);

  find_grid (series, &grid);
  g_autoptr (TsArraySource) source =
      ts_array_source_new_chunked (&grid, series->contents, read_chunk, ts_tiff_series_ref (series),
                                   (GDestroyNotify) ts_tiff_series_unref, error);
  return source != NULL ? ts_array_new_from_source (source, &layout, error) : NULL;
}

GArray *
ts_tiff_list_directories (const TsTiffDirectory *first, const char **flaw, const TsMonitor *monitor,
                          GError **error)
{
  g_autoptr (GArray) offsets = g_array_new (FALSE, FALSE, sizeof (uint64_t));
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  size_t room = first->size / 12; /* for tags, unless directories overlap */

  for (TsTiffDirectory d = *first; d.at != 0; d.at = ts_tiff_get_next (&d)) {
    guint count = ts_tiff_count_tags (&d);

    if (count == 0 || count > room || !g_hash_table_add (seen, GSIZE_TO_POINTER (d.at))) {
      *flaw = count == 0 ? "truncated or damaged" : "damaged, and its pages run in a circle";
      break;
    }
    if (offsets->len == TS_TIFF_MAX_PAGES) {
      ts_format_error (error, "it has more than %d pages, the limit", TS_TIFF_MAX_PAGES);
      return NULL;
    }
    if (offsets->len % 256 == 0
        && !ts_monitor_update (monitor, (double) d.at / (double) d.size, error))
      return NULL;
    room -= count;
    g_array_append_val (offsets, d.at);
  }
  return g_steal_pointer (&offsets);
}
