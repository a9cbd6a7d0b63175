/* Several inputs by name: what a model asks for, and how a command line gives them. */
#pragma once

#include "train/data/dataset.h"

/* The parameters of the script's forward() that can be given by name, of which the first
 * `n_required` have no default. NULL if the script has no such `def`, or cannot be parsed. */
GStrv ts_script_list_inputs (const char *script, guint *n_required);

/* Splits NAME=SOURCE, and lends the SOURCE. `name` gets NULL if there is none: text that leads to a
 * file as it stands is taken whole. */
const char *ts_source_split_name (const char *text, char **name);
