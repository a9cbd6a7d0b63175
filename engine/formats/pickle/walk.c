/* A value may be reached in many ways, so a few bytes can describe a cycle or 2^100 paths. A walk
 * never enters what it is inside of, and it has a budget for entering anything again. Every value
 * is thus listed at least once, in time that is linear in the pickle's size. */
#include "formats/pickle/walk.h"

#include "formats/pickle/dtype.h"
#include "formats/pickle/ndarray.h"
#include "formats/pickle/tensor.h"
#include "formats/pickle/text.h"

#define MAX_DEPTH 200
#define MAX_MEMBERS 250000
#define MAX_ATTRIBUTES 10000
#define MAX_NAME_BYTES (64 << 20)
#define MAX_ATTRIBUTE_BYTES (16 << 20)
#define MAX_NUMBERS (1 << 24)
#define SCALAR_COST 16 /* how many of Python's numbers are read in the time of one of NumPy's */
#define MAX_MEMORY (320 << 20)
#define FEWEST_REPEATS 20000
#define MOST_IN_ATTRIBUTE 64

typedef struct {
  TsFile *file;
  TsPickle *pickle;
  const TsMonitor *monitor;
  GError *fault;
  GString *name;
  int depth;
  int n_private; /* how many of the values that it is inside of give no attributes */
  int64_t repeats_left, numbers_left, name_bytes, attribute_bytes;
  guint n_steps, n_attributes;
  bool lost_depth, lost_repeats, lost_attributes;
} Walk;

static void visit (Walk *w, TsPickled value);

static const char *
get_name (Walk *w)
{
  return w->name->len > 0 ? w->name->str : NULL;
}

/* Starts the next part of the name, and gives the length to go back to. */
static size_t
descend (Walk *w)
{
  size_t length = w->name->len;

  if (length > 0)
    g_string_append_c (w->name, '.');
  return length;
}

static size_t
descend_by_key (Walk *w, TsPickled key)
{
  size_t length = descend (w);

  ts_pickled_append_key (w->pickle, key, w->name);
  w->name_bytes += (int64_t) (w->name->len - length);
  return length;
}

static bool
is_within_limits (Walk *w)
{
  if (w->fault == NULL
      && (ts_file_get_n_members (w->file) > MAX_MEMBERS || w->name_bytes > MAX_NAME_BYTES
          || w->pickle->memory > MAX_MEMORY))
    ts_format_error (
        &w->fault,
        "it has more than %d arrays, %d MiB of names or %d MiB of descriptions, the limits",
        MAX_MEMBERS, MAX_NAME_BYTES >> 20, MAX_MEMORY >> 20);
  return w->fault == NULL;
}

static void
visit_position (Walk *w, int64_t position, TsPickled value)
{
  size_t length = descend (w);

  g_string_append_printf (w->name, "%" G_GINT64_FORMAT, position);
  visit (w, value);
  g_string_truncate (w->name, length);
}

static bool
wants_attributes (Walk *w)
{
  return w->n_private == 0 && !w->lost_attributes;
}

static bool
add_attribute (Walk *w, GVariant *floating)
{
  g_autoptr (GVariant) value = floating != NULL ? g_variant_ref_sink (floating) : NULL;

  if (value != NULL) {
    w->lost_attributes =
        w->n_attributes == MAX_ATTRIBUTES || w->attribute_bytes > MAX_ATTRIBUTE_BYTES;
    if (!w->lost_attributes)
      ts_file_set_attribute (w->file, NULL, w->name->len > 0 ? w->name->str : "value", value);
    w->n_attributes++;
    w->attribute_bytes += (int64_t) (g_variant_get_size (value) + w->name->len);
  }
  return value != NULL;
}

/* Lists of numbers. */

typedef struct {
  TsLayout layout;
  TsPickledKind widest;
  void *data; /* NULL while they are only checked */
  int64_t count;
} Numbers;

