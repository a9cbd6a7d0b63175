#include "train/inspect/tracer-private.h"

#include "core/node.h"
#include "train/inspect/attention.h"
#include "train/inspect/masks.h"
#include "train/inspect/outline.h"

#include <math.h>

#define LARGEST_COPY (INT64_C (256) << 20)

typedef struct {
  char *name;
  TsTensor *tensor;
} NamedConstant;

struct TsTracer {
  GHashTable *names; /* TsNode to its name */
  GArray *constants; /* NamedConstant: the named tensors that have no node */
  GHashTable *calls; /* TsSite to its seconds, a double */
  TsDevice *device;
  int64_t clock;

  GArray *vertices;
  GArray *extras;             /* TsVertexExtras, one for each */
  GHashTable *vertex_of_node; /* holds the index plus one */
  GArray *constant_vertices;
};

static void
clear_vertex (gpointer data)
{
  TsVertex *vertex = data;

  g_free (vertex->name);
  g_free (vertex->numbers);
  g_free (vertex->inputs);
  g_clear_pointer (&vertex->script, g_ref_string_release);
  g_clear_pointer (&vertex->site, ts_site_unref);
  g_clear_pointer (&vertex->value, ts_tensor_unref);
  g_clear_pointer (&vertex->grad, ts_tensor_unref);
}

static void
clear_trace (gpointer data)
{
  TsTrace *trace = data;

  for (int i = 0; i < trace->n_vertices; i++) {
    clear_vertex (&trace->vertices[i]);
    g_clear_pointer (&trace->attention[i], ts_tensor_unref);
  }
  g_free (trace->attention);
  g_free (trace->vertices);
}

TsTrace *
ts_trace_ref (TsTrace *trace)
{
  return g_atomic_rc_box_acquire (trace);
}

void
ts_trace_unref (TsTrace *trace)
{
  g_atomic_rc_box_release_full (trace, clear_trace);
}

static void
clear_constant (gpointer data)
{
  NamedConstant *constant = data;

  g_free (constant->name);
  ts_tensor_unref (constant->tensor);
}

static void
clear_extras (gpointer data)
{
  g_clear_pointer (&((TsVertexExtras *) data)->constants, g_ptr_array_unref);
}

TsTracer *
ts_tracer_new (void)
{
  TsTracer *tracer = g_new0 (TsTracer, 1);

  tracer->names = g_hash_table_new_full (NULL, NULL, (GDestroyNotify) ts_node_unref, g_free);
  tracer->constants = g_array_new (FALSE, FALSE, sizeof (NamedConstant));
  g_array_set_clear_func (tracer->constants, clear_constant);
  tracer->calls = g_hash_table_new_full (NULL, NULL, (GDestroyNotify) ts_site_unref, g_free);
  tracer->vertices = g_array_new (FALSE, FALSE, sizeof (TsVertex));
  g_array_set_clear_func (tracer->vertices, clear_vertex);
  tracer->extras = g_array_new (FALSE, FALSE, sizeof (TsVertexExtras));
  g_array_set_clear_func (tracer->extras, clear_extras);
  tracer->vertex_of_node = g_hash_table_new (NULL, NULL);
  tracer->constant_vertices = g_array_new (FALSE, FALSE, sizeof (int));
  return tracer;
}

void
ts_tracer_free (TsTracer *tracer)
{
  g_hash_table_unref (tracer->names);
  g_array_unref (tracer->constants);
  g_hash_table_unref (tracer->calls);
  g_array_unref (tracer->vertices);
  g_array_unref (tracer->extras);
  g_hash_table_unref (tracer->vertex_of_node);
  g_array_unref (tracer->constant_vertices);
  g_free (tracer);
}

void
ts_tracer_name (TsTracer *tracer, const char *name, TsTensor *tensor)
{
  TsNode *node = ts_tensor_get_node (tensor);

  if (!node)
    g_array_append_vals (tracer->constants,
                         &(NamedConstant){ g_strdup (name), ts_tensor_ref (tensor) }, 1);
  else if (!g_hash_table_contains (tracer->names, node))
    g_hash_table_insert (tracer->names, ts_node_ref (node), g_strdup (name));
}

static void
hear_assignment (const char *name, TsTensor *tensor, gpointer tracer)
{
  ts_tracer_name (tracer, name, tensor);
}

