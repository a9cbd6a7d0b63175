/* MATLAB's level 5 files, which versions 5 to 7 write: a list of variables, each a tree of
 * matrices, and from version 7 on each compressed. */
#include "formats/scientific/matlab/elements.h"
#include "formats/scientific/matlab/values.h"

#define HEADER_SIZE 128
#define MAX_NAME_SIZE 256
#define MAX_FIELD_NAMES_SIZE (16 << 20)
#define IS_COMPLEX 0x800
#define IS_LOGICAL 0x200

enum { CELL = 1, STRUCT, OBJECT, CHARACTERS, SPARSE, FIRST_NUMBER, FUNCTION = 16, OPAQUE };

/* Its members share one source, so that it is unpacked once for all of them. */
typedef struct {
  TsPacked packed;
  TsArraySource *source;
} Variable;

typedef struct {
  Variable *variable;
  bool swapped, is_sparse;
  int rank;
  int64_t shape[TS_MAX_RANK];
  TsMatlabElement parts[4];
} Stored;

typedef struct {
  TsFile *file;
  TsMatlabReader reader;
  Variable *variable;
  char *name; /* of the matrix that is being read */
  int n_matrices;
} Parser;

typedef struct {
  uint32_t flags;
  int rank;
  int64_t shape[TS_MAX_RANK], count;
  int64_t end;
  char name[MAX_NAME_SIZE];
} Matrix;

static void
clear_variable (gpointer data)
{
  Variable *variable = data;

  g_bytes_unref (variable->packed.bytes);
  g_clear_pointer (&variable->source, ts_array_source_unref);
}

static void
free_stored (gpointer stored)
{
  g_atomic_rc_box_release_full (((Stored *) stored)->variable, clear_variable);
  g_free (stored);
}

static TsArray *
open_part (gpointer data, TsMatlabPart part, GError **error)
{
  const Stored *stored = data;
  const TsMatlabElement *element = &stored->parts[part];
  Variable *variable = stored->variable;
  TsLayout layout = { .dtype = ts_matlab_get_dtype (element),
                      .swapped = stored->swapped,
                      .fortran = true,
                      .offset = element->start };

  ts_layout_set_shape (&layout,
                       stored->is_sparse ? TS_INTS (ts_matlab_count_numbers (element))
                                         : (TsInts){ stored->shape, stored->rank },
                       NULL);
  if (variable->packed.packing == TS_PACKING_NONE)
    return ts_array_new_from_layout (variable->packed.bytes, &layout, error);
  if (g_once_init_enter (&variable->source))
    g_once_init_leave (&variable->source, ts_packed_open (&variable->packed));
  return ts_array_new_from_source (variable->source, &layout, error);
}

static bool
read_part (Parser *p, const Matrix *matrix, Stored *stored, TsMatlabPart part, GError **error)
{
  TsMatlabElement *element = &stored->parts[part];

  if (!ts_matlab_read_tag (&p->reader, matrix->end, element, error))
    return false;
  if (ts_matlab_get_dtype (element) == TS_DTYPE_AUTO
      || (!stored->is_sparse && ts_matlab_count_numbers (element) != matrix->count))
    return ts_format_error (error, "it is damaged: its values do not fit its shape");
  if (p->reader.inflater != NULL)
    p->variable->packed.size = MAX (p->variable->packed.size, element->start + element->size);
  return true;
}

