#include "formats/pickle/text.h"

#include "formats/pickle/ndarray.h"

#define MAX_KEY_SIZE 1024
#define MAX_LISTED_ITEMS 1024

/* Of a text, or of one of NumPy's scalars that is no real number. */
static char *
dup_text (TsPickle *pickle, TsPickled value, size_t limit)
{
  g_autoptr (TsArray) scalar = ts_pickled_read_scalar (pickle, value);

  if (scalar == NULL)
    return ts_pickled_dup_text (value, limit);

  GString *text = g_string_new (NULL);
  ts_array_append_element (scalar, (const int64_t[]){ 0 }, text);
  return g_string_free (text, FALSE);
}

static void
append_bytes (TsPickle *pickle, TsPickled value, GString *name)
{
  g_autoptr (GBytes) bytes =
      ts_pickled_read_bytes (value, pickle->contents, MAX_KEY_SIZE / 4, NULL, NULL);
  size_t size = 0;
  const char *data = bytes != NULL ? g_bytes_get_data (bytes, &size) : NULL;

  g_string_append (name, "b'");
  for (size_t i = 0; i < MIN (size, MAX_KEY_SIZE / 4); i++)
    if (g_ascii_isprint (data[i]))
      g_string_append_c (name, data[i]);
    else
      g_string_append_printf (name, "\\x%02x", (uint8_t) data[i]);
  g_string_append_c (name, '\'');
}

static void
append_key (TsPickle *pickle, TsPickled key, size_t limit, bool is_inner, GString *name)
{
  TsPickled number = ts_pickled_get_number (pickle, key), bytes = ts_pickled_find_bytes (key);
  g_autofree char *text = dup_text (pickle, key, MAX_KEY_SIZE);

  if (number.kind == TS_PICKLED_BOOL) {
    g_string_append (name, number.integer ? "True" : "False");
  } else if (number.kind != TS_PICKLED_NONE) {
    size_t start = name->len;

    ts_dtype_append_element (name, number.kind == TS_PICKLED_REAL ? TS_FLOAT64 : TS_INT64,
                             &number.integer);
    if (number.kind == TS_PICKLED_REAL && strpbrk (name->str + start, ".en") == NULL)
      g_string_append (name, ".0");
  } else if (text != NULL) {
    g_string_append_printf (name, is_inner ? "'%s'" : "%s", text);
  } else if (bytes.kind != TS_PICKLED_NONE) {
    append_bytes (pickle, bytes, name);
  } else if (key.kind == TS_PICKLED_LIST || ts_pickled_is_call (key)) {
    const char *class_name = strrchr (ts_pickled_get_name (key), '.');
    TsPickled items = ts_pickled_is_call (key) ? ts_pickled_at (key, TS_CALL_ARGUMENTS) : key;

    g_string_append_printf (name, "%s(", class_name != NULL ? class_name + 1 : "");
    for (guint i = 0; i < ts_pickled_count (items) && name->len < limit; i++)
      append_key (pickle, ts_pickled_at (items, i), limit, true,
                  g_string_append (name, i > 0 ? ", " : ""));
    g_string_append (name, ts_pickled_count (key) == 1 ? ",)" : ")");
  } else {
    g_string_append (name, key.kind == TS_PICKLED_NONE   ? "None"
                           : key.kind == TS_PICKLED_NAME ? key.name
                                                         : "?");
  }
}

void
ts_pickled_append_key (TsPickle *pickle, TsPickled key, GString *name)
{
  size_t limit = name->len + MAX_KEY_SIZE;

  append_key (pickle, key, limit, false, name);
  g_string_truncate (name, limit);
}

static GVariant *
new_number (TsPickled number, TsPickledKind kind)
{
  if (kind == TS_PICKLED_REAL)
    return g_variant_new_double (number.kind == kind ? number.real : (double) number.integer);
  return kind == TS_PICKLED_BOOL ? g_variant_new_boolean (number.integer != 0)
                                 : g_variant_new_int64 (number.integer);
}

/* Only one that fits in 64 bits without a sign, as seeds do, keeps its value. */
static GVariant *
new_long (TsPickled value)
{
  g_autofree char *digits = value.is_escaped ? g_strndup ((const char *) value.bytes,
                                                          MIN ((size_t) value.size, MAX_KEY_SIZE))
                                             : NULL;

  if (digits != NULL)
    return ts_attribute_new_text (digits, (gssize) strcspn (digits, "L"));
  return value.size == 9 && value.bytes[8] == 0
             ? g_variant_new_uint64 (ts_read_le (value.bytes, 8))
             : g_variant_new_string ("an integer of over 64 bits");
}

GVariant *
ts_pickled_to_attribute (TsPickle *pickle, TsPickled value)
{
  TsPickled number = ts_pickled_get_number (pickle, value);

  if (number.kind != TS_PICKLED_NONE)
    return new_number (number, number.kind);
  if (value.kind == TS_PICKLED_LONG)
    return new_long (value);

  g_autofree char *text = value.kind == TS_PICKLED_NAME
                              ? g_strdup (value.name)
                              : dup_text (pickle, value, TS_MAX_ATTRIBUTE_SIZE);
  return text != NULL ? ts_attribute_new_text (text, -1) : NULL;
}

GVariant *
ts_pickled_list_to_attribute (TsPickle *pickle, TsPickled list)
{
  guint length = ts_pickled_count (list), count = MIN (length, MAX_LISTED_ITEMS), n_texts = 0;
  TsPickledKind widest = TS_PICKLED_NONE;
  GVariantBuilder builder;

  for (guint i = 0; i < length; i++) {
    TsPickled item = list.items->v[i];
    TsPickledKind kind = i < count ? ts_pickled_get_number (pickle, item).kind : TS_PICKLED_NONE;

    if (item.kind == TS_PICKLED_TEXT || item.kind == TS_PICKLED_STRING)
      n_texts++;
    else if (kind == TS_PICKLED_NONE)
      return NULL;
    widest = MAX (widest, kind);
  }
  if (length == 0 || (n_texts > 0 && n_texts < length))
    return NULL;
  if (length > count)
    return g_variant_new_printf ("str (%u,)", length);

  g_variant_builder_init (&builder, G_VARIANT_TYPE_ARRAY);
  for (guint i = 0; i < count; i++) {
    g_autofree char *text = ts_pickled_dup_text (list.items->v[i], MAX_KEY_SIZE);

    g_variant_builder_add_value (
        &builder, text != NULL
                      ? ts_attribute_new_text (text, -1)
                      : new_number (ts_pickled_get_number (pickle, list.items->v[i]), widest));
  }
  return g_variant_builder_end (&builder);
}
