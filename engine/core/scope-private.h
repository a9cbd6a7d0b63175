/* The inside of a scope, and what operations need of it. */
#pragma once

#include "core/autograd.h"

typedef struct TsHistory TsHistory;

struct TsScope {
  TsDevice *device, *host;
  TsScopeFlags flags;
  TsBackwardFlags backward_flags;
  TsRandom random;
  TsSite *site;
  GCancellable *cancellable;
  TsMessageFunc listener;
  gpointer listener_data;
  GPtrArray *tensors;
  GPtrArray *notices; /* already given */
  GError *error;
  const char *operation; /* the outermost one that is running; static or interned */
  bool is_unseen;        /* nobody will look at the graph's values, only at its gradients */
  TsTensor *spare;       /* then: an argument of the call under way that its caller will drop */
  TsHistory *history;    /* NULL unless the traced graph is bounded */
};

typedef struct {
  TsScope *scope;
  const char *outer;
} TsEnteredScope;

static inline TsEnteredScope
ts_scope_enter (TsScope *s, const char *operation)
{
  TsEnteredScope entry = { s, s->operation };

  if (!s->operation)
    s->operation = operation;
  return entry;
}

static inline void
ts_scope_leave (TsEnteredScope *entry)
{
  entry->scope->operation = entry->outer;
}

/* Opens an operation: returns at once if the scope has failed, and otherwise lends its name to any
 * error until it returns. The outermost operation wins, as that is the one the user called. */
#define TS_ENTER_AS(s, name)                                                                       \
  if (ts_scope_failed (s))                                                                         \
    return 0;                                                                                      \
  G_GNUC_UNUSED __attribute__ ((cleanup (ts_scope_leave))) TsEnteredScope entry_ =                 \
      ts_scope_enter (s, name)

#define TS_ENTER(s) TS_ENTER_AS (s, &__func__[sizeof "ts_" - 1])

/* Tells the listener, unless it has heard the same before. */
void ts_scope_notice (TsScope *s, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* A shape as text for a message. It stays valid for the thread's next three calls. */
const char *ts_show (TsInts shape);

#define TS_SHOW(tensor) ts_show (ts_tensor_get_shape (tensor))
