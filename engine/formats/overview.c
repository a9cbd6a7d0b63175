/* The tree of an overview's rows, and their totals. */
#include "formats/overview.h"

#include "formats/metadata.h"

#include <math.h>
#include <string.h>

#define MANY_TENSORS 10
#define MOST_DEPTH 16
#define NO_FIGURES ((TsFigures){ .rms = NAN, .min = NAN, .max = NAN })

static bool
holds_floats (const TsMember *member)
{
  return member->dtype != TS_DTYPE_AUTO
         && (ts_dtype_is_float (member->dtype) || ts_dtype_is_complex (member->dtype));
}

/* The positions along axes, single numbers and texts do not count. */
bool
ts_file_has_many_tensors (TsFile *file)
{
  bool is_stack = g_str_equal (ts_file_get_format_name (file), "stack");
  guint count = 0;

  for (guint i = 0; i < ts_file_get_n_members (file) && count < MANY_TENSORS; i++) {
    const TsMember *member = ts_file_get_member (file, i);
    const TsAxis *axis =
        member->shape.n > is_stack ? ts_file_get_axis (file, member, is_stack) : NULL;

    count += !member->problem && member->dtype != TS_DTYPE_AUTO && member->shape.n > is_stack
             && (!axis || g_strcmp0 (axis->coordinates, member->name) != 0);
  }
  return count == MANY_TENSORS;
}

static void
free_row (gpointer data)
{
  TsOverviewRow *row = data;

  g_clear_pointer (&row->children, g_ptr_array_unref);
  g_clear_pointer (&row->drift, g_array_unref);
  g_free (row->problem);
  g_free (row->name);
  g_free (row);
}

static TsOverviewRow *
add_row (TsOverviewRow *parent, char *name, const TsMember *member)
{
  TsOverviewRow *row = g_new (TsOverviewRow, 1);

  *row = (TsOverviewRow){ name, .member = member, .figures = NO_FIGURES,
                          .children = member ? NULL : g_ptr_array_new_with_free_func (free_row) };
  if (parent)
    g_ptr_array_add (parent->children, row);
  return row;
}

static TsOverviewRow *
find_module (TsOverviewRow *module, GHashTable *modules, const char *name)
{
  const char *end = name;

  for (int depth = 0; depth < MOST_DEPTH && *end && (end = strpbrk (end + 1, "./")) && end[1];
       depth++) {
    g_autofree char *prefix = g_strndup (name, end - name);
    TsOverviewRow *inner = g_hash_table_lookup (modules, prefix);

    if (!inner) {
      inner = add_row (module, g_steal_pointer (&prefix), NULL);
      g_hash_table_insert (modules, inner->name, inner);
    }
    module = inner;
  }
  return module;
}

/* A module of one row gives way to it. */
static void
finish_module (TsOverviewRow *module)
{
  bool is_mixed = false;

  for (guint i = 0; i < module->children->len; i++) {
    TsOverviewRow *row = module->children->pdata[i];

    while (row->children && row->children->len == 1) {
      module->children->pdata[i] = g_ptr_array_steal_index (row->children, 0);
      free_row (row);
      row = module->children->pdata[i];
    }
    row->parent = module;
    row->depth = module->depth + 1;
    row->label = row->name + (row->depth > 0 ? strlen (module->name) + 1 : 0);
    if (row->children)
      finish_module (row);
    module->size += row->size;
    module->n_tensors += row->n_tensors;
    if (row->member && !holds_floats (row->member))
      continue;
    is_mixed |=
        !row->type_name || (module->type_name && !g_str_equal (module->type_name, row->type_name));
    module->type_name = is_mixed ? NULL : row->type_name;
  }
}

static bool
is_running_statistic (const TsOverviewRow *row)
{
  return g_str_has_suffix (row->name, "running_mean")
         || g_str_has_suffix (row->name, "running_var");
}

static bool
is_of_optimiser (const TsOverviewRow *row)
{
  return g_regex_match_simple ("^[^./]*optim|^opt([_./]|$)|^state\\.[0-9]", row->name,
                               G_REGEX_CASELESS, 0);
}

/* PyTorch numbers the parameters in the model's order, if they are in one group. Only a perfect
 * match of all the shapes is believed. */
