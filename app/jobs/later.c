#include "jobs/later.h"

typedef struct {
  GList link;
  gpointer owner;
  TsLaterFunc func;
  guint source;
  gint64 due; /* 0 for at once */
} Call;

static GQueue calls;

static Call *
find_call (gpointer owner, TsLaterFunc func)
{
  for (GList *link = calls.head; link; link = link->next) {
    Call *call = link->data;

    if (call->owner == owner && call->func == func)
      return call;
  }
  return NULL;
}

static void
forget (gpointer data, GObject *owner)
{
  Call *call = data;

  g_queue_unlink (&calls, &call->link);
  g_source_remove (call->source);
  g_free (call);
}

static void
drop (Call *call)
{
  g_object_weak_unref (call->owner, forget, call);
  forget (call, NULL);
}

static void
make_call (gpointer data)
{
  g_autoptr (GObject) owner = g_object_ref (((Call *) data)->owner);
  TsLaterFunc func = ((Call *) data)->func;

  drop (data);
  func (owner);
}

void
ts_call_later (gpointer owner, TsLaterFunc func, guint milliseconds)
{
  gint64 due = milliseconds ? g_get_monotonic_time () + milliseconds * G_TIME_SPAN_MILLISECOND : 0;
  Call *call = find_call (owner, func);

  if (call && call->due <= due)
    return;
  if (call)
    drop (call);
  call = g_new (Call, 1);
  *call = (Call){ { call }, owner, func, g_timeout_add_once (milliseconds, make_call, call), due };
  g_queue_push_tail_link (&calls, &call->link);
  g_object_weak_ref (owner, forget, call);
}

void
ts_call_cancel (gpointer owner, TsLaterFunc func)
{
  Call *call = find_call (owner, func);

  if (call)
    drop (call);
}

bool
ts_call_is_waiting (gpointer owner, TsLaterFunc func)
{
  return find_call (owner, func) != NULL;
}

bool
ts_call_any_due (void)
{
  for (GList *link = calls.head; link; link = link->next)
    if (((Call *) link->data)->due == 0)
      return true;
  return false;
}
