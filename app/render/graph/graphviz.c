#include "render/graph/graphviz.h"

#include <gio/gio.h>
#include <gmodule.h>

#define FIND(name) &&g_module_symbol (module, #name, (gpointer *) &ts_graphviz.name)

TsGraphviz ts_graphviz;

bool
ts_graphviz_load (GError **error)
{
  static GModule *module;

  module = module ?: g_module_open (TS_SONAME_GRAPHVIZ, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  if (module TS_GRAPHVIZ_FUNCTIONS (FIND))
    return true;
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "a graph needs Graphviz: %s",
               g_module_error ());
  return false;
}
