/* What the built-in formats share. */
#pragma once

#include "array/array-private.h"
#include "array/rescale.h"
#include "formats/format.h"
#include "formats/metadata.h"

#define TS_MAX_MEMBERS 1000000
#define TS_MAX_ATTRIBUTE_SIZE 65536 /* where a text is cut */

typedef bool TsListFunc (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error);

/* What a built-in format may do beyond its TsFormat. Each function may be NULL. */
typedef struct {
  /* Lists a gzipped file from its packed bytes. Without it, all of the file is unpacked first. */
  TsListFunc *list_gzipped;

  /* For a format whose files are folders. Errors give just the cause. */
  bool (*recognise_folder) (const char *path);
  bool (*list_folder) (TsFile *file, const char *path, const TsMonitor *monitor, GError **error);
} TsFormatHooks;

/* With no format and no members yet. */
TsFile *ts_file_new (const char *path);

/* A file's name and format, which change once it is seen to be a gzipped one of another. */
void ts_file_set_format (TsFile *file, const char *name, const TsFormat *format);
const char *ts_file_get_listed_name (TsFile *file);

/* True if the contents that the format is given were unpacked from the file. */
bool ts_file_is_gzipped (TsFile *file);
void ts_file_set_gzipped (TsFile *file);

/* Makes an array over a new source, and reads nothing yet. */
typedef TsArray *(*TsOpenFunc) (gpointer data, GError **error);

/* The member that was added last, for the functions below. */
const TsMember *ts_file_get_newest (TsFile *file);

/* A TsReadFunc may give an array without `data`, which ts_file_read() then unpacks. A format with a
 * quicker way to unpack all of it keeps that as its TsReadFunc, and gives the newest member `open`
 * for ts_file_open_member(). Both are given the same data. */
void ts_file_offer_blocks (TsFile *file, TsOpenFunc open);

/* Adds a member that is at hand. `name` and `note` may be NULL. */
void ts_file_add_array (TsFile *file, const char *name, TsArray *array, const char *note);
void ts_file_add_problem (TsFile *file, const char *name, const char *type_name, TsInts shape,
                          const char *problem);

/* As ts_file_add_member(), after the file's one array: see ts_file_get_extra(). */
void ts_file_add_extra (TsFile *file, const TsMember *member, TsReadFunc read, gpointer data,
                        GDestroyNotify destroy);

/* Makes a member's values those that its stored numbers stand for, and sets its dtype to match. The
 * stored ones stay within reach as "NAME@raw", or as "raw" if the file stands for the member. */
void ts_file_rescale_member (TsFile *file, const TsMember *member, const TsRescaling *rescaling);

/* Gives a member, or with NULL the file, an attribute of a type that ts_file_dup_attributes()
 * lists. A floating `value` is taken, and NULL is ignored. */
void ts_file_set_attribute (TsFile *file, const TsMember *member, const char *name,
                            GVariant *value);

/* Floating values. Text is any bytes, up to `size` or a zero; -1 means no limit. An array gives one
 * number, a list, or if it is large just its type and shape. */
GVariant *ts_attribute_new_text (const char *text, gssize size);
GVariant *ts_attribute_new_numbers (TsArray *array);

/* Copies the strings. */
void ts_file_set_axis (TsFile *file, const TsMember *member, int axis, TsAxis description);

/* For the end of `list`. Fails if the file has neither members nor attributes, or if none of its
 * members can be read. If only some cannot, it warns. */
bool ts_file_review_members (TsFile *file, GError **error);

/* By name, with "h.2" before "h.10". */
void ts_file_sort_members (TsFile *file);

/* Another file that this one is read from. */
void ts_file_add_path (TsFile *file, const char *path);

/* The path of a file that this one names. Fails unless it lies in or below this one's folder. */
char *ts_file_resolve (TsFile *file, const char *name, GError **error);
char *ts_path_resolve (const char *folder, const char *name, GError **error);

/* In lower case; "" if there is none. */
char *ts_path_dup_extension (const char *path);

void ts_file_warn (TsFile *file, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Where a writer sends its bytes. */
struct TsOutput {
  TsSinkFunc sink;
  gpointer data;
  const char *extension;
  const TsMonitor *monitor;
  int64_t position;
  double elements_done, elements; /* for progress */
  bool exact; /* what would not read back with the same values must be refused */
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

static inline uint64_t
ts_read_be (const uint8_t *bytes, size_t size)
{
  return GUINT64_SWAP_LE_BE (ts_read_le (bytes, size)) >> (64 - 8 * size);
}
