#include "formats/scientific/fits/unit.h"

#include <math.h>

#define CARD 80
#define KEY 8
#define MAX_CARDS 1000000

static GVariant *
find_value (const TsFitsUnit *unit, const char *key, int number)
{
  char numbered[32];

  if (number > 0)
    g_snprintf (numbered, sizeof numbered, "%s%d", key, number);
  return g_hash_table_lookup (unit->values, number > 0 ? numbered : key);
}

bool
ts_fits_has (const TsFitsUnit *unit, const char *key, int number)
{
  return find_value (unit, key, number) != NULL;
}

double
ts_fits_get_real (const TsFitsUnit *unit, const char *key, int number, double absent)
{
  GVariant *value = find_value (unit, key, number);

  switch (value != NULL ? g_variant_classify (value) : G_VARIANT_CLASS_STRING) {
  case G_VARIANT_CLASS_BOOLEAN:
    return g_variant_get_boolean (value);
  case G_VARIANT_CLASS_INT64:
    return (double) g_variant_get_int64 (value);
  case G_VARIANT_CLASS_DOUBLE:
    return g_variant_get_double (value);
  default:
    return absent;
  }
}

int64_t
ts_fits_get_integer (const TsFitsUnit *unit, const char *key, int number, int64_t absent)
{
  GVariant *value = find_value (unit, key, number);
  double real = ts_fits_get_real (unit, key, number, NAN);

  if (value != NULL && g_variant_is_of_type (value, G_VARIANT_TYPE_INT64))
    return g_variant_get_int64 (value);
  return fabs (real) < 1e18 && real == floor (real) ? (int64_t) real : absent;
}

const char *
ts_fits_get_text (const TsFitsUnit *unit, const char *key, int number)
{
  GVariant *value = find_value (unit, key, number);

  return value != NULL && g_variant_is_of_type (value, G_VARIANT_TYPE_STRING)
             ? g_variant_get_string (value, NULL)
             : "";
}

bool
ts_fits_parse_real (char *text, double *value)
{
  char *end;

  *value = g_ascii_strtod (g_strdelimit (g_strstrip (text), "dD", 'e'), &end);
  return end != text && *end == '\0';
}

/* `text` starts at the opening quote. Two quotes stand for one. */
static void
append_quoted (GString *string, const char *text)
{
  size_t start = string->len;

  for (text++; *text != '\0' && (*text != '\'' || *++text == '\''); text++)
    g_string_append_c (string, *text);
  while (string->len > start && string->str[string->len - 1] == ' ')
    g_string_truncate (string, string->len - 1);
}

/* A string that ends in & goes on in the CONTINUE cards after it, which `*card` is moved over. */
static GVariant *
parse_string (const char *text, const char **card, const char *end)
{
  g_autoptr (GString) string = g_string_new (NULL);

  append_quoted (string, text);
  while (string->len > 0 && string->str[string->len - 1] == '&' && end - *card >= 2L * CARD
         && memcmp (*card + CARD, "CONTINUE", KEY) == 0) {
    g_autofree char *next = g_strndup ((*card += CARD) + KEY, CARD - KEY);

    g_string_truncate (string, string->len - 1);
    if (*g_strchug (next) == '\'')
      append_quoted (string, next);
  }
  return ts_attribute_new_text (string->str, -1);
}

/* NULL if there is none. */
static GVariant *
parse_plain (char *text)
{
  gint64 integer;
  double real;

  text[strcspn (text, "/")] = '\0';
  if (*g_strchomp (text) == '\0')
    return NULL;
  if (g_str_equal (text, "T") || g_str_equal (text, "F"))
    return g_variant_new_boolean (*text == 'T');
  if (g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, &integer, NULL))
    return g_variant_new_int64 (integer);

  g_autofree char *copy = g_strdup (text);
  return ts_fits_parse_real (copy, &real) ? g_variant_new_double (real)
                                          : ts_attribute_new_text (text, -1);
}

/* Of two cards with one key, the first counts. */
static void
add_value (TsFitsUnit *unit, const char *key, GVariant *floating)
{
  g_autoptr (GVariant) value = floating != NULL ? g_variant_ref_sink (floating) : NULL;

  if (value == NULL || g_hash_table_contains (unit->values, key))
    return;
  g_ptr_array_add (unit->keys, g_strdup (key));
  g_hash_table_insert (unit->values, unit->keys->pdata[unit->keys->len - 1],
                       g_steal_pointer (&value));
}

static void
parse_card (TsFitsUnit *unit, const char **card, const char *end)
{
  g_autofree char *text = g_strndup (*card, CARD);
  bool is_long = g_str_has_prefix (text, "HIERARCH ");
  char *equals = strchr (text, '=');

  if (equals == NULL || equals == text || (!is_long && equals - text > KEY))
    return;
  *equals = '\0';

  char *value = g_strchug (equals + 1);

  /* Compressing adds this name, before the image's own or for want of one. */
  if (g_str_has_prefix (text, "EXTNAME") && g_str_has_prefix (value, "'COMPRESSED_IMAGE'"))
    return;
  add_value (unit, g_strstrip (text + (is_long ? KEY : 0)),
             *value == '\'' ? parse_string (value, card, end) : parse_plain (value));
}

