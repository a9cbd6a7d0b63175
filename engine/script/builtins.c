/* Python's built-in functions. */
#include "ops/complex-private.h"
#include "script/interpreter.h"

#include <math.h>

#define MAX_ROUNDED_DIGITS 320

static TsValue *
builtin_range (TsScript *script, TsArguments args)
{
  TsValue *given[3];
  int64_t ends[3] = { 0, 0, 1 };

  if (!ts_bind_arguments (script, "range", args, "start stop step", 1, given))
    return NULL;
  for (int i = 0; i < 3; i++)
    if (given[i] && !ts_to_integer (script, "range", given[i], &ends[given[1] ? i : i + !i]))
      return NULL;
  return ts_range_new (script, ends[0], ends[1], ends[2]);
}

static TsValue *
builtin_len (TsScript *script, TsArguments args)
{
  TsValue *x;
  int64_t length;

  return ts_bind_arguments (script, "len", args, "x", 1, &x) && ts_get_length (script, x, &length)
             ? ts_value_new_int (length)
             : NULL;
}

static TsValue *
parse_number (TsScript *script, const char *function, const char *string, bool is_integer)
{
  g_autofree char *text = g_strstrip (g_strdup (string));
  gint64 integer;
  char *rest;
  double number = g_ascii_strtod (text, &rest);

  if (is_integer && g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, &integer, NULL))
    return ts_value_new_int (integer);
  if (!is_integer && *text && !*rest)
    return ts_value_new_float (number);
  return ts_script_fail (script, "%s: cannot read '%s'", function, string);
}

static TsValue *
convert_number (TsScript *script, const char *function, TsArguments args, bool to_integer)
{
  TsValue *x;

  if (!ts_bind_arguments (script, function, args, "x", 1, &x))
    return NULL;
  if (x->kind == TS_VALUE_STRING)
    return parse_number (script, function, x->string, to_integer);

  g_autoptr (TsValue) number = ts_to_number (script, function, x);
  if (!number)
    return NULL;
  if (!to_integer)
    return ts_value_new_float (ts_number_get (number));
  return number->kind == TS_VALUE_FLOAT ? ts_number_truncate (script, number->number)
                                        : ts_value_new_int (number->integer);
}

static TsValue *
builtin_int (TsScript *script, TsArguments args)
{
  return convert_number (script, "int", args, true);
}

static TsValue *
builtin_float (TsScript *script, TsArguments args)
{
  return convert_number (script, "float", args, false);
}

static TsValue *
builtin_str (TsScript *script, TsArguments args)
{
  g_autoptr (GString) text = g_string_new (NULL);
  TsValue *x;

  return ts_bind_arguments (script, "str", args, "x", 1, &x) && ts_append_str (script, text, x)
             ? ts_value_new_string (text->str)
             : NULL;
}

/* The keyword arguments alone. */
static TsArguments
get_keywords (TsArguments args)
{
  if (args.n_keywords == 0)
    return (TsArguments){ 0 };
  return (TsArguments){ args.values + args.n - args.n_keywords, args.n_keywords, args.keywords,
                        args.n_keywords };
}

static TsValue *
builtin_print (TsScript *script, TsArguments args)
{
  g_autoptr (GString) text = g_string_new (NULL);
  TsValue *separator;

  if (!ts_bind_arguments (script, "print", get_keywords (args), "sep", 0, &separator))
    return NULL;
  for (int i = 0; i < args.n - args.n_keywords; i++) {
    if (i > 0 && !separator)
      g_string_append_c (text, ' ');
    if ((i > 0 && separator && !ts_append_str (script, text, separator))
        || !ts_append_str (script, text, args.values[i]))
      return NULL;
  }
  ts_scope_say (script->s, TS_MESSAGE_PRINT, text->str);
  return ts_value_new_none ();
}

