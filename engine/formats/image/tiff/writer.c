/* Writes an array of any shape as uncompressed pages of its last two axes, and notes the shape as
 * tifffile does. libtiff's writer seeks back, which an output cannot; here all offsets are known
 * beforehand, so the directories come first and the elements follow in one run. */
#include "formats/image/tiff/writer.h"

#include "formats/image/image.h"
#include "formats/image/tiff/series.h"

#define N_TAGS 12
#define ALIGNMENT 64

typedef struct {
  TsDType dtype;
  int64_t n_pages, n_directories, n_planes, height, width, plane_size;
  GString *note;
  size_t word;    /* the size of an offset */
  int64_t values; /* where the elements start */
} Plan;

static void
append_number (GByteArray *bytes, uint64_t number, size_t size)
{
  g_byte_array_append (bytes, (const uint8_t *) &number, size);
}

/* The tags are followed by room for the values that do not fit in them. */
static int64_t
measure_tags (const Plan *plan)
{
  return (int64_t) ((plan->word == 8 ? 8 : 2) + N_TAGS * (4 + 2 * plan->word) + plan->word);
}

static int64_t
measure_directory (const Plan *plan)
{
  return measure_tags (plan) + (plan->n_planes > 1 ? 4 * plan->n_planes * (int64_t) plan->word : 0);
}

typedef struct {
  const Plan *plan;
  GByteArray *tags, *outside;
  int64_t at;
} Directory;

static void
start_tag (Directory *d, int id, int type, uint64_t count)
{
  append_number (d->tags, id, 2);
  append_number (d->tags, type, 2);
  append_number (d->tags, count, d->plan->word);
}

/* The values are `first`, `first + step` and so on. */
static void
add_tag (Directory *d, int id, size_t size, int64_t count, int64_t first, int64_t step)
{
  bool fits = count * size <= d->plan->word;

  start_tag (d, id, size == 2 ? TIFF_SHORT : size == 4 ? TIFF_LONG : TIFF_LONG8, count);
  if (!fits)
    append_number (d->tags, d->at + measure_tags (d->plan) + d->outside->len, d->plan->word);
  for (int64_t i = 0; i < count; i++)
    append_number (fits ? d->tags : d->outside, first + i * step, size);
  if (fits)
    append_number (d->tags, 0, d->plan->word - count * size);
}

static int
find_sample_format (TsDType dtype)
{
  if (dtype == TS_INT8 || dtype == TS_INT16 || dtype == TS_INT32 || dtype == TS_INT64)
    return SAMPLEFORMAT_INT;
  return ts_dtype_is_complex (dtype) ? SAMPLEFORMAT_COMPLEXIEEEFP
         : ts_dtype_is_float (dtype) ? SAMPLEFORMAT_IEEEFP
                                     : SAMPLEFORMAT_UINT;
}

static bool
write_directory (TsOutput *output, const Plan *plan, int64_t page, GError **error)
{
  g_autoptr (GByteArray) tags = g_byte_array_new ();
  g_autoptr (GByteArray) outside = g_byte_array_new ();
  Directory d = { plan, tags, outside, output->position };
  int64_t n = plan->n_planes, size = plan->plane_size, end = d.at + measure_directory (plan);

  append_number (tags, N_TAGS, plan->word == 8 ? 8 : 2);
  add_tag (&d, TIFFTAG_IMAGEWIDTH, 4, 1, plan->width, 0);
  add_tag (&d, TIFFTAG_IMAGELENGTH, 4, 1, plan->height, 0);
  add_tag (&d, TIFFTAG_BITSPERSAMPLE, 2, n,
           plan->dtype == TS_BOOL ? 1 : 8 * (int64_t) ts_dtype_get_size (plan->dtype), 0);
  add_tag (&d, TIFFTAG_COMPRESSION, 2, 1, COMPRESSION_NONE, 0);
  add_tag (&d, TIFFTAG_PHOTOMETRIC, 2, 1, n > 1 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK, 0);
  start_tag (&d, TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, page == 0 ? plan->note->len : 1);
  append_number (tags, page == 0 ? 2 * plan->word : 0, plan->word);
  add_tag (&d, TIFFTAG_STRIPOFFSETS, plan->word, n, plan->values + page * n * size, size);
  add_tag (&d, TIFFTAG_SAMPLESPERPIXEL, 2, 1, n, 0);
  add_tag (&d, TIFFTAG_ROWSPERSTRIP, 4, 1, plan->height, 0);
  add_tag (&d, TIFFTAG_STRIPBYTECOUNTS, plan->word, n, size, 0);
  add_tag (&d, TIFFTAG_PLANARCONFIG, 2, 1, n > 1 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG, 0);
  add_tag (&d, TIFFTAG_SAMPLEFORMAT, 2, n, find_sample_format (plan->dtype), 0);
  append_number (tags, page + 1 < plan->n_directories ? end : 0, plan->word);
  g_byte_array_append (tags, outside->data, outside->len);
  while (d.at + tags->len < end)
    append_number (tags, 0, 1);
  return ts_output_write (output, tags->data, tags->len, error);
}

