/* ZIP archives, with ZIP64. Stored entries are read in place and written aligned, so that they can
 * be mapped: archive libraries neither tell nor let us choose where the bytes lie. */
#pragma once

#include "formats/archive/packed.h"
#include "formats/file-private.h"

typedef struct {
  char *name;
  const char *problem; /* why its bytes cannot be had, or NULL */
  TsPacked packed;
} TsZipEntry;

/* Returns a GArray of TsZipEntry. */
GArray *ts_zip_list (GBytes *archive, GError **error);

/* For a format's `recognise`: true if the bytes are an archive with an entry of that name, in any
 * folder. */
bool ts_zip_has_entry (const uint8_t *bytes, size_t size, const char *name);

typedef struct TsZipWriter TsZipWriter;

TsZipWriter *ts_zip_writer_new (TsOutput *output);
void ts_zip_writer_free (TsZipWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsZipWriter, ts_zip_writer_free)

/* Stores what `write` sends. It runs twice: first for the size and checksum, which come before. */
bool ts_zip_writer_add (TsZipWriter *writer, const char *name,
                        bool (*write) (TsOutput *output, TsArray *array, GError **error),
                        TsArray *array, GError **error);
bool ts_zip_writer_finish (TsZipWriter *writer, GError **error);
