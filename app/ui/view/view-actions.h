/* The actions that change a view model. Their states follow it. */
#pragma once

#include "ui/view/view-model.h"

void ts_view_actions_add (GSimpleActionGroup *group, TsViewModel *model);

/* The position of `name` in a list that ends with NULL, or -1. */
int ts_find_name (const char *const *names, const char *name);

/* Reads "3, 10, -1" or "[3][10][-1]" as an index into an array. */
bool ts_parse_index (const char *text, const TsArray *array, int64_t *index, GError **error);
