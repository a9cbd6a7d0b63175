/* `load` and `save`, the only ways from a script to a file. */
#include "formats/file.h"
#include "ops/ops.h"
#include "script/interpreter.h"

static char *
get_path (TsScript *script, const char *function, const TsValue *path)
{
  if (!(script->flags & TS_SCRIPT_FILES))
    return ts_script_fail (script, "%s: a model or a stored script cannot reach files", function);
  if (path->kind != TS_VALUE_STRING)
    return ts_script_fail (script, "%s: the path must be a string, not %s", function,
                           ts_value_get_type_name (path));
  if (g_str_has_prefix (path->string, "~/"))
    return g_build_filename (g_get_home_dir (), path->string + 2, NULL);
  return g_strdup (path->string);
}

static void *
fail_with (TsScript *script, const char *function, GError *error)
{
  g_prefix_error (&error, "%s: ", function);
  return ts_scope_take_error (script->s, error);
}

static TsTensor *
load_lazily (TsFile *file, const char *name, const TsMonitor *monitor, GError **error)
{
  const TsMember *member = ts_file_find_member (file, name, error);
  g_autoptr (TsArray) array =
      member ? ts_file_open_member (file, member, TS_ACCESS_ONE_PASS, monitor, error) : NULL;
  TsTensor *tensor = array ? ts_array_to_lazy_tensor (array, monitor, error) : NULL;

  if (array && !tensor)
    ts_file_prefix_error (file, member, error);
  return tensor;
}

TsValue *
ts_builtin_load (TsScript *script, TsArguments args)
{
  g_autoptr (GString) member = g_string_new (NULL);
  g_autofree char *path = NULL;
  GError *error = NULL;
  TsScope *s = script->s;
  TsValue *given[2];

  if (!ts_bind_arguments (script, "load", args, "path member", 1, given)
      || !(path = get_path (script, "load", given[0])))
    return NULL;

  bool has_member = given[1] && given[1]->kind != TS_VALUE_NONE;
  if (has_member && !ts_append_str (script, member, given[1]))
    return NULL;

  const TsMonitor *monitor = TS_MONITOR (ts_scope_get_cancellable (s));
  g_autoptr (TsFile) file = ts_file_open (path, monitor, &error);
  g_autoptr (TsTensor) tensor =
      file ? load_lazily (file, has_member ? member->str : NULL, monitor, &error) : NULL;
  if (!tensor)
    return fail_with (script, "load", error);
  if (ts_file_get_warning (file)) {
    g_autofree char *notice = g_strdup_printf ("%s: warning: %s", path, ts_file_get_warning (file));
    ts_scope_say (s, TS_MESSAGE_NOTICE, notice);
  }

  guint mark = ts_scope_mark (s);
  TsValue *value = ts_value_new_tensor (ts_place_loaded (s, tensor));
  ts_scope_release (s, mark);
  return value;
}

TsValue *
ts_builtin_save (TsScript *script, TsArguments args)
{
  int n_positional = args.n - args.n_keywords;
  GError *error = NULL;

  if (args.n < 2 || n_positional != (args.n_keywords > 0 ? 1 : 2))
    return ts_script_fail (script,
                           "save: it takes a path, then one tensor or several as NAME=TENSOR");

  g_autofree char *path = get_path (script, "save", args.values[0]);
  g_autofree TsTensor **tensors = g_new (TsTensor *, args.n);
  for (int i = 1; path && i < args.n; i++) {
    if (args.values[i]->kind != TS_VALUE_TENSOR)
      return ts_script_fail (script, "save: %s must be a tensor, not %s",
                             args.n_keywords > 0 ? args.keywords[i - 1] : "the value",
                             ts_value_get_type_name (args.values[i]));
    tensors[i - 1] = args.values[i]->tensor;
  }
  if (!path)
    return NULL;

  /* What was computed from a file that has since been rewritten must not reach the disk. */
  if (!ts_script_check_files (script, &error)
      || !ts_save (path, args.keywords, tensors, args.n - 1,
                   TS_MONITOR (ts_scope_get_cancellable (script->s)), &error))
    return fail_with (script, "save", error);
  return ts_value_new_none ();
}
