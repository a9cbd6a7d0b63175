/* The operations and built-in functions as one list, for completion, hints and browsing. */
#pragma once

#include <gtksourceview/gtksource.h>

#define TS_TYPE_TOPIC (ts_topic_get_type ())
G_DECLARE_FINAL_TYPE (TsTopic, ts_topic, TS, TOPIC, GObject)

/* Also a GtkSourceCompletionProposal. All but `name` are NULL for a variable, and are properties.
 */
struct _TsTopic {
  GObject parent;
  char *name;
  const char *family, *signature, *help, *example, *origins;
};

TsTopic *ts_topic_new_variable (const char *name);

/* Lends every TsTopic, in the order of names. */
GListModel *ts_catalog_get (void);

/* Finds "add_" too. NULL if there is none. */
TsTopic *ts_catalog_find (const char *name);
