#include "ui/train/settings-panel.h"

#include "ui/common/resources.h"

#include <glib/gi18n.h>

/* The template's entries, each named after its setting. */
static const char *const typed[] = { "lr",    "momentum", "weight-decay", "clip",  "warmup",
                                     "steps", "batch",    "seed",         "budget" };

struct _TsSettingsPanel {
  AdwBin parent_instance;
  TsTraining *training;
  AdwComboRow *optimizer_row, *schedule_row, *device_row;
  GtkStringList *devices;
  GtkSwitch *shuffle_switch;
  GtkWidget *momentum_row, *editing;
  GtkLabel *error_label;
  GtkEditable *entries[G_N_ELEMENTS (typed)];
  bool is_updating;
};

G_DEFINE_FINAL_TYPE (TsSettingsPanel, ts_settings_panel, ADW_TYPE_BIN)

static bool
parse (const char *key, const char *text, TsSettings *settings, int64_t *steps, GError **error)
{
  g_autofree char *bare = g_strstrip (g_strdup (text));
  gint64 number;

  if (!g_str_equal (key, "steps"))
    return ts_settings_set_text (settings, key, bare, error);
  if (!g_ascii_string_to_signed (bare, 10, 1, 1000000000000000, &number, NULL)) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 _ ("steps must be a whole number from 1 up, not '%s'"), bare);
    return false;
  }
  *steps = number;
  return true;
}

static bool
set (TsSettingsPanel *self, const char *key, const char *text, bool applies)
{
  const TsRecipe *recipe = ts_recipe_editor_get_recipe (self->training->editor);
  TsSettings settings = recipe->settings;
  int64_t steps = recipe->steps;
  g_autoptr (GError) error = NULL;
  bool valid = parse (key, text, &settings, &steps, &error);

  gtk_label_set_text (self->error_label, valid ? "" : error->message);
  gtk_widget_set_visible (GTK_WIDGET (self->error_label), !valid);
  if (valid && applies
      && (steps != recipe->steps || !ts_settings_equal (&settings, &recipe->settings)))
    ts_recipe_editor_set_settings (self->training->editor, &settings, steps);
  return valid;
}

static void
read_entry (TsSettingsPanel *self, GtkWidget *entry, bool applies)
{
  if (self->is_updating)
    return;
  self->editing = entry;
  if (set (self, gtk_widget_get_name (entry), gtk_editable_get_text (GTK_EDITABLE (entry)),
           applies))
    gtk_widget_remove_css_class (entry, "error");
  else
    gtk_widget_add_css_class (entry, "error");
  self->editing = NULL;
}

/* A running model must not see the 0 and the 0.1 on the way to 0.15. */
static void
on_typed (TsSettingsPanel *self, GtkWidget *entry)
{
  read_entry (self, entry, !ts_transport_is_playing (self->training->transport));
}

static void
on_entered (TsSettingsPanel *self, GtkWidget *entry)
{
  read_entry (self, entry, true);
}

static void
on_left (TsSettingsPanel *self, GtkEventController *focus)
{
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    read_entry (self, gtk_event_controller_get_widget (focus), true);
}

static void
on_chosen (TsSettingsPanel *self)
{
  const TsRecipe *recipe = ts_recipe_editor_get_recipe (self->training->editor);
  TsSettings settings = recipe->settings;
  GtkStringObject *device = adw_combo_row_get_selected_item (self->device_row);

  if (self->is_updating)
    return;
  settings.optimizer = adw_combo_row_get_selected (self->optimizer_row);
  settings.schedule = adw_combo_row_get_selected (self->schedule_row);
  settings.shuffle = gtk_switch_get_active (self->shuffle_switch);
  if (device)
    g_strlcpy (settings.device, gtk_string_object_get_string (device), sizeof settings.device);
  ts_recipe_editor_set_settings (self->training->editor, &settings, recipe->steps);
}

static guint
list_device (TsSettingsPanel *self, const char *name)
{
  guint count = g_list_model_get_n_items (G_LIST_MODEL (self->devices));

  for (guint i = 0; i < count; i++)
    if (g_str_equal (gtk_string_list_get_string (self->devices, i), name))
      return i;
  gtk_string_list_append (self->devices, name);
  return count;
}

