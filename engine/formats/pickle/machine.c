#include "formats/pickle/machine.h"

#include "formats/pickle/dtype.h"

#include <errno.h>

#define MAX_MEMORY (192 << 20)
#define MAX_NAME_SIZE 256
#define MAX_NESTED_PICKLES 8
#define ALLOCATOR_OVERHEAD 32

/* After a fault it does nothing, and gives None and zeros. */
typedef struct {
  TsPickle *pickle;
  const TsMonitor *monitor;
  int depth;
  TsPickledItems stack, memo;
  TsPickledItems marks; /* heights of the stack, as integers */
  GError *fault;
} Machine;

static bool load (TsPickle *pickle, int depth, TsPickled *value, const TsMonitor *monitor,
                  GError **error);

TsPickle *
ts_pickle_new (GBytes *contents)
{
  TsPickle *pickle = g_atomic_rc_box_new0 (TsPickle);

  pickle->contents = g_bytes_ref (contents);
  pickle->references = g_array_new (FALSE, FALSE, sizeof (TsPickled));
  pickle->names = g_string_chunk_new (1024);
  return pickle;
}

TsPickle *
ts_pickle_ref (TsPickle *pickle)
{
  return g_atomic_rc_box_acquire (pickle);
}

static void
clear_pickle (gpointer data)
{
  TsPickle *pickle = data;

  for (TsPickledItems *items; (items = pickle->newest) != NULL; g_free (items)) {
    pickle->newest = items->previous;
    g_free (items->v);
  }
  g_bytes_unref (pickle->contents);
  g_array_unref (pickle->references);
  g_clear_pointer (&pickle->storages, g_hash_table_unref);
  g_string_chunk_free (pickle->names);
}

void
ts_pickle_unref (TsPickle *pickle)
{
  g_atomic_rc_box_release_full (pickle, clear_pickle);
}

const uint8_t *
ts_pickle_skip (TsPickle *pickle, uint64_t count, uint64_t size, GError **error)
{
  size_t total, start = pickle->position;
  const uint8_t *bytes = g_bytes_get_data (pickle->contents, &total);

  if (count > (total - start) / size) {
    ts_format_error (error, "it is truncated: the pickle ends early, after %zu bytes", total);
    return NULL;
  }
  pickle->position += count * size;
  return bytes + start;
}

static void
fail (Machine *m, const char *cause)
{
  if (m->fault == NULL)
    ts_format_error (&m->fault, "the pickle is damaged before byte %zu: %s", m->pickle->position,
                     cause);
}

static bool
spend (Machine *m, size_t bytes)
{
  if (m->fault == NULL && (m->pickle->memory += bytes) > MAX_MEMORY)
    ts_format_error (&m->fault,
                     "its Python objects would take more than %d MiB, the limit; save the numbers "
                     "as arrays",
                     MAX_MEMORY >> 20);
  return m->fault == NULL;
}

/* Reading the stream. */

static const uint8_t *
take (Machine *m, uint64_t size)
{
  return m->fault == NULL ? ts_pickle_skip (m->pickle, size, 1, &m->fault) : NULL;
}

static uint64_t
take_number (Machine *m, int size)
{
  const uint8_t *bytes = take (m, size);

  return bytes != NULL ? ts_read_le (bytes, size) : 0;
}

static TsPickled
take_counted (Machine *m, TsPickledKind kind, int count_size)
{
  uint64_t size = take_number (m, count_size);
  const uint8_t *bytes = take (m, size);

  return bytes != NULL ? (TsPickled){ kind, .size = size, .bytes = bytes } : (TsPickled){ 0 };
}

/* Without its end, which a text file from Windows has as two bytes. */
static TsPickled
take_line (Machine *m, TsPickledKind kind)
{
  size_t left = g_bytes_get_size (m->pickle->contents) - m->pickle->position;
  const uint8_t *start = take (m, 0), *end = start != NULL ? memchr (start, '\n', left) : NULL;

  if (take (m, (end != NULL ? (size_t) (end - start) : left) + 1) == NULL || end == NULL)
    return (TsPickled){ 0 };
  if (kind != TS_PICKLED_TEXT && end > start && end[-1] == '\r')
    end--;
  return (TsPickled){ kind, true, end - start, .bytes = start };
}

