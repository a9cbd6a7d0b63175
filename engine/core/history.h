/* Bounding a traced graph, as ts_scope_begin_command() describes. Private to the engine.
 *
 * A node that no gradient needs is listed, with the memory that it was the first to hold. Past a
 * limit the oldest are forgotten: they drop their tensors and parents, and their results count as
 * constants. The lists own no node. */
#pragma once

#include "core/node.h"

void ts_history_free (TsHistory *history);

/* For each new node of a scope that has a history. */
void ts_history_add (TsScope *s, TsNode *node);

/* For a node that drops its tensors: the next to hold them counts them. */
void ts_history_release (TsNode *node);

/* For a listed node that is being freed, on any thread. */
void ts_history_remove (TsNode *node);

/* Forgets everything, if that could free `size` bytes. */
bool ts_history_give_way (TsScope *s, int64_t size);
