/* The table of formats, and telling which one a file has. */
#include "formats/table.h"

#include "formats/archive/inflate.h"

/* A row NAME is the format ts_NAME_format. With HOOKED, it has ts_NAME_hooks too. Of two that
 * recognise a file, the first gets it. */
/* clang-format off */
#define FORMATS(ROW, HOOKED) \
  ROW (pytorch)              \
  HOOKED (npy)               \
  HOOKED (zarr)              \
  ROW (npz)                  \
  ROW (safetensors)          \
  ROW (shards)               \
  ROW (gguf)                 \
  ROW (pickle)               \
  ROW (onnx)                 \
  ROW (matlab)               \
  ROW (hdf5)                 \
  ROW (netcdf)               \
  ROW (csv)                  \
  ROW (png)                  \
  ROW (pixbuf)               \
  ROW (tiff)                 \
  ROW (tiff_read_only)       \
  ROW (fits)                 \
  HOOKED (nifti)             \
  HOOKED (nifti_values)      \
  HOOKED (mrc)               \
  HOOKED (idx)               \
  ROW (chdata)               \
  ROW (eddl)                 \
  ROW (raw)                  \
  ROW (gzip)                 \
  ROW (pixbuf_read_only)
/* clang-format on */

#define MAX_FORMATS 96

#define DECLARE(name) extern const TsFormat ts_##name##_format;
#define DECLARE_HOOKED(name) DECLARE (name) extern const TsFormatHooks ts_##name##_hooks;
FORMATS (DECLARE, DECLARE_HOOKED)

#define ADDRESS(name) &ts_##name##_format,
static const TsFormat *formats[MAX_FORMATS] = { FORMATS (ADDRESS, ADDRESS) };

#define NO_HOOKS(name) NULL,
#define HOOKS(name) &ts_##name##_hooks,
static const TsFormatHooks *const hooks[MAX_FORMATS] = { FORMATS (NO_HOOKS, HOOKS) };

#define MAGIC(text) text, sizeof (text) - 1

/* What people open by mistake, or in hope. */
static const struct {
  const char *magic;
  size_t size;
  const char *advice;
} foreign[] = {
  { MAGIC ("version https://git-lfs"),
    "it is a Git LFS pointer, not the data; fetch that with “git lfs pull”" },
  { MAGIC ("\x0e\x03\x13\x01"), "it is an HDF4 file; convert it to HDF5 with h4toh5" },
  { MAGIC ("<!DOCTYPE html"), "it is a web page, as a failed download leaves behind" },
  { MAGIC ("<!doctype html"), "it is a web page, as a failed download leaves behind" },
  { MAGIC ("\xd0\xcf\x11\xe0"), "it is an Office document; save the sheet as CSV" },
};

void
ts_format_register (const TsFormat *format)
{
  size_t count = 0;

  while (formats[count] != NULL)
    count++;
  g_assert (count + 1 < G_N_ELEMENTS (formats));
  formats[count] = format;
}

const TsFormatHooks *
ts_format_get_hooks (const TsFormat *format)
{
  static const TsFormatHooks none;
  size_t row = 0;

  while (formats[row] != format)
    row++;
  return hooks[row] != NULL ? hooks[row] : &none;
}

const TsFormat *
ts_format_for_folder (const char *path)
{
  for (size_t row = 0; formats[row] != NULL; row++)
    if (hooks[row] != NULL && hooks[row]->recognise_folder != NULL
        && hooks[row]->recognise_folder (path))
      return formats[row];
  return NULL;
}

bool
ts_is_array_folder (const char *path)
{
  return ts_format_for_folder (path) != NULL;
}

static const TsFormat *
find_by_extension (const char *path)
{
  g_autofree char *extension = ts_path_dup_extension (path);

  for (const TsFormat **format = formats; *format != NULL; format++) {
    g_auto (GStrv) extensions = g_strsplit ((*format)->extensions, " ", -1);

    if (g_strv_contains ((const char *const *) extensions, extension))
      return *format;
  }
  return NULL;
}

GStrv
ts_list_extensions (bool writable)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (const TsFormat **format = formats; *format != NULL; format++) {
    g_auto (GStrv) extensions = g_strsplit ((*format)->extensions, " ", -1);

    if (writable ? (*format)->write != NULL : (*format)->list != NULL)
      g_strv_builder_addv (builder, (const char **) extensions);
  }
  return g_strv_builder_end (builder);
}

static const char *
find_advice (const uint8_t *bytes, size_t size)
{
  for (size_t i = 0; i < G_N_ELEMENTS (foreign); i++)
    if (size >= foreign[i].size && memcmp (bytes, foreign[i].magic, foreign[i].size) == 0)
      return foreign[i].advice;
  return size == 0 ? "the file is empty" : NULL;
}

const TsFormat *
ts_format_for_reading (const char *path, GBytes *contents, GError **error)
{
  size_t size;
  const uint8_t *bytes = g_bytes_get_data (contents, &size);
  const TsFormat *named = find_by_extension (path);
  const char *advice = find_advice (bytes, size);

  /* Bare values can begin with anything. */
  if (named == &ts_raw_format || (named == &ts_nifti_values_format && !ts_is_gzip (bytes, size)))
    return named;
  if (advice != NULL) {
    ts_format_error (error, "%s", advice);
    return NULL;
  }
  if (named != NULL && named->recognise != NULL && named->recognise (bytes, size))
    return named;
  for (const TsFormat **format = formats; *format != NULL; format++)
    if ((*format)->recognise != NULL && (*format)->recognise (bytes, size))
      return *format;
  if (named != NULL && named->list != NULL)
    return named;
  ts_format_error (error, "it is not in a known format (name it .raw to see its bytes)");
  return NULL;
}

const TsFormat *
ts_format_for_writing (const char *path, GError **error)
{
  const TsFormat *format = find_by_extension (path);

  if (format != NULL && format->write != NULL)
    return format;

  g_auto (GStrv) extensions = ts_list_extensions (true);
  g_autofree char *list = g_strjoinv (" .", extensions);
  ts_format_error (error, "the name must end in one of .%s", list);
  return NULL;
}