static TsPickled
take_quoted (Machine *m)
{
  TsPickled line = take_line (m, TS_PICKLED_STRING);

  if (line.size >= 2)
    return (TsPickled){ TS_PICKLED_STRING, true, line.size - 2, .bytes = line.bytes + 1 };
  fail (m, "a string has no quotes");
  return (TsPickled){ 0 };
}

static TsPickled
new_integer (int64_t integer)
{
  return (TsPickled){ TS_PICKLED_INTEGER, .integer = integer };
}

static TsPickled
take_decimal (Machine *m, bool is_real)
{
  TsPickled line = take_line (m, TS_PICKLED_STRING);
  g_autofree char *text = ts_pickled_dup_text (line, 64);
  char *end = NULL;

  if (text == NULL)
    return line;
  if (strcmp (text, "00") == 0 || strcmp (text, "01") == 0)
    return (TsPickled){ TS_PICKLED_BOOL, .integer = text[1] == '1' };

  errno = 0;
  TsPickled number = is_real ? (TsPickled){ TS_PICKLED_REAL, .real = g_ascii_strtod (text, &end) }
                             : new_integer (g_ascii_strtoll (text, &end, 10));
  if (end == text || (*end != '\0' && *end != 'L'))
    fail (m, "a number is not one");
  line.kind = TS_PICKLED_LONG;
  return !is_real && errno == ERANGE ? line : number;
}

static TsPickled
take_long (Machine *m, int count_size)
{
  TsPickled value = take_counted (m, TS_PICKLED_LONG, count_size);
  int spare = 64 - 8 * (int) MIN ((uint64_t) value.size, 8);

  if (value.size == 0 || value.size > 8)
    return value.size == 0 ? new_integer (0) : value;
  return new_integer ((int64_t) (ts_read_le (value.bytes, value.size) << spare) >> spare);
}

/* Building values. */

static void
append (Machine *m, TsPickledItems *items, const TsPickled *values, guint count)
{
  guint needed = items->n + count;
  guint capacity =
      needed > items->capacity ? MAX (needed, items->n + items->n / 4) : items->capacity;

  if (count == 0 || !spend (m, (capacity - items->capacity) * sizeof *values))
    return;
  if (capacity > items->capacity)
    items->v = g_renew (TsPickled, items->v, capacity);
  items->capacity = capacity;
  memcpy (items->v + items->n, values, count * sizeof *values);
  items->n = needed;
}

static TsPickled
new_container (Machine *m, TsPickledKind kind, const TsPickled *values, guint count)
{
  TsPickledItems *items = g_new0 (TsPickledItems, 1);

  items->previous = m->pickle->newest;
  m->pickle->newest = items;
  spend (m, sizeof *items + ALLOCATOR_OVERHEAD);
  append (m, items, values, count);
  return m->fault == NULL ? (TsPickled){ kind, .items = items } : (TsPickled){ 0 };
}

static TsPickled
new_call (Machine *m, TsPickledKind kind, TsPickled function, TsPickled arguments)
{
  /* Protocols 0 and 1 make an instance as _reconstructor (class, base, value of the base). */
  if (strcmp (ts_pickled_get_name (function), "copyreg._reconstructor") == 0) {
    TsPickled value = ts_pickled_at (arguments, 2);

    function = ts_pickled_at (arguments, 0);
    arguments = new_container (m, TS_PICKLED_LIST, &value, value.kind != TS_PICKLED_NONE);
  }
  return new_container (m, kind, (TsPickled[TS_N_CALL_PARTS]){ function, arguments },
                        TS_N_CALL_PARTS);
}

static TsPickled
new_name (Machine *m, TsPickled module, TsPickled name)
{
  static const char *const renamed[][2] = { { "__builtin__", "builtins" },
                                            { "copy_reg", "copyreg" },
                                            { "numpy._core", "numpy.core" } };
  g_autofree char *first = ts_pickled_dup_text (module, MAX_NAME_SIZE);
  g_autofree char *second = ts_pickled_dup_text (name, MAX_NAME_SIZE);

  if (first == NULL || second == NULL) {
    fail (m, "a class has no name");
    return (TsPickled){ 0 };
  }

  const char *start = "", *rest = first;
  for (size_t i = 0; i < G_N_ELEMENTS (renamed); i++)
    if (g_str_has_prefix (first, renamed[i][0])) {
      start = renamed[i][1];
      rest = first + strlen (renamed[i][0]);
    }

  g_autofree char *whole = g_strconcat (start, rest, ".", second, NULL);
  spend (m, strlen (whole) + 1);
  return (TsPickled){ TS_PICKLED_NAME, .name = g_string_chunk_insert (m->pickle->names, whole) };
}

