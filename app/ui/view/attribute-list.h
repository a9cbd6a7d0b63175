/* The attributes of a file and of one of its members, and the member's axes, as a list that can be
 * searched and copied from. Main thread only.
 *
 * Signals: "message" (char *text), plain text for a toast. */
#pragma once

#include "render/array/labels.h"

#include <gtk/gtk.h>

#define TS_TYPE_ATTRIBUTE_LIST (ts_attribute_list_get_type ())
G_DECLARE_FINAL_TYPE (TsAttributeList, ts_attribute_list, TS, ATTRIBUTE_LIST, GtkBox)

/* `labels` is NULL for the file alone, and both are NULL for nothing. The rows are made only once
 * the list is on screen. */
void ts_attribute_list_show (TsAttributeList *self, TsFile *file, TsLabels *labels);
