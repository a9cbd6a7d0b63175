/* What the norms share. */
#pragma once

#include "core/scope.h"

/* A vector with a number for each of x's channels, laid along that axis. NULL stays NULL. */
TsTensor *ts_per_channel (TsScope *s, TsTensor *vector, const char *what, TsTensor *x);
