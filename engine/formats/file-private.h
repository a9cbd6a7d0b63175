/* What the built-in formats share. */
#pragma once

#include "array/array-private.h"
#include "formats/format.h"

#define TS_MAX_MEMBERS 1000000

extern const TsFormat ts_chdata_format, ts_csv_format, ts_eddl_format, ts_gzip_format,
    ts_idx_format, ts_npy_format, ts_npz_format, ts_pixbuf_format, ts_pixbuf_read_only_format,
    ts_png_format, ts_raw_format, ts_safetensors_format, ts_shards_format;

/* The format of a file's contents. The error says what it seems to be instead, if that is known. */
const TsFormat *ts_format_for_reading (const char *path, GBytes *contents, GError **error);
const TsFormat *ts_format_for_writing (const char *path, GError **error);

/* In lower case; "" if there is none. */
char *ts_path_dup_extension (const char *path);

/* A file's name and format, which change once it is seen to be a gzipped one of another. */
void ts_file_set_format (TsFile *file, const char *name, const TsFormat *format);
const char *ts_file_get_listed_name (TsFile *file);

#define TS_IDX_MAX_HEADER (4 + 4 * TS_MAX_RANK)

/* Lists from the unpacked `head`, and unpacks the rest when it is read. */
bool ts_idx_list_gzipped (TsFile *file, GBytes *head, GBytes *packed, GError **error);

/* Adds a member that is at hand. `name` and `note` may be NULL. */
void ts_file_add_array (TsFile *file, const char *name, TsArray *array, const char *note);
void ts_file_add_problem (TsFile *file, const char *name, const char *type_name, TsInts shape,
                          const char *problem);

/* As ts_file_add_member(), after the file's one array: see ts_file_get_extra(). */
void ts_file_add_extra (TsFile *file, const TsMember *member, TsReadFunc read, gpointer data,
                        GDestroyNotify destroy);

/* By name, with "h.2" before "h.10". */
void ts_file_sort_members (TsFile *file);

void ts_file_add_source (TsFile *file, const char *path);
void ts_file_warn (TsFile *file, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Where a writer sends its bytes. */
struct TsOutput {
  TsSinkFunc sink;
  gpointer data;
  const char *extension;
  const TsMonitor *monitor;
  int64_t position;
  double elements_done, elements; /* for progress */
};

bool ts_output_write (TsOutput *output, const void *bytes, size_t size, GError **error);
bool ts_output_advance (TsOutput *output, int64_t elements, GError **error);

/* Writes the elements in row-major order, converted unless `dtype` is TS_DTYPE_AUTO. */
bool ts_output_write_elements (TsOutput *output, TsArray *array, TsDType dtype, GError **error);

/* Fails unless the array holds real numbers, each of which `dtype` can hold exactly. */
bool ts_require_exact (TsArray *array, TsDType dtype, GError **error);

static inline uint64_t
ts_read_le (const uint8_t *bytes, size_t size)
{
  uint64_t value = 0;

  memcpy (&value, bytes, size);
  return value;
}
