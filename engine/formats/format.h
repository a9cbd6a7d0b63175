/* What a file format implements. A part of the library that sits above formats/, such as the
 * project file, registers its own from a constructor function. */
#pragma once

#include "formats/file.h"

/* Takes the next piece of a stream. */
typedef bool (*TsSinkFunc) (const void *bytes, size_t size, gpointer data, GError **error);

typedef struct TsOutput TsOutput;

typedef struct {
  const char *name;
  const char *extensions; /* lower case, between spaces: "csv tsv txt" */

  /* True if the bytes can only be of this format. May be NULL. */
  bool (*recognise) (const uint8_t *bytes, size_t size);

  /* Adds the members. Errors give just the cause: the caller names the file. May be NULL. */
  bool (*list) (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error);

  /* May be NULL. Unless `holds_many` is set, it is given exactly one array. */
  bool (*write) (TsOutput *output, const char *const *names, TsArray *const *arrays, guint count,
                 GError **error);
  bool holds_many;
} TsFormat;

/* `format` must last. Call it before any thread opens a file. */
void ts_format_register (const TsFormat *format);

/* Reads a member on demand, on any thread and on several at once. */
typedef TsArray *(*TsReadFunc) (gpointer data, const TsMonitor *monitor, GError **error);

/* For `list`. Copies `member`, whose `type_name` may be NULL for that of its dtype, and whose
 * `name` is NULL if the file is just this array. `destroy (data)` runs when the file goes. */
void ts_file_add_member (TsFile *file, const TsMember *member, TsReadFunc read, gpointer data,
                         GDestroyNotify destroy);
