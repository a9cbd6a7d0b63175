#include "ui/train/train-page.h"

#include "common/state.h"
#include "jobs/later.h"
#include "ui/common/resources.h"
#include "ui/train/charts.h"
#include "ui/train/data-panel.h"
#include "ui/train/model-panel.h"
#include "ui/train/settings-panel.h"
#include "ui/train/train-actions.h"
#include "ui/train/transport-bar.h"
#include "ui/train/watch.h"

#define STATE "train"

/* Below this, the charts have room for only one side panel. */
#define NARROW 1060

/* Of a wide page, so that the lines of a model fit. */
#define SETUP_SHARE 0.28

struct _TsTrainPage {
  AdwBin parent_instance;
  TsTraining *training;
  TsTransportBar *transport;
  GtkWidget *start_controls, *end_controls, *empty, *results;
  GSimpleAction *wide_action;
  GtkToggleButton *setup_toggle, *watch_toggle;
  GtkStack *setup_tabs, *middle;
  GtkPaned *columns;
  TsDataPanel *data_panel;
  TsModelPanel *model_panel;
  TsSettingsPanel *settings_panel;
  TsCharts *charts;
  TsWatch *watch;
  bool is_narrow, had_runs, is_shared_out;
};

G_DEFINE_FINAL_TYPE (TsTrainPage, ts_train_page, ADW_TYPE_BIN)

static bool
has_runs (TsTrainPage *self)
{
  return ts_run_list_get_runs (self->training->runs)->len > 0;
}

static void
on_side_toggled (TsTrainPage *self, GtkToggleButton *toggle)
{
  if (self->is_narrow && gtk_toggle_button_get_active (toggle))
    gtk_toggle_button_set_active (
        toggle == self->setup_toggle ? self->watch_toggle : self->setup_toggle, FALSE);
}

/* Setting up comes before the first run, and watching after it. */
static void
choose_sides (gpointer data)
{
  TsTrainPage *self = data;

  gtk_toggle_button_set_active (self->setup_toggle, !self->is_narrow || !has_runs (self));
  gtk_toggle_button_set_active (self->watch_toggle, has_runs (self));
}

static void
on_runs_changed (TsTrainPage *self)
{
  gtk_stack_set_visible_child (self->middle,
                               has_runs (self) ? GTK_WIDGET (self->charts) : self->empty);
  if (self->had_runs != has_runs (self))
    choose_sides (self);
  self->had_runs = has_runs (self);
}

static void
show_model (TsTrainPage *self)
{
  gtk_toggle_button_set_active (self->setup_toggle, TRUE);
  gtk_stack_set_visible_child (self->setup_tabs, GTK_WIDGET (self->model_panel));
}

void
ts_train_page_open_model (TsTrainPage *self, const char *path, const char *text)
{
  ts_recipe_editor_open_script (self->training->editor, path, text);
  show_model (self);
  g_signal_emit_by_name (self, "present");
}

static void
on_wide_editor (GSimpleAction *action, GVariant *state, gpointer data)
{
  TsTrainPage *self = data;
  bool is_wide = g_variant_get_boolean (state);

  if (is_wide)
    show_model (self);
  g_simple_action_set_state (action, state);
  gtk_widget_set_visible (self->results, !is_wide);
}

/* The editor gives the page back once there is something else to see. */
static void
fit_editor (TsTrainPage *self)
{
  if (!gtk_widget_get_visible (self->results)
      && (!gtk_toggle_button_get_active (self->setup_toggle)
          || gtk_stack_get_visible_child (self->setup_tabs) != GTK_WIDGET (self->model_panel)
          || ts_transport_is_playing (self->training->transport)))
    on_wide_editor (self->wide_action, g_variant_new_boolean (FALSE), self);
}

