/* Calling an operation with a script's values: matching them to parameters, and converting them. */
#include "ops/aliasing.h"
#include "ops/signature.h"

#include <string.h>

typedef struct {
  TsArg args[TS_MAX_PARAMETERS];
  gpointer buffers[TS_MAX_PARAMETERS];
  bool is_in_place; /* by the keyword `inplace` */
  bool may_be_in_place;
  TsValue *gathered; /* the separate arguments of a variadic parameter */
} Call;

static void
convert_items (TsScope *s, const TsParameter *p, TsArg *arg, gpointer *buffer)
{
  bool several = ts_value_is_sequence (arg->v);
  int n = several ? (int) MIN (arg->v->items->len, G_MAXINT) : 1;

  if (p->type == 'L' && !several) {
    ts_refuse_argument (s, p->name, "a list of tensors", arg->v);
  } else if (p->type == 'L') {
    arg->list = *buffer = g_new0 (TsTensor *, n);
    arg->n = n;
    for (int i = 0; i < n; i++)
      if (ts_value_get_item (arg->v, i)->kind == TS_VALUE_TENSOR)
        arg->list[i] = ts_value_get_item (arg->v, i)->tensor;
      else
        ts_refuse_argument (s, "each item", "a tensor", ts_value_get_item (arg->v, i));
  } else {
    int64_t *ints = *buffer = g_new0 (int64_t, n + 1);

    arg->ints = (TsInts){ ints, n };
    for (int i = 0; i < n; i++)
      ts_value_to_int (s, several ? ts_value_get_item (arg->v, i) : arg->v, p->name, &ints[i]);
  }
}

static void
convert (TsScope *s, const TsParameter *p, TsArg *arg, gpointer *buffer)
{
  const TsValue *v = arg->v;
  GError *error = NULL;

  arg->given = v->kind != TS_VALUE_NONE;
  if (!arg->given && p->optional) {
    if (p->type == 'd')
      arg->dtype = TS_DTYPE_AUTO;
    return;
  }
  switch (p->type) {
  case 'T':
    arg->t = ts_value_to_tensor (s, v, p->name);
    break;
  case 'i':
    ts_value_to_int (s, v, p->name, &arg->i);
    break;
  case 'I':
  case 'L':
    convert_items (s, p, arg, buffer);
    break;
  case 'f':
    if (ts_value_is_number (v))
      arg->f = v->kind == TS_VALUE_FLOAT ? v->number : (double) v->integer;
    else if (ts_value_is_one_element (v))
      arg->f = ts_item (s, v->tensor);
    else
      ts_refuse_argument (s, p->name, "a number", v);
    break;
  case 'b':
  case 'g':
    if (v->kind != TS_VALUE_BOOL && v->kind != TS_VALUE_INT)
      ts_refuse_argument (s, p->name, "True or False", v);
    arg->b = v->integer != 0;
    break;
  case 's':
    arg->s =
        v->kind == TS_VALUE_STRING ? v->string : ts_refuse_argument (s, p->name, "a string", v);
    break;
  case 'd':
    if (v->kind != TS_VALUE_DTYPE)
      ts_refuse_argument (s, p->name, "a dtype, such as float32", v);
    arg->dtype = v->dtype;
    break;
  case 'D':
    if (v->kind != TS_VALUE_STRING)
      ts_refuse_argument (s, p->name, "a device's name, such as 'cpu'", v);
    else if (!(arg->device = ts_device_find (v->string, &error)))
      ts_scope_take_error (s, error);
    break;
  default:
    break;
  }
}

static int
find_parameter (const TsSignature *signature, const char *keyword)
{
  static const char *const aliases[][2] = {
    { "axis", "dim" }, { "keepdims", "keepdim" }, { "axis", "dims" },
    { "dim", "dims" }, { "shape", "size" },
  };

  for (int i = 0; i < signature->n_parameters; i++)
    if (g_str_equal (keyword, signature->parameters[i].name))
      return i;
  for (size_t k = 0; k < G_N_ELEMENTS (aliases); k++)
    for (int i = 0; i < signature->n_parameters && g_str_equal (keyword, aliases[k][0]); i++)
      if (g_str_equal (aliases[k][1], signature->parameters[i].name))
        return i;
  return -1;
}