static void
name_moments (TsOverview *overview)
{
  g_autoptr (GRegex) moment =
      g_regex_new ("(^|\\.)state\\.[0-9]+\\.(exp_avg|momentum_buffer)$", 0, 0, NULL);
  g_autoptr (GVariant) attributes = ts_file_dup_attributes (overview->file, NULL);
  g_autoptr (GPtrArray) moments = g_ptr_array_new (), weights = g_ptr_array_new ();
  const char *name;
  GVariantIter iter;

  for (g_variant_iter_init (&iter, attributes); g_variant_iter_next (&iter, "{&sv}", &name, NULL);)
    if (strstr (name, "param_groups.1."))
      return;
  for (guint i = 0; i < overview->tensors->len; i++) {
    TsOverviewRow *row = overview->tensors->pdata[i];

    if (g_regex_match (moment, row->name, 0, NULL))
      g_ptr_array_add (moments, row);
    else if (holds_floats (row->member) && !is_running_statistic (row) && row->shape.n > 0
             && !strstr (row->name, "state."))
      g_ptr_array_add (weights, row);
  }
  for (guint i = 0; i < moments->len; i++) {
    TsOverviewRow *row = moments->pdata[i];
    g_autofree char *numbered = g_strdup_printf ("state.%u.", i);

    if (moments->len != weights->len || !strstr (row->name, numbered)
        || !ts_ints_equal (row->shape, ((TsOverviewRow *) weights->pdata[i])->shape))
      return;
  }
  for (guint i = 0; i < moments->len; i++) {
    TsOverviewRow *row = moments->pdata[i];

    row->weight = weights->pdata[i];
    if (strchr (row->label, '.'))
      continue;
    row->parent->weight = row->weight;
    for (guint k = 0; k < row->parent->children->len; k++)
      ((TsOverviewRow *) row->parent->children->pdata[k])->weight = row->weight;
  }
}

static int64_t *
number_files (TsFile *file, const TsMember *member)
{
  const TsAxis *axis = ts_file_get_axis (file, member, 0);
  g_autoptr (TsArray) listed = ts_file_read_coordinates (file, member, 0, NULL, NULL);
  int64_t count = member->shape.v[0], *numbers = g_new (int64_t, count);
  bool rises = true;

  for (int64_t i = 0; i < count; i++) {
    double number = axis->start + (double) i * axis->step;

    if (listed)
      ts_array_read_flat (listed, i, 1, TS_PART_REAL, &number);
    numbers[i] = (int64_t) number;
    rises &= i == 0 ? count > 1 : numbers[i] > numbers[i - 1];
  }
  for (int64_t i = 0; !rises && i < count; i++)
    numbers[i] = i + 1;
  return numbers;
}

TsOverview *
ts_overview_new (TsFile *file)
{
  TsOverview overview = { ts_file_ref (file), add_row (NULL, g_strdup (""), NULL),
                          g_ptr_array_new () };
  g_autoptr (GHashTable) modules = g_hash_table_new (g_str_hash, g_str_equal);
  bool is_stack = g_str_equal (ts_file_get_format_name (file), "stack");

  for (guint i = 0; i < ts_file_get_n_members (file); i++) {
    const TsMember *member = ts_file_get_member (file, i);
    TsOverviewRow *row = add_row (find_module (overview.root, modules, member->name),
                                  g_strdup (member->name), member);

    row->type_name = member->type_name;
    row->shape = member->shape;
    if (is_stack && !member->problem) {
      overview.n_files = member->shape.v[0];
      overview.numbers = overview.numbers ?: number_files (file, member);
      row->shape = (TsInts){ member->shape.v + 1, member->shape.n - 1 };
    }
    row->size = row->n_tensors = 1;
    for (int axis = 0; axis < row->shape.n; axis++)
      row->size *= (double) row->shape.v[axis];
    g_ptr_array_add (overview.tensors, row);
  }
  overview.root->depth = -1;
  overview.root->label = "";
  finish_module (overview.root);
  name_moments (&overview);
  return g_memdup2 (&overview, sizeof overview);
}

void
ts_overview_free (TsOverview *overview)
{
  g_ptr_array_unref (overview->tensors);
  free_row (overview->root);
  ts_file_unref (overview->file);
  g_free (overview->numbers);
  g_free (overview);
}

static void
add_spread (TsFigures *total, const TsFigures *part)
{
  double share = (double) part->n_finite / (double) (total->n_finite + part->n_finite);

  total->rms =
      total->n_finite ? hypot (total->rms * sqrt (1 - share), part->rms * sqrt (share)) : part->rms;
  total->min = fmin (total->min, part->min);
  total->max = fmax (total->max, part->max);
  total->n_finite += part->n_finite;
}

/* An optimiser's count of steps is a lone float, and no more a weight than an integer is. */
void
ts_overview_row_set_figures (TsOverviewRow *row, const TsFigures *figures, const char *problem)
{
  row->figures = *figures;
  row->problem = g_strdup (problem);
  row->n_measured = 1;
  for (TsOverviewRow *module = row->parent; module; module = module->parent) {
    module->n_measured++;
    module->figures.count += figures->count;
    module->figures.zeros += figures->zeros;
    module->figures.bad += figures->bad;
    if (figures->n_finite > 0 && holds_floats (row->member) && row->shape.n > 0)
      add_spread (&module->figures, figures);
  }
}

