#include "core/interrupt.h"

static _Thread_local GCancellable *current;

GCancellable *
ts_interrupt_get (void)
{
  return current;
}

GCancellable *
ts_interrupt_set (GCancellable *cancellable)
{
  GCancellable *before = current;

  current = cancellable;
  return before;
}

bool
ts_is_interrupted (void)
{
  return current && g_cancellable_is_cancelled (current);
}
