/* A pickle's small values as names and attributes. */
#pragma once

#include "formats/pickle/machine.h"

/* A dict's key as Python's str() gives it, cut at 1024 bytes. */
void ts_pickled_append_key (TsPickle *pickle, TsPickled key, GString *name);

/* A floating attribute for a number, a text or a name. NULL for any other value. */
GVariant *ts_pickled_to_attribute (TsPickle *pickle, TsPickled value);

/* The same for a list that holds only numbers or only texts. Above 1024 items, texts give just
 * their count, and numbers NULL. */
GVariant *ts_pickled_list_to_attribute (TsPickle *pickle, TsPickled list);