static TsValue *
collect (TsScript *script, const char *function, TsArguments args, TsValueKind kind)
{
  TsValue *items;

  if (!ts_bind_arguments (script, function, args, "items", 0, &items))
    return NULL;
  return items ? ts_to_sequence (script, kind, items) : ts_value_new_sequence (kind);
}

static TsValue *
builtin_list (TsScript *script, TsArguments args)
{
  return collect (script, "list", args, TS_VALUE_LIST);
}

static TsValue *
builtin_tuple (TsScript *script, TsArguments args)
{
  return collect (script, "tuple", args, TS_VALUE_TUPLE);
}

static TsValue *
builtin_dict (TsScript *script, TsArguments args)
{
  return ts_call_plain_method (script, &ts_dict_maker, NULL, args);
}

/* A list stands for an iterator, so this takes its first item away. */
static TsValue *
builtin_next (TsScript *script, TsArguments args)
{
  TsValue *given[2];

  if (!ts_bind_arguments (script, "next", args, "items default", 1, given))
    return NULL;
  if (given[0]->kind != TS_VALUE_LIST)
    return ts_script_fail (script, "next: it takes the result of iter(), not %s",
                           ts_value_get_type_name (given[0]));
  if (given[0]->items->len > 0)
    return g_ptr_array_steal_index (given[0]->items, 0);
  return given[1] ? ts_value_ref (given[1]) : ts_script_fail (script, "next: no items are left");
}

static TsValue *
builtin_reversed (TsScript *script, TsArguments args)
{
  TsValue *list = collect (script, "reversed", args, TS_VALUE_LIST);

  if (list)
    ts_sequence_reverse (list);
  return list;
}

static TsValue *
builtin_zip (TsScript *script, TsArguments args)
{
  g_autoptr (TsValue) rows = ts_value_new_sequence (TS_VALUE_LIST);
  g_autofree int64_t *positions = g_new0 (int64_t, args.n + 1);
  int64_t n_rows = args.n > 0 ? INT64_MAX : 0, length;

  if (args.n_keywords > 0)
    return ts_script_fail (script, "zip: it has no parameter '%s'", args.keywords[0]);
  for (int i = 0; i < args.n; i++) {
    if (!ts_get_length (script, args.values[i], &length))
      return NULL;
    n_rows = MIN (n_rows, length);
  }
  if (!ts_script_check_length (script, n_rows))
    return NULL;
  while (n_rows-- > 0) {
    TsValue *row = ts_value_new_sequence (TS_VALUE_TUPLE);

    ts_value_take_item (rows, row);
    for (int i = 0; i < args.n; i++) {
      TsValue *item = ts_iterate (script, args.values[i], &positions[i]);

      if (!item)
        return NULL;
      ts_value_take_item (row, item);
    }
  }
  return g_steal_pointer (&rows);
}

static TsValue *
builtin_enumerate (TsScript *script, TsArguments args)
{
  TsValue *given[2];
  int64_t start = 0;

  if (!ts_bind_arguments (script, "enumerate", args, "items start", 1, given)
      || (given[1] && !ts_to_integer (script, "enumerate", given[1], &start)))
    return NULL;

  g_autoptr (TsValue) numbers = ts_range_new (script, start, INT64_MAX + MIN (start, 0), 1);
  return numbers ? builtin_zip (script, TS_ARGUMENTS (numbers, given[0])) : NULL;
}

static TsValue *
builtin_map (TsScript *script, TsArguments args)
{
  if (args.n < 2 || args.n_keywords > 0)
    return ts_script_fail (script,
                           "map: it takes a function and sequences, or a tensor and a function");

  g_autoptr (TsValue) rows = builtin_zip (script, (TsArguments){ args.values + 1, args.n - 1 });
  g_autoptr (TsValue) results = ts_value_new_sequence (TS_VALUE_LIST);
  for (guint i = 0; rows && i < rows->items->len; i++) {
    const GPtrArray *row = ts_value_get_item (rows, i)->items;
    TsValue *result = ts_script_may_go_on (script)
                          ? ts_call_value (script, args.values[0],
                                           (TsArguments){ (TsValue **) row->pdata, (int) row->len })
                          : NULL;

    if (!result)
      return NULL;
    ts_value_take_item (results, result);
  }
  return rows ? g_steal_pointer (&results) : NULL;
}

