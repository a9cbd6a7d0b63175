#include "formats/image/tiff/dialects.h"

#include "array/literal.h"

#include <math.h>

#define TAG_METAMORPH_PLANES 33629
#define TAG_ZEISS_INFO 34412
#define MAX_SHAPE_NOTE (16 << 20)

bool
ts_tiff_listing_get_page (const TsTiffListing *listing, uint64_t position, TsTiffPage *page)
{
  TsTiffDirectory directory = listing->first.directory;

  if (position >= listing->offsets->len)
    return false;
  directory.at = g_array_index (listing->offsets, uint64_t, position);
  return ts_tiff_page_read (page, &directory);
}

/* -1 unless the shape is a whole number of pages. */
static int64_t
count_pages (const TsTiffSeries *series)
{
  int64_t numel = 1, page = ts_tiff_page_get_numel (&series->key);

  for (int axis = 0; axis < series->rank; axis++)
    if (series->shape[axis] < 1 || __builtin_mul_overflow (numel, series->shape[axis], &numel))
      return -1;
  return numel % page == 0 ? numel / page : -1;
}

/* How many pages like this one the file has room for, in one run with it. */
static int64_t
measure_run (const TsTiffPage *page)
{
  int64_t start = ts_tiff_page_locate (page);

  return start < 0 ? 1
                   : ((int64_t) page->directory.size - start)
                         / (ts_tiff_page_get_numel (page) * (page->kind.bits / 8));
}

/* Gives a series that has its shape the pages from `first` on, or with `is_run` only that one. */
static bool
adopt (TsTiffListing *listing, TsTiffSeries *series, guint first, bool is_run, const char *writer)
{
  int64_t count = count_pages (series);

  series->is_described = true;
  series->is_run = is_run && count > 1;
  if (count < 1
      || count > (series->is_run ? measure_run (&series->key) : listing->offsets->len - first)) {
    g_autofree char *shape = ts_ints_to_string ((TsInts){ series->shape, series->rank });

    ts_file_warn (listing->file,
                  "its pages do not fill the shape %s that %s noted, and are read as they come",
                  shape, writer);
    g_ptr_array_set_size (listing->series, 0);
    return false;
  }
  for (int64_t i = 0; i < (is_run ? 1 : count); i++)
    ts_tiff_series_add_page (series, g_array_index (listing->offsets, uint64_t, first + i));
  g_ptr_array_add (listing->series, ts_tiff_series_ref (series));
  return true;
}

/* It follows the user's own description, if there is one. Old files have "shape=(2, 3)". */
static TsLiteral *
find_shape_note (const TsTiffDirectory *directory)
{
  for (guint i = 0; i < ts_tiff_count_tags (directory); i++) {
    TsTiffTag tag = ts_tiff_get_tag (directory, i);

    if (tag.id != TIFFTAG_IMAGEDESCRIPTION || tag.count > MAX_SHAPE_NOTE)
      continue;

    g_autofree char *text = ts_tiff_tag_dup_text (&tag);
    g_autofree char *json = g_str_has_prefix (text, "shape=")
                                ? g_strdup_printf ("{\"shape\": %s}", text + strlen ("shape="))
                                : g_steal_pointer (&text);
    g_autoptr (TsLiteral) note = ts_literal_parse (json, strlen (json), NULL);
    if (note != NULL && ts_literal_lookup (note, "shape", TS_LITERAL_LIST) != NULL)
      return g_steal_pointer (&note);
  }
  return NULL;
}

/* Without names in the note, the last axes that match the page's have its names. */
static void
name_axes (TsTiffSeries *series, const TsLiteral *note)
{
  const TsLiteral *names = ts_literal_lookup (note, "axes", TS_LITERAL_STRING);
  int axis = series->rank - 1;

  memset (series->axes, 'Q', series->rank);
  if (names != NULL && strlen (names->string) == (size_t) series->rank
      && g_str_is_ascii (names->string)) {
    memcpy (series->axes, names->string, series->rank);
    return;
  }
  for (int own = TS_TIFF_RANK - 1; own >= 0 && axis >= 0; own--) {
    int64_t size = series->key.kind.shape[own];

    while (axis > 0 && size > 1 && series->shape[axis] == 1)
      axis--;
    if (series->shape[axis] == size && (size > 1 || own == TS_TIFF_ROWS || own == TS_TIFF_COLUMNS))
      series->axes[axis--] = "SZYXS"[own];
    else if (size > 1)
      return;
  }
}