static bool
add_numbers (Parser *p, const Matrix *matrix, const char *name, GError **error)
{
  static const TsDType dtypes[] = { TS_FLOAT64, TS_FLOAT64, TS_FLOAT32, TS_INT8,
                                    TS_UINT8,   TS_INT16,   TS_UINT16,  TS_INT32,
                                    TS_UINT32,  TS_INT64,   TS_UINT64 };
  int class = matrix->flags & 255;
  Stored stored = { p->variable, p->reader.swapped, class == SPARSE, matrix->rank };
  TsMatlabArray array = { matrix->flags & IS_LOGICAL ? TS_BOOL : dtypes[class - SPARSE],
                          matrix->flags & IS_COMPLEX,
                          class == SPARSE,
                          matrix->rank,
                          .open_part = open_part,
                          .destroy = free_stored };
  TsMatlabElement *real = &stored.parts[TS_MATLAB_REAL];

  memcpy (stored.shape, matrix->shape, sizeof stored.shape);
  memcpy (array.shape, matrix->shape, sizeof array.shape);
  if ((array.is_sparse
       && !(read_part (p, matrix, &stored, TS_MATLAB_ROWS, error)
            && read_part (p, matrix, &stored, TS_MATLAB_STARTS, error)))
      || !read_part (p, matrix, &stored, TS_MATLAB_REAL, error)
      || (array.is_complex && !read_part (p, matrix, &stored, TS_MATLAB_IMAGINARY, error)))
    return false;

  /* MATLAB tags the bytes of a sparse logical matrix as doubles. */
  if (array.is_sparse && array.dtype == TS_BOOL
      && real->size <= ts_matlab_count_numbers (&stored.parts[TS_MATLAB_ROWS]))
    real->type = TS_MATLAB_UTF8;
  g_atomic_rc_box_acquire (p->variable);
  array.data = g_memdup2 (&stored, sizeof stored);
  ts_matlab_add_array (p->file, name, &array);
  return true;
}

static bool
add_text (Parser *p, const Matrix *matrix, const char *name, GError **error)
{
  TsMatlabElement element = { TS_MATLAB_UTF8 };

  if (matrix->count > 0 && !ts_matlab_read_tag (&p->reader, matrix->end, &element, error))
    return false;

  glong count = MIN (ts_matlab_count_numbers (&element), TS_MATLAB_MAX_CHARACTERS);
  g_autofree gunichar *codes = g_new0 (gunichar, count + 1);
  if (count > 0
      && !ts_matlab_read_numbers (&p->reader, &element,
                                  element.type == TS_MATLAB_UTF8 ? TS_UINT8 : TS_UINT32, codes,
                                  count, error))
    return false;
  if (element.type == TS_MATLAB_UTF8) {
    g_autofree char *valid = g_utf8_make_valid ((char *) codes, count);

    g_free (codes);
    codes = g_utf8_to_ucs4_fast (valid, -1, &count);
  }
  ts_matlab_add_text (p->file, name, codes, count, matrix->rank > 0 ? matrix->shape[0] : 1);
  return true;
}

static bool
read_name (Parser *p, int64_t end, char *name, GError **error)
{
  TsMatlabElement element;

  memset (name, 0, MAX_NAME_SIZE);
  return ts_matlab_read_tag (&p->reader, end, &element, error)
         && ts_matlab_read_bytes (&p->reader, &element, name, MIN (element.size, MAX_NAME_SIZE - 1),
                                  error);
}

/* An element of no bytes is an empty matrix. An opaque object has no shape. */
static bool
read_head (Parser *p, const TsMatlabElement *whole, Matrix *matrix, GError **error)
{
  TsLayout layout = { .dtype = TS_UINT8 };
  TsMatlabElement element;

  *matrix = (Matrix){ .end = whole->start + whole->size };
  p->reader.at = whole->start;
  if (whole->type != TS_MATLAB_MATRIX)
    return ts_format_error (error, "it is damaged: a matrix is expected, not type %u", whole->type);
  if (whole->size == 0)
    return true;
  if (!ts_matlab_read_tag (&p->reader, matrix->end, &element, error)
      || !ts_matlab_read_numbers (&p->reader, &element, TS_UINT32, &matrix->flags, 1, error))
    return false;
  if ((matrix->flags & 255) == OPAQUE)
    return read_name (p, matrix->end, matrix->name, error);
  if (!ts_matlab_read_tag (&p->reader, matrix->end, &element, error))
    return false;
  if (ts_matlab_count_numbers (&element) > TS_MAX_RANK)
    return ts_format_error (error, "it has more than %d axes, the limit", TS_MAX_RANK);
  matrix->rank = (int) ts_matlab_count_numbers (&element);
  return ts_matlab_read_numbers (&p->reader, &element, TS_INT64, matrix->shape, matrix->rank, error)
         && read_name (p, matrix->end, matrix->name, error)
         && ts_layout_set_shape (&layout, (TsInts){ matrix->shape, matrix->rank }, error)
         && ts_layout_get_end (&layout, &matrix->count, error);
}

