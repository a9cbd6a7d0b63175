/* What a file says of itself and of a member, as rows to list. */
#pragma once

#include "render/array/labels.h"

#define TS_TYPE_ATTRIBUTE (ts_attribute_get_type ())
G_DECLARE_FINAL_TYPE (TsAttribute, ts_attribute, TS, ATTRIBUTE, GObject)

/* Never changes. */
struct _TsAttribute {
  GObject parent;
  char *name;
  GVariant *value; /* NULL for a heading */
};

/* The member's axes and attributes, then the file's, each under a heading. `labels` is NULL for the
 * file alone, which needs none. With a query, only those whose name or text holds it. */
GPtrArray *ts_list_attributes (TsFile *file, const TsLabels *labels, const char *query);

/* Whether that list would have any row. It is quick. */
bool ts_has_attributes (TsFile *file, const TsLabels *labels);

/* The start of the value on one line, with "…" if there is more; and all of it. */
char *ts_attribute_dup_summary (const TsAttribute *self);
char *ts_attribute_dup_text (const TsAttribute *self);