static bool
gather_numbers (Walk *w, TsPickled value, int axis, Numbers *numbers)
{
  w->numbers_left -= ts_pickled_is_call (value) ? SCALAR_COST : 1;
  if (w->numbers_left < 0)
    return false;
  if (axis < numbers->layout.rank) {
    bool fits = value.kind == TS_PICKLED_LIST && value.items->n == numbers->layout.shape[axis];

    for (guint i = 0; fits && i < value.items->n; i++)
      fits = gather_numbers (w, value.items->v[i], axis + 1, numbers);
    return fits;
  }

  TsPickled number = ts_pickled_get_number (w->pickle, value);
  TsDType dtype = numbers->layout.dtype;
  if (numbers->data != NULL)
    ts_dtype_convert ((uint8_t *) numbers->data + numbers->count * ts_dtype_get_size (dtype), dtype,
                      1, &number.integer, number.kind == TS_PICKLED_REAL ? TS_FLOAT64 : TS_INT64, 1,
                      1);
  numbers->widest = MAX (numbers->widest, (TsPickledKind) number.kind);
  numbers->count++;
  return number.kind != TS_PICKLED_NONE;
}

/* Adds a list of numbers, or of equal lists of them, as an array if it has `fewest` or more.
 * `shape` takes the place of the outer list's length. */
static bool
add_numbers (Walk *w, TsPickled list, TsInts shape, double fewest)
{
  Numbers numbers = { 0 };
  TsLayout *layout = &numbers.layout;
  int64_t sizes[2 * TS_MAX_RANK], before = w->numbers_left;
  double count = 1;

  for (TsPickled first = list; first.kind == TS_PICKLED_LIST && layout->rank < TS_MAX_RANK;
       first = ts_pickled_at (first, 0)) {
    layout->shape[layout->rank++] = first.items->n;
    count *= first.items->n;
  }
  if (count < fewest || count > (double) before || !gather_numbers (w, list, 0, &numbers))
    return false;

  memcpy (sizes, shape.v, shape.n * sizeof *sizes);
  memcpy (sizes + shape.n, layout->shape + 1, (layout->rank - 1) * sizeof *sizes);
  layout->dtype = numbers.widest == TS_PICKLED_REAL   ? TS_FLOAT64
                  : numbers.widest == TS_PICKLED_BOOL ? TS_BOOL
                                                      : TS_INT64;

  g_autoptr (TsArray) array = ts_array_allocate (
      layout->dtype, (TsInts){ sizes, shape.n + layout->rank - 1 }, &numbers.data, NULL);
  if (array == NULL)
    return false;
  w->pickle->memory += numbers.count * array->item_size;
  w->numbers_left = before;
  numbers.count = 0;
  gather_numbers (w, list, 0, &numbers);
  w->name_bytes += (int64_t) w->name->len;
  ts_file_add_array (w->file, get_name (w), array, "Made from a Python list of numbers.");
  return true;
}

static void
visit_list (Walk *w, TsPickled list)
{
  guint count = list.items->n;

  /* An optimiser's `params` only number the parameters. */
  bool may_be_array = w->n_private == 0 && !g_str_has_suffix (w->name->str, ".params");
  if (may_be_array
      && add_numbers (w, list, TS_INTS (count), w->name->len > 0 ? MOST_IN_ATTRIBUTE + 1 : 1))
    return;
  if (wants_attributes (w) && add_attribute (w, ts_pickled_list_to_attribute (w->pickle, list)))
    return;
  for (guint i = 0; i < count; i++)
    visit_position (w, i, list.items->v[i]);
}

static bool
repeat (Walk *w, int64_t n_items)
{
  w->repeats_left -= n_items;
  w->lost_repeats = w->repeats_left < 0;
  return !w->lost_repeats;
}

/* The caller closes it again. */
static bool
enter (Walk *w, TsPickled value)
{
  TsPickledItems *items = value.items;

  if (items->is_open || (items->was_entered && items->n > 0 && !repeat (w, items->n)))
    return false;
  items->is_open = items->was_entered = true;
  return true;
}

static void
visit_entry (Walk *w, TsPickled key, TsPickled value, bool is_state)
{
  /* A module's tensors get the names that its state_dict() would give them. */
  if (is_state
      && (ts_pickled_equals (key, "_parameters") || ts_pickled_equals (key, "_buffers")
          || ts_pickled_equals (key, "_modules"))) {
    visit (w, value);
    return;
  }

  bool is_private = is_state && ts_pickled_equals (key, "_metadata");
  size_t length = descend_by_key (w, key);

  w->n_private += is_private;
  visit (w, value);
  w->n_private -= is_private;
  g_string_truncate (w->name, length);
}

static void
visit_dict (Walk *w, TsPickled dict, bool is_state)
{
  for (guint i = 0; i + 1 < dict.items->n && w->fault == NULL; i += 2)
    visit_entry (w, dict.items->v[i], dict.items->v[i + 1], is_state);
}

