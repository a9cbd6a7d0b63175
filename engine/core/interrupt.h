/* Stopping inside one large command. While a back end runs a command whose outputs are all new,
 * the thread carries the scope's cancellable. Once that is cancelled, kernels drop the rest of
 * their work, and the caller drops the outputs. A command that writes into an existing tensor
 * carries none, and so happens whole or not at all. Private to the engine. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

GCancellable *ts_interrupt_get (void);

/* Returns the one before, which the caller puts back. Neither is owned. */
GCancellable *ts_interrupt_set (GCancellable *cancellable);

bool ts_is_interrupted (void);
