/* Loading a library when it is first needed, so that all else starts no slower.
 *
 *   #define FUNCTIONS(F) F (TIFFOpen) F (TIFFClose)
 *   TS_DEFINE_LIBRARY (tiff, TS_SONAME_TIFF, FUNCTIONS)
 *
 *   if (!load_tiff (error))
 *     return false;
 *   tiff.TIFFOpen (path, "r");
 *
 * A row of `loaded_libraries` in meson.build gives the TS_SONAME_ and the headers. Any thread may
 * load. A library is never unloaded. */
#pragma once

#include "core/error.h"
#include "core/sonames.h"

#include <stdbool.h>

typedef struct {
  const char *soname;
  const char *const *names; /* ends with NULL */
  gpointer addresses;       /* a struct with a pointer for each name */
  gsize tried;
  char *problem;
} TsLibrary;

bool ts_library_load (TsLibrary *library, GError **error);

#define TS_LIBRARY_FIELD(name) __typeof__ (name) *(name);
#define TS_LIBRARY_NAME(name) G_STRINGIFY (name),

/* For a library that several files use: the type of `table`, and what loads it. */
#define TS_LIBRARY_TYPE(SYMBOLS)                                                                   \
  struct {                                                                                         \
    SYMBOLS (TS_LIBRARY_FIELD)                                                                     \
  }
#define TS_DEFINE_LOADER(function, table, soname, SYMBOLS)                                         \
  static bool function (GError **error)                                                            \
  {                                                                                                \
    static const char *const names[] = { SYMBOLS (TS_LIBRARY_NAME) NULL };                         \
    static TsLibrary library = { soname, names, &(table) };                                        \
                                                                                                   \
    return ts_library_load (&library, error);                                                      \
  }

#define TS_DEFINE_LIBRARY(table, soname, SYMBOLS)                                                  \
  static TS_LIBRARY_TYPE (SYMBOLS) table;                                                          \
  TS_DEFINE_LOADER (load_##table, table, soname, SYMBOLS)