static bool add_matrix (Parser *p, const TsMatlabElement *whole, const char *name, int depth,
                        GError **error);

static bool
add_element (Parser *p, const Matrix *parent, const char *name, int64_t position, int depth,
             GError **error)
{
  g_autofree char *own_name = ts_matlab_name_element (name, position, parent->count);
  TsMatlabElement element;

  return ts_matlab_read_tag (&p->reader, parent->end, &element, error)
         && add_matrix (p, &element, own_name, depth + 1, error);
}

static bool
add_fields (Parser *p, const Matrix *matrix, const char *name, int depth, GError **error)
{
  char class_name[MAX_NAME_SIZE];
  TsMatlabElement element;
  int64_t length = 0;

  if (((matrix->flags & 255) == OBJECT && !read_name (p, matrix->end, class_name, error))
      || !ts_matlab_read_tag (&p->reader, matrix->end, &element, error)
      || !ts_matlab_read_numbers (&p->reader, &element, TS_INT64, &length, 1, error)
      || !ts_matlab_read_tag (&p->reader, matrix->end, &element, error))
    return false;
  if (element.size > MAX_FIELD_NAMES_SIZE)
    return ts_format_error (error, "the names of its fields take more than 16 MiB, the limit");

  int64_t n_fields = length > 0 ? element.size / length : 0;
  g_autofree char *names = g_malloc (element.size + 1);
  if (!ts_matlab_read_bytes (&p->reader, &element, names, element.size, error))
    return false;
  for (int64_t i = 0; n_fields > 0 && i < matrix->count; i++)
    for (int64_t field = 0; field < n_fields; field++) {
      g_autofree char *field_name = g_strdup_printf (
          "%s.%.*s", name, (int) MIN (length, MAX_NAME_SIZE), names + field * length);

      if (!add_element (p, matrix, field_name, i, depth, error))
        return false;
    }
  return true;
}

static bool
add_contents (Parser *p, const Matrix *matrix, const char *name, int depth, GError **error)
{
  int class = matrix->flags & 255;

  if (class == STRUCT || class == OBJECT)
    return add_fields (p, matrix, name, depth, error);
  if (class == CHARACTERS)
    return add_text (p, matrix, name, error);
  if (class >= SPARSE && class < FUNCTION)
    return add_numbers (p, matrix, name, error);
  for (int64_t i = 0; class == CELL && i < matrix->count; i++)
    if (!add_element (p, matrix, name, i, depth, error))
      return false;
  if (class == FUNCTION || class == OPAQUE)
    ts_file_add_problem (p->file, name, "object", TS_NO_INTS, TS_MATLAB_OBJECT_PROBLEM);
  return class == CELL || class == FUNCTION || class == OPAQUE
         || ts_format_error (error, "it is damaged: it has the unknown class %d", class);
}

/* A variable has no `name` yet. One that has none of its own holds the insides of objects. */
static bool
add_matrix (Parser *p, const TsMatlabElement *whole, const char *name, int depth, GError **error)
{
  Matrix matrix;

  if (++p->n_matrices > TS_MAX_MEMBERS)
    return ts_format_error (error, "it has more than %d members, the limit", TS_MAX_MEMBERS);
  if (depth == TS_MATLAB_MAX_DEPTH)
    return ts_format_error (error, "it nests more than %d deep, the limit", TS_MATLAB_MAX_DEPTH);
  if (!read_head (p, whole, &matrix, error))
    return false;
  if (name == NULL && *matrix.name == '\0')
    return true;
  if (name == NULL)
    name = p->name = g_strdup (matrix.name);
  if (whole->size == 0) {
    g_autoptr (TsArray) empty =
        ts_array_allocate (TS_FLOAT64, TS_INTS (1, 0), &(void *){ 0 }, NULL);

    ts_file_add_array (p->file, name, empty, NULL);
  } else if (!add_contents (p, &matrix, name, depth, error)) {
    return false;
  }
  p->reader.at = whole->end;
  return true;
}

