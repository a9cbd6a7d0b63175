/* NIfTI 1 and 2, the formats of brain imaging, and Analyze 7.5, from which they grew. The header
 * and the values share a .nii file, or lie apart in a .hdr and an .img. */
#include "array/mapping.h"
#include "formats/archive/inflate.h"
#include "formats/archive/stored.h"
#include "formats/fields.h"

#include <math.h>

#define MAX_HEADER 540
#define RGB 128
#define RGBA 2304
#define IS_CIFTI(intent) ((intent) >= 3000 && (intent) < 3100)

/* Where a version keeps its fields, under the standard's names, and how wide its numbers are. */
typedef struct {
  size_t size, dim_size, real_size, code_size;
  size_t magic, datatype, dim, pixdim, vox_offset, scl_slope, toffset, xyzt_units;
  size_t descrip, intent_code, intent_name, qform_code, quatern_b, srow_x;
} Version;

static const Version versions[] = {
  { 348, 2, 4, 2, 344, 70, 40, 76, 108, 112, 136, 123, 148, 68, 328, 252, 256, 280 },
  { 540, 8, 8, 4, 4, 12, 16, 104, 168, 176, 216, 500, 240, 504, 508, 344, 352, 400 },
};

typedef struct {
  const Version *at;
  TsFields fields;
  bool is_nifti; /* not Analyze */
} Header;

static int64_t
get_dim (const Header *h, int i)
{
  return ts_fields_get_signed (h->fields, h->at->dim + i * h->at->dim_size, h->at->dim_size);
}

static double
get_real (const Header *h, size_t at, int i)
{
  return ts_fields_get_real (h->fields, at + i * h->at->real_size, h->at->real_size);
}

/* Zero in an Analyze header, which has other things there. */
static int64_t
get_code (const Header *h, size_t at, int i)
{
  size_t size = h->at->code_size;

  return h->is_nifti ? ts_fields_get_signed (h->fields, at + i * size, size) : 0;
}

/* It looks at no more than the first 64 bytes. */
static bool
find_version (const uint8_t *bytes, Header *h)
{
  for (int i = 0; i < 4; i++) {
    *h = (Header){ &versions[i / 2], { bytes, i % 2 == 1 } };
    if (ts_fields_get_unsigned (h->fields, 0, 4) == h->at->size && get_dim (h, 0) >= 0
        && get_dim (h, 0) <= 7)
      return true;
  }
  return false;
}

static bool
has_magic (const Header *h, char second)
{
  const char magic[] = { 'n', second, h->at == versions ? '1' : '2', '\0' };

  return memcmp (h->fields.bytes + h->at->magic, magic, 4) == 0;
}

static bool
recognise (const uint8_t *bytes, size_t size)
{
  Header h;

  /* Of a gzipped file, only the start is at hand. */
  return size >= 64 && find_version (bytes, &h)
         && (size < h.at->magic + 4 ? get_dim (&h, 0) > 0 && get_dim (&h, 1) > 0
                                    : has_magic (&h, '+') || has_magic (&h, 'i'));
}