static void
forget_figures (TsOverviewRow *row)
{
  row->figures = NO_FIGURES;
  row->n_measured = 0;
  g_clear_pointer (&row->problem, g_free);
  for (guint i = 0; row->children && i < row->children->len; i++)
    forget_figures (row->children->pdata[i]);
}

void
ts_overview_forget_figures (TsOverview *overview)
{
  forget_figures (overview->root);
}

void
ts_overview_row_set_drift (TsOverviewRow *row, const GArray *drift)
{
  bool counts = !is_running_statistic (row) && row->shape.n > 0;

  for (; row; row = counts ? row->parent : NULL) {
    if (!row->drift)
      row->drift = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (TsDrift)), drift->len);
    for (guint i = 0; i < drift->len; i++) {
      TsDrift *total = &g_array_index (row->drift, TsDrift, i);

      total->values += g_array_index (drift, TsDrift, i).values;
      total->from_first += g_array_index (drift, TsDrift, i).from_first;
      total->from_previous += g_array_index (drift, TsDrift, i).from_previous;
    }
  }
}

double
ts_overview_row_get_drift (const TsOverviewRow *row, int64_t place, TsDriftKind kind)
{
  if (!row->drift || place < 0 || place >= row->drift->len)
    return NAN;

  const TsDrift *all = (const TsDrift *) row->drift->data;
  double squared = kind == TS_DRIFT_NORM ? all[place].values
                   : kind == TS_DRIFT_FROM_FIRST
                       ? all[place].from_first / all[0].values
                       : all[place].from_previous / all[MAX (place - 1, 0)].values;
  return isfinite (squared) ? sqrt (squared) : NAN;
}

/* A module with most of the tensors is more than a layer. */
static void
add_layers (GPtrArray *layers, TsOverviewRow *row, guint n_tensors)
{
  if (!row->children || 2 * row->n_tensors <= n_tensors) {
    g_ptr_array_add (layers, row);
    return;
  }
  for (guint i = 0; i < row->children->len; i++)
    add_layers (layers, row->children->pdata[i], n_tensors);
}

GPtrArray *
ts_overview_list_layers (TsOverview *overview)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  GPtrArray *layers = g_ptr_array_new (), *all = overview->root->children;
  guint n_tensors = 0;

  for (guint i = 0; i < all->len; i++)
    if (!is_of_optimiser (all->pdata[i])) {
      g_ptr_array_add (parts, all->pdata[i]);
      n_tensors += ((TsOverviewRow *) all->pdata[i])->n_tensors;
    }
  if (parts->len == 0)
    add_layers (layers, overview->root, overview->root->n_tensors);
  for (guint i = 0; i < parts->len; i++)
    add_layers (layers, parts->pdata[i], n_tensors);
  return layers;
}

const char *const *
ts_overview_get_keys (void)
{
  static const char *const keys[] = { "name", "dtype", "size", "rms",   "min",
                                      "max",  "zeros", "bad",  "drift", NULL };

  return keys;
}

double
ts_overview_row_get_number (const TsOverviewRow *row, const char *key, int64_t place)
{
  const TsFigures *figures = &row->figures;

  if (g_str_equal (key, "size"))
    return row->size;
  if (g_str_equal (key, "drift"))
    return ts_overview_row_get_drift (row, place, TS_DRIFT_FROM_FIRST);
  if (row->n_measured < row->n_tensors || figures->count == 0)
    return NAN;
  return g_str_equal (key, "rms")     ? figures->rms
         : g_str_equal (key, "min")   ? figures->min
         : g_str_equal (key, "max")   ? figures->max
         : g_str_equal (key, "zeros") ? (double) figures->zeros / (double) figures->count
         : g_str_equal (key, "bad")   ? (double) figures->bad
                                      : NAN;
}

typedef struct {
  const char *key;
  int sign;
  int64_t place;
} Order;

static int
compare_rows (gconstpointer first, gconstpointer second, gpointer data)
{
  const TsOverviewRow *a = *(TsOverviewRow *const *) first, *b = *(TsOverviewRow *const *) second;
  const Order *order = data;

  if (g_str_equal (order->key, "name"))
    return order->sign * strverscmp (a->name, b->name);
  if (g_str_equal (order->key, "dtype"))
    return order->sign * g_strcmp0 (a->type_name, b->type_name);

  double x = ts_overview_row_get_number (a, order->key, order->place);
  double y = ts_overview_row_get_number (b, order->key, order->place);
  return isnan (x) || isnan (y) ? !!isnan (x) - !!isnan (y) : order->sign * ((x > y) - (x < y));
}

void
ts_overview_sort (GPtrArray *rows, const char *key, bool is_falling, int64_t place)
{
  g_ptr_array_sort_with_data (rows, compare_rows, &(Order){ key, is_falling ? -1 : 1, place });
}
