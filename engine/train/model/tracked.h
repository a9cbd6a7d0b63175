/* The numbers that one pass through a model gave to track(). Private to the engine. */
#pragma once

#include "core/scope.h"

typedef struct {
  const char *name; /* interned */
  TsTensor *tensor; /* a copy that waits on its device, or NULL */
  double number;
} TsTracked;

GArray *ts_tracked_new (void); /* of TsTracked */

/* Fails for a name that the log has a use of its own for. */
void ts_tracked_add (TsScope *s, GArray *tracked, const char *name, TsTensor *tensor,
                     double number);

/* Weighted means by name, in the order in which the names came. */
typedef struct {
  const char *name;
  double sum, weight;
} TsMean;

/* Reads `tracked` into `means`, an array of TsMean. It waits for the device. */
void ts_tracked_add_up (TsScope *s, const GArray *tracked, double weight, GArray *means);