static bool
find_dtype (int code, TsDType *dtype, GError **error)
{
  static const struct {
    int code;
    TsDType dtype;
  } types[] = {
    { 2, TS_UINT8 },      { 4, TS_INT16 },         { 8, TS_INT32 },    { 16, TS_FLOAT32 },
    { 32, TS_COMPLEX64 }, { 64, TS_FLOAT64 },      { RGB, TS_UINT8 },  { 256, TS_INT8 },
    { 512, TS_UINT16 },   { 768, TS_UINT32 },      { 1024, TS_INT64 }, { 1280, TS_UINT64 },
    { RGBA, TS_UINT8 },   { 1792, TS_COMPLEX128 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (types); i++)
    if (types[i].code == code) {
      *dtype = types[i].dtype;
      return true;
    }
  return ts_format_error (error, "its data type %d%s cannot be read", code,
                          code == 1                      ? " (single bits)"
                          : code == 1536 || code == 2048 ? " (128-bit floats)"
                                                         : "");
}

static void
find_shape (const Header *h, TsLayout *layout)
{
  /* CIFTI's matrix follows four unused axes. */
  int first = IS_CIFTI (get_code (h, h->at->intent_code, 0)) && get_dim (h, 0) > 4 ? 5 : 1;
  int64_t *shape = layout->shape;

  for (int i = first; i <= get_dim (h, 0); i++)
    shape[layout->rank++] = get_dim (h, i);
  layout->rank = MAX (layout->rank, 1);

  /* FreeSurfer has two ways to store a surface of more than 32,767 points. */
  if (h->at != versions || layout->rank < 3 || shape[1] != 1)
    return;
  if (shape[0] == -1 && shape[2] == 1) {
    shape[0] = ts_fields_get_signed (h->fields, 144, 4);
  } else if (shape[0] == 27307 && shape[2] == 6) {
    shape[0] *= 6;
    shape[2] = 1;
  }
}

/* True if the axis runs towards the patient's front or top, which pictures show upward. */
static bool
runs_upward (const Header *h, int axis)
{
  if (get_code (h, h->at->qform_code, 1) > 0)
    return get_real (h, h->at->srow_x, 4 + axis) + get_real (h, h->at->srow_x, 8 + axis) > 0;
  return true;
}

static void
describe_axes (TsFile *file, const TsMember *member, const Header *h, int rank)
{
  static const char *const names[] = { "x", "y", "z", "t" };
  static const char *const lengths[8] = { NULL, "m", "mm", "µm" };
  static const char *const times[8] = { NULL, "s", "ms", "µs", "Hz", "ppm", "rad/s" };
  uint64_t units =
      h->is_nifti ? ts_fields_get_unsigned (h->fields, h->at->xyzt_units, h->at == versions ? 1 : 4)
                  : 0;

  for (int axis = 0; axis < MIN (rank, 4); axis++) {
    double step = fabs (get_real (h, h->at->pixdim, axis + 1));
    double start = axis == 3 && h->is_nifti ? get_real (h, h->at->toffset, 0) : 0;

    ts_file_set_axis (file, member, axis,
                      (TsAxis){ names[axis], axis < 3 ? lengths[units & 7] : times[units >> 3 & 7],
                                .start = isfinite (start) ? start : 0,
                                .step = isfinite (step) ? step : 0,
                                .upward = (axis == 1 || axis == 2) && runs_upward (h, axis) });
  }
}

static void
describe_file (TsFile *file, const Header *h)
{
  static const char *const rows[] = { "srow_x", "srow_y", "srow_z" };
  const char *text = (const char *) h->fields.bytes;
  const Version *at = h->at;
  size_t size = at->real_size;

  if (text[at->descrip] != '\0')
    ts_file_set_attribute (file, NULL, "descrip", ts_attribute_new_text (text + at->descrip, 80));
  ts_file_set_attribute (file, NULL, "pixdim",
                         ts_fields_new_reals (h->fields, at->pixdim + size, size, get_dim (h, 0)));
  if (get_code (h, at->intent_code, 0) != 0) {
    ts_file_set_attribute (file, NULL, "intent_code",
                           g_variant_new_int64 (get_code (h, at->intent_code, 0)));
    ts_file_set_attribute (file, NULL, "intent_name",
                           ts_attribute_new_text (text + at->intent_name, 16));
  }
  if (get_code (h, at->qform_code, 0) > 0) {
    ts_file_set_attribute (file, NULL, "quatern",
                           ts_fields_new_reals (h->fields, at->quatern_b, size, 3));
    ts_file_set_attribute (file, NULL, "qoffset",
                           ts_fields_new_reals (h->fields, at->quatern_b + 3 * size, size, 3));
  }
  for (size_t i = 0; i < 3 && get_code (h, at->qform_code, 1) > 0; i++)
    ts_file_set_attribute (file, NULL, rows[i],
                           ts_fields_new_reals (h->fields, at->srow_x + 4 * i * size, size, 4));
}

/* The default has the colours along a last axis. Each is also a member, as nibabel names them. */
static bool
add_colours (TsFile *file, GBytes *values, bool gzipped, TsLayout layout, int n_colours,
             GError **error)
{
  TsLayout all = layout;

  all.shape[all.rank++] = layout.record_size = n_colours;
  all.field_rank = 1;
  if (!ts_file_add_stored (file, NULL, values, gzipped, &all, error))
    return false;
  for (int i = 0; i < n_colours; i++, layout.offset++)
    if (!ts_file_add_stored (file, (char[]){ "RGBA"[i], '\0' }, values, gzipped, &layout, error))
      return false;
  return true;
}

static bool
add_volume (TsFile *file, const Header *h, GBytes *values, bool gzipped, GError **error)
{
  TsLayout layout = { .swapped = h->fields.big_endian, .fortran = true };
  int code = (int) ts_fields_get_signed (h->fields, h->at->datatype, 2);
  double offset = h->at == versions
                      ? get_real (h, h->at->vox_offset, 0)
                      : (double) ts_fields_get_signed (h->fields, h->at->vox_offset, 8);
  TsRescaling rescaling = { get_real (h, h->at->scl_slope, 0), get_real (h, h->at->scl_slope, 1) };
  bool has_colours = code == RGB || code == RGBA;
  bool is_scaled = rescaling.scale != 0 && isfinite (rescaling.scale) && !has_colours;

  if (!(offset >= 0 && offset < 1e18))
    return ts_format_error (error, "it is damaged: its values are said to start at %g", offset);
  if (is_scaled && !isfinite (rescaling.offset))
    return ts_format_error (error, "it is damaged: its values are to be shifted by %g",
                            rescaling.offset);
  layout.offset = MAX ((int64_t) offset, has_magic (h, '+') ? (int64_t) h->at->size + 4 : 0);
  find_shape (h, &layout);
  if (!find_dtype (code, &layout.dtype, error)
      || !(has_colours ? add_colours (file, values, gzipped, layout, code == RGB ? 3 : 4, error)
                       : ts_file_add_stored (file, NULL, values, gzipped, &layout, error)))
    return false;

  const TsMember *member = ts_file_get_member (file, 0);
  if (is_scaled)
    ts_file_rescale_member (file, member, &rescaling);
  if (!IS_CIFTI (get_code (h, h->at->intent_code, 0)))
    describe_axes (file, member, h, layout.rank);
  describe_file (file, h);
  return true;
}

/* Maps the other file of a pair, whose extension is `lower` or its capitals. */
static GBytes *
map_partner (TsFile *file, const char *lower, bool *gzipped, GError **error)
{
  const char *name = ts_file_get_listed_name (file);
  g_autofree char *extension = ts_path_dup_extension (name);
  g_autofree char *stem = g_strndup (name, strlen (name) - strlen (extension));
  g_autofree char *upper = g_ascii_strup (lower, -1);

  for (int i = 0; i < 4; i++) {
    g_autofree char *path =
        g_strconcat (stem, i % 2 == 0 ? lower : upper, i < 2 ? "" : ".gz", NULL);

    if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
      continue;
    *gzipped = i >= 2;
    ts_file_add_path (file, path);
    return ts_map_file (path, error);
  }
  ts_format_error (error, "it is half of a NIfTI or Analyze pair, and no .%s lies beside it",
                   lower);
  return NULL;
}

static bool
read_header (GBytes *contents, bool gzipped, uint8_t bytes[MAX_HEADER], Header *h, GError **error)
{
  if (!ts_read_header (contents, gzipped, bytes, MAX_HEADER, 0, error))
    return false;
  if (!find_version (bytes, h)) {
    ts_format_error (error, "it has no NIfTI or Analyze header");
    return false;
  }
  h->is_nifti = has_magic (h, '+') || has_magic (h, 'i');
  return ts_read_header (contents, gzipped, bytes, MAX_HEADER, h->at->size, error);
}

static bool
list_header (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  bool gzipped = ts_is_gzip (g_bytes_get_data (contents, NULL), g_bytes_get_size (contents));
  uint8_t bytes[MAX_HEADER];
  Header h;

  if (!read_header (contents, gzipped, bytes, &h, error))
    return false;

  g_autoptr (GBytes) values =
      has_magic (&h, '+') ? g_bytes_ref (contents) : map_partner (file, "img", &gzipped, error);
  return values != NULL && add_volume (file, &h, values, gzipped, error);
}

static bool
list_values (TsFile *file, GBytes *values, bool gzipped, GError **error)
{
  bool is_header_gzipped = false;
  g_autoptr (GBytes) contents = map_partner (file, "hdr", &is_header_gzipped, error);
  uint8_t bytes[MAX_HEADER];
  Header h;

  return contents != NULL && read_header (contents, is_header_gzipped, bytes, &h, error)
         && add_volume (file, &h, values, gzipped, error);
}

static bool
list_plain_values (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  return list_values (file, contents, false, error);
}

static bool
list_gzipped_values (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  return list_values (file, contents, true, error);
}

const TsFormat ts_nifti_format = { "NIfTI", "nii hdr", recognise, list_header };
const TsFormatHooks ts_nifti_hooks = { .list_gzipped = list_header };
const TsFormat ts_nifti_values_format = { "NIfTI", "img", NULL, list_plain_values };
const TsFormatHooks ts_nifti_values_hooks = { .list_gzipped = list_gzipped_values };
