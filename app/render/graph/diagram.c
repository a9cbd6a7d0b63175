#include "render/graph/diagram.h"

#include "render/array/thumbnail.h"

#include <math.h>

#define SMALL_TRACE 40
#define FRAME_TITLE_HEIGHT 24

char *
ts_graph_describe_shape (const TsTensor *tensor)
{
  GString *text = g_string_new (!tensor ? "" : tensor->rank ? NULL : "scalar");

  for (int axis = 0; tensor && axis < tensor->rank; axis++)
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT, axis ? "×" : "", tensor->shape[axis]);
  return g_string_free (text, FALSE);
}

/* Shortens `call` to the innermost call that holds `other` too. */
static void
keep_shared_call (char *call, const char *other)
{
  size_t shared = 0;

  for (size_t i = 0;; i++) {
    if ((call[i] == '/' || !call[i]) && (other[i] == '/' || !other[i]))
      shared = i;
    if (!call[i] || call[i] != other[i])
      break;
  }
  call[shared] = '\0';
}

/* A training step is all within forward() and loss(), so frames round those would only take room.
 */
static char *
dup_call (const TsVertex *v)
{
  const char *call = v->kind == TS_VERTEX_OPERATION && v->site ? v->site->call : "";

  if (g_str_equal (call, "forward") || g_str_equal (call, "loss"))
    return g_strdup ("");
  if (g_str_has_prefix (call, "loss/"))
    return g_strconcat ("loss: ", strchr (call, '/') + 1, NULL);
  return g_strdup (g_str_has_prefix (call, "forward/") ? strchr (call, '/') + 1 : call);
}

/* An operation lies in the call that made it. A parameter or a constant lies where it is used. */
static GPtrArray *
find_calls (const TsTrace *trace)
{
  GPtrArray *calls = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_set_size (calls, trace->n_vertices);
  for (int i = trace->n_vertices; i-- > 0;) {
    const TsVertex *v = &trace->vertices[i];

    if (!calls->pdata[i])
      calls->pdata[i] = dup_call (v);
    for (int k = 0; k < v->n_inputs; k++) {
      char **input = (char **) &calls->pdata[v->inputs[k]];

      if (trace->vertices[v->inputs[k]].kind == TS_VERTEX_OPERATION)
        continue;
      if (*input)
        keep_shared_call (*input, calls->pdata[i]);
      else
        *input = g_strdup (calls->pdata[i]);
    }
  }
  return calls;
}

/* The innermost call that holds nearly all of the graph. Folding it would leave nothing to see. */
static char *
find_main_call (const GPtrArray *calls)
{
  char *call = g_strdup (calls->pdata[calls->len / 2]);

  keep_shared_call (call, calls->pdata[calls->len / 5]);
  keep_shared_call (call, calls->pdata[calls->len * 4 / 5]);
  return call;
}

static bool
is_folded (const TsTrace *trace, const TsGraphOptions *options, const char *main_call,
           const char *call)
{
  bool by_default = !options->unfold_all && trace->n_vertices > SMALL_TRACE
                    && !g_str_has_prefix (main_call, call);

  return by_default != (options->toggled && g_strv_contains (options->toggled, call));
}

/* Cuts `call` down to its outermost part that is folded, if there is one. */
static bool
cut_at_fold (const TsTrace *trace, const TsGraphOptions *options, const char *main_call, char *call)
{
  for (char *end = call; *call; end++) {
    char letter = *end;

    if (letter && letter != '/')
      continue;
    *end = '\0';
    if (is_folded (trace, options, main_call, call))
      return true;
    *end = letter;
    if (!letter)
      break;
  }
  return false;
}

static const char *
get_last_part (const char *call)
{
  return strrchr (call, '/') ? strrchr (call, '/') + 1 : call;
}

/* A name within a module, as "weight" within "layer1.0.conv1"; any other as it is. A number keeps
 * the part before it. */
static const char *
shorten (const char *name, const char *call, size_t call_length)
{
  const char *module = call + call_length;

  while (module > call && module[-1] != '/')
    module--;

  size_t length = call + call_length - module;
  if (length == 0 || strncmp (name, module, length) != 0 || name[length] != '.')
    return name;
  if (!g_ascii_isdigit (name[length + 1]))
    return name + length + 1;
  while (length > 0 && name[length - 1] != '.')
    length--;
  return name + length;
}

static const char *
name_call (const char *call)
{
  const char *last = get_last_part (call);

  return last > call ? shorten (last, call, last - 1 - call) : last;
}

static double
add_figures (double total, double more)
{
  return isnan (total) ? more : isnan (more) ? total : total + more;
}

