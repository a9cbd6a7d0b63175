/* OME-TIFF, the microscopists' dialect. XML in the first description lists the images, and says for
 * each plane which page holds it, in this file or one beside it. */
#include "array/mapping.h"
#include "formats/image/tiff/dialects.h"

#define MAX_PLANES (4 * TS_TIFF_MAX_PAGES)

/* A TiffData element: `count` pages from `page` on hold the planes from `plane` on. */
typedef struct {
  int64_t page, count, plane;
  char *file_name; /* NULL for this file */
} Run;

typedef struct {
  TsTiffListing *listing;
  GHashTable *others; /* the offsets of each other file's directories, by its path */
  char *uuid;
  int64_t planes_left;

  /* The image at hand. Its axes are Z, C and T, fastest first. */
  TsTiffSeries *series;
  char order[3];
  int64_t sizes[3];
  GPtrArray *channels;
  Run run;
  bool has_runs, has_key;

  int64_t modulo; /* the size of a further axis that is folded into Z, C or T */
} Parser;

typedef struct {
  const char **names, **values;
} Attributes;

static const char *
get_text (Attributes attributes, const char *name, const char *absent)
{
  for (size_t i = 0; attributes.names[i] != NULL; i++)
    if (g_str_equal (attributes.names[i], name))
      return attributes.values[i];
  return absent;
}

static int64_t
get_count (Attributes attributes, const char *name, int64_t absent)
{
  const char *text = get_text (attributes, name, NULL);

  return text != NULL ? (int64_t) MIN (g_ascii_strtoull (text, NULL, 10), MAX_PLANES + 1) : absent;
}

static const char *
strip_prefix (const char *element)
{
  const char *colon = strchr (element, ':');

  return colon != NULL ? colon + 1 : element;
}

static void
start_pixels (Parser *parser, Attributes attributes, GError **error)
{
  const char *order = get_text (attributes, "DimensionOrder", "");

  if (strlen (order) != 5 || strchr (order + 2, 'Z') == NULL || strchr (order + 2, 'C') == NULL
      || strchr (order + 2, 'T') == NULL) {
    ts_format_error (error, "“%s” is no order of axes", order);
    return;
  }
  for (int i = 0; i < 3; i++) {
    g_autofree char *size = g_strdup_printf ("Size%c", order[2 + i]);
    g_autofree char *step = g_strdup_printf ("PhysicalSize%c", "XYZ"[i]);
    g_autofree char *unit = g_strconcat (step, "Unit", NULL);

    parser->order[i] = order[2 + i];
    parser->sizes[i] = MAX (get_count (attributes, size, 1), 1);
    ts_tiff_series_set_spacing (parser->series, "XYZ"[i],
                                g_ascii_strtod (get_text (attributes, step, ""), NULL),
                                get_text (attributes, unit, "µm"));
  }
  ts_tiff_series_set_spacing (parser->series, 'T',
                              g_ascii_strtod (get_text (attributes, "TimeIncrement", ""), NULL),
                              get_text (attributes, "TimeIncrementUnit", "s"));
}

/* SizeC counts the samples of a colour picture, which share a page. */
static void
start_channel (Parser *parser, Attributes attributes)
{
  int64_t samples = MAX (get_count (attributes, "SamplesPerPixel", 1), 1);

  for (int i = 0; i < 3 && parser->channels->len == 0 && !parser->has_runs; i++)
    if (parser->order[i] == 'C')
      parser->sizes[i] = MAX (parser->sizes[i] / samples, 1);
  g_ptr_array_add (parser->channels, g_strdup (get_text (attributes, "Name", "")));
}

static void
start_run (Parser *parser, Attributes attributes, GError **error)
{
  Run *run = &parser->run;
  double n_planes =
      (double) parser->sizes[0] * (double) parser->sizes[1] * (double) parser->sizes[2];

  if (!parser->has_runs) {
    if (n_planes > (double) parser->planes_left) {
      ts_format_error (error, "it lists more than %d planes, the limit", MAX_PLANES);
      return;
    }
    parser->planes_left -= (int64_t) n_planes;
    g_array_set_size (parser->series->places, (guint) n_planes);
    parser->has_runs = true;
  }
  g_free (run->file_name);
  *run = (Run){ get_count (attributes, "IFD", 0) };
  run->count =
      get_count (attributes, "PlaneCount",
                 get_count (attributes, "NumPlanes", get_text (attributes, "IFD", NULL) != NULL));
  for (int i = 2; i >= 0; i--) {
    g_autofree char *first = g_strdup_printf ("First%c", parser->order[i]);
    int64_t index = get_count (attributes, first, 0);

    run->plane = MIN (index < parser->sizes[i] ? run->plane * parser->sizes[i] + index : MAX_PLANES,
                      MAX_PLANES);
  }
}