static void
hear_operation (TsSite *site, TsValue *const *args, int n_args, TsValue *result, gpointer data)
{
  TsTracer *tracer = data;
  double *seconds = g_new (double, 1);

  /* A device that fails here fails again when the values are read. */
  ts_device_wait (tracer->device, NULL);
  *seconds = (double) (g_get_monotonic_time () - tracer->clock) / G_USEC_PER_SEC;
  g_hash_table_replace (tracer->calls, ts_site_ref (site), seconds);
  tracer->clock = g_get_monotonic_time ();
}

void
ts_tracer_listen (TsTracer *tracer, TsScript *script, TsDevice *device)
{
  static const TsScriptHooks hooks = { .operation = hear_operation, .assignment = hear_assignment };

  ts_device_wait (device, NULL);
  tracer->device = device;
  tracer->clock = g_get_monotonic_time ();
  ts_script_set_hooks (script, &hooks, tracer);
}

int
ts_tracer_find_vertex (TsTracer *tracer, TsNode *node)
{
  return GPOINTER_TO_INT (g_hash_table_lookup (tracer->vertex_of_node, node)) - 1;
}

static bool
same_view (const TsTensor *a, const TsTensor *b)
{
  return ts_tensor_shares_storage (a, b) && a->offset == b->offset && a->dtype == b->dtype
         && ts_ints_equal (ts_tensor_get_shape (a), ts_tensor_get_shape (b))
         && memcmp (a->strides, b->strides, a->rank * sizeof *a->strides) == 0;
}

static const char *
find_constant_name (const TsTracer *tracer, const TsTensor *tensor)
{
  for (guint i = 0; i < tracer->constants->len; i++)
    if (same_view (g_array_index (tracer->constants, NamedConstant, i).tensor, tensor))
      return g_array_index (tracer->constants, NamedConstant, i).name;
  return NULL;
}

static int
add_vertex (TsTracer *tracer, TsVertex vertex)
{
  vertex.site = vertex.site ? ts_site_ref (vertex.site) : NULL;
  vertex.value = vertex.value ? ts_tensor_ref (vertex.value) : NULL;
  vertex.grad = vertex.grad ? ts_tensor_ref (vertex.grad) : NULL;
  vertex.bytes = vertex.value ? ts_tensor_count_bytes (vertex.value) : 0;
  for (int i = 0; i < vertex.n_inputs && vertex.value; i++) {
    TsTensor *input = g_array_index (tracer->vertices, TsVertex, vertex.inputs[i]).value;
    if (input && ts_tensor_shares_storage (input, vertex.value))
      vertex.bytes = 0;
  }
  g_array_append_val (tracer->vertices, vertex);
  g_array_append_vals (tracer->extras,
                       &(TsVertexExtras){ .storage = vertex.value ? vertex.value->storage : NULL },
                       1);
  return (int) tracer->vertices->len - 1;
}

static int
add_constant (TsTracer *tracer, TsTensor *tensor)
{
  for (guint i = 0; i < tracer->constant_vertices->len; i++) {
    int index = g_array_index (tracer->constant_vertices, int, i);
    if (same_view (g_array_index (tracer->vertices, TsVertex, index).value, tensor))
      return index;
  }

  int index =
      add_vertex (tracer, (TsVertex){ .name = g_strdup (find_constant_name (tracer, tensor)),
                                      .value = tensor,
                                      .seconds = NAN });
  g_array_append_val (tracer->constant_vertices, index);
  return index;
}

static TsVertex
describe_node (TsTracer *tracer, TsNode *node)
{
  return (TsVertex){ .name = g_strdup (g_hash_table_lookup (tracer->names, node)),
                     .site = ts_node_get_site (node),
                     .value = ts_node_get_value (node),
                     .grad = ts_node_get_grad (node),
                     .requires_grad = ts_node_get_requires_grad (node),
                     .seconds = NAN };
}

static int
add_leaf (TsTracer *tracer, TsNode *node)
{
  int index = ts_tracer_find_vertex (tracer, node);

  if (index < 0) {
    TsVertex vertex = describe_node (tracer, node);
    vertex.kind = vertex.requires_grad ? TS_VERTEX_PARAMETER : TS_VERTEX_INPUT;
    index = add_vertex (tracer, vertex);
    g_array_index (tracer->extras, TsVertexExtras, index).node = node;
    g_hash_table_insert (tracer->vertex_of_node, node, GINT_TO_POINTER (index + 1));
  }
  return index;
}

static void
add_input (GArray *inputs, int index)
{
  guint place = 0;

  while (place < inputs->len && g_array_index (inputs, int, place) < index)
    place++;
  if (place == inputs->len || g_array_index (inputs, int, place) != index)
    g_array_insert_val (inputs, place, index);
}

