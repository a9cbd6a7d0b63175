#include "core/history.h"

#include <stdio.h>

void
ts_scope_free (TsScope *s)
{
  g_ptr_array_unref (s->tensors);
  g_clear_pointer (&s->history, ts_history_free);
  g_clear_pointer (&s->notices, g_ptr_array_unref);
  g_clear_pointer (&s->site, ts_site_unref);
  g_clear_object (&s->cancellable);
  g_clear_error (&s->error);
  g_free (s);
}

TsDevice *
ts_scope_get_device (TsScope *s)
{
  return s->device;
}

void
ts_scope_set_device (TsScope *s, TsDevice *device)
{
  s->device = device ? device : s->host;
}

TsScopeFlags
ts_scope_get_flags (TsScope *s)
{
  return s->flags;
}

void
ts_scope_set_flags (TsScope *s, TsScopeFlags flags)
{
  s->flags = flags;
}

void
ts_scope_set_backward_flags (TsScope *s, TsBackwardFlags flags)
{
  s->backward_flags = flags;
}

TsRandom
ts_scope_get_random (TsScope *s)
{
  return s->random;
}

void
ts_scope_set_random (TsScope *s, TsRandom random)
{
  s->random = random;
}

void
ts_scope_set_site (TsScope *s, TsSite *site)
{
  if (site)
    ts_site_ref (site);
  g_clear_pointer (&s->site, ts_site_unref);
  s->site = site;
}

TsSite *
ts_scope_get_site (TsScope *s)
{
  return s->site;
}

void
ts_scope_set_cancellable (TsScope *s, GCancellable *cancellable)
{
  g_set_object (&s->cancellable, cancellable);
}

GCancellable *
ts_scope_get_cancellable (TsScope *s)
{
  return s->cancellable;
}

void
ts_scope_set_listener (TsScope *s, TsMessageFunc listener, gpointer data)
{
  s->listener = listener;
  s->listener_data = data;
}

void
ts_scope_say (TsScope *s, TsMessageKind kind, const char *text)
{
  if (s->listener)
    s->listener (kind, text, s->listener_data);
  else
    fprintf (kind == TS_MESSAGE_PRINT ? stdout : stderr, "%s\n", text);
}

void
ts_scope_notice (TsScope *s, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);
  if (!s->notices)
    s->notices = g_ptr_array_new_with_free_func (g_free);
  if (g_ptr_array_find_with_equal_func (s->notices, text, g_str_equal, NULL))
    return;
  ts_scope_say (s, TS_MESSAGE_NOTICE, text);
  g_ptr_array_add (s->notices, g_steal_pointer (&text));
}

TsTensor *
ts_scope_take (TsScope *s, TsTensor *tensor)
{
  if (tensor)
    g_ptr_array_add (s->tensors, tensor);
  return tensor;
}

guint
ts_scope_mark (TsScope *s)
{
  return s->tensors->len;
}

void
ts_scope_release (TsScope *s, guint mark)
{
  if (mark < s->tensors->len)
    g_ptr_array_set_size (s->tensors, (int) mark);
}

TsTensor *
ts_scope_keep (TsScope *s, guint mark, TsTensor *tensor)
{
  if (tensor)
    ts_tensor_ref (tensor);
  ts_scope_release (s, mark);
  return ts_scope_take (s, tensor);
}

bool
ts_scope_failed (TsScope *s)
{
  return s->error != NULL;
}

bool
ts_scope_check (TsScope *s, GError **error)
{
  if (!s->error)
    return true;
  g_propagate_error (error, g_steal_pointer (&s->error));
  return false;
}

void *
ts_scope_take_error (TsScope *s, GError *error)
{
  if (s->error) {
    g_error_free (error);
    return NULL;
  }
  s->error = error;
  if (s->operation && error->domain == TS_ERROR && error->code != TS_ERROR_DEVICE)
    g_prefix_error (&s->error, "%s: ", s->operation);
  return NULL;
}

void *
ts_fail (TsScope *s, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  GError *error = g_error_new_valist (TS_ERROR, TS_ERROR_ARGUMENT, format, args);
  va_end (args);
  return ts_scope_take_error (s, error);
}