void
ts_tiff_list_shaped (TsTiffListing *listing)
{
  TsTiffPage page;

  for (guint position = 0; position < listing->offsets->len;) {
    g_autoptr (TsLiteral) note = ts_tiff_listing_get_page (listing, position, &page)
                                     ? find_shape_note (&page.directory)
                                     : NULL;

    if (note == NULL || listing->series->len == TS_TIFF_MAX_SERIES) {
      g_ptr_array_set_size (listing->series, 0);
      return;
    }

    g_autoptr (TsTiffSeries) series = ts_tiff_series_new (listing->contents, &page);
    const TsLiteral *truncated = ts_literal_lookup (note, "truncated", TS_LITERAL_BOOL);
    if (!ts_literal_append_shape (ts_literal_lookup (note, "shape", TS_LITERAL_LIST), series->shape,
                                  &series->rank, NULL))
      series->rank = 0;
    name_axes (series, note);
    if (!adopt (listing, series, position,
                truncated != NULL ? truncated->integer != 0 : listing->offsets->len == 1,
                "its writer"))
      return;
    position += series->places->len;
  }
}

/* The description has a line KEY=VALUE for each. */
static char *
dup_imagej_value (const char *description, const char *key)
{
  g_autofree char *start = g_strconcat ("\n", key, "=", NULL);
  const char *line = strstr (description, start);

  return line != NULL ? g_strndup (line + strlen (start), strcspn (line + strlen (start), "\r\n"))
                      : NULL;
}

static double
get_imagej_number (const char *description, const char *key, double absent)
{
  g_autofree char *text = dup_imagej_value (description, key);
  double value = text != NULL ? g_ascii_strtod (text, NULL) : absent;

  return fabs (value) < G_MAXINT32 ? value : absent;
}

static void
find_imagej_spacing (TsTiffSeries *series, const char *description)
{
  g_autofree char *length = dup_imagej_value (description, "unit");
  g_autofree char *time = dup_imagej_value (description, "tunit");
  const char *unit = g_strcmp0 (length, "\\u00B5m") == 0 ? "µm" : length;

  for (int i = 0; unit != NULL && i < 2; i++) {
    TsTiffTag resolution = ts_tiff_find_tag (&series->key.directory, TIFFTAG_XRESOLUTION + i);

    ts_tiff_series_set_spacing (series, "XY"[i], 1 / ts_tiff_tag_get_real (&resolution, 0), unit);
  }
  ts_tiff_series_set_spacing (series, 'Z', fabs (get_imagej_number (description, "spacing", 0)),
                              unit);
  ts_tiff_series_set_spacing (series, 'T', get_imagej_number (description, "finterval", 0),
                              time != NULL ? time : "s");
}

void
ts_tiff_list_imagej (TsTiffListing *listing)
{
  const char *text = listing->description;

  if (!g_str_has_prefix (text, "ImageJ=") && !g_str_has_prefix (text, "SCIFIO="))
    return;

  g_autoptr (TsTiffSeries) series = ts_tiff_series_new (listing->contents, &listing->first);
  g_autofree char *order = dup_imagej_value (text, "order");
  const int64_t *page = series->key.kind.shape;
  int64_t n_pages = listing->offsets->len > 1 ? listing->offsets->len : measure_run (&series->key);
  double images = get_imagej_number (text, "images", listing->offsets->len);
  double channels = get_imagej_number (text, "channels", 1);
  double slices = get_imagej_number (text, "slices", 1),
         frames = get_imagej_number (text, "frames", 1);

  /* Some writers count the samples of a pixel as channels. */
  if (channels == (double) (page[TS_TIFF_PLANES] * page[TS_TIFF_SAMPLES])
      && slices * frames * channels > MIN (images, (double) n_pages)) {
    images = slices * frames;
    channels = 1;
  }
  if (!(order != NULL && strlen (order) == 3 && strchr (order, 'c') != NULL
        && strchr (order, 'z') != NULL && strchr (order, 't') != NULL))
    g_clear_pointer (&order, g_free);
  if (channels >= 1 && slices >= 1 && frames >= 1)
    ts_tiff_series_add_axis (series, 'I',
                             MAX ((int64_t) (images / (channels * slices * frames)), 1));
  for (int i = 2; i >= 0; i--) {
    char letter = g_ascii_toupper ((order != NULL ? order : "czt")[i]);

    ts_tiff_series_add_axis (series, letter,
                             (int64_t) (letter == 'C'   ? channels
                                        : letter == 'Z' ? slices
                                                        : frames));
  }
  ts_tiff_series_add_page_axes (series);
  find_imagej_spacing (series, text);

  /* Past 4 GB, only the first page has a directory. */
  adopt (listing, series, 0, listing->offsets->len == 1, "ImageJ");
}