static TsPickled
take_name (Machine *m)
{
  TsPickled module = take_line (m, TS_PICKLED_STRING);

  return new_name (m, module, take_line (m, TS_PICKLED_STRING));
}

static TsPickled
new_reference (Machine *m, TsPickled identity)
{
  TsPickled reference = new_container (m, TS_PICKLED_REFERENCE, &identity, 1);

  spend (m, 2 * sizeof reference);
  g_array_append_val (m->pickle->references, reference);
  return reference;
}

/* The stack. */

static void
push (Machine *m, TsPickled value)
{
  append (m, &m->stack, &value, 1);
}

static guint
count_above_mark (Machine *m)
{
  return m->stack.n - (m->marks.n > 0 ? m->marks.v[m->marks.n - 1].integer : 0);
}

/* They last until the next push. */
static const TsPickled *
pop_many (Machine *m, guint count)
{
  if (count > count_above_mark (m))
    fail (m, "a value is missing");
  if (m->fault != NULL || count == 0)
    return NULL;
  m->stack.n -= count;
  return m->stack.v + m->stack.n;
}

static TsPickled
pop (Machine *m)
{
  const TsPickled *value = pop_many (m, 1);

  return value != NULL ? *value : (TsPickled){ 0 };
}

static TsPickled
peek (Machine *m)
{
  TsPickled value = pop (m);

  m->stack.n += m->fault == NULL;
  return value;
}

/* Removes the last mark, and gives the number of values above it. */
static guint
unmark (Machine *m)
{
  guint count = count_above_mark (m);

  if (m->marks.n == 0)
    fail (m, "a mark is missing");
  else
    m->marks.n--;
  return count;
}

static TsPickled
pop_container (Machine *m, TsPickledKind kind, guint count)
{
  const TsPickled *values = pop_many (m, count);

  return new_container (m, kind, values, values != NULL ? count : 0);
}

/* Moves the top values into the list, dict or object below them. */
static void
extend (Machine *m, TsPickledKind kind, guint count)
{
  const TsPickled *values = pop_many (m, count);
  TsPickled target = peek (m);

  if (ts_pickled_is_call (target)) {
    TsPickled *part = &target.items->v[kind == TS_PICKLED_DICT ? TS_CALL_ENTRIES : TS_CALL_ITEMS];

    if (part->kind == TS_PICKLED_NONE)
      *part = new_container (m, kind, NULL, 0);
    target = *part;
  }
  if (target.kind != kind || (kind == TS_PICKLED_DICT && count % 2 != 0))
    fail (m, "items are added to something that cannot take them");
  else if (values != NULL)
    append (m, target.items, values, count);
}

static void
remember (Machine *m, uint64_t key)
{
  /* Writers number the values in order, so a key is never beyond the bytes so far. */
  if (key > m->pickle->position + 255)
    fail (m, "a value's number is too large");
  while (m->fault == NULL && m->memo.n <= key)
    append (m, &m->memo, &(TsPickled){ 0 }, 1);
  if (m->fault == NULL)
    m->memo.v[key] = peek (m);
}

static void
recall (Machine *m, uint64_t key)
{
  if (key < m->memo.n)
    push (m, m->memo.v[key]);
  else
    fail (m, "it refers to a value that it does not have");
}

/* joblib puts an array's bytes, or a pickle of its objects, straight after its description. */
static TsPickled
take_joblib_array (Machine *m, TsPickled state)
{
  TsLayout layout = { TS_ELEMENT_RAW };
  TsPickled payload = { TS_PICKLED_BYTES };
  TsPickled dtype = ts_pickled_lookup (state, "dtype");
  int64_t size = 0;

  if (ts_pickled_dtype_has_objects (dtype)) {
    if (m->depth == MAX_NESTED_PICKLES)
      fail (m, "pickles are nested too deeply");
    else
      load (m->pickle, m->depth + 1, &payload, m->monitor, &m->fault);
    return payload;
  }
  if (!ts_pickled_dtype_get_size (dtype, &layout.item_size, &m->fault)
      || !ts_pickled_get_shape (ts_pickled_lookup (state, "shape"), layout.shape, &layout.rank,
                                &m->fault)
      || !ts_layout_get_end (&layout, &size, &m->fault))
    return payload;
  if (ts_pickled_lookup (state, "numpy_array_alignment_bytes").kind != TS_PICKLED_NONE)
    take (m, take_number (m, 1));
  payload.bytes = take (m, size);
  payload.size = payload.bytes != NULL ? size : 0;
  return payload;
}

