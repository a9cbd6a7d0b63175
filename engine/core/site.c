/* The place in a script where an operation was called. */
#include "core/autograd.h"

TsSite *
ts_site_new (const char *operation, const char *file, const char *call, int line, int column)
{
  TsSite *site = g_atomic_rc_box_new (TsSite);

  *site = (TsSite){ operation, file, call, line, column };
  return site;
}

TsSite *
ts_site_ref (TsSite *site)
{
  return g_atomic_rc_box_acquire (site);
}

void
ts_site_unref (TsSite *site)
{
  g_atomic_rc_box_release (site);
}
