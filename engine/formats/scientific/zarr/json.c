#include "formats/scientific/zarr/json.h"

#include <math.h>

#define MAX_LISTED 4096
#define MAX_NAME_SIZE 4096

const TsLiteral *
ts_zarr_get (const TsLiteral *dict, const char *key)
{
  for (guint i = 0; dict != NULL && dict->kind == TS_LITERAL_DICT && i < dict->n_items; i += 2)
    if (dict->items[i + 1].kind != TS_LITERAL_OTHER && strcmp (dict->items[i].string, key) == 0)
      return &dict->items[i + 1];
  return NULL;
}

const char *
ts_zarr_get_text (const TsLiteral *dict, const char *key)
{
  const TsLiteral *value = ts_zarr_get (dict, key);

  return value != NULL && value->kind == TS_LITERAL_STRING ? value->string : "";
}

const TsLiteral *
ts_zarr_get_item (const TsLiteral *list, guint position)
{
  return list != NULL && list->kind == TS_LITERAL_LIST && position < list->n_items
             ? &list->items[position]
             : NULL;
}

bool
ts_zarr_to_number (const TsLiteral *value, long double *number)
{
  static const char *const words[] = { "NaN", "Infinity", "+Infinity", "-Infinity", NULL };

  switch (value != NULL ? value->kind : TS_LITERAL_OTHER) {
  case TS_LITERAL_BOOL:
  case TS_LITERAL_INTEGER:
    *number = value->integer;
    return true;
  case TS_LITERAL_UNSIGNED:
    *number = value->natural;
    return true;
  case TS_LITERAL_REAL:
    *number = value->real;
    return true;
  case TS_LITERAL_STRING:
    if (g_strv_contains (words, value->string))
      *number = g_ascii_strtod (value->string, NULL);
    return g_strv_contains (words, value->string);
  default:
    return false;
  }
}

const char *
ts_zarr_get_name (const TsLiteral *extension)
{
  if (extension != NULL && extension->kind == TS_LITERAL_STRING)
    return extension->string;
  return ts_zarr_get_text (extension, ts_zarr_get (extension, "id") != NULL ? "id" : "name");
}

const TsLiteral *
ts_zarr_get_settings (const TsLiteral *extension)
{
  return ts_zarr_get (extension, "id") != NULL ? extension
                                               : ts_zarr_get (extension, "configuration");
}

static GVariant *
new_scalar (const TsLiteral *value, TsLiteralKind kind)
{
  long double number = NAN;

  if (kind == TS_LITERAL_STRING)
    return ts_attribute_new_text (value->string, TS_MAX_ATTRIBUTE_SIZE);
  ts_zarr_to_number (value, &number);
  return kind == TS_LITERAL_BOOL       ? g_variant_new_boolean (value->integer != 0)
         : kind == TS_LITERAL_INTEGER  ? g_variant_new_int64 (value->integer)
         : kind == TS_LITERAL_UNSIGNED ? g_variant_new_uint64 (value->natural)
                                       : g_variant_new_double ((double) number);
}

/* The kind that all items have, where mixed numbers are real; or TS_LITERAL_LIST. */
static TsLiteralKind
find_common_kind (const TsLiteral *list)
{
  TsLiteralKind kind = list->n_items > 0 ? list->items[0].kind : TS_LITERAL_REAL;

  for (guint i = 0; i < list->n_items; i++) {
    TsLiteralKind own = list->items[i].kind;

    if (own == TS_LITERAL_OTHER || own >= TS_LITERAL_LIST
        || (own == TS_LITERAL_STRING) != (kind == TS_LITERAL_STRING))
      return TS_LITERAL_LIST;
    kind = own == kind ? kind : TS_LITERAL_REAL;
  }
  return kind;
}

void
ts_zarr_set_attribute (TsFile *file, const TsMember *member, const char *name,
                       const TsLiteral *value)
{
  TsLiteralKind kind = value->kind == TS_LITERAL_LIST ? find_common_kind (value) : value->kind;

  if (kind == TS_LITERAL_OTHER || strlen (name) > MAX_NAME_SIZE)
    return;
  if (value->kind < TS_LITERAL_LIST) {
    ts_file_set_attribute (file, member, name, new_scalar (value, kind));
  } else if (value->n_items > MAX_LISTED) {
    ts_file_set_attribute (
        file, member, name,
        g_variant_new_printf ("%u entries", value->n_items / (kind == TS_LITERAL_DICT ? 2 : 1)));
  } else if (kind < TS_LITERAL_LIST) {
    g_autofree GVariant **items = g_new (GVariant *, value->n_items);

    for (guint i = 0; i < value->n_items; i++)
      items[i] = new_scalar (&value->items[i], kind);
    ts_file_set_attribute (file, member, name,
                           g_variant_new_array (value->n_items == 0 ? G_VARIANT_TYPE_DOUBLE : NULL,
                                                items, value->n_items));
  } else {
    for (guint i = 0; i < value->n_items; i++) {
      g_autofree char *inner = kind == TS_LITERAL_DICT
                                   ? g_strconcat (name, ".", value->items[i++].string, NULL)
                                   : g_strdup_printf ("%s.%u", name, i);

      ts_zarr_set_attribute (file, member, inner, &value->items[i]);
    }
  }
}
