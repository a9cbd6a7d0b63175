#include "ui/common/late-actions.h"

#define SOURCE "late-actions"

typedef struct {
  TsAddActionsFunc add;
  gpointer owner; /* a weak pointer */
} Source;

static void
free_source (gpointer data)
{
  g_clear_weak_pointer (&((Source *) data)->owner);
  g_free (data);
}

void
ts_late_actions_set_source (gpointer group, TsAddActionsFunc add, gpointer owner)
{
  Source *source = g_new0 (Source, 1);

  source->add = add;
  g_set_weak_pointer (&source->owner, owner);
  g_object_set_data_full (group, SOURCE, source, free_source);
}

/* Returns the parent's methods, which then know the action if there is one. */
static GActionGroupInterface *
provide (GActionGroup *group, const char *name)
{
  const Source *source = g_object_get_data (G_OBJECT (group), SOURCE);

  if (source && source->owner && !(name && g_action_map_lookup_action (G_ACTION_MAP (group), name)))
    source->add (source->owner, name);
  return g_type_interface_peek_parent (G_ACTION_GROUP_GET_IFACE (group));
}

static char **
list_actions (GActionGroup *group)
{
  return provide (group, NULL)->list_actions (group);
}

static gboolean
query_action (GActionGroup *group, const char *name, gboolean *enabled,
              const GVariantType **parameter_type, const GVariantType **state_type,
              GVariant **state_hint, GVariant **state)
{
  return provide (group, name)
      ->query_action (group, name, enabled, parameter_type, state_type, state_hint, state);
}

static void
activate_action (GActionGroup *group, const char *name, GVariant *parameter)
{
  provide (group, name)->activate_action (group, name, parameter);
}

static void
change_action_state (GActionGroup *group, const char *name, GVariant *state)
{
  provide (group, name)->change_action_state (group, name, state);
}

void
ts_late_actions_interface_init (GActionGroupInterface *interface)
{
  interface->list_actions = list_actions;
  interface->query_action = query_action;
  interface->activate_action = activate_action;
  interface->change_action_state = change_action_state;
}

struct _TsLateActions {
  GSimpleActionGroup parent;
};

G_DEFINE_FINAL_TYPE_WITH_CODE (TsLateActions, ts_late_actions, G_TYPE_SIMPLE_ACTION_GROUP,
                               G_IMPLEMENT_INTERFACE (G_TYPE_ACTION_GROUP,
                                                      ts_late_actions_interface_init))

static void
ts_late_actions_class_init (TsLateActionsClass *klass)
{
}

static void
ts_late_actions_init (TsLateActions *self)
{
}
