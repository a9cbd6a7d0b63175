/* Fusing the commands of a training step. Large commands are held back for as long as each works on
 * the rows or images of those before it. The chain then runs a slice at a time, so a result is
 * still in the cache when the next command reads it. Every tensor is written as it would have been,
 * with the same bits.
 *
 * Each thread has its own chain. */
#pragma once

#include "cpu/chain-link.h"

/* Holding is on between these two. */
void ts_chain_open (void);
bool ts_chain_close (GError **error);

/* Takes the command, or else runs what is held, so that the caller can run it. */
bool ts_chain_hold (TsChainLinkKind kind, const TsKernels *kernels, const void *command);

/* Runs what is held. A failure is kept until it is asked for. */
void ts_chain_run (void);
bool ts_chain_check (GError **error);

/* How many commands have run in a chain with others, on any thread. */
uint64_t ts_chain_count_fused (void);
