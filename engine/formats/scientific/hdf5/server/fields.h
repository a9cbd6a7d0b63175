/* Taking a datatype apart into its leaves: one for a plain type, and one for each member of a
 * compound. */
#pragma once

#include "array/array.h"
#include "formats/scientific/hdf5/server/handles.h"

typedef struct {
  char *name; /* NULL outside a compound; "outer.inner" in a nested one */
  char *note;
  TsHdf5FieldKind kind;
  TsElement element;
  TsDType dtype;
  bool swapped;
  bool is_converted; /* libhdf5 has to read it, as its stored form is no dtype */
  int64_t item_size, offset;
  int rank;
  int64_t shape[TS_MAX_RANK], strides[TS_MAX_RANK];
  Handle memory_type; /* reads just this field */
} Field;

/* Returns a GArray of Field. */
GArray *list_fields (hid_t type);

/* True if a record in the file is laid out as the fields' offsets say. */
bool has_fixed_records (const GArray *fields);

/* Adds the keys of a field to an "a{sv}". */
void describe_field (const Field *field, bool with_place, GVariantBuilder *message);

/* Turns the `count` pointers that libhdf5 has read into texts of one size, and frees them. */
GBytes *pad_texts (char **texts, size_t count, int64_t *item_size, GError **error);