static void
update (TsSettingsPanel *self)
{
  const TsRecipe *recipe = ts_recipe_editor_get_recipe (self->training->editor);
  TsDevice *const *devices = ts_device_choice_list (self->training->document->devices);

  self->is_updating = true;
  for (; devices && *devices; devices++)
    list_device (self, ts_device_get_info (*devices)->name);
  adw_combo_row_set_selected (self->device_row, list_device (self, recipe->settings.device));
  adw_combo_row_set_selected (self->optimizer_row, recipe->settings.optimizer);
  adw_combo_row_set_selected (self->schedule_row, recipe->settings.schedule);
  gtk_switch_set_active (self->shuffle_switch, recipe->settings.shuffle);
  gtk_widget_set_visible (self->momentum_row, recipe->settings.optimizer == TS_OPTIMIZER_SGD);

  for (size_t i = 0; i < G_N_ELEMENTS (typed); i++) {
    TsSettings shown = recipe->settings;
    int64_t steps = recipe->steps;
    GtkWidget *entry = GTK_WIDGET (self->entries[i]);

    /* What the user has typed stays as it is while it means the same. */
    if (entry == self->editing
        || (parse (typed[i], gtk_editable_get_text (self->entries[i]), &shown, &steps, NULL)
            && steps == recipe->steps && ts_settings_equal (&shown, &recipe->settings)))
      continue;

    g_autofree char *text = g_str_equal (typed[i], "steps")
                                ? g_strdup_printf ("%ld", (long) recipe->steps)
                                : ts_settings_dup_text (&recipe->settings, typed[i]);
    if (g_str_has_suffix (text, ".0"))
      text[strlen (text) - 2] = '\0';
    gtk_editable_set_text (self->entries[i], text);
    gtk_widget_remove_css_class (entry, "error");
    gtk_widget_set_visible (GTK_WIDGET (self->error_label), FALSE);
  }
  self->is_updating = false;
}

static void
on_set (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_auto (GStrv) pair = g_strsplit (g_variant_get_string (parameter, NULL), "=", 2);

  if (pair[0])
    set (self, pair[0], pair[1] ?: "", true);
}

void
ts_settings_panel_attach (TsSettingsPanel *self, TsTraining *training, GActionMap *window)
{
  self->training = training;
  update (self);
  for (size_t i = 0; i < G_N_ELEMENTS (typed); i++) {
    GtkEventController *focus = gtk_event_controller_focus_new ();

    gtk_widget_set_name (GTK_WIDGET (self->entries[i]), typed[i]);
    g_signal_connect_swapped (self->entries[i], "changed", G_CALLBACK (on_typed), self);
    g_signal_connect_swapped (self->entries[i], "activate", G_CALLBACK (on_entered), self);
    g_signal_connect_object (focus, "leave", G_CALLBACK (on_left), self, G_CONNECT_SWAPPED);
    gtk_widget_add_controller (GTK_WIDGET (self->entries[i]), focus);
  }
  g_signal_connect_object (self->optimizer_row, "notify::selected", G_CALLBACK (on_chosen), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->schedule_row, "notify::selected", G_CALLBACK (on_chosen), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->device_row, "notify::selected", G_CALLBACK (on_chosen), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->shuffle_switch, "notify::active", G_CALLBACK (on_chosen), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (training->editor, "changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect (self, "map", G_CALLBACK (update), NULL);
  g_action_map_add_action_entries (window, &(GActionEntry){ "train-set", on_set, "s" }, 1, self);
}

static void
ts_settings_panel_class_init (TsSettingsPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               TS_RESOURCES "/train/settings-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, TsSettingsPanel, optimizer_row);
  gtk_widget_class_bind_template_child (widget_class, TsSettingsPanel, schedule_row);
  gtk_widget_class_bind_template_child (widget_class, TsSettingsPanel, device_row);
  gtk_widget_class_bind_template_child (widget_class, TsSettingsPanel, devices);
  gtk_widget_class_bind_template_child (widget_class, TsSettingsPanel, shuffle_switch);
  gtk_widget_class_bind_template_child (widget_class, TsSettingsPanel, momentum_row);
  gtk_widget_class_bind_template_child (widget_class, TsSettingsPanel, error_label);
  for (size_t i = 0; i < G_N_ELEMENTS (typed); i++)
    gtk_widget_class_bind_template_child_full (
        widget_class, typed[i], FALSE,
        (gssize) (offsetof (TsSettingsPanel, entries) + i * sizeof (GtkEditable *)));
}

static void
ts_settings_panel_init (TsSettingsPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