static TsValue *
builtin_divmod (TsScript *script, TsArguments args)
{
  g_autoptr (TsValue) pair = ts_value_new_sequence (TS_VALUE_TUPLE);
  TsValue *given[2];

  if (!ts_bind_arguments (script, "divmod", args, "a b", 2, given))
    return NULL;
  for (TsOperator op = TS_OPERATOR_FLOOR_DIV; op <= TS_OPERATOR_MOD; op++) {
    TsValue *part = ts_apply_binary (script, op, given[0], given[1]);

    if (!part)
      return NULL;
    ts_value_take_item (pair, part);
  }
  return g_steal_pointer (&pair);
}

static TsValue *
get_key (TsScript *script, TsValue *key, TsValue *item)
{
  return key && key->kind != TS_VALUE_NONE ? ts_call_value (script, key, TS_ARGUMENTS (item))
                                           : ts_value_ref (item);
}

static TsValue *
builtin_filter (TsScript *script, TsArguments args)
{
  g_autoptr (TsValue) kept = ts_value_new_sequence (TS_VALUE_LIST);
  TsValue *given[2];
  bool truth;

  if (!ts_bind_arguments (script, "filter", args, "function items", 2, given))
    return NULL;
  for (int64_t position = 0;;) {
    g_autoptr (TsValue) item = ts_iterate (script, given[1], &position);
    g_autoptr (TsValue) verdict = item ? get_key (script, given[0], item) : NULL;

    if (!verdict || !ts_get_truth (script, verdict, &truth)
        || !ts_script_check_length (script, kept->items->len + truth))
      return ts_scope_failed (script->s) ? NULL : g_steal_pointer (&kept);
    if (truth)
      ts_value_take_item (kept, g_steal_pointer (&item));
  }
}

/* Compares the (key, item) pairs of builtin_sorted() by their keys. */
static int
compare_keys (gconstpointer a, gconstpointer b, gpointer data)
{
  TsScript *script = data;
  bool is_after = false;

  if (ts_script_may_go_on (script))
    ts_compare (script, TS_OPERATOR_LT, ts_value_get_item (*(TsValue **) b, 0),
                ts_value_get_item (*(TsValue **) a, 0), &is_after);
  return is_after ? 1 : -1;
}

static TsValue *
builtin_sorted (TsScript *script, TsArguments args)
{
  g_autoptr (TsValue) pairs = ts_value_new_sequence (TS_VALUE_LIST);
  g_autoptr (TsValue) items = NULL;
  TsValue *given[3];
  bool descends = false;

  if (!ts_bind_arguments (script, "sorted", args, "items key reverse", 1, given)
      || (given[2] && !ts_get_truth (script, given[2], &descends))
      || !(items = ts_to_sequence (script, TS_VALUE_LIST, given[0])))
    return NULL;
  if (descends)
    ts_sequence_reverse (items);
  for (guint i = 0; i < items->items->len; i++) {
    TsValue *key = get_key (script, given[1], ts_value_get_item (items, i));

    if (!key)
      return NULL;

    TsValue *pair = ts_value_new_sequence (TS_VALUE_TUPLE);
    ts_value_take_item (pair, key);
    ts_value_take_item (pair, ts_value_ref (ts_value_get_item (items, i)));
    ts_value_take_item (pairs, pair);
  }
  g_ptr_array_sort_with_data (pairs->items, compare_keys, script);
  g_ptr_array_set_size (items->items, 0);
  for (guint i = 0; i < pairs->items->len; i++)
    ts_value_take_item (items, ts_value_ref (ts_value_get_item (ts_value_get_item (pairs, i), 1)));
  if (descends)
    ts_sequence_reverse (items);
  return ts_scope_failed (script->s) ? NULL : g_steal_pointer (&items);
}