/* `outer` has been read from the file, and may claim more than there is. */
static bool
add_variable (Parser *p, GBytes *contents, const TsMatlabElement *outer, GError **error)
{
  int64_t size = MIN (outer->size, (int64_t) g_bytes_get_size (contents) - outer->start);
  bool is_compressed = outer->type == TS_MATLAB_COMPRESSED;
  g_autoptr (GBytes) bytes = g_bytes_new_from_bytes (contents, outer->start, size);
  g_autoptr (TsInflater) inflater = is_compressed ? ts_inflater_new (bytes, true) : NULL;
  TsMatlabElement whole = { outer->type, 0, outer->size };
  Matrix matrix;

  p->variable->packed =
      (TsPacked){ g_bytes_ref (bytes), is_compressed ? TS_PACKING_GZIP : TS_PACKING_NONE };
  p->reader =
      (TsMatlabReader){ bytes, p->reader.swapped, inflater, .cancellable = p->reader.cancellable };
  if (is_compressed
      && !ts_matlab_read_tag (&p->reader, outer->size * TS_MAX_DEFLATE_RATIO, &whole, error))
    return false;

  /* Reading its numbers takes a variable through its checksum. One without any goes there now. */
  if (size == outer->size)
    return add_matrix (p, &whole, NULL, 0, error)
           && (!is_compressed || p->variable->packed.size > 0 || p->name == NULL
               || ts_inflater_finish (inflater, 0, TS_MONITOR (p->reader.cancellable), error) >= 0);
  if (read_head (p, &whole, &matrix, NULL))
    p->name = g_strdup (matrix.name);
  return ts_format_error (error,
                          "it is truncated: it needs %" G_GINT64_FORMAT " bytes, but there "
                          "are only %" G_GINT64_FORMAT,
                          outer->size, size);
}

bool
ts_matlab_list_level5 (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  int64_t size = (int64_t) g_bytes_get_size (contents);
  bool swapped = ((const char *) g_bytes_get_data (contents, NULL))[HEADER_SIZE - 1] == 'I';
  TsMatlabReader top = { contents, swapped, .at = HEADER_SIZE };
  Parser p = { file, { .swapped = swapped, .cancellable = ts_monitor_get_cancellable (monitor) } };
  TsMatlabElement outer;

  while (top.at < size) {
    g_autoptr (GError) problem = NULL;
    int64_t start = top.at;

    if (!ts_matlab_read_tag (&top, G_MAXINT64, &outer, NULL) || outer.start > size
        || (outer.type != TS_MATLAB_MATRIX && outer.type != TS_MATLAB_COMPRESSED)) {
      ts_file_warn (file, "it is truncated or damaged from byte %" G_GINT64_FORMAT " on", start);
      break;
    }
    top.at = outer.start + outer.size; /* Compressed variables are not padded. */
    p.variable = g_atomic_rc_box_new0 (Variable);
    add_variable (&p, contents, &outer, &problem);
    g_atomic_rc_box_release_full (p.variable, clear_variable);

    g_autofree char *name = p.name != NULL ? g_steal_pointer (&p.name)
                                           : g_strdup_printf ("byte %" G_GINT64_FORMAT, start);
    if (!ts_monitor_update (monitor, (double) start / (double) size, error))
      return false;
    if (p.n_matrices > TS_MAX_MEMBERS || ts_file_get_n_members (file) > TS_MAX_MEMBERS)
      return ts_format_error (error, "it has more than %d members, the limit", TS_MAX_MEMBERS);
    if (problem != NULL)
      ts_file_add_problem (file, name, "unknown", TS_NO_INTS, problem->message);
  }
  return true;
}
