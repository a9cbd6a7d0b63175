/* Many dotted names, such as a network's parameters, gathered into a few groups by module. */
#pragma once

#include <glib.h>

typedef struct {
  char *label;      /* the one name, or the module that they all start with */
  GPtrArray *names; /* lent from the list */
} TsNameGroup;

/* Whether the name has each word of the search, in any case. A space after a lone word
 * ends it, so "h.1 " does not find h.10. */
gboolean ts_name_matches (const char *name, const char *search);

/* The TsNameGroup of the names that match, in their order: as fine as `most` groups allow, and more
 * only if fewer would say nothing. */
GPtrArray *ts_group_names (const char *const *names, const char *search, guint most);

/* How many bytes of whole modules all the labels start with. A number keeps the part before it. */
size_t ts_name_groups_measure_stem (const GPtrArray *groups);
