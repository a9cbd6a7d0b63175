/* A dtype is a call with a type code such as "f4", and then a state. */
#include "formats/pickle/dtype.h"

#define MAX_FIELDS 4096
#define MAX_NESTING 16
#define MAX_FIELD_NAME 256
#define FLAG_HAS_OBJECTS 1

enum { ENDIANNESS = 1, SUBARRAY, NAMES, FIELDS, ITEM_SIZE, FLAGS = 7, METADATA };

static TsPickled
get_state (TsPickled dtype, guint position)
{
  return ts_pickled_at (ts_pickled_at (dtype, TS_CALL_STATE), position);
}

bool
ts_pickled_dtype_has_objects (TsPickled dtype)
{
  g_autofree char *code = ts_pickled_dup_text (ts_pickled_get_argument (dtype, 0), 1);
  TsPickled flags = get_state (dtype, FLAGS);

  return g_strcmp0 (code, "O") == 0
         || (flags.kind == TS_PICKLED_INTEGER && (flags.integer & FLAG_HAS_OBJECTS));
}

TsPickled
ts_pickled_dtype_get_names (TsPickled dtype)
{
  return get_state (dtype, NAMES);
}

/* "[s]" or "[10ms]" for a time, and else "". */
static char *
dup_time_unit (TsPickled dtype)
{
  TsPickled description = ts_pickled_at (get_state (dtype, METADATA), 1);
  TsPickled unit = ts_pickled_find_bytes (ts_pickled_at (description, 0));
  TsPickled count = ts_pickled_at (description, 1);

  if (unit.size == 0 || unit.size > 2 || count.kind != TS_PICKLED_INTEGER)
    return g_strdup ("");
  return g_strdup_printf ("[%.0d%.*s]", count.integer == 1 ? 0 : (int) count.integer,
                          (int) unit.size, unit.bytes);
}

bool
ts_pickled_dtype_parse (TsPickled dtype, TsNpyField *field, GError **error)
{
  TsPickled code = ts_pickled_get_argument (dtype, 0);
  const char *dot = strrchr (ts_pickled_get_name (code), '.'); /* as in ml_dtypes.bfloat16 */
  g_autofree char *text = dot != NULL ? g_strdup (dot + 1) : ts_pickled_dup_text (code, 32);

  if (text == NULL || strcmp (ts_pickled_get_name (dtype), "numpy.dtype") != 0)
    return ts_format_error (error,
                            "its dtype is not one of NumPy's numbers or fixed-width strings");

  g_autofree char *unit = dup_time_unit (dtype);
  g_autofree char *descr = g_strconcat (
      ts_pickled_equals (get_state (dtype, ENDIANNESS), ">") ? ">" : "<", text, unit, NULL);
  g_strcanon (descr, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "<>[]_", '*'); /* errors quote it */
  return ts_npy_parse_type (descr, field, error);
}

static bool
is_size (TsPickled value)
{
  return value.kind == TS_PICKLED_INTEGER && value.integer >= 0
         && value.integer <= TS_NPY_MAX_ITEM_SIZE;
}

bool
ts_pickled_dtype_get_size (TsPickled dtype, int64_t *size, GError **error)
{
  TsPickled stated = get_state (dtype, ITEM_SIZE);
  TsNpyField field = { 0 };
  bool is_known = is_size (stated) || ts_pickled_dtype_parse (dtype, &field, error);

  *size = is_size (stated) ? stated.integer : field.layout.item_size;
  g_free (field.type_name);
  return is_known;
}

typedef struct {
  GArray *fields;
  int n_visited;
} Listing;

static bool
add_fields (Listing *listing, TsPickled dtype, const char *name, TsLayout layout, int depth,
            GError **error)
{
  TsPickled subarray = get_state (dtype, SUBARRAY);
  int64_t shape[TS_MAX_RANK];
  int rank = 0;

  if (depth > MAX_NESTING || listing->n_visited++ > MAX_FIELDS)
    return ts_format_error (error, "its records have over %d fields or %d levels, the limits",
                            MAX_FIELDS, MAX_NESTING);
  if (subarray.kind != TS_PICKLED_NONE) {
    dtype = ts_pickled_at (subarray, 0);
    if (!ts_pickled_get_shape (ts_pickled_at (subarray, 1), shape, &rank, error))
      return false;
    if (name == NULL || layout.rank + rank > TS_MAX_RANK)
      return ts_format_error (error, "a field of its records has too many axes");
    memcpy (layout.shape + layout.rank, shape, rank * sizeof *shape);
    layout.rank += rank;
    layout.field_rank = rank;
  }

  TsPickled members = get_state (dtype, FIELDS);
  if (members.kind != TS_PICKLED_DICT || rank > 0) {
    TsNpyField field = { .name = g_strdup (name), .layout = layout };
    bool is_parsed = ts_pickled_dtype_parse (dtype, &field, error);

    if (members.kind == TS_PICKLED_DICT)
      field.problem = TS_NPY_NESTED_PROBLEM;
    g_array_append_val (listing->fields, field);
    return is_parsed;
  }

  for (guint i = 0; i < ts_pickled_count (members); i += 2) {
    TsPickled entry = ts_pickled_at (members, i + 1), offset = ts_pickled_at (entry, 1);
    g_autofree char *key = ts_pickled_dup_text (ts_pickled_at (members, i), MAX_FIELD_NAME);
    TsLayout inner = layout;

    if (key == NULL || !is_size (offset))
      return ts_format_error (error, "it is damaged: a field has no name or no place");

    g_autofree char *path = name != NULL ? g_strjoin (".", name, key, NULL) : g_strdup (key);
    inner.offset += offset.integer;
    if (!add_fields (listing, ts_pickled_at (entry, 0), path, inner, depth + 1, error))
      return false;
  }
  return true;
}

GArray *
ts_pickled_dtype_list_fields (TsPickled dtype, const TsLayout *layout, size_t *memory,
                              GError **error)
{
  g_autoptr (GArray) fields = ts_npy_fields_new ();
  Listing listing = { fields };
  TsLayout outer = *layout;
  bool is_listed = ts_pickled_dtype_get_size (dtype, &outer.record_size, error)
                   && add_fields (&listing, dtype, NULL, outer, 0, error);

  *memory += listing.n_visited * sizeof (TsNpyField);
  return is_listed ? g_steal_pointer (&fields) : NULL;
}
