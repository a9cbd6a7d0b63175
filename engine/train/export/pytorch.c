#include "train/export/pytorch.h"

#include "ops/table.h"
#include "script/syntax.h"
#include "train/run/run-private.h"

#define RESOURCES "/io/github/tensorscope/engine/"

typedef struct {
  GStrv own; /* Python for the operations that PyTorch lacks, or has with fewer parameters */
  GHashTable *bound, *written; /* interned names */
  GString *aliases, *functions;
} Names;

static char *
dup_resource (const char *path)
{
  g_autoptr (GBytes) bytes = g_resources_lookup_data (path, 0, NULL);

  return g_strdup (g_bytes_get_data (bytes, NULL));
}

/* `name` is interned. False if PyTorch's own function will do. */
static bool
define_own (Names *names, const char *name, const char *before, const char *after)
{
  g_autofree char *start = g_strdup_printf ("def %s(", name);

  for (char **text = names->own; *text; text++)
    if (g_str_has_prefix (*text, start)) {
      if (g_hash_table_add (names->written, (char *) name))
        g_string_append_printf (names->functions, "\n\n%s%s\n%s", before, *text, after);
      return true;
    }
  return false;
}

static void
bind_target (Names *names, const TsSyntax *target)
{
  if (target->kind == TS_SYNTAX_NAME)
    g_hash_table_add (names->bound, (char *) target->name);
  for (int i = 0; i < target->n_children; i++)
    if (target->kind == TS_SYNTAX_TUPLE || target->kind == TS_SYNTAX_LIST
        || target->kind == TS_SYNTAX_STAR)
      bind_target (names, target->children[i]);
}

static void
find_bound_names (Names *names, const TsSyntax *node)
{
  if (node->kind == TS_SYNTAX_DEF || node->kind == TS_SYNTAX_PARAMETER)
    g_hash_table_add (names->bound, (char *) node->name);
  for (int i = 0; i < node->n_children; i++) {
    if ((node->kind == TS_SYNTAX_ASSIGN && i < node->n_children - 1)
        || (node->kind == TS_SYNTAX_FOR && i == 0))
      bind_target (names, node->children[i]);
    if (node->children[i])
      find_bound_names (names, node->children[i]);
  }
}

static void
define_name (Names *names, const TsSyntax *node)
{
  static const char *const pythons[] = { "range", "len", "int", "float", "bool", "print", NULL };
  const char *name = node->name;
  bool is_method = node->kind == TS_SYNTAX_ATTRIBUTE;

  if (define_own (names, name, "@_method\n", ""))
    return;

  bool is_known = ts_op_find (name) || ts_dtype_from_name (name) != TS_DTYPE_AUTO
                  || g_str_equal (name, "no_grad") || g_str_equal (name, "inference_mode");
  if (!is_known || g_strv_contains (pythons, name))
    return;

  g_autofree char *line = is_method ? g_strdup_printf ("_operation(\"%s\")\n", name)
                                    : g_strdup_printf ("%s = _operation(\"%s\")\n", name, name);
  if (g_hash_table_add (names->written, (char *) g_intern_string (line)))
    g_string_append (names->aliases, line);
}

/* A name that the model binds may be an operation elsewhere in it, so only calls count then. */
static void
define_names (Names *names, const TsSyntax *node, bool is_called)
{
  if ((node->kind == TS_SYNTAX_ATTRIBUTE && is_called)
      || (node->kind == TS_SYNTAX_NAME
          && (is_called || !g_hash_table_contains (names->bound, node->name))))
    define_name (names, node);
  if (node->kind == TS_SYNTAX_SLICE && node->children[2]
      && node->children[2]->kind != TS_SYNTAX_CONSTANT)
    define_own (names, g_intern_static_string ("__getitem__"), "",
                "\n\ntorch.Tensor.__getitem__ = __getitem__\n");
  for (int i = 0; i < node->n_children; i++)
    if (node->children[i])
      define_names (names, node->children[i], node->kind == TS_SYNTAX_CALL && i == 0);
}

