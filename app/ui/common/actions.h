/* Setting the simple actions of a window or a group by name. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

static inline void
ts_enable_action (gpointer map, const char *name, bool enabled)
{
  g_simple_action_set_enabled (G_SIMPLE_ACTION (g_action_map_lookup_action (map, name)), enabled);
}

static inline void
ts_set_action_state (gpointer map, const char *name, GVariant *state)
{
  g_simple_action_set_state (G_SIMPLE_ACTION (g_action_map_lookup_action (map, name)), state);
}
