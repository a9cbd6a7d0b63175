/* A stack is like files taken as one, in which each member has a new first axis that counts the
 * files. ts_file_open() makes one of a folder, or of a pattern: a path that names no file, with `*`
 * for any part of a name or with one list such as `{a,b,c}`. A backslash makes the next character
 * plain. A list keeps its order, and the matches of `*` come in natural order: 9 before 10.
 *
 * Any thread may call. All but the last look at the disk. */
#pragma once

#include "formats/file.h"

/* True for a file or a folder that is there, and for a pattern of which any file is. */
bool ts_path_exists (const char *path);

/* The files that a pattern names, which for a list need not all be there. NULL if the path is no
 * pattern. */
GStrv ts_pattern_expand (const char *path);

/* The pattern that names just these files, in natural order. The paths are absolute. */
char *ts_pattern_for_files (const char *const *paths);

/* The pattern for a folder's files that have its commonest extension of arrays; NULL if none has.
 */
char *ts_pattern_for_folder (const char *folder);

/* The pattern for a file and those beside it whose names differ only in their last number; NULL if
 * there are no others. */
char *ts_pattern_for_series (const char *path);

/* A short name in UTF-8, without the folder and with `*` for a list: "frame_*.tif". */
char *ts_pattern_dup_title (const char *pattern);

/* The same pattern in another folder. */
char *ts_pattern_move (const char *pattern, const char *folder);

/* As g_filename_display_name(), but a long list is cut short after its first item. It works by the
 * text alone. */
char *ts_path_dup_display (const char *path);