static TsValue *
find_extreme (TsScript *script, const char *function, TsOperator beats, TsArguments args)
{
  g_autoptr (TsValue) listed = ts_value_new_sequence (TS_VALUE_TUPLE);
  g_autoptr (TsValue) best = NULL;
  g_autoptr (TsValue) best_key = NULL;
  int n = args.n - args.n_keywords;
  TsValue *given[2];

  if (!ts_bind_arguments (script, function, get_keywords (args), "key default", 0, given))
    return NULL;
  for (int i = 0; i < n; i++)
    ts_value_take_item (listed, ts_value_ref (args.values[i]));
  for (int64_t position = 0;;) {
    g_autoptr (TsValue) item = ts_iterate (script, n == 1 ? args.values[0] : listed, &position);
    g_autoptr (TsValue) key = item ? get_key (script, given[0], item) : NULL;
    bool wins = true;

    if (!key || (best && !ts_compare (script, beats, key, best_key, &wins)))
      break;
    if (wins) {
      g_clear_pointer (&best, ts_value_unref);
      g_clear_pointer (&best_key, ts_value_unref);
      best = g_steal_pointer (&item);
      best_key = g_steal_pointer (&key);
    }
  }
  if (!best && given[1] && !ts_scope_failed (script->s))
    return ts_value_ref (given[1]);
  if (!best || ts_scope_failed (script->s))
    return ts_script_fail (script, "%s: there are no values", function);
  return g_steal_pointer (&best);
}

static TsValue *
builtin_max (TsScript *script, TsArguments args)
{
  return find_extreme (script, "max", TS_OPERATOR_GT, args);
}

static TsValue *
builtin_min (TsScript *script, TsArguments args)
{
  return find_extreme (script, "min", TS_OPERATOR_LT, args);
}

static TsValue *
accumulate (TsScript *script, const char *function, TsOperator op, TsArguments args)
{
  TsValue *given[2];

  if (!ts_bind_arguments (script, function, args, "items start", 1, given))
    return NULL;

  TsValue *total = given[1] ? ts_value_ref (given[1]) : ts_value_new_int (op == TS_OPERATOR_MUL);
  for (int64_t position = 0; total;) {
    g_autoptr (TsValue) item = ts_iterate (script, given[0], &position);
    g_autoptr (TsValue) so_far = total;

    if (!item)
      return ts_scope_failed (script->s) ? NULL : g_steal_pointer (&so_far);
    total = ts_apply_binary (script, op, so_far, item);
  }
  return NULL;
}

static TsValue *
builtin_sum (TsScript *script, TsArguments args)
{
  return accumulate (script, "sum", TS_OPERATOR_ADD, args);
}

static TsValue *
builtin_prod (TsScript *script, TsArguments args)
{
  return accumulate (script, "math.prod", TS_OPERATOR_MUL, args);
}

/* Gives `decisive` if some item has that truth, and its opposite if none has. */
static TsValue *
find_truth (TsScript *script, const char *function, TsArguments args, bool decisive)
{
  TsValue *items;
  bool truth = !decisive;

  if (!ts_bind_arguments (script, function, args, "items", 1, &items))
    return NULL;
  for (int64_t position = 0; truth != decisive;) {
    g_autoptr (TsValue) item = ts_iterate (script, items, &position);

    if (!item || !ts_get_truth (script, item, &truth))
      break;
  }
  return ts_scope_failed (script->s) ? NULL : ts_value_new_bool (truth);
}

static TsValue *
builtin_any (TsScript *script, TsArguments args)
{
  return find_truth (script, "any", args, true);
}

static TsValue *
builtin_all (TsScript *script, TsArguments args)
{
  return find_truth (script, "all", args, false);
}

