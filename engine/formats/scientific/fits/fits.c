/* FITS, the format of astronomy: naming its units, and reading its images. */
#include "formats/archive/stored.h"
#include "formats/scientific/fits/table.h"
#include "formats/scientific/fits/tiles.h"

#include <math.h>

typedef struct {
  TsFile *file;
  GHashTable *images, *tables; /* how many of each name there have been */
} Listing;

static bool
recognise (const uint8_t *bytes, size_t size)
{
  return size >= 30 && memcmp (bytes, "SIMPLE  =", 9) == 0;
}

/* A second SCI is SCI.2. */
static char *
name_unit (GHashTable *counts, const TsFitsUnit *unit, int number)
{
  const char *name = ts_fits_get_text (unit, "EXTNAME", 0);

  if (*name == '\0')
    return g_strdup_printf ("%d", number);

  int count = GPOINTER_TO_INT (g_hash_table_lookup (counts, name)) + 1;
  g_hash_table_insert (counts, g_strdup (name), GINT_TO_POINTER (count));
  return count == 1 ? g_strdup (name) : g_strdup_printf ("%s.%d", name, count);
}

/* The cards that only lay out the data are left out. */
static void
add_attributes (TsFile *file, const TsMember *member, const char *prefix, const TsFitsUnit *unit)
{
  static const char *const hidden[] = {
    "SIMPLE",  "XTENSION", "EXTEND", "NAXIS",   "PCOUNT",  "GCOUNT",  "TFIELDS",
    "TTYPE",   "TFORM",    "TBCOL",  "TDIM",    "TUNIT",   "TDISP",   "THEAP",
    "BITPIX",  "ZIMAGE",   "ZNAXIS", "ZBITPIX", "ZSIMPLE", "ZEXTEND", "ZTENSION",
    "ZPCOUNT", "ZGCOUNT",  "ZTILE",  "ZNAME",   "ZVAL",    NULL,
  };

  for (guint i = 0; i < unit->keys->len; i++) {
    const char *key = unit->keys->pdata[i];
    g_autofree char *stem = g_strndup (key, strcspn (key, "0123456789"));
    g_autofree char *name = prefix != NULL ? g_strjoin ("/", prefix, key, NULL) : g_strdup (key);

    if (!g_strv_contains (hidden, stem))
      ts_file_set_attribute (file, member, name, g_hash_table_lookup (unit->values, key));
  }
}

/* Positions are given only where they are linear: not on the sky, whose types name a projection as
 * "RA---TAN" does, and not along axes that are turned. */
static TsAxis
describe_axis (const TsFitsUnit *unit, int number, int rank)
{
  const char *type = ts_fits_get_text (unit, "CTYPE", number);
  const char *units = ts_fits_get_text (unit, "CUNIT", number);
  g_autofree char *cd = g_strdup_printf ("CD%d_", number);
  g_autofree char *pc = g_strdup_printf ("PC%d_", number);
  TsAxis axis = { *type != '\0' ? type : NULL, .upward = number == 2 };
  bool is_linear = (strlen (type) < 8 || type[4] != '-')
                   && (number > 2 || ts_fits_get_real (unit, "CROTA", 2, 0) == 0);

  for (int other = 1; other <= rank; other++)
    is_linear &= other == number
                 || (ts_fits_get_real (unit, cd, other, 0) == 0
                     && ts_fits_get_real (unit, pc, other, 0) == 0);

  double step = ts_fits_get_real (unit, cd, number,
                                  ts_fits_get_real (unit, "CDELT", number, 0)
                                      * ts_fits_get_real (unit, pc, number, 1));
  double start = ts_fits_get_real (unit, "CRVAL", number, 0)
                 + (1 - ts_fits_get_real (unit, "CRPIX", number, 0)) * step;
  if (is_linear && step != 0 && isfinite (start)) {
    axis.unit = *units != '\0' ? units : NULL;
    axis.start = start;
    axis.step = step;
  }
  return axis;
}

static void
rescale_image (TsFile *file, const TsMember *member, const TsFitsUnit *unit)
{
  TsRescaling rescaling = { ts_fits_get_real (unit, "BSCALE", 0, 1),
                            ts_fits_get_real (unit, "BZERO", 0, 0) };
  const char *blank = ts_fits_has (unit, "BLANK", 0) ? "BLANK" : "ZBLANK";
  int64_t fill = ts_fits_get_integer (unit, blank, 0, G_MAXINT64);
  bool is_integer = ts_dtype_is_integer (member->dtype);
  TsDType dtype = ts_rescaling_get_dtype (&rescaling, member->dtype);

  rescaling.single = member->dtype == TS_FLOAT32 || ts_dtype_get_size (member->dtype) <= 2;
  if (is_integer && fill != G_MAXINT64) {
    /* Integers that BZERO makes unsigned stay integers, as in astropy. */
    if (ts_dtype_is_integer (dtype) && dtype != member->dtype)
      ts_file_warn (file, "in %s, the value %.0f marks a missing pixel", member->name,
                    (double) fill + rescaling.offset);
    else
      rescaling.fills[rescaling.n_fills++] = fill;
  }
  ts_file_rescale_member (file, member, &rescaling);
}

