/* A file's attributes and axes, as `info` shows them. */
#pragma once

#include "cli/report.h"

/* Adds `axes`, `coordinates` and `attributes` where there are any. `with_file` adds the file's own
 * attributes: among the member's if the file stands for it, and else as `file_attributes`. */
void ts_json_set_metadata (JsonObject *object, TsFile *file, const TsMember *member,
                           bool with_file);

/* Prints those of a member, or with NULL those of the file. */
void ts_cli_print_metadata (TsFile *file, const TsMember *member);
