/* Every line of cases.txt against PyTorch's results and gradients, in several ways. */
#include "core/backend.h"
#include "ops/check.h"

#include <string.h>
#include <zlib.h>

#define TOLERANCE 3e-5

static const char *const input_names[] = { "x",    "y",      "v",     "w",  "c",      "t",
                                           "line", "k1",     "image", "k2", "volume", "k3",
                                           "p",    "halves", "edge",  "n",  "i",      "m" };
#define N_FLOAT_INPUTS 15

typedef struct {
  char *text; /* with the definitions above it */
  char *flags;
  char key[9];
} Case;

static GHashTable *expected; /* by name */

static TsTensor *
get_expected (const char *name)
{
  return g_hash_table_lookup (expected, name);
}

/* The same values, backwards and with gaps in memory. */
static TsTensor *
scramble (TsScope *s, TsTensor *x)
{
  TsTensor *pairs = ts_stack (
      s, (TsTensor *[]){ ts_zeros_like (s, ts_T (s, x)), ts_flip (s, ts_T (s, x), TS_INTS (0)) }, 2,
      -1);

  return ts_T (s, ts_slice (s, ts_select (s, pairs, -1, 1), 0, INT64_MAX, INT64_MIN, -1));
}

static TsScript *
prepare (TsScope *s, bool strided, TsTensor **leaves)
{
  TsScript *script = ts_script_new (s, 0);

  for (size_t k = 0; k < G_N_ELEMENTS (input_names); k++) {
    TsTensor *x =
        ts_clone (s, ts_to_device (s, get_expected (input_names[k]), ts_scope_get_device (s)));

    x = strided ? scramble (s, x) : x;
    if (k < N_FLOAT_INPUTS)
      leaves[k] = ts_requires_grad_ (s, x, true);

    g_autoptr (TsValue) value = ts_value_new_tensor (x);
    ts_script_set_global (script, input_names[k], value);
  }
  return script;
}

static TsTensor *
get_result (TsValue *results, guint number)
{
  if (results->kind == TS_VALUE_TENSOR)
    return number == 0 ? results->tensor : NULL;
  return number < results->items->len ? ts_value_get_item (results, number)->tensor : NULL;
}

static void
find_gradients (TsScope *s, TsTensor *result, TsTensor **leaves, TsTensor **grads)
{
  memset (grads, 0, N_FLOAT_INPUTS * sizeof (TsTensor *));
  if (!ts_tensor_get_requires_grad (result))
    return;

  TsTensor *steps =
      ts_fmod (s, ts_iota (s, ts_tensor_get_shape (result), TS_INT64), ts_integer (s, 7));
  ts_grad (s, result, ts_sub (s, steps, ts_scalar (s, 2.5)), leaves, N_FLOAT_INPUTS, false, grads);
}

static void
ignore_message (TsMessageKind kind, const char *text, gpointer data)
{
}

static void
compare (const Case *c, TsDevice *device, bool strided)
{
  g_autoptr (TsScope) s = ts_scope_new (device);
  TsTensor *leaves[N_FLOAT_INPUTS], *grads[N_FLOAT_INPUTS], *result;

  ts_scope_set_flags (s, TS_SCOPE_NO_FALLBACK);

  g_autoptr (TsScript) script = prepare (s, strided, leaves);
  g_autoptr (TsValue) results = run_text (script, c->text);
  for (guint number = 0; results; number++) {
    g_autofree char *name = g_strdup_printf ("%s.%u", c->key, number);
    g_autoptr (GError) error = NULL;

    result = get_result (results, number);
    g_assert_true (!result == !get_expected (name));
    if (!result)
      break;
    assert_close (name, result, get_expected (name), TOLERANCE);
    find_gradients (s, result, leaves, grads);
    if (!ts_scope_check (s, &error))
      g_test_fail_printf ("%s: %s", name, error->message);
    for (int k = 0; k < N_FLOAT_INPUTS && !error; k++) {
      g_autofree char *grad_name = g_strconcat (name, ".", input_names[k], NULL);
      TsTensor *want = get_expected (grad_name), *zeros = ts_zeros_like (s, leaves[k]);

      if (want || grads[k])
        assert_close (grad_name, grads[k] ? grads[k] : zeros, want ? want : zeros, 4 * TOLERANCE);
    }
  }
  if (g_test_failed ())
    g_test_message ("the case is: %s", c->text);
}