static void
on_edit_line (GSimpleAction *action, GVariant *line, gpointer data)
{
  TsTrainPage *self = data;

  g_signal_emit_by_name (self, "present");
  on_wide_editor (self->wide_action, g_variant_new_boolean (TRUE), self);
  ts_model_panel_go_to_line (self->model_panel,
                             (int) CLAMP (g_variant_get_int64 (line), 1, G_MAXINT));
}

void
ts_train_page_start_example (TsTrainPage *self, const char *name)
{
  ts_training_start_example (self->training, name);
  gtk_stack_set_visible_child (self->setup_tabs, GTK_WIDGET (self->model_panel));
  g_signal_emit_by_name (self, "present");
}

static void
save_state (TsTrainPage *self)
{
  JsonObject *state = json_object_new ();

  ts_charts_save_state (self->charts, state);
  ts_watch_save_state (self->watch, state);
  json_object_set_string_member (state, "setup",
                                 gtk_stack_get_visible_child_name (self->setup_tabs));
  ts_sessions_set_state (self->training->document->sessions, STATE, state);
}

static void
restore_state (TsTrainPage *self)
{
  JsonObject *state = ts_sessions_get_state (self->training->document->sessions, STATE);
  const char *tab = ts_state_get_string (state, "setup");

  ts_charts_restore_state (self->charts, state);
  ts_watch_restore_state (self->watch, state);
  if (tab && gtk_stack_get_child_by_name (self->setup_tabs, tab))
    gtk_stack_set_visible_child_name (self->setup_tabs, tab);
}

static void
follow_style (TsTrainPage *self)
{
  ts_transport_set_dark (self->training->transport,
                         adw_style_manager_get_dark (adw_style_manager_get_default ()));
}

static void
on_map (TsTrainPage *self)
{
  ts_transport_set_watched (self->training->transport, false, true);
  ts_recipe_editor_set_guessing (self->training->editor, true);
}

static void
on_unmap (TsTrainPage *self)
{
  ts_transport_set_watched (self->training->transport, false, false);
  ts_recipe_editor_set_guessing (self->training->editor, false);
}

static void
add_property_action (GActionMap *window, const char *name, gpointer object, const char *property)
{
  g_autoptr (GPropertyAction) action = g_property_action_new (name, object, property);

  g_action_map_add_action (window, G_ACTION (action));
}