void
ts_tiff_list_zeiss (TsTiffListing *listing)
{
  TsTiffTag info = ts_tiff_find_tag (&listing->first.directory, TAG_ZEISS_INFO);

  if (info.count < 64)
    return;
  ts_tiff_list_stacks (listing);

  TsTiffSeries *series = listing->series->pdata[0];
  int64_t slices = ts_fields_get_signed (info.values, 16, 4), count = series->places->len;
  int64_t frames = ts_fields_get_signed (info.values, 24, 4);
  if (slices < 1 || frames < 1 || count % (slices * frames) != 0)
    return;
  memset (series->axes, 0, sizeof series->axes);
  series->rank = 0;
  series->is_described = true;
  ts_tiff_series_add_axis (series, 'P', count / (slices * frames));
  ts_tiff_series_add_axis (series, 'T', frames);
  ts_tiff_series_add_axis (series, 'Z', slices);
  ts_tiff_series_add_page_axes (series);
  for (size_t i = 0; i < 3; i++)
    ts_tiff_series_set_spacing (series, "XYZ"[i],
                                1e6 * ts_fields_get_real (info.values, 40 + 8 * i, 8), "µm");
}

void
ts_tiff_list_metamorph (TsTiffListing *listing)
{
  TsTiffTag planes = ts_tiff_find_tag (&listing->first.directory, TAG_METAMORPH_PLANES);

  if (planes.count < 2 || listing->offsets->len > 1)
    return;

  g_autoptr (TsTiffSeries) series = ts_tiff_series_new (listing->contents, &listing->first);
  ts_tiff_series_add_axis (series, ts_tiff_tag_get_real (&planes, 0) > 0 ? 'Z' : 'T',
                           (int64_t) planes.count);
  ts_tiff_series_add_page_axes (series);
  adopt (listing, series, 0, true, "MetaMorph");
}

static int
compare_reduced (gconstpointer a, gconstpointer b)
{
  return (*(TsTiffSeries *const *) a)->key.kind.is_reduced
         - (*(TsTiffSeries *const *) b)->key.kind.is_reduced;
}

static bool
stack_page (TsTiffListing *listing, GHashTable *stacks, uint64_t at)
{
  TsTiffDirectory directory = listing->first.directory;
  TsTiffPage page;

  directory.at = at;
  if (!ts_tiff_page_read (&page, &directory))
    return false;

  g_autoptr (GBytes) kind = g_bytes_new (&page.kind, sizeof page.kind);
  TsTiffSeries *series = g_hash_table_lookup (stacks, kind);
  if (series == NULL) {
    if (listing->series->len == TS_TIFF_MAX_SERIES)
      return false;
    series = ts_tiff_series_new (listing->contents, &page);
    g_ptr_array_add (listing->series, series);
    g_hash_table_insert (stacks, g_steal_pointer (&kind), series);
  }
  ts_tiff_series_add_page (series, at);
  return true;
}

void
ts_tiff_list_stacks (TsTiffListing *listing)
{
  g_autoptr (GHashTable) stacks =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
  TsTiffTag inner = ts_tiff_find_tag (&listing->first.directory, TIFFTAG_SUBIFD);
  guint n_lost = 0;

  for (guint i = 0; i < listing->offsets->len; i++)
    n_lost += !stack_page (listing, stacks, g_array_index (listing->offsets, uint64_t, i));
  if (n_lost > 0)
    ts_file_warn (listing->file,
                  "%u of its pages hold no picture, or are of too many kinds, and are left out",
                  n_lost);

  /* A camera's file starts with a preview, and has the picture below that. */
  for (uint64_t i = 0; listing->first.kind.is_reduced && i < MIN (inner.count, 16); i++)
    stack_page (listing, stacks, ts_tiff_tag_get_integer (&inner, i, 0));
  g_ptr_array_sort (listing->series, compare_reduced);
  for (guint i = 0; i < listing->series->len; i++) {
    TsTiffSeries *series = listing->series->pdata[i];

    ts_tiff_series_add_axis (series, 'I', series->places->len);
    ts_tiff_series_add_page_axes (series);
  }
}
