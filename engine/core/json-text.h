/* JSON to and from text. json-glib 1.6 writes a number such as 1e-8 as "1e-08.0", which is not
 * JSON and which it cannot read itself, so all of the project's JSON goes through these.
 * <tensorscope.h> leaves this header out, since it needs json-glib's. */
#pragma once

#include <json-glib/json-glib.h>

/* On one line. A number that is not finite becomes null. */
char *ts_json_to_text (JsonNode *node);

/* NULL if it is not JSON, or nests deeper than any of ours. It reads the faulty numbers too, which
 * projects hold. */
JsonNode *ts_json_parse (const char *text);