static TsValue *
builtin_abs (TsScript *script, TsArguments args)
{
  TsValue *given;

  if (!ts_bind_arguments (script, "abs", args, "x", 1, &given))
    return NULL;
  if (ts_value_is_complex (given))
    return ts_value_new_float (__builtin_cabs (ts_value_get_complex (given)));

  g_autoptr (TsValue) x = ts_to_number (script, "abs", given);
  if (!x)
    return NULL;
  return ts_apply_unary (script,
                         signbit (ts_number_get (x)) ? TS_OPERATOR_NEGATE : TS_OPERATOR_PLUS, x);
}

static TsValue *
builtin_pow (TsScript *script, TsArguments args)
{
  TsValue *given[2];

  return ts_bind_arguments (script, "pow", args, "base exponent", 2, given)
             ? ts_apply_binary (script, TS_OPERATOR_POW, given[0], given[1])
             : NULL;
}

static TsValue *
builtin_round (TsScript *script, TsArguments args)
{
  g_autoptr (TsValue) number = NULL;
  TsValue *given[2];
  int64_t digits = 0;

  if (!ts_bind_arguments (script, "round", args, "number ndigits", 1, given)
      || (given[1] && !ts_to_integer (script, "round", given[1], &digits))
      || !(number = ts_to_number (script, "round", given[0])))
    return NULL;
  if (number->kind != TS_VALUE_FLOAT && digits >= 0)
    return ts_value_new_int (number->integer);

  double x = ts_number_get (number);
  if (digits > 0) {
    /* Printing rounds the exact value, as Python does: 2.675 is a little less, and gives 2.67. */
    char pattern[16], text[2 * MAX_ROUNDED_DIGITS];

    g_snprintf (pattern, sizeof pattern, "%%.%df", (int) MIN (digits, MAX_ROUNDED_DIGITS));
    return ts_value_new_float (
        g_ascii_strtod (g_ascii_formatd (text, sizeof text, pattern, x), NULL));
  }

  double unit = pow (10, (double) -MAX (digits, -DBL_MAX_10_EXP));
  x = nearbyint (x / unit) * unit;
  return given[1] && number->kind == TS_VALUE_FLOAT ? ts_value_new_float (x)
                                                    : ts_number_truncate (script, x);
}

static TsValue *
builtin_no_grad (TsScript *script, TsArguments args)
{
  return ts_bind_arguments (script, "no_grad", args, "", 0, NULL) ? ts_grad_mode_new (false) : NULL;
}

static TsValue *
builtin_enable_grad (TsScript *script, TsArguments args)
{
  return ts_bind_arguments (script, "enable_grad", args, "", 0, NULL) ? ts_grad_mode_new (true)
                                                                      : NULL;
}