void
ts_train_page_attach (TsTrainPage *self, TsDocument *document, GActionMap *window)
{
  static const GActionEntry actions[] = { { "train-edit-line", on_edit_line, "x" },
                                          { "train-wide-editor", .state = "false",
                                            .change_state = on_wide_editor } };
  TsTraining *training = self->training = ts_training_get (document);

  ts_transport_bar_attach (self->transport, training);
  ts_data_panel_attach (self->data_panel, training);
  ts_model_panel_attach (self->model_panel, training);
  ts_settings_panel_attach (self->settings_panel, training, window);
  ts_charts_attach (self->charts, training, window);
  ts_watch_attach (self->watch, training, window);
  ts_train_actions_add (self, self->charts, training, window);
  g_action_map_add_action_entries (window, actions, G_N_ELEMENTS (actions), self);
  self->wide_action =
      g_object_ref (G_SIMPLE_ACTION (g_action_map_lookup_action (window, "train-wide-editor")));
  g_object_set_data_full (G_OBJECT (self), "wide-action", self->wide_action, g_object_unref);
  add_property_action (window, "train-setup", self->setup_toggle, "active");
  add_property_action (window, "train-watch", self->watch_toggle, "active");
  add_property_action (window, "train-setup-tab", self->setup_tabs, "visible-child-name");

  g_signal_connect_object (training, "runs-changed", G_CALLBACK (on_runs_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document->sessions, "save-state", G_CALLBACK (save_state), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document->sessions, "restore-state", G_CALLBACK (restore_state), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (follow_style), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->model_panel, "error-shown", G_CALLBACK (show_model), self);
  g_signal_connect_swapped (self->setup_toggle, "toggled", G_CALLBACK (on_side_toggled), self);
  g_signal_connect_swapped (self->watch_toggle, "toggled", G_CALLBACK (on_side_toggled), self);
  g_signal_connect_swapped (self->setup_toggle, "toggled", G_CALLBACK (fit_editor), self);
  g_signal_connect_object (self->setup_tabs, "notify::visible-child", G_CALLBACK (fit_editor), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (training, "changed", G_CALLBACK (fit_editor), self, G_CONNECT_SWAPPED);
  g_signal_connect (self, "map", G_CALLBACK (on_map), NULL);
  g_signal_connect (self, "unmap", G_CALLBACK (on_unmap), NULL);
  follow_style (self);
  on_runs_changed (self);
}

/* It asks for no more than the transport needs, and folds a side away when it gets little. */
static void
measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
         int *minimum_baseline, int *natural_baseline)
{
  gtk_widget_measure (adw_bin_get_child (ADW_BIN (widget)), orientation, -1, minimum, natural, NULL,
                      NULL);
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    gtk_widget_measure (GTK_WIDGET (TS_TRAIN_PAGE (widget)->transport), orientation, -1, minimum,
                        NULL, NULL, NULL);
}

static void
share_out (gpointer data)
{
  TsTrainPage *self = data;
  int share = (int) (gtk_widget_get_width (data) * SETUP_SHARE);

  gtk_paned_set_position (self->columns, MAX (gtk_paned_get_position (self->columns), share));
}

/* Whatever would ask for another allocation waits until this one is over. */
static void
allocate (GtkWidget *widget, int width, int height, int baseline)
{
  TsTrainPage *self = TS_TRAIN_PAGE (widget);
  GtkWidget *child = adw_bin_get_child (ADW_BIN (widget));
  int least;

  if (!self->is_shared_out)
    ts_call_later (self, share_out, 0);
  self->is_shared_out = true;
  gtk_widget_measure (child, GTK_ORIENTATION_HORIZONTAL, -1, &least, NULL, NULL, NULL);
  gtk_widget_allocate (child, MAX (width, least), height, baseline, NULL);
  if (self->is_narrow != (width < NARROW))
    ts_call_later (self, choose_sides, 0);
  self->is_narrow = width < NARROW;
}

static void
ts_train_page_class_init (TsTrainPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  g_autoptr (GtkCssProvider) style = gtk_css_provider_new ();

  widget_class->measure = measure;
  widget_class->size_allocate = allocate;
  g_signal_new ("present", TS_TYPE_TRAIN_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);

  g_signal_new_class_handler ("open-model", TS_TYPE_TRAIN_PAGE, G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION,
                              G_CALLBACK (ts_train_page_open_model), NULL, NULL, NULL, G_TYPE_NONE,
                              2, G_TYPE_STRING, G_TYPE_STRING);

  gtk_css_provider_load_from_resource (style, TS_RESOURCES "/train/style.css");
  gtk_style_context_add_provider_for_display (gdk_display_get_default (),
                                              GTK_STYLE_PROVIDER (style),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  g_type_ensure (TS_TYPE_CHARTS);
  g_type_ensure (TS_TYPE_DATA_PANEL);
  g_type_ensure (TS_TYPE_MODEL_PANEL);
  g_type_ensure (TS_TYPE_SETTINGS_PANEL);
  g_type_ensure (TS_TYPE_TRANSPORT_BAR);
  g_type_ensure (TS_TYPE_WATCH);
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/train/train-page.ui");
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, transport);
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, start_controls);
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, end_controls);
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, empty);
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, results);
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, setup_toggle);
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, watch_toggle);
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, setup_tabs);
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, middle);
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, columns);
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, data_panel);
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, model_panel);
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, settings_panel);
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, charts);
  gtk_widget_class_bind_template_child (widget_class, TsTrainPage, watch);
}

static void
ts_train_page_init (TsTrainPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_layout_manager (GTK_WIDGET (self), NULL);
  ts_transport_bar_add_controls (self->transport, self->start_controls, self->end_controls);
}
