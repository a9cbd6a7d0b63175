/* The sidebar's tree, laid out as a flat list of the rows that are in view. */
#pragma once

#include "document/document.h"

typedef enum {
  TS_ROW_SECTION,
  TS_ROW_FILE,
  TS_ROW_GROUP, /* tensors whose names start alike */
  TS_ROW_TENSOR,
  TS_ROW_RUN,
} TsRowKind;

#define TS_TYPE_ROW (ts_row_get_type ())
G_DECLARE_FINAL_TYPE (TsRow, ts_row, TS, ROW, GObject)

/* Never changes once it is listed. */
struct _TsRow {
  GObject parent;
  TsRowKind kind;
  int depth;
  char *key; /* the id of its entry or source, if it has one */
  char *label, *detail;
  char *warning; /* or NULL */
  bool can_expand, is_expanded;
  TsEntry *entry;
  TsSource *source; /* also on the row of a file's only tensor */
};

typedef struct {
  TsDocument *document;

  const char *query;   /* with one, all that matches is listed, ungrouped */
  GHashTable *toggled; /* the keys of rows that are not open or shut as they began */
  TsEntry *revealed;   /* the rows above it are opened, in `toggled`; may be NULL */
} TsTreeOptions;

GPtrArray *ts_tree_list_rows (const TsTreeOptions *options);

gboolean ts_row_equal (gconstpointer a, gconstpointer b);