static bool
match (TsScope *s, const TsSignature *signature, Call *call, TsValue *const *values,
       int n_positional, const char *const *keywords, int n_keywords)
{
  for (int i = 0; i < n_positional; i++) {
    if (i == signature->n_parameters)
      return ts_fail (s, "there are %d arguments, too many for %s", n_positional, signature->text);
    call->args[i].v = values[i];
    if (signature->parameters[i].variadic && n_positional > i + 1) {
      call->args[i].v = call->gathered = ts_value_new_sequence (TS_VALUE_TUPLE);
      for (; i < n_positional; i++)
        ts_value_take_item (call->gathered, ts_value_ref (values[i]));
    }
  }
  for (int k = 0; k < n_keywords; k++) {
    int i = find_parameter (signature, keywords[k]);
    const TsValue *value = values[n_positional + k];

    if (i < 0 && call->may_be_in_place && g_str_equal (keywords[k], "inplace")
        && value->kind == TS_VALUE_BOOL) {
      call->is_in_place = value->integer;
      continue;
    }
    if (i < 0 && g_str_equal (keywords[k], "generator") && value->kind == TS_VALUE_NONE)
      continue;
    if (i < 0)
      return ts_fail (s, "there is no parameter '%s' in %s", keywords[k], signature->text);
    if (call->args[i].v)
      return ts_fail (s, "'%s' is given twice", keywords[k]);
    call->args[i].v = values[n_positional + k];
  }
  for (int i = 0; i < signature->n_parameters && !ts_scope_failed (s); i++) {
    const TsParameter *p = &signature->parameters[i];

    if (!call->args[i].v && !(call->args[i].v = p->fallback))
      return ts_fail (s, "'%s' is missing from the call of %s", p->name, signature->text);
    convert (s, p, &call->args[i], &call->buffers[i]);
  }
  return !ts_scope_failed (s);
}

static TsValue *
run (TsScope *s, const TsOp *op, const TsSignature *signature, TsArg *args)
{
  TsTensor *target = args[0].t, *operands[TS_MAX_PARAMETERS];
  TsDevice *device = s->device;
  bool track = false;
  int n_operands = 0;

  for (int i = 0; i < signature->n_parameters; i++) {
    char type = signature->parameters[i].type;

    if (type == 'D' && args[i].given)
      s->device = args[i].device;
    if (type == 'T' && args[i].t)
      operands[n_operands++] = args[i].t;
    track |= type == 'g' && args[i].b;
  }
  if (n_operands > 0 && operands[0] == target)
    ts_aliasing_prepare (s, op, target);
  if (op->is_in_place)
    args[0].t = ts_preserve (s, target, operands, n_operands);

  g_autoptr (TsValue) result = ts_scope_failed (s) ? NULL : op->call (s, args);
  s->device = device;
  if (!result || ts_scope_failed (s))
    return NULL;
  if (op->is_in_place)
    return ts_value_new_tensor (ts_store_result (s, target, result->tensor));
  if (result->kind == TS_VALUE_TENSOR && result->tensor->is_number)
    return ts_value_new_tensor (
        ts_prim_copy_new (s, result->tensor, ts_result_type (&result->tensor, 1), NULL));
  if (track && !ts_requires_grad_ (s, result->tensor, true))
    return NULL;
  return g_steal_pointer (&result);
}

TsValue *
ts_op_call (TsScope *s, const TsOp *op, TsValue *const *args, int n_args,
            const char *const *keywords, int n_keywords)
{
  const char *dot = strchr (op->name, '.');

  TS_ENTER_AS (s, dot ? dot + 1 : op->name);

  const TsSignature *signature = ts_op_get_parameters (op);
  guint mark = ts_scope_mark (s);
  TsValue *result = NULL;
  Call call = { .may_be_in_place = op->has_in_place };
  bool is_matched = match (s, signature, &call, args, n_args - n_keywords, keywords, n_keywords);

  if (call.is_in_place) {
    g_autofree char *name = g_strconcat (op->name, "_", NULL);

    op = ts_op_find (name);
  }
  if (is_matched)
    result = ts_aliasing_settle (s, op, args, n_args, run (s, op, signature, call.args));
  if (ts_scope_failed (s))
    g_clear_pointer (&result, ts_value_unref);
  for (int i = 0; i < signature->n_parameters; i++)
    g_free (call.buffers[i]);
  g_clear_pointer (&call.gathered, ts_value_unref);
  ts_scope_release (s, mark);
  return result;
}
