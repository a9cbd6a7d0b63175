/* TIFF and BigTIFF: the first series is the file's array, and the others are extras. */
#include "formats/archive/stored.h"
#include "formats/image/image.h"
#include "formats/image/tiff/dialects.h"
#include "formats/image/tiff/writer.h"

#include <math.h>

#define TAG_PIXEL_SCALE 33550
#define TAG_TIE_POINTS 33922
#define TAG_GEO_KEYS 34735
#define GEO_KEY_RASTER_TYPE 1025
#define PIXEL_IS_POINT 2
#define MAX_ATTRIBUTE 65536

/* How a series is shown: with its samples before the height, and as a picture if it is one page. */
typedef struct {
  TsTiffSeries *series;
  int rank;
  int64_t shape[TS_MAX_RANK];
  int from[TS_MAX_RANK]; /* the series' axis for each, or -1 for the one channel of a grey page */
  int orientation;
} View;

static bool
recognise (const uint8_t *bytes, size_t size)
{
  TsTiffDirectory first;

  return ts_tiff_open (&first, bytes, size);
}

/* A photograph or scan is turned upright, as in any other format. Measurements stay as stored. */
static View
make_view (TsTiffSeries *series)
{
  View view = { series, .orientation = 1 };
  int rank = series->rank;
  bool has_samples_last = rank > 2 && series->axes[rank - 1] == 'S';

  if (rank == 2)
    view.from[view.rank++] = -1;
  for (int axis = 0; axis < rank; axis++)
    view.from[view.rank++] = !has_samples_last || axis < rank - 3 ? axis
                             : axis == rank - 3                   ? rank - 1
                                                                  : axis - 1;
  for (int axis = 0; axis < view.rank; axis++)
    view.shape[axis] = view.from[axis] >= 0 ? series->shape[view.from[axis]] : 1;
  if (!series->is_described && series->places->len == 1 && view.rank == 3
      && series->key.kind.bits <= 8)
    view.orientation = ts_tiff_get_orientation (&series->key.directory);
  ts_image_turn_shape (view.shape, view.orientation);
  return view;
}

static TsArray *
open_series (gpointer series, const TsMonitor *monitor, GError **error)
{
  View view = make_view (series);
  g_autoptr (TsArray) stored = ts_tiff_series_open (series, error);

  if (stored == NULL)
    return NULL;

  const int64_t *shape = stored->shape, *strides = stored->strides;
  g_autoptr (TsArray) array =
      stored->rank == 2
          ? ts_array_restride (stored, 0, TS_INTS (1, shape[0], shape[1]),
                               (const int64_t[]){ shape[0] * strides[0], strides[0], strides[1] })
          : ts_array_permute (stored, view.from);
  if (view.orientation == 1)
    return g_steal_pointer (&array);

  g_autoptr (TsArray) pixels = ts_array_permute (array, (const int[]){ 1, 2, 0 });
  return ts_image_from_pixels (pixels, view.orientation);
}

static const char *
make_note (const View *view)
{
  const TsTiffPage *key = &view->series->key;

  if (view->orientation != ts_tiff_get_orientation (&key->directory))
    return "It is in its stored order, although its Orientation tag turns or mirrors it.";
  if (key->kind.bits == 24 && !key->directory.file.big_endian)
    return "Its 24-bit values are read with the highest byte first, on which writers disagree.";
  switch (key->kind.photometric) {
  case PHOTOMETRIC_MINISWHITE:
    return "It stores white as 0.";
  case PHOTOMETRIC_PALETTE:
    return "Its values are positions in a palette.";
  case PHOTOMETRIC_SEPARATED:
    return "Its channels are inks, such as CMYK.";
  case PHOTOMETRIC_YCBCR:
    return key->needs_colour
                   || (key->compression == COMPRESSION_JPEG && key->kind.shape[TS_TIFF_PLANES] == 1)
               ? NULL
               : "Its channels are Y, Cb and Cr.";
  case PHOTOMETRIC_CIELAB:
    return "Its channels are L*, a* and b*.";
  default:
    return NULL;
  }
}

/* GeoTIFF ties a pixel to a place on the map, whose y falls from row to row. */
static void
place_on_map (const TsTiffDirectory *directory, int along, TsAxis *axis)
{
  TsTiffTag scale = ts_tiff_find_tag (directory, TAG_PIXEL_SCALE);
  TsTiffTag tie = ts_tiff_find_tag (directory, TAG_TIE_POINTS);
  TsTiffTag keys = ts_tiff_find_tag (directory, TAG_GEO_KEYS);
  double step = ts_tiff_tag_get_real (&scale, along) * (along == 0 ? 1 : -1), centre = 0.5;

  for (uint64_t i = 4; i < MIN (keys.count, 1024); i += 4)
    if (ts_tiff_tag_get_integer (&keys, i, 0) == GEO_KEY_RASTER_TYPE
        && ts_tiff_tag_get_integer (&keys, i + 3, 0) == PIXEL_IS_POINT)
      centre = 0;

  double start =
      ts_tiff_tag_get_real (&tie, 3 + along) + (centre - ts_tiff_tag_get_real (&tie, along)) * step;
  if (isfinite (start))
    *axis = (TsAxis){ axis->name, .start = start, .step = step };
}