static void
start_modulo (Parser *parser, Attributes attributes)
{
  double start = g_ascii_strtod (get_text (attributes, "Start", "0"), NULL);
  double end = g_ascii_strtod (get_text (attributes, "End", "-1"), NULL);
  double steps = (end - start) / g_ascii_strtod (get_text (attributes, "Step", "1"), NULL);

  parser->modulo = steps >= 0 && steps < MAX_PLANES ? (int64_t) (steps + 1.001) : 0;
}

/* Lifetimes, angles and the like are the faster part of the axis that holds them. */
static void
end_modulo (Parser *parser, char letter)
{
  for (guint i = 0; parser->modulo > 1 && i < parser->listing->series->len; i++) {
    TsTiffSeries *series = parser->listing->series->pdata[i];
    char *name = memchr (series->axes, letter, series->rank);
    int axis = name != NULL ? (int) (name - series->axes) : -1;

    if (axis < 0 || series->rank == TS_MAX_RANK || series->shape[axis] % parser->modulo != 0
        || series->shape[axis] == parser->modulo)
      continue;
    memmove (name + 1, name, series->rank - axis);
    memmove (series->shape + axis + 1, series->shape + axis,
             (series->rank++ - axis) * sizeof *series->shape);
    series->shape[axis] /= parser->modulo;
    series->shape[axis + 1] = parser->modulo;
    name[1] = 'Q';
  }
}

static void
on_start (GMarkupParseContext *context, const char *element, const char **names,
          const char **values, gpointer data, GError **error)
{
  Parser *parser = data;
  Attributes attributes = { names, values };
  const char *name = strip_prefix (element);

  if (g_str_equal (name, "OME") && parser->uuid == NULL) {
    parser->uuid = g_strdup (get_text (attributes, "UUID", ""));
  } else if (g_str_equal (name, "Image") && parser->series == NULL) {
    parser->series = ts_tiff_series_new (parser->listing->contents, &parser->listing->first);
    parser->has_runs = parser->has_key = false;
    parser->order[0] = '\0';
    g_ptr_array_set_size (parser->channels, 0);
    if (get_text (attributes, "Name", NULL) != NULL)
      ts_tiff_series_add_attribute (
          parser->series, "name", ts_attribute_new_text (get_text (attributes, "Name", NULL), -1));
  } else if (g_str_has_prefix (name, "ModuloAlong")) {
    start_modulo (parser, attributes);
  } else if (g_str_equal (name, "Label")) {
    parser->modulo++;
  } else if (parser->series == NULL) {
    return;
  } else if (parser->order[0] == '\0') {
    if (g_str_equal (name, "Pixels"))
      start_pixels (parser, attributes, error);
  } else if (g_str_equal (name, "Channel")) {
    start_channel (parser, attributes);
  } else if (g_str_equal (name, "TiffData")) {
    start_run (parser, attributes, error);
  } else if (g_str_equal (name, "UUID") && parser->run.file_name == NULL) {
    parser->run.file_name = g_strdup (get_text (attributes, "FileName", NULL));
  }
}

/* A file that was renamed still knows itself by its UUID. */
static void
on_text (GMarkupParseContext *context, const char *text, gsize size, gpointer data, GError **error)
{
  Parser *parser = data;

  if (g_str_equal (strip_prefix (g_markup_parse_context_get_element (context)), "UUID")) {
    g_autofree char *uuid = g_strndup (text, size);

    if (*g_strstrip (uuid) != '\0' && g_strcmp0 (uuid, parser->uuid) == 0)
      g_clear_pointer (&parser->run.file_name, g_free);
  }
}

/* Empty if the file cannot be read. */
static GArray *
list_other (Parser *parser, const char *path)
{
  GArray *offsets = g_hash_table_lookup (parser->others, path);
  TsTiffDirectory first;
  const char *flaw;

  if (offsets != NULL)
    return offsets;
  ts_file_add_path (parser->listing->file, path);

  g_autoptr (GBytes) contents = ts_map_file (path, NULL);
  if (contents != NULL
      && ts_tiff_open (&first, g_bytes_get_data (contents, NULL), g_bytes_get_size (contents)))
    offsets = ts_tiff_list_directories (&first, &flaw, parser->listing->monitor, NULL);
  if (offsets == NULL)
    offsets = g_array_new (FALSE, FALSE, sizeof (uint64_t));
  g_hash_table_insert (parser->others, g_strdup (path), offsets);
  return offsets;
}

