/* The lists behind core/history.h: which nodes a scope has, and which of them pays for a tensor.
 * Any thread may free a listed node, so the lists are changed only through these. */
#pragma once

#include "core/history.h"

struct TsLedger {
  GQueue nodes; /* oldest first */
  int64_t bytes;
};

struct TsHistory {
  TsLedger looped;      /* of this command, from a place in the script that it has passed before */
  TsLedger kept;        /* all others */
  GHashTable *places;   /* the first TsSite at each line and column of this command */
  int64_t for_gradient; /* bytes of the latest nodes that are not listed */
};

/* To another ledger, or to none. */
void ts_ledger_move_all (TsLedger *from, TsLedger *to);
void ts_ledger_add (TsLedger *ledger, TsNode *node);

/* A reference to the oldest node of a ledger that is over its limits, which leaves the ledger,
 * unless it is of the same call as `latest`. */
TsNode *ts_ledger_take_excess (TsLedger *ledger, int64_t most_bytes, guint most_nodes,
                               const TsNode *latest);

/* The bytes of x's storage if nobody pays for it yet, which `payer` then does; otherwise 0. */
int64_t ts_ledger_charge (const TsTensor *x, uint64_t payer);

int64_t ts_history_count_bytes (const TsHistory *history);
