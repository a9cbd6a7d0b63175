#include "render/graph/own-locale.h"

#include <dlfcn.h>
#include <locale.h>
#include <stddef.h>

static _Thread_local locale_t before;

/* A program's own definition comes before the C library's, also for the libraries that it loads. */
char *
setlocale (int category, const char *locale)
{
  char *(*real) (int, const char *) = dlsym (RTLD_NEXT, "setlocale");

  return real (category, before ? NULL : locale);
}

void
ts_locale_isolate (void)
{
  before = uselocale (newlocale (LC_ALL_MASK, "C", NULL));
}

void
ts_locale_rejoin (void)
{
  freelocale (uselocale (before));
  before = NULL;
}
