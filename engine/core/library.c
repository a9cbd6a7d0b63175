#include "core/library.h"

#include <dlfcn.h>

static char *
find_symbols (TsLibrary *library)
{
  void *handle = dlopen (library->soname, RTLD_LAZY | RTLD_LOCAL);

  for (size_t i = 0; handle != NULL; i++) {
    if (library->names[i] == NULL)
      return NULL;

    void *address = dlsym (handle, library->names[i]);
    if (address == NULL)
      break;
    memcpy ((void **) library->addresses + i, &address, sizeof address);
  }
  return g_utf8_make_valid (dlerror (), -1);
}

bool
ts_library_load (TsLibrary *library, GError **error)
{
  if (g_once_init_enter (&library->tried)) {
    library->problem = find_symbols (library);
    g_once_init_leave (&library->tried, 1);
  }
  if (library->problem != NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 "it needs the library %s, which cannot be loaded: %s", library->soname,
                 library->problem);
  return library->problem == NULL;
}
