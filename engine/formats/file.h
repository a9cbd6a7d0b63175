/* Files of arrays, in any format. A TsFile is immutable, and any thread may use it.
 *
 * Every error names the file, and the member if there is one. */
#pragma once

#include "array/array.h"

typedef struct TsFile TsFile;

/* What a file's headers say of one array. The file owns it. */
typedef struct {
  const char *name;      /* valid UTF-8; a file of one nameless array lends its own stem */
  const char *type_name; /* "float32", "str", "datetime64[s]", "object" */
  TsDType dtype;         /* TS_DTYPE_AUTO unless it holds numbers */
  TsInts shape;
  const char *problem; /* why it cannot be read, or NULL */
  const char *note;    /* what a user should know of how it is read, or NULL */
} TsMember;

/* Reads only headers, except that text is parsed whole. The format is told by the first bytes, and
 * else by the extension. The path may be a folder, such as a Zarr store, or a stack: see
 * stack.h. */
TsFile *ts_file_open (const char *path, const TsMonitor *monitor, GError **error);

TsFile *ts_file_ref (TsFile *file);
void ts_file_unref (TsFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsFile, ts_file_unref)

#define TS_TYPE_FILE (ts_file_get_type ())
GType ts_file_get_type (void);

const char *ts_file_get_path (TsFile *file);
const char *ts_file_get_format_name (TsFile *file); /* "npy", "safetensors" */

/* What was odd about a file that opened all the same, or NULL. */
const char *ts_file_get_warning (TsFile *file);

/* The paths that the file was read from: its own, then any shards. Ends with NULL. */
const char *const *ts_file_get_sources (TsFile *file);

/* False once a source has been written, replaced or removed. */
bool ts_file_is_current (TsFile *file);

/* True if the file is just one array, with no name of its own. */
bool ts_file_is_single (TsFile *file);

guint ts_file_get_n_members (TsFile *file);
const TsMember *ts_file_get_member (TsFile *file, guint position);

/* Further members of a file of one array, which only their names reach: a palette's `indices`. NULL
 * after the last. */
const TsMember *ts_file_get_extra (TsFile *file, guint position);

/* The member that a column of a CSV file is, by the column's name; or NULL. */
const TsMember *ts_file_find_column (TsFile *file, const char *name);

/* Which column of a CSV file's matrix a member is; or -1. */
int64_t ts_file_get_column_number (TsFile *file, const TsMember *member);

/* The stored numbers of a member that the file scales or marks gaps in; NULL for any other. */
const TsMember *ts_file_get_raw (TsFile *file, const TsMember *member);

/* True if the file's path alone means this member. */
bool ts_file_stands_for (TsFile *file, const TsMember *member);

/* NULL asks for the only member. The error lists what the file does hold. */
const TsMember *ts_file_find_member (TsFile *file, const char *name, GError **error);

/* The whole array, with its `data`. That is immediate for what can be mapped. A compressed member
 * is unpacked each time, a large one into a temporary file. The array outlives the file. */
TsArray *ts_file_read (TsFile *file, const TsMember *member, const TsMonitor *monitor,
                       GError **error);

typedef enum {
  TS_ACCESS_RANDOM,   /* first reads through a stream, after which any element is quick to reach */
  TS_ACCESS_ONE_PASS, /* reads nothing yet: damage shows in ts_array_verify(), after the pass */
} TsAccess;

/* The same, but a member that is large and compressed, or chunked or scaled, is unpacked a block at
 * a time as it is read, in bounded memory. Its `data` is then NULL, and reading it can fail. */
TsArray *ts_file_open_member (TsFile *file, const TsMember *member, TsAccess access,
                              const TsMonitor *monitor, GError **error);

/* Puts the file's and the member's name before an error about the member's array. */
void ts_file_prefix_error (TsFile *file, const TsMember *member, GError **error);

/* A source is FILE or FILE:MEMBER; a string that names an existing file is taken whole. Returns the
 * path, and sets `member` to a new string or NULL. */
char *ts_source_split (const char *source, char **member);

/* Opens a source. `member` is set to the one it names, or to NULL if it names a whole file. */
TsFile *ts_source_open (const char *source, const TsMember **member, const TsMonitor *monitor,
                        GError **error);

/* The one array of a source. */
TsArray *ts_source_read (const char *source, const TsMonitor *monitor, GError **error);
TsTensor *ts_source_load (const char *source, const TsMonitor *monitor, GError **error);

/* The same, as ts_file_open_member() gives it for one pass. */
TsArray *ts_source_open_array (const char *source, const TsMonitor *monitor, GError **error);

/* A host tensor from `member` of `path`, or from its only one if `member` is NULL. */
TsTensor *ts_load (const char *path, const char *member, const TsMonitor *monitor, GError **error);
TsTensor *ts_file_load (TsFile *file, const char *member, const TsMonitor *monitor, GError **error);

/* Both write in the format of the path's extension, and replace the file only once all of it is on
 * disk. `names` may be NULL; formats without names ignore it. Tensors may be on any device. */
bool ts_save (const char *path, const char *const *names, TsTensor *const *tensors, guint count,
              const TsMonitor *monitor, GError **error);
bool ts_save_arrays (const char *path, const char *const *names, TsArray *const *arrays,
                     guint count, const TsMonitor *monitor, GError **error);

/* What a .tsv file of the array would hold, as a spreadsheet takes it from the clipboard. */
char *ts_array_to_text (TsArray *array, GError **error);

/* True for a folder that ts_file_open() takes as one file. */
bool ts_is_array_folder (const char *path);

/* The extensions that can be read, or written, in lower case and without a dot. */
GStrv ts_list_extensions (bool writable);
