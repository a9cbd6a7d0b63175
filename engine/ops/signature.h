/* An operation's parameters, parsed from its descriptor. */
#pragma once

#include "ops/define.h"

#define TS_MAX_PARAMETERS 12

typedef struct {
  const char *name;
  char type;
  bool optional, variadic;
  TsValue *fallback; /* the default, or NULL */
} TsParameter;

struct TsSignature {
  char *text; /* as users see it */
  int n_parameters;
  TsParameter parameters[TS_MAX_PARAMETERS];
};

/* Parses on first use. */
const TsSignature *ts_op_get_parameters (const TsOp *op);

/* Fails, since the argument `what` is not of the `wanted` kind. */
void *ts_refuse_argument (TsScope *s, const char *what, const char *wanted, const TsValue *value);
bool ts_value_is_one_element (const TsValue *value);
