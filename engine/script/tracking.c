/* `track` and `step`, by which a model speaks to whoever trains it. */
#include "script/interpreter.h"

void
ts_script_set_step (TsScript *script, int64_t step)
{
  script->has_step = true;
  script->step = step;
}

void
ts_script_set_tracker (TsScript *script, TsTrackFunc tracker, gpointer data)
{
  script->tracker = tracker;
  script->tracker_data = data;
}

TsValue *
ts_builtin_track (TsScript *script, TsArguments args)
{
  if (args.n > args.n_keywords)
    return ts_script_fail (script, "track: each number needs a name, as in track(entropy=h)");
  for (int i = 0; i < args.n; i++) {
    const TsValue *value = args.values[i];
    bool is_tensor = value->kind == TS_VALUE_TENSOR;

    if (is_tensor ? ts_dtype_is_complex (value->tensor->dtype) : !ts_value_is_number (value))
      return ts_script_fail (script, "track: %s must be a real number, not %s", args.keywords[i],
                             is_tensor ? "a complex one" : ts_value_get_type_name (value));
    if (is_tensor && ts_tensor_get_numel (value->tensor) != 1) {
      g_autofree char *shape = ts_ints_to_string (ts_tensor_get_shape (value->tensor));

      return ts_script_fail (script, "track: %s must be one number, not the shape %s: add .mean()",
                             args.keywords[i], shape);
    }
    if (script->tracker)
      script->tracker (args.keywords[i], is_tensor ? value->tensor : NULL,
                       is_tensor ? 0 : ts_number_get (value), script->tracker_data);
  }
  return ts_scope_failed (script->s) ? NULL : ts_value_new_none ();
}
