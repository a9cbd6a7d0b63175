/* The name that was probably meant. */
#include "script/interpreter.h"

#define MAX_COMPARED 64
#define MAX_KEYS 10000

/* One for each pair of letters to swap, two for each to add or drop, and three for each to change,
 * whatever its case. */
static int
edit_distance (const char *a, const char *b)
{
  int n = (int) strlen (a), m = (int) strlen (b);
  guint16 d[MAX_COMPARED + 1][MAX_COMPARED + 1] = { 0 };

  if (n > MAX_COMPARED || m > MAX_COMPARED)
    return G_MAXINT;
  for (int i = 0; i <= n; i++) {
    for (int j = 0; j <= m; j++) {
      int best = 2 * (i + j);

      if (i > 0 && j > 0) {
        best = d[i - 1][j - 1] + 3 * (g_ascii_tolower (a[i - 1]) != g_ascii_tolower (b[j - 1]));
        best = MIN (best, MIN (d[i - 1][j], d[i][j - 1]) + 2);
      }
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = MIN (best, d[i - 2][j - 2] + 1);
      d[i][j] = (guint16) best;
    }
  }
  return d[n][m];
}

static const char *
find_nearest (const char *name, GPtrArray *names)
{
  const char *nearest = NULL;
  /* A slip of the hand leaves most of a name. `svd` is not a slip for `std`. */
  int least = MIN ((int) strlen (name) * 3 / 4, 5) + 1;

  for (guint i = 0; i < names->len; i++) {
    int distance = edit_distance (name, names->pdata[i]);

    if (distance < least && !g_str_equal (name, names->pdata[i])) {
      least = distance;
      nearest = names->pdata[i];
    }
  }
  return nearest;
}

void *
ts_fail_unknown_key (TsScript *script, const TsValue *dict, const TsValue *key)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autofree char *repr = ts_value_to_string (key, NULL);
  TsValue *other, *value;

  for (guint cursor = 0; cursor < MAX_KEYS && ts_dict_next (dict, &cursor, &other, &value);)
    if (other->kind == TS_VALUE_STRING)
      g_ptr_array_add (names, other->string);

  const char *nearest = key->kind == TS_VALUE_STRING ? find_nearest (key->string, names) : NULL;
  return nearest ? ts_script_fail (script, "there is no key %s; did you mean '%s'?", repr, nearest)
                 : ts_script_fail (script, "there is no key %s", repr);
}

void *
ts_fail_unknown_name (TsScript *script, const char *name, GPtrArray *names)
{
  for (const TsOp *const *op = ts_op_list (); *op; op++)
    g_ptr_array_add (names, (gpointer) ts_op_get_name (*op));

  const char *nearest = find_nearest (name, names);
  g_ptr_array_unref (names);
  return nearest ? ts_script_fail (script, "unknown name '%s'; did you mean '%s'?", name, nearest)
                 : ts_script_fail (script, "unknown name '%s'", name);
}

void *
ts_fail_unknown_method (TsScript *script, const char *name)
{
  static const char *const attributes[] = { "shape", "ndim",    "dtype",        "device",
                                            "grad",  "grad_fn", "requires_grad" };
  GPtrArray *names = g_ptr_array_new ();

  for (size_t i = 0; i < G_N_ELEMENTS (attributes); i++)
    g_ptr_array_add (names, (gpointer) attributes[i]);
  return ts_fail_unknown_name (script, name, names);
}

/* The operation that is called as a class is, but for case and underscores. */
static const char *
find_function_of (const char *class_name)
{
  static const char *const others[][2] = {
    { "BCELoss", "binary_cross_entropy" },
    { "BCEWithLogitsLoss", "binary_cross_entropy_with_logits" },
    { "MultiheadAttention", "scaled_dot_product_attention" },
    { "Upsample", "interpolate" },
  };
  static const char *const endings[] = { "", "Loss", "1d", "2d", "3d" };

  for (size_t i = 0; i < G_N_ELEMENTS (others); i++)
    if (g_str_equal (class_name, others[i][0]))
      return others[i][1];
  for (size_t i = 0; i < G_N_ELEMENTS (endings); i++)
    for (const TsOp *const *op = ts_op_list (); *op; op++) {
      g_autoptr (GString) plain = g_string_new (ts_op_get_name (*op));

      g_string_replace (g_string_append (plain, endings[i]), "_", "", 0);
      if (g_ascii_strcasecmp (plain->str, class_name) == 0)
        return ts_op_get_name (*op);
    }
  return NULL;
}

void *
ts_fail_layer_class (TsScript *script, const char *name)
{
  const char *function = find_function_of (name);
  const TsOp *op = function ? ts_op_find (function) : NULL;

  return ts_script_fail (script,
                         "nn.%s is a class, and the language has none: make any weights with "
                         "param(), and call %s in forward()",
                         name, op ? ts_op_get_signature (op) : "functions such as linear");
}