/* An object's attributes are a dict, or two if it has slots. Its class may have chosen anything. */
static void
visit_state (Walk *w, TsPickled state)
{
  TsPickled first = ts_pickled_at (state, 0), second = ts_pickled_at (state, 1);
  bool has_slots = state.kind == TS_PICKLED_LIST && state.items->n == 2
                   && second.kind == TS_PICKLED_DICT
                   && (first.kind == TS_PICKLED_DICT || first.kind == TS_PICKLED_NONE);

  if (has_slots) {
    visit_state (w, first);
    visit_state (w, second);
  } else if (state.kind != TS_PICKLED_DICT) {
    visit (w, state);
  } else if (enter (w, state)) {
    visit_dict (w, state, true);
    state.items->is_open = false;
  }
}

/* The elements are numbered in column-major order, like MATLAB's cells. */
static void
visit_cells (Walk *w, TsPickled list, TsInts shape)
{
  int64_t count = list.items->n;

  if (count == 1) {
    visit (w, list.items->v[0]);
    return;
  }
  if (add_numbers (w, list, shape, 1)
      || (wants_attributes (w)
          && add_attribute (w, ts_pickled_list_to_attribute (w->pickle, list))))
    return;
  for (int64_t position = 0; position < count; position++) {
    int64_t stored = 0, rest = position;

    for (int axis = 0; axis < shape.n; rest /= shape.v[axis++])
      stored = stored * shape.v[axis] + rest % shape.v[axis];
    visit_position (w, position, list.items->v[stored]);
  }
}

/* Records with an object in them are a list of tuples. */
static void
visit_records (Walk *w, TsPickled rows, TsInts shape, TsPickled names)
{
  g_autofree TsPickled *cells = g_new (TsPickled, rows.items->n);
  TsPickledItems column = { cells, rows.items->n };

  for (guint field = 0;
       field < ts_pickled_count (names) && is_within_limits (w) && repeat (w, column.n + 1);
       field++) {
    size_t length = descend_by_key (w, ts_pickled_at (names, field));

    for (guint i = 0; i < column.n; i++)
      cells[i] = ts_pickled_at (rows.items->v[i], field);
    visit_cells (w, (TsPickled){ TS_PICKLED_LIST, .items = &column }, shape);
    g_string_truncate (w->name, length);
  }
}

/* NumPy's array of objects. */
static void
visit_objects (Walk *w, const TsPickledArray *array)
{
  TsPickled list = array->data, names = ts_pickled_dtype_get_names (array->dtype);
  TsLayout layout = { .dtype = TS_UINT8 };
  int64_t count;

  if (!ts_pickled_get_shape (array->shape, layout.shape, &layout.rank, NULL)
      || !ts_layout_get_end (&layout, &count, NULL) || list.kind != TS_PICKLED_LIST
      || count != list.items->n) {
    w->name_bytes += (int64_t) w->name->len;
    ts_file_add_problem (w->file, get_name (w), "object", TS_NO_INTS,
                         "it is damaged: its objects do not match its shape");
  } else if (enter (w, list)) {
    if (names.kind == TS_PICKLED_LIST)
      visit_records (w, list, (TsInts){ layout.shape, layout.rank }, names);
    else
      visit_cells (w, list, (TsInts){ layout.shape, layout.rank });
    list.items->is_open = false;
  }
}

/* Any call that makes no array is only searched. */
static void
visit_object (Walk *w, TsPickled call)
{
  const char *name = ts_pickled_get_name (call);
  TsPickled arguments = ts_pickled_at (call, TS_CALL_ARGUMENTS),
            first = ts_pickled_at (arguments, 0);

  if (strcmp (name, "collections.OrderedDict") == 0 && first.kind == TS_PICKLED_LIST) {
    /* Python 2 gave the entries as pairs. */
    if (enter (w, first)) {
      for (guint i = 0; i < first.items->n && w->fault == NULL; i++)
        visit_entry (w, ts_pickled_at (first.items->v[i], 0), ts_pickled_at (first.items->v[i], 1),
                     false);
      first.items->is_open = false;
    }
  } else if (g_str_has_prefix (name, "torch._tensor._rebuild_from_type")) {
    visit_state (w, ts_pickled_at (arguments, 3)); /* a subclass that wraps other tensors */
  } else if ((call.kind == TS_PICKLED_CALL && ts_pickled_count (arguments) == 1)
             || strcmp (name, "torch._utils._rebuild_device_tensor_from_numpy") == 0
             || strcmp (name, "torch.jit._pickle.restore_type_tag") == 0) {
    if (first.kind != TS_PICKLED_NAME)
      visit (w, first);
  } else if (strcmp (name, "numpy.dtype") == 0) {
    visit (w, first);
    return;
  } else {
    visit (w, arguments);
  }
  visit (w, ts_pickled_at (call, TS_CALL_ITEMS));
  visit (w, ts_pickled_at (call, TS_CALL_ENTRIES));
  if (ts_pickled_at (call, TS_CALL_PAYLOAD).kind != TS_PICKLED_NONE)
    visit (w, ts_pickled_at (call, TS_CALL_PAYLOAD));
  else
    visit_state (w, ts_pickled_at (call, TS_CALL_STATE));
}

