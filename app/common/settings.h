#pragma once

#include <gio/gio.h>

/* Lends the application's settings. */
GSettings *ts_settings_get (void);