static void
test_cpu (gconstpointer data)
{
  compare (data, ts_device_get_cpu (), false);
}

static void
test_strided (gconstpointer data)
{
  compare (data, ts_device_get_cpu (), true);
}

static void
test_vulkan (gconstpointer data)
{
  TsDevice *device = find_vulkan ();

  if (device)
    compare (data, device, false);
}

typedef struct {
  const Case *c;
  TsScript *script;
  GPtrArray *names;
} Probe;

static TsTensor *
join_results (TsScope *s, TsTensor *const *inputs, int n_inputs, gpointer data)
{
  const Probe *probe = data;
  TsTensor *joined = ts_zeros (s, TS_INTS (0), TS_FLOAT64), *result;

  for (int k = 0; k < n_inputs; k++) {
    g_autoptr (TsValue) value = ts_value_new_tensor (inputs[k]);

    ts_script_set_global (probe->script, probe->names->pdata[k], value);
  }

  g_autoptr (TsValue) results = run_text (probe->script, probe->c->text);
  for (guint number = 0; results && (result = get_result (results, number)); number++)
    if (ts_tensor_get_requires_grad (result))
      joined = ts_cat (s, (TsTensor *[]){ joined, ts_flatten (s, result, 0, -1) }, 2, 0);
  return joined;
}

static void
test_finite_differences (gconstpointer data)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;
  TsTensor *leaves[N_FLOAT_INPUTS], *inputs[N_FLOAT_INPUTS];
  g_autoptr (TsScript) script = prepare (s, false, leaves);
  Probe probe = { data, script, names };

  for (int k = 0; k < N_FLOAT_INPUTS - 1; k++) { /* not the edge values */
    g_autofree char *word = g_strdup_printf ("\\b%s\\b", input_names[k]);

    inputs[names->len] = leaves[k];
    if (g_regex_match_simple (word, probe.c->text, 0, 0))
      g_ptr_array_add (names, (gpointer) input_names[k]);
  }
  if (!ts_gradcheck (s, join_results, &probe, inputs, (int) names->len, 1e-7, 2e-5, 1e-5)
      && !ts_scope_check (s, &error))
    g_test_fail_printf ("%s, in: %s", error->message, probe.c->text);
}

static const TsBackend *real_backend;
static int allocations_left;

static bool
allocate_or_fail (TsDevice *device, TsStorage *storage, GError **error)
{
  if (allocations_left-- != 0)
    return real_backend->allocate (device, storage, error);
  g_set_error (error, TS_ERROR, TS_ERROR_MEMORY, "injected");
  return false;
}

/* Any step of a composition can fail, and the failure must come out as it went in. */
static void
test_failing_allocations (gconstpointer data)
{
  const Case *c = data;
  TsDevice *cpu = ts_device_get_cpu ();
  TsBackend failing = *(real_backend = cpu->backend);

  failing.allocate = allocate_or_fail;
  for (int allowed = 0, done = false; !done; allowed++) {
    g_autoptr (TsScope) s = ts_scope_new (NULL);
    g_autoptr (GError) error = NULL;
    TsTensor *leaves[N_FLOAT_INPUTS], *grads[N_FLOAT_INPUTS], *result;
    g_autoptr (TsScript) script = prepare (s, false, leaves);

    ts_scope_set_listener (s, ignore_message, NULL);
    allocations_left = allowed;
    cpu->backend = &failing;

    g_autoptr (TsValue) results = ts_script_run (script, "case", c->text, &error);
    for (guint number = 0; results && (result = get_result (results, number)); number++)
      find_gradients (s, result, leaves, grads);
    cpu->backend = real_backend;
    if (results)
      ts_scope_check (s, &error);
    done = allocations_left >= 0;
    if (done)
      g_assert_no_error (error);
    else
      g_assert_error (error, TS_ERROR, TS_ERROR_MEMORY);
  }
}

