#include "ui/view/setting-controls.h"

#include "jobs/later.h"

#define PAUSE_MS 500

typedef struct {
  TsViewModel *model;
  TsViewSetting setting;
  int position;
  const char *const *values;
  const char *shown; /* the setting's value when the widget last agreed with it */
  bool is_updating;
} Binding;

static Binding *
get_binding (gpointer widget)
{
  return g_object_get_data (widget, "setting");
}

static void
free_binding (gpointer binding)
{
  g_object_unref (((Binding *) binding)->model);
  g_free (binding);
}

bool
ts_view_model_set_item (TsViewModel *model, TsViewSetting setting, int position, const char *text)
{
  const char *list = model->spec.settings[setting];

  if (position >= 0 && ts_view_settings[setting].is_per_axis) {
    text = ts_axes_set_value (list, position, text);
  } else if (position >= 0) {
    /* One item alone would stand for all axes. */
    for (int axis = 1; list != NULL && setting >= TS_SET_UNITS && setting <= TS_SET_START
                       && strchr (model->spec.settings[setting], ',') == NULL && model->base != NULL
                       && axis < model->base->rank;
         axis++)
      list = ts_list_set_item (list, axis, model->spec.settings[setting]);
    text = ts_list_set_item (list, position, text);
  }

  g_autofree char *ended = position >= 0 && text != NULL && !ts_view_settings[setting].is_per_axis
                               ? g_strconcat (text, ",", NULL)
                               : NULL;
  return ts_view_model_set_setting (model, setting, ended ?: text, NULL);
}

static char *
dup_item (const Binding *b)
{
  const char *value = b->model->spec.settings[b->setting];
  bool is_shared = b->setting >= TS_SET_UNITS && b->setting <= TS_SET_START && value != NULL
                   && strchr (value, ',') == NULL;

  return b->position < 0 || is_shared ? g_strdup (value) : ts_list_dup_item (value, b->position);
}

static void
apply_text (gpointer editable)
{
  Binding *b = get_binding (editable);
  g_autoptr (GString) text = g_string_new (gtk_editable_get_text (editable));
  bool is_numeric = ts_view_settings[b->setting].pattern != NULL;

  ts_call_cancel (editable, apply_text);
  if (is_numeric)
    g_string_replace (text, "−", "-", 0);

  /* In one number, a comma is a decimal mark. */
  if (is_numeric && b->setting != TS_SET_MISSING)
    g_string_replace (text, ",", ".", 0);
  b->is_updating = true;

  bool is_valid = ts_view_model_set_item (b->model, b->setting, b->position,
                                          is_numeric ? g_strstrip (text->str) : text->str);
  b->is_updating = false;
  b->shown = b->model->spec.settings[b->setting];
  (is_valid ? gtk_widget_remove_css_class : gtk_widget_add_css_class) (editable, "error");
}

static void
on_typed (gpointer editable)
{
  if (get_binding (editable)->is_updating)
    return;
  ts_call_cancel (editable, apply_text);
  ts_call_later (editable, apply_text, PAUSE_MS);
}

static void
on_left (gpointer editable)
{
  if (ts_call_is_waiting (editable, apply_text))
    apply_text (editable);
}

static void
show_value (gpointer widget)
{
  Binding *b = get_binding (widget);
  g_autofree char *item = dup_item (b);
  guint selected = 0;

  b->shown = b->model->spec.settings[b->setting];
  b->is_updating = true;
  for (guint i = 0; b->values != NULL && b->values[i] != NULL; i++)
    selected = g_strcmp0 (b->values[i], item) == 0 ? i : selected;
  if (b->values != NULL)
    g_object_set (widget, "selected", selected, NULL);
  else if (!g_str_equal (gtk_editable_get_text (widget), item ?: ""))
    gtk_editable_set_text (widget, item ?: "");
  b->is_updating = false;
}

static void
on_model_changed (gpointer widget, TsChange changes)
{
  const Binding *b = get_binding (widget);

  if (!b->is_updating && b->shown != b->model->spec.settings[b->setting]
      && !ts_call_is_waiting (widget, apply_text))
    show_value (widget);
}

static void
bind_widget (gpointer widget, Binding binding)
{
  g_object_ref (binding.model);
  g_object_set_data_full (widget, "setting", g_memdup2 (&binding, sizeof binding), free_binding);
  show_value (widget);
  ts_view_model_follow (binding.model, G_CALLBACK (on_model_changed), widget);
}

void
ts_bind_setting_to_entry (TsViewModel *model, TsViewSetting setting, int position,
                          gpointer editable)
{
  GtkEventController *focus = gtk_event_controller_focus_new ();

  bind_widget (editable, (Binding){ model, setting, position });
  g_signal_connect (editable, "changed", G_CALLBACK (on_typed), NULL);
  g_signal_connect (editable, ADW_IS_ENTRY_ROW (editable) ? "entry-activated" : "activate",
                    G_CALLBACK (on_left), NULL);
  g_signal_connect (editable, "unmap", G_CALLBACK (on_left), NULL);
  g_signal_connect_swapped (focus, "leave", G_CALLBACK (on_left), editable);
  gtk_widget_add_controller (editable, focus);
}

static void
on_selected (gpointer list)
{
  const Binding *b = get_binding (list);
  guint selected;

  g_object_get (list, "selected", &selected, NULL);
  if (!b->is_updating && selected < g_strv_length ((GStrv) b->values))
    ts_view_model_set_item (b->model, b->setting, -1, b->values[selected]);
}

void
ts_bind_setting_to_list (TsViewModel *model, TsViewSetting setting, const char *const *values,
                         gpointer list)
{
  bind_widget (list, (Binding){ model, setting, -1, values });
  g_signal_connect (list, "notify::selected", G_CALLBACK (on_selected), NULL);
}

void
ts_bind_setting_entries (TsViewModel *model, GtkBuilder *builder)
{
  for (TsViewSetting setting = 0; setting < TS_N_VIEW_SETTINGS; setting++) {
    GObject *object = gtk_builder_get_object (builder, ts_view_settings[setting].name);

    if (object != NULL && GTK_IS_EDITABLE (object))
      ts_bind_setting_to_entry (model, setting, -1, object);
  }
}