static char *
write_names (const TsSyntax *tree)
{
  g_autofree char *definitions = dup_resource (RESOURCES "pytorch-operations.py.in");
  g_auto (GStrv) own = g_strsplit (g_strchomp (definitions), "\n\n\n", -1);
  g_autoptr (GHashTable) bound = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) written = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) aliases = g_string_new (NULL);
  g_autoptr (GString) functions = g_string_new (NULL);
  Names names = { own, bound, written, aliases, functions };

  find_bound_names (&names, tree);
  define_names (&names, tree, false);
  return g_strconcat (aliases->str, functions->str, NULL);
}

static char *
write_settings (TsRun *run)
{
  static const char *const left_out[] = { "device", "budget", NULL };
  g_autoptr (GArray) changes = ts_run_dup_changes (run);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < changes->len; i++) {
    const TsSettingsChange *change = &g_array_index (changes, TsSettingsChange, i);

    g_string_append_printf (text, "    %" G_GINT64_FORMAT ": {\n", change->step);
    for (guint k = 0; ts_settings_get_info (k); k++) {
      const char *key = ts_settings_get_info (k)->key;
      g_autofree char *value = ts_settings_dup_text (&change->settings, key);

      if (g_str_equal (key, "shuffle"))
        value[0] = g_ascii_toupper (value[0]);
      if (!g_strv_contains (left_out, key))
        g_string_append_printf (
            text, g_ascii_islower (*value) ? "        \"%s\": \"%s\",\n" : "        \"%s\": %s,\n",
            key, value);
    }
    g_string_append (text, "    },\n");
  }
  return g_string_free (text, FALSE);
}

char *
ts_run_dup_pytorch_notice (TsRun *run)
{
  for (guint i = run->eras->len; i-- > 0;) {
    const TsEra *era = &g_array_index (run->eras, TsEra, i);

    if (era->end > 1 && !g_str_equal (ts_run_get_script_at (run, era->end - 1, NULL), run->script))
      return g_strdup_printf (
          "The run had another script before step %" G_GINT64_FORMAT
          ". The program uses the edited one from step 1, so its losses differ.",
          era->end);
  }
  return NULL;
}

char *
ts_run_to_pytorch (TsRun *run, GError **error)
{
  if (!ts_run_check_step (run, 1, error))
    return NULL;

  const char *file = ts_run_get_file (run), *script = ts_run_get_script (run);
  g_autoptr (TsSyntax) tree = ts_syntax_parse (file, script, NULL, NULL, error);
  g_autofree char *names = tree ? write_names (tree) : NULL;
  if (!names)
    return NULL;

  g_autofree char *template = dup_resource (RESOURCES "pytorch.py.in");
  g_autofree char *sharing = dup_resource (RESOURCES "pytorch-sharing.py.in");
  g_autofree char *logging = dup_resource (RESOURCES "pytorch-logging.py.in");
  GString *text = g_string_new (template);
  g_autofree char *settings = write_settings (run);
  g_autofree char *steps =
      g_strdup_printf ("%" G_GINT64_FORMAT, MAX (ts_run_get_goal (run), ts_run_get_n_steps (run)));
  g_autofree char *notice = ts_run_dup_pytorch_notice (run);
  char split[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_replace (text, "@SHARING@", sharing, 1);
  g_string_replace (text, "@LOGGING@", logging, 1);
  g_string_replace (text, "@SETTINGS@", settings, 1);
  g_string_replace (text, "@SPLIT@", g_ascii_dtostr (split, sizeof split, ts_run_get_split (run)),
                    1);
  g_string_replace (text, "@NOTICE@", notice ?: "", 1);
  g_string_replace (text, "@STEPS@", steps, 1);
  g_string_replace (text, "@NAMES@", names, 1);
  g_string_replace (text, "@MODEL@", script + (g_str_has_prefix (script, "\xef\xbb\xbf") ? 3 : 0),
                    1);
  return g_string_free (text, FALSE);
}
