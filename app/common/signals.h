#pragma once

#include <glib-object.h>

/* Gives a type signals that carry nothing. */
#define ts_add_signals(type, ...)                                                                  \
  for (const char *const *name_ = (const char *const[]){ __VA_ARGS__, NULL }; *name_; name_++)     \
  g_signal_new (*name_, type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0)

/* Gives a type a signal that carries a text. */
#define ts_add_text_signal(type, name)                                                             \
  g_signal_new (name, type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING)
