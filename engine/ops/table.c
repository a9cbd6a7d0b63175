#include "ops/signature.h"

#include <string.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's names for the section's ends */
extern const TsOp *const __start_ts_ops[], *const __stop_ts_ops[];

typedef struct {
  GPtrArray *sorted;
  GHashTable *functions, *methods;
} Table;

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return g_ascii_strcasecmp ((*(const TsOp *const *) a)->name, (*(const TsOp *const *) b)->name);
}

static void
add_op (Table *table, TsOp *op)
{
  const char *dot = strchr (op->name, '.');

  if (!dot && !g_hash_table_insert (table->functions, (gpointer) op->name, op))
    g_error ("two operations are called %s", op->name);
  if (dot || !g_hash_table_contains (table->methods, op->name))
    g_hash_table_insert (table->methods, (gpointer) (dot ? dot + 1 : op->name), op);
}

static const Table *
get_table (void)
{
  static Table table;
  static GPtrArray *all; /* holds every copy, listed or not */
  static gsize ready;

  if (g_once_init_enter (&ready)) {
    all = g_ptr_array_new ();
    table.sorted = g_ptr_array_new ();
    table.functions = g_hash_table_new (g_str_hash, g_str_equal);
    table.methods = g_hash_table_new (g_str_hash, g_str_equal);
    for (const TsOp *const *entry = __start_ts_ops; entry < __stop_ts_ops; entry++) {
      TsOp *op = g_memdup2 (*entry, sizeof (TsOp));

      g_ptr_array_add (table.sorted, op);
      add_op (&table, op);
      if (op->has_in_place) {
        op = g_memdup2 (op, sizeof (TsOp));
        op->name = g_strconcat (op->name, "_", NULL);
        op->has_in_place = false;
        op->is_in_place = true;
        g_ptr_array_add (all, op);
        add_op (&table, op);
      }
    }
    g_ptr_array_sort (table.sorted, compare_names);
    g_ptr_array_add (table.sorted, NULL);
    g_once_init_leave (&ready, 1);
  }
  return &table;
}

const TsOp *const *
ts_op_list (void)
{
  return (const TsOp *const *) get_table ()->sorted->pdata;
}

const TsOp *
ts_op_find (const char *name)
{
  return g_hash_table_lookup (get_table ()->functions, name);
}

const TsOp *
ts_op_find_method (const char *name)
{
  return g_hash_table_lookup (get_table ()->methods, name);
}

static TsValue *
parse_default (const char *text)
{
  if (g_str_equal (text, "None"))
    return ts_value_new_none ();
  if (g_str_equal (text, "True") || g_str_equal (text, "False"))
    return ts_value_new_bool (text[0] == 'T');
  if (text[0] == '\'')
    return ts_value_take_string (g_strndup (text + 1, strlen (text) - 2));
  if (strpbrk (text, ".e"))
    return ts_value_new_float (g_ascii_strtod (text, NULL));
  return ts_value_new_int (g_ascii_strtoll (text, NULL, 10));
}

static TsSignature *
parse_signature (const TsOp *op)
{
  TsSignature *signature = g_new0 (TsSignature, 1);
  g_auto (GStrv) parts = g_strsplit (op->parameters, ", ", -1);
  GString *text = g_string_new (op->name);

  g_string_append_c (text, '(');
  for (char **part = parts; *part; part++) {
    char *colon = strchr (*part, ':'), *equals = strchr (*part, '=');

    g_assert (colon && signature->n_parameters < TS_MAX_PARAMETERS);
    *colon = '\0';
    signature->parameters[signature->n_parameters++] = (TsParameter){
      .name = g_intern_string (*part + (**part == '*')),
      .type = colon[1],
      .optional = colon[2] == '?' || g_strcmp0 (equals, "=None") == 0,
      .variadic = **part == '*',
      .fallback = equals ? parse_default (equals + 1) : NULL,
    };
    g_string_append_printf (text, "%s%s%s", part == parts ? "" : ", ", *part, equals ? equals : "");
  }
  g_string_append_c (text, ')');
  signature->text = g_string_free (text, FALSE);
  return signature;
}

const TsSignature *
ts_op_get_parameters (const TsOp *op)
{
  TsSignature **signature = &((TsOp *) op)->signature;

  if (g_once_init_enter (signature))
    g_once_init_leave (signature, parse_signature (op));
  return *signature;
}

const char *
ts_op_get_name (const TsOp *op)
{
  return op->name;
}

const char *
ts_op_get_family (const TsOp *op)
{
  return op->family;
}

const char *
ts_op_get_signature (const TsOp *op)
{
  return ts_op_get_parameters (op)->text;
}

const char *
ts_op_get_help (const TsOp *op)
{
  return op->help;
}

const char *
ts_op_get_example (const TsOp *op)
{
  return op->example;
}

const char *
ts_op_get_origins (const TsOp *op)
{
  return op->origins;
}

bool
ts_op_has_in_place (const TsOp *op)
{
  return op->has_in_place;
}
