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

static TsValue *
load_member (TsScope *s, TsFile *file, const TsMember *member, GError **error)
{
  const TsMonitor *monitor = TS_MONITOR (ts_scope_get_cancellable (s));
  g_autoptr (TsArray) array =
      member ? ts_file_open_member (file, member, TS_ACCESS_ONE_PASS, monitor, error) : NULL;
  g_autoptr (TsTensor) tensor = array ? ts_array_to_lazy_tensor (array, monitor, error) : NULL;

  if (array && !tensor)
    ts_file_prefix_error (file, member, error);
  if (!tensor)
    return NULL;

  guint mark = ts_scope_mark (s);
  TsValue *value = ts_value_new_tensor (ts_place_loaded (s, tensor));
  ts_scope_release (s, mark);
  return value;
}

static TsValue *
load_all (TsScript *script, TsFile *file, GError **error)
{
  g_autoptr (TsValue) dict = ts_value_new_dict ();
  const TsMember *left_out = NULL;

  for (guint i = 0; i < ts_file_get_n_members (file); i++) {
    const TsMember *member = ts_file_get_member (file, i);

    if (member->problem || member->dtype == TS_DTYPE_AUTO) {
      left_out = left_out ?: member;
      continue;
    }

    g_autoptr (TsValue) key = ts_value_new_string (member->name);
    g_autoptr (TsValue) value =
        ts_script_may_go_on (script) ? load_member (script->s, file, member, error) : NULL;
    if (!value)
      return NULL;
    ts_dict_set (dict, key, value);
  }
  if (left_out) {
    g_autofree char *notice = g_strdup_printf (
        "%s: warning: the dictionary lacks what cannot be a tensor: %u of %u members, such as '%s'",
        ts_file_get_path (file), ts_file_get_n_members (file) - ts_dict_get_size (dict),
        ts_file_get_n_members (file), left_out->name);
    ts_scope_say (script->s, TS_MESSAGE_NOTICE, notice);
  }
  return g_steal_pointer (&dict);
}

static TsValue *
load (TsScript *script, TsFile *file, const char *name, GError **error)
{
  if (!name && ts_file_get_n_members (file) > 1 && !ts_file_find_member (file, NULL, NULL))
    return load_all (script, file, error);
  return load_member (script->s, file, ts_file_find_member (file, name, error), error);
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
  TsValue *value = file ? load (script, file, has_member ? member->str : NULL, &error) : NULL;
  if (!value)
    return error ? fail_with (script, "load", error) : NULL;
  if (ts_file_get_warning (file)) {
    g_autofree char *notice = g_strdup_printf ("%s: warning: %s", path, ts_file_get_warning (file));
    ts_scope_say (s, TS_MESSAGE_NOTICE, notice);
  }
  return value;
}

static TsValue *
save (TsScript *script, TsArguments args)
{
  int n_positional = args.n - args.n_keywords;
  GError *error = NULL;

  if (args.n < 2 || n_positional != (args.n_keywords > 0 ? 1 : 2))
    return ts_script_fail (
        script, "save: it takes a path, then one tensor, a dictionary, or several as NAME=TENSOR");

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

static TsValue *
save_mapping (TsScript *script, TsValue *path, TsValue *mapping)
{
  g_autoptr (TsValue) dict = ts_value_new_dict ();
  g_autoptr (GPtrArray) values = g_ptr_array_new ();
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  TsValue *key, *value;

  if (!ts_mapping_merge (script, dict, mapping))
    return NULL;
  g_ptr_array_add (values, path);
  for (guint cursor = 0; ts_dict_next (dict, &cursor, &key, &value);) {
    if (key->kind != TS_VALUE_STRING)
      return ts_script_fail (script, "save: a key must be a string, not %s",
                             ts_value_get_type_name (key));
    g_ptr_array_add (names, key->string);
    g_ptr_array_add (values, value);
  }
  if (names->len == 0)
    return ts_script_fail (script, "save: the dictionary is empty");
  ts_script_note_files (script, &dict, 1);
  return save (script, (TsArguments){ (TsValue **) values->pdata, (int) values->len,
                                      (const char **) names->pdata, (int) names->len });
}

TsValue *
ts_builtin_save (TsScript *script, TsArguments args)
{
  bool is_plain_pair = args.n == 2 && args.n_keywords == 0;

  /* torch.save() takes the path last. */
  if (is_plain_pair && args.values[0]->kind != TS_VALUE_STRING
      && args.values[1]->kind == TS_VALUE_STRING)
    return ts_builtin_save (script, TS_ARGUMENTS (args.values[1], args.values[0]));
  return is_plain_pair && ts_is_mapping (args.values[1])
             ? save_mapping (script, args.values[0], args.values[1])
             : save (script, args);
}