static void
absorb (TsBox *box, const TsVertex *v)
{
  box->n_operations += v->kind == TS_VERTEX_OPERATION;
  box->gradient = fmax (box->gradient, v->grad_survey.count ? v->grad_survey.rms : NAN);
  box->seconds = add_figures (box->seconds, v->seconds);
  box->bytes += (double) v->bytes;
  box->value_nan |= v->value_survey.n_nan > 0;
  box->value_inf |= v->value_survey.n_inf > 0 && !v->deliberate;
  box->grad_bad |= !ts_survey_is_finite (&v->grad_survey);
}

static void
label_box (TsBox *box, const TsVertex *v)
{
  const char *name = v->name ? shorten (v->name, box->call, strlen (box->call)) : NULL;

  if (box->folded)
    box->title = g_strdup (name_call (box->call));
  else if (v->kind == TS_VERTEX_OPERATION)
    box->title = g_strjoin (" ", v->operation, v->numbers, NULL);
  else
    box->title = g_strdup (name ?: v->kind == TS_VERTEX_PARAMETER ? "leaf" : "input");

  /* The frame already says which call a local is of. */
  if (name && !box->folded && strstr (name, "]."))
    name = strstr (name, "].") + 2;
  if (box->folded ? !g_str_has_suffix (box->call, "]")
                  : g_strcmp0 (name, get_last_part (box->call)) == 0)
    name = NULL;
  box->name = v->kind == TS_VERTEX_OPERATION ? g_strdup (name) : NULL;
  box->shape = ts_graph_describe_shape (v->value);
}

/* Going backwards makes a folded call's box where its last vertex is. */
static void
add_boxes (TsDiagram *diagram, const TsGraphOptions *options)
{
  const TsTrace *trace = diagram->trace;
  g_autoptr (GPtrArray) calls = find_calls (trace);
  g_autofree char *main_call = find_main_call (calls);
  g_autoptr (GHashTable) box_of_call = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) reversed = g_array_new (FALSE, FALSE, sizeof (TsBox));

  for (int i = trace->n_vertices; i-- > 0;) {
    char *call = calls->pdata[i];
    bool folded = cut_at_fold (trace, options, main_call, call);
    int index = folded ? GPOINTER_TO_INT (g_hash_table_lookup (box_of_call, call)) - 1 : -1;

    if (index < 0) {
      TsBox box = { i, .call = g_strdup (call), .folded = folded, .gradient = NAN, .seconds = NAN };
      label_box (&box, &trace->vertices[i]);
      index = (int) reversed->len;
      g_array_append_val (reversed, box);
    }
    if (folded)
      g_hash_table_insert (box_of_call, call, GINT_TO_POINTER (index + 1));
    g_array_index (reversed, TsBox, index).first_vertex = i;
    absorb (&g_array_index (reversed, TsBox, index), &trace->vertices[i]);
    diagram->box_of_vertex[i] = index;
  }

  for (guint i = reversed->len; i-- > 0;)
    g_array_append_val (diagram->boxes, g_array_index (reversed, TsBox, i));
  for (int i = 0; i < trace->n_vertices; i++)
    diagram->box_of_vertex[i] = (int) reversed->len - 1 - diagram->box_of_vertex[i];
}

static void
add_links (TsDiagram *diagram)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (int i = 0; i < diagram->trace->n_vertices; i++)
    for (int k = 0; k < diagram->trace->vertices[i].n_inputs; k++) {
      TsLink link = { diagram->box_of_vertex[diagram->trace->vertices[i].inputs[k]],
                      diagram->box_of_vertex[i] };

      if (link.from != link.to
          && g_hash_table_add (seen, GINT_TO_POINTER (link.from * TS_MOST_BOXES + link.to))) {
        link.points = g_array_new (FALSE, FALSE, sizeof (double));
        g_array_append_val (diagram->links, link);
      }
    }
}

static void
add_frames (TsDiagram *diagram)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < diagram->boxes->len; i++) {
    const TsBox *box = ts_diagram_get_box (diagram, (int) i);
    size_t length = strlen (box->call);

    for (size_t end = 1; end <= length; end++) {
      if (end < length ? box->call[end] != '/' : box->folded)
        continue;

      g_autofree char *call = g_strndup (box->call, end);
      if (!g_hash_table_contains (seen, call)) {
        TsCallFrame frame = { call, get_last_part (call) };
        g_hash_table_add (seen, g_steal_pointer (&call));
        g_array_append_val (diagram->frames, frame);
      }
    }
  }
}