static void
note_operation (TsSite *site, TsValue *const *args, int n_args, TsValue *result, gpointer data)
{
  g_autofree char *stem = g_strndup (
      site->operation, strlen (site->operation) - g_str_has_suffix (site->operation, "_"));

  g_hash_table_add (data, g_strdup (site->operation));
  g_hash_table_add (data, g_steal_pointer (&stem));
}

static void
test_coverage (gconstpointer data)
{
  const GArray *cases = data;
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_auto (GStrv) properties = read_lines ("properties.txt");

  for (guint k = 0; k < cases->len + g_strv_length (properties); k++) {
    g_autoptr (TsScope) s = ts_scope_new (NULL);
    TsTensor *leaves[N_FLOAT_INPUTS];
    g_autoptr (TsScript) script = prepare (s, false, leaves);

    ts_scope_set_listener (s, ignore_message, NULL);
    ts_script_set_hooks (script, &(TsScriptHooks){ note_operation }, seen);
    ts_value_unref (run_text (script, k < cases->len ? g_array_index (cases, Case, k).text
                                                     : properties[k - cases->len]));
  }
  for (const TsOp *const *op = ts_op_list (); *op; op++) {
    const char *name = ts_op_get_name (*op), *dot = strchr (name, '.');

    if (!g_hash_table_contains (seen, name) && !(dot && g_hash_table_contains (seen, dot + 1)))
      g_test_fail_printf ("no case calls %s", name);
  }
}

static void
load_expected (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "ops", "expected.npz", NULL);
  g_autoptr (TsFile) file = ts_file_open (path, NULL, &error);

  g_assert_no_error (error);
  expected = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint k = 0; k < ts_file_get_n_members (file); k++) {
    const TsMember *member = ts_file_get_member (file, k);
    g_autoptr (TsArray) array = ts_file_read (file, member, NULL, &error);

    g_assert_no_error (error);
    g_hash_table_insert (expected, g_strdup (member->name), ts_array_to_tensor (array, NULL, NULL));
  }
}

static GArray *
load_cases (void)
{
  GArray *cases = g_array_new (FALSE, FALSE, sizeof (Case));
  g_autoptr (GString) definitions = g_string_new (NULL);
  g_autoptr (GRegex) flags = g_regex_new ("^((?:(?:cpu|dense|large|rough) )*)", 0, 0, NULL);
  g_auto (GStrv) lines = read_lines ("cases.txt");

  for (char **line = lines; *line; line++) {
    g_autoptr (GMatchInfo) match = NULL;
    Case c;

    if (g_str_has_prefix (*line, "def ")) {
      g_string_append_printf (definitions, "%s\n", *line);
      continue;
    }
    g_regex_match (flags, *line, 0, &match);
    c.flags = g_match_info_fetch (match, 1);
    c.text = g_strconcat (definitions->str, *line + strlen (c.flags), NULL);
    g_snprintf (c.key, sizeof c.key, "%08lx", crc32 (0, (const Bytef *) *line, strlen (*line)));
    g_array_append_val (cases, c);
  }
  return cases;
}

int
main (int argc, char **argv)
{
  static const struct {
    const char *name, *unless;
    GTestDataFunc run;
  } ways[] = {
    { "vulkan", "cpu", test_vulkan },
    { "cpu", "never", test_cpu },
    { "strided", "dense", test_strided },
    { "finite-differences", "rough", test_finite_differences },
    { "failing-allocations", "large", test_failing_allocations },
  };
  static GArray *cases;

  g_test_init (&argc, &argv, NULL);
  g_test_set_nonfatal_assertions ();
  load_expected ();
  cases = load_cases ();
  for (size_t way = 0; way < G_N_ELEMENTS (ways); way++)
    for (guint k = 0; k < cases->len; k++) {
      Case *c = &g_array_index (cases, Case, k);
      g_autofree char *path = g_strdup_printf ("/ops/%s/%s", ways[way].name, c->key);

      if (!strstr (c->flags, ways[way].unless))
        g_test_add_data_func (path, c, ways[way].run);
    }
  g_test_add_data_func ("/ops/coverage", cases, test_coverage);
  return g_test_run ();
}