static void
end_run (Parser *parser, GError **error)
{
  const Run *run = &parser->run;
  TsFile *file = parser->listing->file;
  g_autofree char *own = g_canonicalize_filename (ts_file_get_path (file), NULL);
  g_autofree char *path =
      run->file_name != NULL ? ts_file_resolve (file, run->file_name, error) : g_strdup (own);

  if (path == NULL)
    return;

  bool is_own = g_str_equal (path, own);
  GArray *offsets = is_own ? parser->listing->offsets : list_other (parser, path);
  GArray *places = parser->series->places;
  int64_t count = MIN (offsets->len - run->page, places->len - run->plane);
  for (int64_t i = 0; i < (run->count > 0 ? MIN (count, run->count) : count); i++) {
    TsTiffPlace *place = &g_array_index (places, TsTiffPlace, run->plane + i);

    if (place->at != 0)
      break;
    *place = (TsTiffPlace){ g_array_index (offsets, uint64_t, run->page + i),
                            is_own ? NULL : g_ref_string_new_intern (path) };
    if (is_own && !parser->has_key)
      parser->has_key =
          ts_tiff_listing_get_page (parser->listing, run->page + i, &parser->series->key);
  }
}

/* An image with no page in this file belongs to another file of the set, and opens from there. */
static void
end_image (Parser *parser)
{
  g_autoptr (TsTiffSeries) series = g_steal_pointer (&parser->series);
  guint n_missing = 0, n_named = 0;

  if (!parser->has_key || parser->listing->series->len == TS_TIFF_MAX_SERIES)
    return;
  for (int i = 2; i >= 0; i--)
    ts_tiff_series_add_axis (series, parser->order[i], parser->sizes[i]);
  ts_tiff_series_add_page_axes (series);
  series->is_described = true;
  for (guint i = 0; i < series->places->len; i++)
    n_missing += g_array_index (series->places, TsTiffPlace, i).at == 0;
  if (n_missing > 0)
    ts_file_warn (
        parser->listing->file,
        "%u of an image's %u planes are missing, or lie in files that are, and read as zeros",
        n_missing, series->places->len);
  for (guint i = 0; i < parser->channels->len; i++)
    n_named += *(char *) parser->channels->pdata[i] != '\0';
  if (n_named > 0)
    ts_tiff_series_add_attribute (
        series, "channels",
        g_variant_new_strv ((const char *const *) parser->channels->pdata, parser->channels->len));
  g_ptr_array_add (parser->listing->series, g_steal_pointer (&series));
}

static void
on_end (GMarkupParseContext *context, const char *element, gpointer data, GError **error)
{
  Parser *parser = data;

  if (parser->series != NULL && parser->has_runs
      && g_str_equal (strip_prefix (element), "TiffData"))
    end_run (parser, error);
  else if (parser->series != NULL && g_str_equal (strip_prefix (element), "Image"))
    end_image (parser);
  else if (g_str_has_prefix (strip_prefix (element), "ModuloAlong"))
    end_modulo (parser, element[strlen (element) - 1]);
}

void
ts_tiff_list_ome (TsTiffListing *listing)
{
  static const GMarkupParser handlers = { on_start, on_end, on_text };
  Parser parser = { listing, .planes_left = MAX_PLANES };
  g_autoptr (GError) error = NULL;

  if (!g_str_has_suffix (listing->description, "OME>"))
    return;

  g_autoptr (GHashTable) others =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  g_autoptr (GPtrArray) channels = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&handlers, 0, &parser, NULL);
  parser.others = others;
  parser.channels = channels;
  if (!g_markup_parse_context_parse (context, listing->description, -1, &error)
      || !g_markup_parse_context_end_parse (context, &error)) {
    ts_file_warn (listing->file,
                  "its pages are read as they come, because its OME description cannot be used: %s",
                  error->message);
    g_ptr_array_set_size (listing->series, 0);
  }
  g_clear_pointer (&parser.series, ts_tiff_series_unref);
  g_free (parser.run.file_name);
  g_free (parser.uuid);
}
