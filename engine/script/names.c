/* What a name means: a variable, a constant, a function or a module, in that order. */
#include "script/interpreter.h"

#include <math.h>

static const struct {
  const char *name;
  double number;
} constants[] = { { "inf", INFINITY }, { "nan", NAN }, { "pi", G_PI } };

/* The operations of such a module have its prefix: torch.linalg.norm is linalg_norm. */
static const struct {
  const char *name, *path, *prefix;
} submodules[] = {
  { "autograd", "torch.autograd", "" },    { "cuda", "torch.cuda", "cuda_" },
  { "fft", "torch.fft", "fft_" },          { "init", "nn.init", "init_" },
  { "linalg", "torch.linalg", "linalg_" }, { "special", "torch.special", "" },
};

static void
describe_module (gpointer name, GString *text)
{
  g_string_append_printf (text, "<module %s>", (const char *) name);
}

static const TsObjectClass module_class = { "module", .describe = describe_module };

bool
ts_is_module (const TsValue *value)
{
  return value->kind == TS_VALUE_OBJECT && value->klass == &module_class;
}

static TsValue *
find_builtin (const char *name)
{
  static const char *const modules[] = { "torch", "F", "nn", "math", NULL };
  const TsBuiltin *builtin = ts_builtin_find (g_str_equal (name, "OrderedDict") ? "dict" : name);
  TsDType dtype = ts_dtype_from_name (name);

  if (builtin)
    return ts_callable_new_builtin (builtin);
  if (dtype != TS_DTYPE_AUTO)
    return ts_value_new_dtype (dtype);
  for (size_t i = 0; i < G_N_ELEMENTS (constants); i++)
    if (g_str_equal (name, constants[i].name))
      return ts_value_new_float (constants[i].number);
  if (g_strv_contains (modules, name))
    return ts_value_new_object (&module_class, (gpointer) name);
  if (g_str_equal (name, "training"))
    return ts_value_new_bool (true);

  const TsOp *op = ts_op_find (name);
  return op ? ts_callable_new_op (op, NULL) : NULL;
}

bool
ts_script_is_builtin_name (const char *name)
{
  g_autoptr (TsValue) value = find_builtin (name);

  return value != NULL;
}

/* Lends the value, or gives NULL. */
static TsValue *
get_builtin (TsScript *script, const char *name)
{
  TsValue *value = g_hash_table_lookup (script->builtins, name);

  if (!value && (value = find_builtin (name)))
    g_hash_table_insert (script->builtins, (gpointer) name, value);
  return value;
}

static void
add_variable_names (TsScript *script, GPtrArray *names)
{
  for (const TsStackFrame *frame = script->frame; frame; frame = frame->enclosing)
    g_ptr_array_extend (names, frame->names, NULL, NULL);
  g_ptr_array_extend (names, script->global_order, NULL, NULL);
  for (guint i = 0; ts_script_get_builtin (i); i++)
    g_ptr_array_add (names, (gpointer) ts_script_get_builtin (i)->name);
  for (TsDType dtype = TS_BOOL; dtype < TS_N_DTYPES; dtype++)
    g_ptr_array_add (names, (gpointer) ts_dtype_get_name (dtype));
}

TsValue **
ts_call_frame_find_slot (TsStackFrame *frame, const char *name)
{
  for (guint i = 0; frame && i < frame->names->len; i++)
    if (frame->names->pdata[i] == name)
      return &frame->values[i];
  return NULL;
}

TsValue *
ts_look_up (TsScript *script, const char *name)
{
  for (TsStackFrame *frame = script->frame; frame; frame = frame->enclosing) {
    TsValue **slot = ts_call_frame_find_slot (frame, name);

    if (slot && *slot)
      return ts_value_ref (*slot);
    if (slot && g_hash_table_contains (script->globals, name))
      return ts_script_fail (script,
                             "'%s' is assigned in this function, so it is local and has no value "
                             "yet; write 'global %s' to use the global one",
                             name, name);
    if (slot)
      return ts_script_fail (script, "the local variable '%s' has no value yet", name);
  }

  TsValue *value = g_hash_table_lookup (script->globals, name);
  if (!value && script->has_step && g_str_equal (name, "step"))
    return ts_value_new_int (script->step);
  if (!value && script->hooks.resolve) {
    value = script->hooks.resolve (script->s, name, script->hook_data);
    if (value || ts_scope_failed (script->s))
      return value;
  }
  if (value || (value = get_builtin (script, name)))
    return ts_value_ref (value);

  if (g_str_equal (name, "set"))
    return ts_script_fail (
        script, "the language has no sets; use a list, or dict.fromkeys(items) to drop repeats");
  if (g_str_equal (name, "np") || g_str_equal (name, "numpy"))
    return ts_script_fail (script, TS_NO_NUMPY);

  GPtrArray *names = g_ptr_array_new ();
  add_variable_names (script, names);
  return ts_fail_unknown_name (script, name, names);
}

void
ts_bind (TsScript *script, const char *name, TsValue *value)
{
  TsValue **slot = ts_call_frame_find_slot (script->frame, name);

  if (slot) {
    TsValue *old = *slot;

    *slot = value ? ts_value_ref (value) : NULL;
    g_clear_pointer (&old, ts_value_unref);
  } else {
    ts_script_set_global (script, name, value);
  }
}

TsValue *
ts_module_get (TsScript *script, const TsValue *module, const char *name)
{
  static const char *const synonyms[][2] = { { "float", "float32" },
                                             { "int", "int32" },
                                             { "functional", "F" },
                                             { "Parameter", "param" },
                                             { "Size", "tuple" } };

  if (g_str_equal (module->data, "math")) {
    TsValue *member = g_str_equal (name, "prod")
                          ? ts_callable_new_builtin (ts_builtin_find ("math.prod"))
                          : ts_math_get (name);

    return member ? member : ts_script_fail (script, "unknown name 'math.%s'", name);
  }
  for (size_t i = 0; i < G_N_ELEMENTS (submodules); i++) {
    if (g_str_equal (name, submodules[i].name) && module->data != submodules[i].path)
      return ts_value_new_object (&module_class, (gpointer) submodules[i].path);
    if (module->data != submodules[i].path)
      continue;

    g_autofree char *flat = g_strconcat (submodules[i].prefix, name, NULL);
    return ts_op_find (flat)
               ? ts_callable_new_op (ts_op_find (flat), NULL)
               : ts_script_fail (script, "unknown name '%s.%s'", submodules[i].path, name);
  }
  for (size_t i = 0; i < G_N_ELEMENTS (synonyms); i++)
    if (g_str_equal (name, synonyms[i][0]))
      name = ts_intern (synonyms[i][1]);

  if (g_str_equal (name, "Generator"))
    return ts_script_fail (
        script, "a script has one generator: call manual_seed(n), and leave generator= out");

  TsValue *value = get_builtin (script, name);
  if (!value && g_str_equal (module->data, "nn") && g_ascii_isupper (*name))
    return ts_fail_layer_class (script, name);
  return value ? ts_value_ref (value) : ts_fail_unknown_name (script, name, g_ptr_array_new ());
}