static void
set_state (Machine *m)
{
  TsPickled state = pop (m), target = peek (m);

  if (!ts_pickled_is_call (target)) {
    fail (m, "a state is given to something that is no object");
    return;
  }
  target.items->v[TS_CALL_STATE] = state;
  if (g_str_has_suffix (ts_pickled_get_name (target), "joblib.numpy_pickle.NumpyArrayWrapper"))
    target.items->v[TS_CALL_PAYLOAD] = take_joblib_array (m, state);
}

static void
call (Machine *m, TsPickledKind kind)
{
  TsPickled arguments = pop (m);

  push (m, new_call (m, kind, pop (m), arguments));
}

/* The instructions that just make a value. The names are those of Python's pickletools. */
static TsPickled
make_value (Machine *m, int code)
{
  TsPickled first;
  uint64_t bits;

  switch (code) {
  case 'N': /* NONE */
    return (TsPickled){ 0 };
  case 0x88: /* NEWTRUE */
  case 0x89: /* NEWFALSE */
    return (TsPickled){ TS_PICKLED_BOOL, .integer = code == 0x88 };
  case 'I': /* INT */
  case 'L': /* LONG */
  case 'F': /* FLOAT */
    return take_decimal (m, code == 'F');
  case 'J': /* BININT */
    return new_integer ((int32_t) take_number (m, 4));
  case 'K': /* BININT1 */
  case 'M': /* BININT2 */
    return new_integer ((int64_t) take_number (m, code == 'K' ? 1 : 2));
  case 0x8A: /* LONG1 */
  case 0x8B: /* LONG4 */
    return take_long (m, code == 0x8A ? 1 : 4);
  case 'G': /* BINFLOAT */
    bits = take_number (m, 8);
    return (TsPickled){ TS_PICKLED_REAL, .integer = (int64_t) GUINT64_SWAP_LE_BE (bits) };
  case 'S': /* STRING */
    return take_quoted (m);
  case 'U': /* SHORT_BINSTRING */
  case 'T': /* BINSTRING */
    return take_counted (m, TS_PICKLED_STRING, code == 'U' ? 1 : 4);
  case 'C': /* SHORT_BINBYTES */
  case 'B': /* BINBYTES */
    return take_counted (m, TS_PICKLED_BYTES, code == 'C' ? 1 : 4);
  case 0x8E: /* BINBYTES8 */
  case 0x96: /* BYTEARRAY8 */
    return take_counted (m, TS_PICKLED_BYTES, 8);
  case 'V': /* UNICODE */
    return take_line (m, TS_PICKLED_TEXT);
  case 0x8C: /* SHORT_BINUNICODE */
  case 'X':  /* BINUNICODE */
  case 0x8D: /* BINUNICODE8 */
    return take_counted (m, TS_PICKLED_TEXT, code == 0x8C ? 1 : code == 'X' ? 4 : 8);
  case ']':  /* EMPTY_LIST */
  case ')':  /* EMPTY_TUPLE */
  case 0x8F: /* EMPTY_SET */
    return new_container (m, TS_PICKLED_LIST, NULL, 0);
  case 0x85: /* TUPLE1 */
  case 0x86: /* TUPLE2 */
  case 0x87: /* TUPLE3 */
    return pop_container (m, TS_PICKLED_LIST, code - 0x84);
  case 'l':  /* LIST */
  case 't':  /* TUPLE */
  case 0x91: /* FROZENSET */
    return pop_container (m, TS_PICKLED_LIST, unmark (m));
  case '}': /* EMPTY_DICT */
  case 'd': /* DICT */
    return pop_container (m, TS_PICKLED_DICT, code == 'd' ? unmark (m) : 0);
  case 'c': /* GLOBAL */
    return take_name (m);
  case 0x93: /* STACK_GLOBAL */
    first = pop (m);
    return new_name (m, pop (m), first);
  case 0x82: /* EXT1 */
  case 0x83: /* EXT2 */
  case 0x84: /* EXT4 */
    take (m, 1 << (code - 0x82));
    return (TsPickled){ TS_PICKLED_NAME, .name = "extension" };
  case 'i': /* INST */
    first = take_name (m);
    return new_call (m, TS_PICKLED_INSTANCE, first, pop_container (m, TS_PICKLED_LIST, unmark (m)));
  case 'o': /* OBJ */
    first = pop_container (m, TS_PICKLED_LIST, unmark (m) - 1);
    return new_call (m, TS_PICKLED_INSTANCE, pop (m), first);
  case 'P': /* PERSID */
    return new_reference (m, take_line (m, TS_PICKLED_STRING));
  case 'Q': /* BINPERSID */
    return new_reference (m, pop (m));
  case 0x97: /* NEXT_BUFFER */
    return new_reference (m, (TsPickled){ 0 });
  case '2': /* DUP */
    return peek (m);
  default:
    fail (m, "it has an unknown instruction");
    return (TsPickled){ 0 };
  }
}