static void
describe_axes (TsFile *file, const TsMember *member, const View *view)
{
  const TsTiffSeries *series = view->series;

  for (int i = 0; i < view->rank && view->orientation == 1; i++) {
    char name[] = { view->from[i] >= 0 ? series->axes[view->from[i]] : 'S', '\0' };
    int along = name[0] == 'T' ? 3 : name[0] >= 'X' && name[0] <= 'Z' ? name[0] - 'X' : -1;
    TsAxis axis = { name[0] != 'Q' && name[0] != 'I' ? name : NULL };

    if (along >= 0) {
      axis.step = series->spacing[along].step;
      axis.unit = series->spacing[along].unit;
    }
    if (along == 0 || along == 1)
      place_on_map (&series->key.directory, along, &axis);
    ts_file_set_axis (file, member, i, axis);
  }
}

static void
describe (TsFile *file, const TsMember *member, TsTiffSeries *series)
{
  static const struct {
    int id;
    const char *name;
  } texts[] = {
    { TIFFTAG_IMAGEDESCRIPTION, "description" },
    { TIFFTAG_PAGENAME, "page name" },
    { TIFFTAG_MAKE, "make" },
    { TIFFTAG_MODEL, "model" },
    { TIFFTAG_SOFTWARE, "software" },
    { TIFFTAG_DATETIME, "date" },
    { TIFFTAG_ARTIST, "artist" },
    { TIFFTAG_COPYRIGHT, "copyright" },
    { TIFFTAG_GDAL_METADATA, "GDAL_METADATA" },
    { TIFFTAG_GDAL_NODATA, "GDAL_NODATA" },
  };
  const TsTiffPage *key = &series->key;
  const char *compression = ts_tiff_get_compression_name (key->compression), *name;
  g_autoptr (GVariant) own = g_variant_ref_sink (g_variant_builder_end (&series->attributes));
  GVariantIter items;
  GVariant *value;

  g_variant_iter_init (&items, own);
  while (g_variant_iter_loop (&items, "{&sv}", &name, &value))
    ts_file_set_attribute (file, member, name, value);
  for (size_t i = 0; i < G_N_ELEMENTS (texts); i++) {
    TsTiffTag tag = ts_tiff_find_tag (&key->directory, texts[i].id);

    if (tag.count > 1 && tag.type == TIFF_ASCII)
      ts_file_set_attribute (
          file, member, texts[i].name,
          ts_attribute_new_text (
              (const char *) tag.values.bytes,
              (gssize) MIN (tag.count, ts_file_stands_for (file, member) ? MAX_ATTRIBUTE : 1024)));
  }
  if (compression != NULL && key->compression != COMPRESSION_NONE)
    ts_file_set_attribute (file, member, "compression", g_variant_new_string (compression));
  if (key->kind.bits > 1 && key->kind.bits % 8 != 0)
    ts_file_set_attribute (file, member, "bits", g_variant_new_int64 (key->kind.bits));
}

static void
add_series (TsFile *file, const char *name, TsTiffSeries *series)
{
  View view = make_view (series);
  g_autoptr (GError) problem = NULL;
  TsMember member = { name, .dtype = ts_tiff_page_get_dtype (&series->key),
                      .shape = { view.shape, view.rank }, .note = make_note (&view) };

  if (!ts_tiff_page_check (&series->key, &problem))
    member = (TsMember){ name, "image", TS_DTYPE_AUTO, member.shape, problem->message };
  (name == NULL ? ts_file_add_member : ts_file_add_extra) (file, &member, open_series,
                                                           ts_tiff_series_ref (series),
                                                           (GDestroyNotify) ts_tiff_series_unref);
  describe_axes (file, ts_file_get_newest (file), &view);
  describe (file, ts_file_get_newest (file), series);
}

