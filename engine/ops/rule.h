/* An element-wise operation as formulas. */
#pragma once

#include "ops/define.h"

typedef enum {
  TS_RULE_ANY,     /* in the operands' common dtype */
  TS_RULE_NUMERIC, /* likewise, but not for bool */
  TS_RULE_FLOAT,   /* integers become float32 */
  TS_RULE_BITS,    /* integers and bool only */
  TS_RULE_TEST,    /* the result is bool */
} TsRuleKind;

typedef struct {
  const char *name;
  TsRuleKind kind;
  const char *forward;
  /* For each input, a formula of the inputs, the result y and its gradient g. Only the operands
   * that it reads must stay unchanged until backward. NULL for an input with no gradient. */
  const char *gradients[4];
} TsRule;

TsTensor *ts_apply_rule (TsScope *s, const TsRule *rule, TsTensor *const *inputs);

#define TS_APPLY(s, rule, ...) ts_apply_rule (s, &(rule), (TsTensor *[]){ __VA_ARGS__ })