static void
append_number (GString *numbers, TsTensor *tensor)
{
  double value;
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (ts_tensor_read_into (tensor, TS_FLOAT64, &value, 0, 1, NULL) == 1)
    g_string_append_printf (numbers, "%s%s", numbers->len ? ", " : "",
                            g_ascii_formatd (text, sizeof text, "%.4g", value));
}

/* An operation in place starts from a copy, which is the value that it then overwrites. */
static void
recover_value (TsTracer *tracer, const TsNode *copy)
{
  const TsEdge *edge = &copy->inputs[0];
  TsVertex *v =
      &g_array_index (tracer->vertices, TsVertex, ts_tracer_find_vertex (tracer, edge->parent));

  if (v->overwritten && v->value == edge->parent->value && edge->version == edge->parent->version
      && copy->value && !ts_node_value_changed (copy)) {
    ts_tensor_unref (v->value);
    v->value = ts_tensor_ref (copy->value);
    v->overwritten = false;
  }
}

/* `result` and the nodes behind it that are no results themselves become one vertex. A composed
 * operation's own numbers are left out, and so are its constants where all others have names. */
static void
add_operation (TsTracer *tracer, TsNode *result, GHashTable *results)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) numbers = g_string_new (NULL);
  g_autoptr (GArray) inputs = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GPtrArray) constants =
      g_ptr_array_new_with_free_func ((GDestroyNotify) ts_tensor_unref);

  g_ptr_array_add (parts, result);
  for (guint p = 0; p < parts->len; p++)
    for (int i = 0; i < ts_node_get_n_inputs (parts->pdata[p]); i++) {
      TsNode *parent = ts_node_get_parent (parts->pdata[p], i);
      if (parent && !ts_node_is_leaf (parent) && !g_hash_table_contains (results, parent)
          && g_hash_table_add (seen, parent))
        g_ptr_array_add (parts, parent);
    }

  TsSite *site = ts_node_get_site (result);
  const double *seconds = site ? g_hash_table_lookup (tracer->calls, site) : NULL;
  bool is_plain = parts->len == 1
                  && (!site || g_str_has_prefix (site->operation, ts_node_get_operation (result)));

  for (guint p = parts->len; p-- > 0;)
    for (int i = 0; i < ts_node_get_n_inputs (parts->pdata[p]); i++) {
      TsNode *node = parts->pdata[p], *parent = ts_node_get_parent (node, i);
      TsTensor *input = ts_node_get_input (node, i);
      guint n_before = inputs->len;

      if (parent && g_hash_table_contains (results, parent)
          && g_str_equal (node->operation, "clone"))
        recover_value (tracer, node);
      if (parent && ts_node_is_leaf (parent))
        add_input (inputs, add_leaf (tracer, parent));
      else if (parent && g_hash_table_contains (results, parent))
        add_input (inputs, ts_tracer_find_vertex (tracer, parent));
      else if (input && ts_node_input_is_number (node, i) && is_plain)
        append_number (numbers, input);
      else if (input && !parent && !ts_node_input_is_number (node, i)
               && (is_plain || find_constant_name (tracer, input)
                   || (!seconds && ts_tensor_get_numel (input) > 1)))
        add_input (inputs, add_constant (tracer, input));
      if (input && !parent && inputs->len == n_before && !find_constant_name (tracer, input))
        g_ptr_array_add (constants, ts_tensor_ref (input));
    }

  TsVertex vertex = describe_node (tracer, result);

  vertex.kind = TS_VERTEX_OPERATION;
  vertex.operation = vertex.site ? vertex.site->operation : ts_node_get_operation (result);
  if (g_str_has_prefix (vertex.operation, "Tensor."))
    vertex.operation += strlen ("Tensor.");
  vertex.numbers = numbers->len ? g_strdup (numbers->str) : NULL;
  vertex.overwritten = ts_node_value_changed (result);
  vertex.seconds = seconds ? *seconds : NAN;
  vertex.n_inputs = (int) inputs->len;
  vertex.inputs = g_array_steal (inputs, NULL);

  int index = add_vertex (tracer, vertex);
  g_array_index (tracer->extras, TsVertexExtras, index).constants = g_steal_pointer (&constants);
  g_array_index (tracer->extras, TsVertexExtras, index).node = result;
  for (guint p = 0; p < parts->len; p++)
    g_hash_table_insert (tracer->vertex_of_node, parts->pdata[p], GINT_TO_POINTER (index + 1));
}