static bool
add_image (TsFile *file, const char *name, const TsFitsUnit *unit, GError **error)
{
  TsLayout layout;

  if (ts_fits_get_integer (unit, "ZIMAGE", 0, 0) != 0
          ? !ts_fits_add_tiles (file, name, unit, error)
          : !ts_fits_get_layout (unit, "", &layout, error)
                || !ts_file_add_stored (file, name, unit->contents, false, &layout, error))
    return false;

  const TsMember *member = ts_file_get_newest (file);
  const char *units = ts_fits_get_text (unit, "BUNIT", 0);
  int rank = member->shape.n;
  rescale_image (file, member, unit);
  for (int axis = 0; axis < rank; axis++)
    ts_file_set_axis (file, member, axis, describe_axis (unit, rank - axis, rank));
  if (*units != '\0')
    ts_file_set_attribute (file, member, "units", g_variant_new_string (units));
  add_attributes (file, member, NULL, unit);
  return true;
}

static void
add_unit (Listing *listing, const TsFitsUnit *unit, int number)
{
  const char *kind = ts_fits_get_text (unit, "XTENSION", 0);
  bool has_groups = number == 0 && ts_fits_get_integer (unit, "GROUPS", 0, 0) != 0;
  bool is_tiled = ts_fits_get_integer (unit, "ZIMAGE", 0, 0) != 0;
  bool is_image = is_tiled || (!has_groups && (number == 0 || g_str_equal (kind, "IMAGE")));
  bool is_empty = is_image && ts_fits_get_integer (unit, is_tiled ? "ZNAXIS" : "NAXIS", 0, 1) == 0;
  g_autofree char *name =
      name_unit (is_image && !is_empty ? listing->images : listing->tables, unit, number);
  g_autoptr (GError) error = NULL;

  if (!is_image || is_empty)
    add_attributes (listing->file, NULL, number > 0 ? name : NULL, unit);
  if (is_empty)
    return;
  if (is_image)
    add_image (listing->file, name, unit, &error);
  else if (has_groups)
    ts_fits_add_groups (listing->file, name, unit, &error);
  else if (g_str_equal (kind, "BINTABLE") || g_str_equal (kind, "A3DTABLE"))
    ts_fits_add_binary_table (listing->file, name, unit, &error);
  else if (g_str_equal (kind, "TABLE"))
    ts_fits_add_text_table (listing->file, name, unit, &error);
  else
    ts_format_error (&error, "it is an extension of the unknown kind “%s”", kind);
  if (error != NULL)
    ts_file_add_problem (listing->file, name, is_image ? "image" : "table", (TsInts){ 0 },
                         error->message);
}

static bool
list_units (Listing *listing, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  const uint8_t *bytes = g_bytes_get_data (contents, NULL);
  int64_t size = (int64_t) g_bytes_get_size (contents), offset = 0;

  for (int number = 0; offset < size; number++) {
    g_auto (TsFitsUnit) unit = { 0 };
    g_autoptr (GError) cause = NULL;

    if (!ts_monitor_update (monitor, (double) offset / (double) size, error))
      return false;
    if (ts_file_get_n_members (listing->file) > TS_MAX_MEMBERS || number > TS_MAX_MEMBERS)
      return ts_format_error (error, "it has more than %d members, the limit", TS_MAX_MEMBERS);
    if (number > 0 && memcmp (bytes + offset, "XTENSION", MIN (size - offset, 8)) != 0) {
      if (bytes[offset] != '\0' && bytes[offset] != ' ')
        ts_file_warn (listing->file, "what follows unit %d is no unit, and is left out",
                      number - 1);
      break;
    }
    if (!ts_fits_unit_read (&unit, contents, offset, number == 0 ? error : &cause)) {
      if (number > 0)
        ts_file_warn (listing->file, "from unit %d on, %s", number, cause->message);
      return number > 0;
    }
    add_unit (listing, &unit, number);
    offset = unit.data + (unit.size + TS_FITS_BLOCK - 1) / TS_FITS_BLOCK * TS_FITS_BLOCK;
    if (unit.size > 0 && unit.data + unit.size > size)
      ts_file_warn (listing->file, "it is truncated within unit %d", number);
  }
  return true;
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GHashTable) images = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) tables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  if (!recognise (g_bytes_get_data (contents, NULL), g_bytes_get_size (contents)))
    return ts_format_error (error, "it does not start with the card SIMPLE, as a FITS file does");
  return list_units (&(Listing){ file, images, tables }, contents, monitor, error);
}

const TsFormat ts_fits_format = { "FITS", "fits fit fts fz", recognise, list };