static void
execute (Machine *m, int code)
{
  switch (code) {
  case 0x80: /* PROTO */
    if (take_number (m, 1) > 5)
      ts_format_error (&m->fault, "it is a pickle of a protocol after 5, the last that is known");
    break;
  case 0x95: /* FRAME */
    take (m, 8);
    break;
  case 0x98: /* READONLY_BUFFER */
    break;
  case '(': /* MARK */
    append (m, &m->marks, (TsPickled[]){ new_integer (m->stack.n) }, 1);
    break;
  case '0': /* POP */
  case '1': /* POP_MARK */
    pop_many (m, code == '0' && count_above_mark (m) > 0 ? 1 : unmark (m));
    break;
  case 'a':  /* APPEND */
  case 'e':  /* APPENDS */
  case 0x90: /* ADDITEMS */
    extend (m, TS_PICKLED_LIST, code == 'a' ? 1 : unmark (m));
    break;
  case 's': /* SETITEM */
  case 'u': /* SETITEMS */
    extend (m, TS_PICKLED_DICT, code == 's' ? 2 : unmark (m));
    break;
  case 'p': /* PUT */
    remember (m, take_decimal (m, false).integer);
    break;
  case 'q': /* BINPUT */
  case 'r': /* LONG_BINPUT */
    remember (m, take_number (m, code == 'q' ? 1 : 4));
    break;
  case 0x94: /* MEMOIZE */
    remember (m, m->memo.n);
    break;
  case 'g': /* GET */
    recall (m, take_decimal (m, false).integer);
    break;
  case 'h': /* BINGET */
  case 'j': /* LONG_BINGET */
    recall (m, take_number (m, code == 'h' ? 1 : 4));
    break;
  case 'R': /* REDUCE */
    call (m, TS_PICKLED_CALL);
    break;
  case 0x81: /* NEWOBJ */
  case 0x92: /* NEWOBJ_EX */
    pop_many (m, code == 0x92);
    call (m, TS_PICKLED_INSTANCE);
    break;
  case 'b': /* BUILD */
    set_state (m);
    break;
  default:
    push (m, make_value (m, code));
  }
}

static bool
load (TsPickle *pickle, int depth, TsPickled *value, const TsMonitor *monitor, GError **error)
{
  Machine m = { pickle, monitor, depth };
  double size = (double) g_bytes_get_size (pickle->contents);

  for (guint count = 1; m.fault == NULL; count++) {
    int code = (int) take_number (&m, 1);

    if (code == '.' /* STOP */
        || (count % 65536 == 0 && m.fault == NULL
            && !ts_monitor_update (monitor, (double) pickle->position / size, &m.fault)))
      break;
    execute (&m, code);
  }
  *value = pop (&m);
  pickle->memory -= (m.stack.capacity + m.memo.capacity + m.marks.capacity) * sizeof (TsPickled);
  g_free (m.stack.v);
  g_free (m.memo.v);
  g_free (m.marks.v);
  if (m.fault != NULL)
    g_propagate_error (error, m.fault);
  return m.fault == NULL;
}

bool
ts_pickle_load (TsPickle *pickle, TsPickled *value, const TsMonitor *monitor, GError **error)
{
  return load (pickle, 0, value, monitor, error);
}
