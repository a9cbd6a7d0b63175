/* A compare view's part of the session. */
#include "common/state.h"
#include "ui/view/compare-view-private.h"

void
ts_compare_view_save_state (TsCompareView *self, JsonObject *state)
{
  g_autoptr (GVariant) pane =
      g_action_group_get_action_state (G_ACTION_GROUP (self->actions), "show");

  json_object_set_double_member (state, "rtol", MIN (self->tolerance.rtol, G_MAXDOUBLE));
  json_object_set_double_member (state, "atol", MIN (self->tolerance.atol, G_MAXDOUBLE));
  json_object_set_string_member (state, "pane", g_variant_get_string (pane, NULL));
  if (self->open_name != NULL)
    json_object_set_string_member (state, "row", self->open_name);
}

void
ts_compare_view_restore_state (TsCompareView *self, JsonObject *state)
{
  GActionGroup *actions = G_ACTION_GROUP (self->actions);
  TsTolerance usual = TS_DEFAULT_TOLERANCE;
  const char *row = ts_state_get_string (state, "row");

  g_action_group_activate_action (
      actions, "set-tolerance",
      g_variant_new ("(dd)", ts_state_get_number (state, "rtol", 0, G_MAXDOUBLE, usual.rtol),
                     ts_state_get_number (state, "atol", 0, G_MAXDOUBLE, usual.atol)));
  g_action_group_change_action_state (
      actions, "show", g_variant_new_string (ts_state_get_string (state, "pane") ?: "all"));
  g_action_group_activate_action (actions, row != NULL ? "open" : "back",
                                  row != NULL ? g_variant_new_string (row) : NULL);
}