/* Each row starts a byte. */
static bool
write_bits (TsOutput *output, TsArray *array, int64_t width, GError **error)
{
  int64_t count = ts_array_get_numel (array), step = ts_array_get_copy_step (array), column = 0;
  g_autofree uint8_t *flags = g_malloc (step);
  uint8_t byte = 0;

  for (int64_t done = 0; done < count; done += step) {
    int64_t n = MIN (step, count - done), size = 0;

    ts_array_copy_flat (array, done, n, flags);
    for (int64_t i = 0; i < n; i++) {
      byte |= (flags[i] != 0) << (7 - column % 8);
      column = (column + 1) % width;
      if (column % 8 == 0) {
        flags[size++] = byte;
        byte = 0;
      }
    }
    if (!ts_output_write (output, flags, size, error) || !ts_output_advance (output, n, error))
      return false;
  }
  return true;
}

static bool
make_plan (Plan *plan, TsArray *array, GError **error)
{
  int rank = array->rank;
  TsDType dtype = array->dtype;

  if (!ts_array_require_numbers (array, error))
    return false;
  plan->dtype =
      ts_dtype_is_float (dtype) && dtype != TS_FLOAT16 && dtype != TS_FLOAT64 ? TS_FLOAT32 : dtype;
  plan->width = rank > 0 ? array->shape[rank - 1] : 1;
  plan->height = rank > 1 ? array->shape[rank - 2] : 1;
  plan->n_planes = dtype == TS_UINT8 && rank > 2 && array->shape[rank - 3] == 3 ? 3 : 1;
  if (ts_array_get_numel (array) == 0 || MAX (plan->width, plan->height) > G_MAXINT32)
    return ts_format_error (error, "each side of a TIFF's pages must lie in 1 to 2^31 - 1");
  plan->n_pages = ts_array_get_numel (array) / (plan->n_planes * plan->height * plan->width);
  plan->plane_size = plan->height
                     * (dtype == TS_BOOL ? (plan->width + 7) / 8
                                         : plan->width * (int64_t) ts_dtype_get_size (plan->dtype));
  plan->n_directories = plan->n_pages > TS_TIFF_MAX_PAGES ? 1 : plan->n_pages;
  if (dtype == TS_BOOL && plan->n_directories < plan->n_pages)
    return ts_format_error (error, "a TIFF of bool holds at most %d pages", TS_TIFF_MAX_PAGES);

  g_string_append (plan->note, "{\"shape\": [");
  for (int axis = 0; axis < rank; axis++)
    g_string_append_printf (plan->note, "%s%" G_GINT64_FORMAT, axis > 0 ? ", " : "",
                            array->shape[axis]);
  g_string_append (plan->note,
                   plan->n_directories < plan->n_pages ? "], \"truncated\": true}" : "]}");
  g_string_append_len (plan->note, "\0", 2 - (gssize) plan->note->len % 2);

  for (plan->word = 4;; plan->word = 8) {
    plan->values = (int64_t) (2 * plan->word + plan->note->len)
                   + plan->n_directories * measure_directory (plan);
    plan->values += -plan->values & (ALIGNMENT - 1);
    if (plan->word == 8
        || plan->values + plan->n_pages * plan->n_planes * plan->plane_size <= G_MAXUINT32)
      return true;
  }
}

static bool
write_exactly (TsOutput *output, TsArray *array, GError **error)
{
  static const uint8_t padding[ALIGNMENT];
  g_autoptr (GString) note = g_string_new (NULL);
  g_autoptr (GByteArray) header = g_byte_array_new ();
  Plan plan = { .note = note };

  if (!make_plan (&plan, array, error))
    return false;
  append_number (header, TIFF_LITTLEENDIAN, 2);
  append_number (header, plan.word == 8 ? TIFF_VERSION_BIG : TIFF_VERSION_CLASSIC, 2);
  append_number (header, plan.word, plan.word - 4);
  append_number (header, 2 * plan.word + note->len, plan.word);
  g_byte_array_append (header, (const uint8_t *) note->str, note->len);
  if (!ts_output_write (output, header->data, header->len, error))
    return false;
  for (int64_t page = 0; page < plan.n_directories; page++)
    if (!write_directory (output, &plan, page, error))
      return false;
  return ts_output_write (output, padding, plan.values - output->position, error)
         && (plan.dtype == TS_BOOL ? write_bits (output, array, plan.width, error)
                                   : ts_output_write_elements (output, array, plan.dtype, error));
}

bool
ts_tiff_write (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
               GError **error)
{
  bool may_be_picture = !output->exact && g_str_has_prefix (output->extension, "tif");
  g_autoptr (TsArray) pixels =
      may_be_picture ? ts_image_to_pixels (arrays[0], false, false, NULL) : NULL;

  return pixels != NULL ? ts_pixbuf_write (output, pixels, error)
                        : write_exactly (output, arrays[0], error);
}