/* A loop that writes one frame at a time leaves a series for each. */
static void
add_stack (const TsTiffListing *listing)
{
  const TsTiffSeries *first = listing->series->pdata[0];
  g_autoptr (TsTiffSeries) stack = ts_tiff_series_new (listing->contents, &first->key);

  if (listing->series->len < 2 || first->rank == TS_MAX_RANK)
    return;
  for (guint i = 0; i < listing->series->len; i++) {
    const TsTiffSeries *series = listing->series->pdata[i];

    if (series->is_run || memcmp (series->shape, first->shape, sizeof first->shape) != 0
        || memcmp (&series->key.kind, &first->key.kind, sizeof first->key.kind) != 0)
      return;
    for (guint j = 0; j < series->places->len; j++) {
      TsTiffPlace place = g_array_index (series->places, TsTiffPlace, j);

      place.path = place.path != NULL ? g_ref_string_acquire (place.path) : NULL;
      g_array_append_val (stack->places, place);
    }
  }
  ts_tiff_series_add_axis (stack, 'I', listing->series->len);
  memcpy (stack->shape + 1, first->shape, first->rank * sizeof *first->shape);
  memcpy (stack->axes + 1, first->axes, first->rank);
  stack->rank += first->rank;
  add_series (listing->file, "stack", stack);
  ts_file_warn (listing->file,
                "this is the first of %u series alike; the member “stack” has them all",
                listing->series->len);
}

static void
add_palette (const TsTiffListing *listing, const TsTiffPage *page)
{
  TsTiffTag tag = ts_tiff_find_tag (&page->directory, TIFFTAG_COLORMAP);

  if (tag.count >= 3 && tag.type == TIFF_SHORT)
    ts_file_add_stored (listing->file, "colormap", listing->contents, false,
                        &(TsLayout){ .dtype = TS_UINT16,
                                     .swapped = tag.values.big_endian,
                                     .offset = tag.values.bytes - page->directory.file.bytes,
                                     .rank = 2,
                                     .shape = { 3, (int64_t) tag.count / 3 } },
                        NULL);
}

static bool
list_series (TsTiffListing *listing, GError **error)
{
  static void (*const dialects[]) (TsTiffListing *) = {
    ts_tiff_list_shaped, ts_tiff_list_zeiss,     ts_tiff_list_ome,
    ts_tiff_list_imagej, ts_tiff_list_metamorph, ts_tiff_list_stacks,
  };
  TsTiffPage last;

  for (size_t i = 0; i < G_N_ELEMENTS (dialects) && listing->series->len == 0; i++)
    dialects[i](listing);
  if (!ts_monitor_update (listing->monitor, 1, error))
    return false;

  TsTiffSeries *first = listing->series->pdata[0];
  if (listing->first.directory.word == 4 && listing->first.directory.size > G_MAXUINT32
      && !first->is_run && listing->offsets->len > 1)
    return ts_format_error (error,
                            "it is over 4 GiB but no BigTIFF, so that its offsets are ambiguous");
  add_series (listing->file, NULL, first);
  add_palette (listing, &first->key);
  add_stack (listing);
  for (guint i = 1; i < listing->series->len; i++) {
    g_autofree char *name = g_strdup_printf ("%u", i);

    add_series (listing->file, name, listing->series->pdata[i]);
  }
  if (ts_tiff_listing_get_page (listing, listing->offsets->len - 1, &last)
      && !ts_tiff_page_is_whole (&last))
    ts_file_warn (listing->file, "it is truncated within its last page");
  return true;
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  TsTiffListing listing = { file, contents, monitor };
  TsTiffDirectory first;
  const char *flaw = NULL;

  if (!ts_tiff_open (&first, g_bytes_get_data (contents, NULL), g_bytes_get_size (contents)))
    return ts_format_error (error, "it does not start as a TIFF does");

  g_autoptr (GArray) offsets = ts_tiff_list_directories (&first, &flaw, monitor, error);
  if (offsets == NULL)
    return false;
  if (offsets->len == 0 || !ts_tiff_page_read (&listing.first, &first))
    return ts_format_error (error, "it is truncated or damaged: its first page %s",
                            offsets->len == 0 ? "is missing" : "has no size");
  if (flaw != NULL)
    ts_file_warn (file, "it is %s after page %u", flaw, offsets->len);

  TsTiffTag tag = ts_tiff_find_tag (&first, TIFFTAG_IMAGEDESCRIPTION);
  g_autofree char *description = ts_tiff_tag_dup_text (&tag);
  g_autoptr (GPtrArray) series =
      g_ptr_array_new_with_free_func ((GDestroyNotify) ts_tiff_series_unref);
  listing.description = g_strstrip (description);
  listing.offsets = offsets;
  listing.series = series;
  return list_series (&listing, error);
}

const TsFormat ts_tiff_format = { "TIFF", "tif tiff btf tf8", recognise, list, ts_tiff_write };
const TsFormat ts_tiff_read_only_format = { "TIFF", "lsm stk svs", NULL, list };
