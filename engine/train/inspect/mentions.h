/* The names in a question's text. A step's tensors have names that no parser would take, such as
 * `layer1.0.conv1` and `block[1].features`, so they are found before it is parsed. Private to the
 * engine. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A name with all the `.part` and `[number]` that follow it, outside strings and comments. */
typedef struct {
  const char *start;
  size_t length, root; /* of the whole, and of the first name */
} TsMention;

GArray *ts_list_mentions (const char *text);

/* The longest start of the mention that ends with a part, is not called, and passes the test; or
 * NULL. */
char *ts_mention_dup_name (const TsMention *mention, bool (*test) (const char *name, gpointer data),
                           gpointer data);

/* Whether the first name is followed by this sign. An `==` is no '='. */
bool ts_mention_is_followed_by (const TsMention *mention, char sign);

/* For a mention that starts as some of these names do but is none of them: which part is wrong, and
 * what could stand there. NULL if it shares no more than `known` bytes of whole parts with any. */
char *ts_mention_explain (const TsMention *mention, size_t known, const GPtrArray *names);