/* True if the value needs no entering. */
static bool
add_leaf (Walk *w, TsPickled value)
{
  TsPickledArray array;

  if (ts_pickled_tensor_add (w->file, w->pickle, get_name (w), value))
    return true;
  if (ts_pickled_get_array (value, &array) && !ts_pickled_dtype_has_objects (array.dtype)) {
    ts_pickled_array_add (w->file, w->pickle, get_name (w), &array);
    return true;
  }
  if (wants_attributes (w) && add_attribute (w, ts_pickled_to_attribute (w->pickle, value)))
    return true;
  return value.kind < TS_PICKLED_LIST || value.kind == TS_PICKLED_REFERENCE
         || ts_pickled_find_bytes (value).kind != TS_PICKLED_NONE;
}

static void
visit (Walk *w, TsPickled value)
{
  guint n_members = ts_file_get_n_members (w->file);
  TsPickledArray array;

  if (!is_within_limits (w) || value.kind == TS_PICKLED_NONE
      || (++w->n_steps % 4096 == 0 && !ts_monitor_update (w->monitor, 1, &w->fault)))
    return;

  if (add_leaf (w, value)) {
    for (guint i = n_members; i < ts_file_get_n_members (w->file); i++)
      w->name_bytes += (int64_t) strlen (ts_file_get_member (w->file, i)->name);
  } else if (w->depth == MAX_DEPTH) {
    w->lost_depth = true;
  } else if (enter (w, value)) {
    w->depth++;
    if (value.kind == TS_PICKLED_LIST)
      visit_list (w, value);
    else if (value.kind == TS_PICKLED_DICT)
      visit_dict (w, value, false);
    else if (ts_pickled_get_array (value, &array))
      visit_objects (w, &array);
    else
      visit_object (w, value);
    w->depth--;
    value.items->is_open = false;
  }
}

bool
ts_pickle_add_members (TsFile *file, TsPickle *pickle, const char *name, TsPickled value,
                       const TsMonitor *monitor, GError **error)
{
  g_autoptr (GString) path = g_string_new (name);
  Walk w = { file, pickle, monitor, .name = path,
             .repeats_left = FEWEST_REPEATS + (int64_t) (pickle->memory / 4) };

  /* Rows that are one and the same list may make a matrix, but not out of a few bytes. */
  w.numbers_left = MIN (MAX_NUMBERS, 64 * (int64_t) pickle->memory);
  visit (&w, value);
  if (!is_within_limits (&w)) {
    g_propagate_error (error, w.fault);
    return false;
  }
  pickle->memory += w.name_bytes + w.attribute_bytes;
  if (w.lost_depth)
    ts_file_warn (file, "what is nested more than %d deep is left out", MAX_DEPTH);
  if (w.lost_repeats)
    ts_file_warn (file,
                  "it holds the same objects in very many places, and some of those are left out");
  if (w.lost_attributes)
    ts_file_warn (file, "only its first %u numbers and texts are shown as attributes",
                  w.n_attributes - 1);
  return true;
}

bool
ts_pickle_list (TsFile *file, const char *name, GBytes *contents, size_t offset, size_t *memory,
                const TsMonitor *monitor, GError **error)
{
  g_autoptr (TsPickle) pickle = ts_pickle_new (contents);
  TsPickled value;

  pickle->position = MIN (offset, g_bytes_get_size (contents));

  bool is_listed = ts_pickle_load (pickle, &value, monitor, error)
                   && ts_pickle_add_members (file, pickle, name, value, monitor, error);
  *memory += pickle->memory;
  return is_listed;
}