static const TsBuiltin builtins[] = {
  { { "chr", "chr(code)", "The character that has a Unicode number.", "chr(97)" }, ts_builtin_chr },
  { { "dict", "dict(items=(), **named)",
      "A new dictionary, from another or from pairs of a key and a value.",
      "dict(zip('ab', [1, 2]), c=3)" },
    builtin_dict },
  { { "divmod", "divmod(a, b)", "a // b and a % b.", "divmod(7, 2)" }, builtin_divmod },
  { { "enable_grad", "enable_grad()", "In a with statement, undoes no_grad().",
      "with enable_grad(): y = param(ones(2)) * 2" },
    builtin_enable_grad },
  { { "enumerate", "enumerate(items, start=0)", "The items, each paired with its number.",
      "enumerate([10, 20])" },
    builtin_enumerate },
  { { "filter", "filter(function, items)", "A list of the items for which the function is true.",
      "filter(lambda v: v > 0, [1, -1])" },
    builtin_filter },
  { { "float", "float(x)", "A number, a string or a tensor of one element as a float.",
      "float(ones(3).sum())" },
    builtin_float },
  { { "getattr", "getattr(x, name, default)", "The attribute that a string names.",
      "getattr(torch, 'relu')(tensor([-1, 2]))" },
    ts_builtin_getattr },
  { { "hasattr", "hasattr(x, name)", "Whether getattr would find it.", "hasattr(eye(2), 'shape')" },
    ts_builtin_hasattr },
  { { "inference_mode", "inference_mode()", "The same as no_grad().",
      "with inference_mode(): y = param(ones(2)) * 2" },
    builtin_no_grad },
  { { "int", "int(x)", "A number, a string or a tensor of one element as an integer.", "int(2.7)" },
    builtin_int },
  { { "isinstance", "isinstance(x, types)", "Whether a value is of a type, or of one in a tuple.",
      "isinstance([], (list, tuple))" },
    ts_builtin_isinstance },
  { { "iter", "iter(items)", "A new list of the items, for next() to take from.", "iter('ab')" },
    builtin_list },
  { { "len", "len(x)", "The number of items, or the size of a tensor's first axis.",
      "len(zeros(5, 2))" },
    builtin_len },
  { { "list", "list(items=())", "A new list of the items.", "list(range(3))" }, builtin_list },
  { { "load", "load(path, member=None)",
      "Reads a tensor from a file of any known format, or a dictionary of all if it has several.",
      "save('eye.npy', eye(3)); load('eye.npy')" },
    ts_builtin_load },
  { { "next", "next(items, default)", "Takes the first item out of what iter() gave.",
      "next(iter({'a': 1}))" },
    builtin_next },
  { { "no_grad", "no_grad()", "In a with statement, computes without recording gradients.",
      "with no_grad(): y = param(ones(2)) * 2" },
    builtin_no_grad },
  { { "ord", "ord(character)", "A character's Unicode number.", "ord('a')" }, ts_builtin_ord },
  { { "print", "print(*values, sep=' ')", "Writes the values as a line of text.",
      "print('mean', rand(100).mean())" },
    builtin_print },
  { { "range", "range(start, stop, step=1)", "The integers from start up to stop, without stop.",
      "[i * i for i in range(5)]" },
    builtin_range },
  { { "repr", "repr(x)", "A value as the console shows it.", "repr('a')" }, ts_builtin_repr },
  { { "reversed", "reversed(items)", "The items from last to first.", "reversed([1, 2, 3])" },
    builtin_reversed },
  { { "save", "save(path, x=None, **named)",
      "Writes one tensor, a dictionary of them or several by name, in the format of the path's "
      "extension.",
      "save('pair.npz', a=eye(3), b=ones(2))" },
    ts_builtin_save },
  { { "sorted", "sorted(items, key=None, reverse=False)", "A list of the items in order.",
      "sorted([3, 1, 2])" },
    builtin_sorted },
  { { "str", "str(x)", "A value as text.", "str(1.5)" }, builtin_str },
  { { "track", "track(**numbers)", "In a model, records numbers in the run's log by their names.",
      "track(spread=randn(9).std())" },
    ts_builtin_track },
  { { "tuple", "tuple(items=())", "A tuple of the items.", "tuple([1, 2])" }, builtin_tuple },
  { { "zip", "zip(*sequences)", "Tuples of the sequences' first items, second items and so on.",
      "zip([1, 2], 'ab')" },
    builtin_zip },
  { { "abs" }, builtin_abs },
  { { "all" }, builtin_all },
  { { "any" }, builtin_any },
  { { "map" }, builtin_map },
  { { "math.prod" }, builtin_prod },
  { { "max" }, builtin_max },
  { { "min" }, builtin_min },
  { { "pow" }, builtin_pow },
  { { "round" }, builtin_round },
  { { "sum" }, builtin_sum },
};

const TsBuiltin *
ts_builtin_find (const char *name)
{
  for (size_t i = 0; i < G_N_ELEMENTS (builtins); i++)
    if (g_str_equal (name, builtins[i].info.name))
      return &builtins[i];
  return NULL;
}

const TsBuiltinInfo *
ts_script_get_builtin (guint index)
{
  return index < G_N_ELEMENTS (builtins) && builtins[index].info.help ? &builtins[index].info
                                                                      : NULL;
}