static int
compare_serials (gconstpointer a, gconstpointer b)
{
  uint64_t left = ts_node_get_serial (a), right = ts_node_get_serial (b);

  return (left > right) - (left < right);
}

/* A node is a result if another call uses it, or if it has a name. */
static void
add_graph (TsTracer *tracer, TsNode *root)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) results = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();

  g_ptr_array_add (nodes, root);
  g_hash_table_add (results, root);
  for (guint n = 0; n < nodes->len; n++)
    for (int i = 0; i < ts_node_get_n_inputs (nodes->pdata[n]); i++) {
      TsNode *parent = ts_node_get_parent (nodes->pdata[n], i);
      TsSite *site = ts_node_get_site (nodes->pdata[n]);

      if (!parent || ts_node_is_leaf (parent))
        continue;
      if (!site || site != ts_node_get_site (parent)
          || g_hash_table_contains (tracer->names, parent))
        g_hash_table_add (results, parent);
      if (g_hash_table_add (seen, parent))
        g_ptr_array_add (nodes, parent);
    }

  g_autoptr (GList) order = g_list_sort (g_hash_table_get_keys (results), compare_serials);
  for (GList *item = order; item; item = item->next)
    add_operation (tracer, item->data, results);
}

static bool
take_snapshot (TsTensor **tensor, TsSurvey *survey, GError **error)
{
  if (!*tensor || ts_tensor_count_bytes (*tensor) > LARGEST_COPY)
    return true;

  TsTensor *copy = ts_tensor_dup_to_host (*tensor, error);
  ts_tensor_unref (*tensor);
  *tensor = copy;
  return copy && ts_survey_tensor (copy, survey, error);
}

TsTrace *
ts_tracer_build (TsTracer *tracer, TsTensor *root)
{
  TsTrace *trace = g_atomic_rc_box_new0 (TsTrace);
  TsNode *node = ts_tensor_get_node (root);

  if (!node)
    add_constant (tracer, root);
  else if (ts_node_is_leaf (node))
    add_leaf (tracer, node);
  else
    add_graph (tracer, node);
  trace->n_vertices = (int) tracer->vertices->len;
  trace->vertices = g_array_steal (tracer->vertices, NULL);
  trace->attention = g_new0 (TsTensor *, trace->n_vertices);
  return trace;
}

TsNode *
ts_tracer_get_node (TsTracer *tracer, int vertex)
{
  return g_array_index (tracer->extras, TsVertexExtras, vertex).node;
}

void
ts_tracer_mark_masks (TsTracer *tracer, TsTrace *trace, const char *const *names, guint n_batch)
{
  ts_trace_mark_masks (trace, (TsVertexExtras *) tracer->extras->data, names, n_batch);
}

static void
add_attentions (TsTracer *tracer, TsTrace *trace, TsTensor *root)
{
  g_autoptr (GPtrArray) nodes = ts_list_attentions (root);

  for (guint i = 0; i < nodes->len; i++) {
    g_autoptr (TsScope) s = ts_scope_new (NULL);
    g_autoptr (TsTensor) outline = ts_attention_dup_outline (nodes->pdata[i]);
    int vertex = ts_tracer_find_vertex (tracer, nodes->pdata[i]);

    ts_scope_set_flags (s, TS_SCOPE_NO_GRAD);
    TsTensor *weights = vertex >= 0 && ts_tensor_count_bytes (outline) <= LARGEST_COPY
                            ? ts_attention_weigh (s, nodes->pdata[i])
                            : NULL;
    if (weights && !trace->attention[vertex])
      trace->attention[vertex] = ts_tensor_dup_to_host (weights, NULL);
    ts_scope_check (s, NULL);
  }
}

TsTrace *
ts_tracer_finish (TsTracer *tracer, TsTensor *root, GCancellable *cancellable, GError **error)
{
  g_autoptr (TsTrace) trace = ts_tracer_build (tracer, root);

  add_attentions (tracer, trace, root);
  for (TsVertex *v = trace->vertices; v < trace->vertices + trace->n_vertices; v++) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error)
        || !take_snapshot (&v->value, &v->value_survey, error)
        || !take_snapshot (&v->grad, &v->grad_survey, error))
      return NULL;
  }
  ts_tracer_mark_masks (tracer, trace, (const char *[]){ "x", "y" }, 2);
  return g_steal_pointer (&trace);
}
