/* Reading JSON that may have come from a stranger's project. A member that is missing or of another
 * type gives NULL or the fallback, and so does an object that is NULL. */
#pragma once

#include <json-glib/json-glib.h>
#include <stdbool.h>

/* NULL unless `text` is a JSON object. */
JsonObject *ts_state_parse (const char *text);
char *ts_state_to_string (JsonObject *object);
JsonObject *ts_state_copy (JsonObject *object);

const char *ts_state_get_string (JsonObject *object, const char *name);
JsonObject *ts_state_get_object (JsonObject *object, const char *name);
JsonArray *ts_state_get_array (JsonObject *object, const char *name);
bool ts_state_get_boolean (JsonObject *object, const char *name, bool fallback);

/* The strings of an array; never NULL. */
GPtrArray *ts_state_dup_strings (JsonObject *object, const char *name);
void ts_state_set_strings (JsonObject *object, const char *name, GPtrArray *strings);

/* The fallback also stands for a number outside the range. */
double ts_state_get_number (JsonObject *object, const char *name, double least, double most,
                            double fallback);