static void
append_line (GString *lines, const char *card)
{
  g_autofree char *text = g_strndup (card + KEY, CARD - KEY);

  g_string_append_printf (lines, "%s%s", lines->len > 0 ? "\n" : "", g_strchomp (text));
}

static bool
parse_cards (TsFitsUnit *unit, int64_t offset, GError **error)
{
  size_t size;
  const char *bytes = g_bytes_get_data (unit->contents, &size), *card = bytes + offset;
  const char *end = bytes + MIN (size, (size_t) offset + (size_t) MAX_CARDS * CARD);
  g_autoptr (GString) comments = g_string_new (NULL);
  g_autoptr (GString) history = g_string_new (NULL);

  for (; end - card >= CARD; card += CARD) {
    if (memcmp (card, "END", 3) == 0 && (memcmp (card + 3, "     ", 5) == 0 || card[3] == '\0')) {
      unit->data = ((card - bytes) / TS_FITS_BLOCK + 1) * TS_FITS_BLOCK;
      add_value (unit, "COMMENT",
                 comments->len > 0 ? ts_attribute_new_text (comments->str, -1) : NULL);
      add_value (unit, "HISTORY",
                 history->len > 0 ? ts_attribute_new_text (history->str, -1) : NULL);
      return true;
    }
    if (memcmp (card, "COMMENT ", KEY) == 0 || memcmp (card, "HISTORY ", KEY) == 0)
      append_line (*card == 'C' ? comments : history, card);
    else
      parse_card (unit, &card, end);
  }
  return ts_format_error (error, "it is truncated or damaged: a header has no END");
}

bool
ts_fits_get_layout (const TsFitsUnit *unit, const char *prefix, TsLayout *layout, GError **error)
{
  g_autofree char *bitpix = g_strconcat (prefix, "BITPIX", NULL);
  g_autofree char *naxis = g_strconcat (prefix, "NAXIS", NULL);
  int64_t bits = ts_fits_get_integer (unit, bitpix, 0, 0), end;
  int64_t rank = ts_fits_get_integer (unit, naxis, 0, -1);

  *layout = (TsLayout){ .dtype = bits == 8     ? TS_UINT8
                                 : bits == 16  ? TS_INT16
                                 : bits == 32  ? TS_INT32
                                 : bits == 64  ? TS_INT64
                                 : bits == -32 ? TS_FLOAT32
                                 : bits == -64 ? TS_FLOAT64
                                               : TS_DTYPE_AUTO,
                        .swapped = true,
                        .offset = unit->data };
  if (layout->dtype == TS_DTYPE_AUTO || rank < 0)
    return ts_format_error (error, "it is damaged: a header has no valid %s",
                            rank < 0 ? naxis : bitpix);
  if (rank > TS_MAX_RANK)
    return ts_format_error (error, "it has %" G_GINT64_FORMAT " axes, and the limit is %d", rank,
                            TS_MAX_RANK);
  for (layout->rank = 0; layout->rank < rank; layout->rank++) {
    int number = (int) rank - layout->rank;

    layout->shape[layout->rank] = ts_fits_get_integer (unit, naxis, number, -1);
    if (layout->shape[layout->rank] < 0)
      return ts_format_error (error, "it is damaged: a header has no valid %s%d", naxis, number);
  }
  return ts_layout_get_end (layout, &end, error);
}

static bool
measure_data (TsFitsUnit *unit, GError **error)
{
  bool has_groups = ts_fits_get_integer (unit, "GROUPS", 0, 0) != 0;
  bool has_counts = has_groups || ts_fits_has (unit, "XTENSION", 0);
  int64_t extra = has_counts ? ts_fits_get_integer (unit, "PCOUNT", 0, 0) : 0;
  int64_t groups = has_counts ? ts_fits_get_integer (unit, "GCOUNT", 0, 1) : 1, count = 1;
  TsLayout layout;

  if (!ts_fits_get_layout (unit, "", &layout, error))
    return false;
  if (layout.rank == 0)
    return true;
  for (int axis = 0; axis < layout.rank; axis++)
    if (!has_groups || axis + 1 < layout.rank || layout.shape[axis] > 0)
      count *= layout.shape[axis];
  if (extra < 0 || groups < 0 || extra > INT64_C (1) << 58
      || __builtin_mul_overflow (count + extra, groups, &count) || count > INT64_C (1) << 58)
    return ts_format_error (error, "it is damaged: a header has no valid PCOUNT or GCOUNT");
  unit->size = count * (int64_t) ts_dtype_get_size (layout.dtype);
  return true;
}

bool
ts_fits_unit_read (TsFitsUnit *unit, GBytes *contents, int64_t offset, GError **error)
{
  *unit = (TsFitsUnit){ contents };
  unit->keys = g_ptr_array_new_with_free_func (g_free);
  unit->values =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_variant_unref);
  return parse_cards (unit, offset, error) && measure_data (unit, error);
}

void
ts_fits_unit_clear (TsFitsUnit *unit)
{
  g_clear_pointer (&unit->values, g_hash_table_unref);
  g_clear_pointer (&unit->keys, g_ptr_array_unref);
}