static bool
add_thumbnails (TsDiagram *diagram, bool dark, GCancellable *cancellable, GError **error)
{
  for (guint i = 0; i < diagram->boxes->len; i++) {
    TsBox *box = ts_diagram_get_box (diagram, (int) i);
    const TsVertex *v = &diagram->trace->vertices[box->vertex];

    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return false;
    if (v->value_survey.count < 2)
      continue;

    /* A batch is shown by its first sample, where that is a picture of its own. */
    TsTensor *values =
        ts_tensor_is_outline (v->value) ? ts_outline_get_glimpse (v->value) : v->value;
    g_autoptr (TsArray) all = values ? ts_array_new_sharing_tensor (values, NULL) : NULL;
    g_autoptr (TsArray) shown = !all            ? NULL
                                : all->rank > 2 ? ts_array_select (all, 0, 0)
                                                : ts_array_ref (all);
    if (shown)
      box->thumbnail =
          ts_thumbnail_new (shown, NULL, 2 * TS_THUMBNAIL_SIZE, 2 * TS_THUMBNAIL_SIZE, dark);
  }
  return true;
}

static void
clear_box (gpointer data)
{
  TsBox *box = data;

  g_free (box->call);
  g_free (box->title);
  g_free (box->name);
  g_free (box->shape);
  cairo_surface_destroy (box->thumbnail);
}

static void
clear_link (gpointer link)
{
  g_array_unref (((TsLink *) link)->points);
}

static void
clear_frame (gpointer frame)
{
  g_free (((TsCallFrame *) frame)->call);
}

static GArray *
new_array (guint element_size, GDestroyNotify clear)
{
  GArray *array = g_array_new (FALSE, FALSE, element_size);

  g_array_set_clear_func (array, clear);
  return array;
}

TsDiagram *
ts_diagram_new (TsTrace *trace, const TsGraphOptions *options, GCancellable *cancellable,
                GError **error)
{
  g_autoptr (TsDiagram) diagram = g_atomic_rc_box_new0 (TsDiagram);

  *diagram =
      (TsDiagram){ ts_trace_ref (trace), new_array (sizeof (TsBox), clear_box),
                   new_array (sizeof (TsLink), clear_link),
                   new_array (sizeof (TsCallFrame), clear_frame), g_new (int, trace->n_vertices) };
  add_boxes (diagram, options);
  if (diagram->boxes->len > TS_MOST_BOXES) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 "the graph has %u nodes, and %d can be drawn: move repeated work into a function, "
                 "whose calls fold",
                 diagram->boxes->len, TS_MOST_BOXES);
    return NULL;
  }
  add_links (diagram);
  add_frames (diagram);
  if (!ts_diagram_lay_out (diagram, error)
      || !add_thumbnails (diagram, options->dark, cancellable, error))
    return NULL;
  return g_steal_pointer (&diagram);
}

TsDiagram *
ts_diagram_ref (TsDiagram *diagram)
{
  return g_atomic_rc_box_acquire (diagram);
}

static void
clear_diagram (gpointer data)
{
  TsDiagram *diagram = data;

  ts_trace_unref (diagram->trace);
  g_array_unref (diagram->boxes);
  g_array_unref (diagram->links);
  g_array_unref (diagram->frames);
  g_free (diagram->box_of_vertex);
}

void
ts_diagram_unref (TsDiagram *diagram)
{
  g_atomic_rc_box_release_full (diagram, clear_diagram);
}

static bool
holds (const cairo_rectangle_t *area, double height, double x, double y)
{
  return x >= area->x && x < area->x + area->width && y >= area->y && y < area->y + height;
}

int
ts_diagram_find_box (const TsDiagram *diagram, double x, double y)
{
  for (int i = 0; i < (int) diagram->boxes->len; i++)
    if (holds (&ts_diagram_get_box (diagram, i)->area, TS_BOX_HEIGHT, x, y))
      return i;
  return -1;
}

const char *
ts_diagram_find_frame (const TsDiagram *diagram, double x, double y)
{
  for (guint i = diagram->frames->len; i-- > 0;)
    if (holds (&g_array_index (diagram->frames, TsCallFrame, i).area, FRAME_TITLE_HEIGHT, x, y))
      return g_array_index (diagram->frames, TsCallFrame, i).call;
  return NULL;
}

int
ts_diagram_find_neighbour (const TsDiagram *diagram, int box, int dx, int dy)
{
  const cairo_rectangle_t *here = &ts_diagram_get_box (diagram, box)->area;
  double shortest = INFINITY;
  int best = box;

  for (guint i = 0; i < (dy ? diagram->links->len : diagram->boxes->len); i++) {
    const TsLink *link = dy ? &g_array_index (diagram->links, TsLink, i) : NULL;
    int other = !link ? (int) i : dy > 0 ? link->to : link->from;
    const cairo_rectangle_t *there = &ts_diagram_get_box (diagram, other)->area;
    double distance = fabs (there->x - here->x) + 8 * fabs (there->y - here->y);

    if (link ? (dy > 0 ? link->from : link->to) != box : (there->x - here->x) * dx < 1)
      continue;

    /* Going up, the path of the data comes before the parameters beside it. */
    if (dy < 0 && ts_diagram_get_box (diagram, other)->n_operations == 0)
      distance += 1e6;
    if (distance < shortest) {
      shortest = distance;
      best = other;
    }
  }
  return best;
}
