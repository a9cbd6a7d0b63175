/* The name that was probably meant. */
#include "script/interpreter.h"

#define MAX_COMPARED 64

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

void *
ts_fail_unknown_name (TsScript *script, const char *name, GPtrArray *names)
{
  const char *nearest = NULL;
  /* A slip of the hand leaves most of a name. `svd` is not a slip for `std`. */
  int least = MIN ((int) strlen (name) * 3 / 4, 5) + 1;

  for (const TsOp *const *op = ts_op_list (); *op; op++)
    g_ptr_array_add (names, (gpointer) ts_op_get_name (*op));
  for (guint i = 0; i < names->len; i++) {
    int distance = edit_distance (name, names->pdata[i]);

    if (distance < least && !g_str_equal (name, names->pdata[i])) {
      least = distance;
      nearest = names->pdata[i];
    }
  }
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
