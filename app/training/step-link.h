/* A way for other threads to ask a run's steps, through the transport's own trainer. */
#pragma once

#include "training/transport.h"

/* Whether there is a step on show to ask. */
bool ts_transport_can_be_asked (TsTransport *self);

/* To the run, which must have a script, and to its step on show. Free it on the main thread. */
TsStepLink *ts_transport_link_run (TsTransport *self);

/* Asks another step of the same run. */
bool ts_step_link_ask_at (TsStepLink *link, int64_t step, TsQuestion *question,
                          const TsAsker *asker, GCancellable *cancellable, GError **error);
