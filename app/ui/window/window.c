#include "config.h"

#include "ui/window/window-private.h"

#include "common/settings.h"
#include "common/state.h"
#include "ui/common/actions.h"
#include "ui/common/gtk-workarounds.h"
#include "ui/common/late-actions.h"
#include "ui/common/resources.h"
#include "ui/console/operations-window.h"

#include <glib/gi18n.h>

#define LONGEST_PROBLEM 600 /* characters */

G_DEFINE_FINAL_TYPE_WITH_CODE (TsWindow, ts_window, ADW_TYPE_APPLICATION_WINDOW,
                               G_IMPLEMENT_INTERFACE (G_TYPE_ACTION_GROUP,
                                                      ts_late_actions_interface_init))

/* The pages' own groups, which D-Bus has below the window's path. */
static const char *const exported_groups[] = { "view", "compare" };

void
ts_menu_append_text (GMenu *menu, const char *text, const char *action, GVariant *target)
{
  g_autoptr (GString) label = g_string_new (text);

  g_string_replace (label, "_", "__", 0);
  g_autoptr (GMenuItem) item = g_menu_item_new (label->str, NULL);
  g_menu_item_set_action_and_target_value (item, action, target);
  g_menu_append_item (menu, item);
}

static void
forget_toast (TsWindow *self, AdwToast *toast)
{
  if (self->toast == toast)
    g_clear_weak_pointer (&self->toast);
}

void
ts_window_toast (TsWindow *self, const char *text, const char *button, const char *action,
                 GVariant *target)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);

  /* The one on screen is used again, since libadwaita 1.2 can crash if a toast is dismissed while
   * it is still sliding in. Adding it once more starts its time anew. */
  if (self->toast) {
    g_object_ref (self->toast);
  } else {
    g_set_weak_pointer (&self->toast, adw_toast_new (""));
    g_signal_connect_object (self->toast, "dismissed", G_CALLBACK (forget_toast), self,
                             G_CONNECT_SWAPPED);
  }
  adw_toast_set_action_name (self->toast, NULL);
  adw_toast_set_action_target_value (self->toast, target);
  g_object_set (self->toast, "title", markup, "button-label", button, "action-name", action, NULL);
  adw_toast_overlay_add_toast (self->toasts, self->toast);
}

static void
on_toast (TsWindow *self, const char *text)
{
  ts_window_toast (self, text, NULL, NULL, NULL);
}

static void
on_undoable (TsWindow *self, const char *text, const char *action)
{
  ts_window_toast (self, text, _ ("_Undo"), action, NULL);
}

/* The latest problem comes first, above those that have not been dismissed. */
static void
on_problem (TsWindow *self, const char *text)
{
  const char *earlier = gtk_label_get_text (self->problem);
  g_auto (GStrv) lines = g_strsplit (earlier, "\n", 3);
  g_autofree char *start =
      g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), LONGEST_PROBLEM));
  g_autoptr (GString) all = g_string_new (g_strdelimit (start, "\n", ' '));

  if (strlen (start) < strlen (text))
    g_string_append (all, "…");
  for (int i = 0; gtk_revealer_get_reveal_child (self->problem_bar) && i < 2 && lines[i]; i++)
    if (!strstr (all->str, lines[i]))
      g_string_append_printf (all, "\n%s", lines[i]);
  gtk_label_set_text (self->problem, all->str);
  gtk_revealer_set_reveal_child (self->problem_bar, TRUE);
}

static void
show_sidebar (TsWindow *self, bool shown)
{
  gtk_widget_set_visible (GTK_WIDGET (self->sidebar), shown);
  ts_set_action_state (self, "sidebar", g_variant_new_boolean (shown));
}

static bool
is_on_page (TsWindow *self, const char *name)
{
  return g_strcmp0 (adw_view_stack_get_visible_child_name (self->pages), name) == 0;
}

/* The sidebar comes with the first tensor. The Train page needs its room, and starts without it. */
static void
update_sidebar (TsWindow *self)
{
  bool has_content =
      g_list_model_get_n_items (ts_document_get_entries (self->document)) > 0
      || g_list_model_get_n_items (ts_file_list_get_sources (self->document->files)) > 0;
  bool is_training = is_on_page (self, "train");

  show_sidebar (self, self->sidebar_choices[is_training] == TS_SIDEBAR_AUTOMATIC
                          ? has_content && !is_training
                          : self->sidebar_choices[is_training] == TS_SIDEBAR_SHOWN);
}

void
ts_window_show_page (TsWindow *self, const char *name)
{
  if (name && adw_view_stack_get_child_by_name (self->pages, name))
    adw_view_stack_set_visible_child_name (self->pages, name);
}

/* On the Train page, the console is for asking a run's steps. */
static void
update_console (TsWindow *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self->console_slot),
                          !is_on_page (self, "train")
                              || ts_run_list_get_runs (self->document->runs)->len > 0);
}

static void
on_page_changed (TsWindow *self)
{
  const char *name = adw_view_stack_get_visible_child_name (self->pages);

  if (!name || self->is_closing)
    return;
  if (!is_on_page (self, "explore"))
    ts_window_build_pages (self);
  ts_set_action_state (self, "page", g_variant_new_string (name));
  if (self->console)
    ts_console_set_asking (self->console, !is_on_page (self, "explore"));
  update_console (self);
  update_sidebar (self);
}

static void
on_entry_chosen (TsWindow *self)
{
  TsEntry *entry = ts_document_get_selected (self->document);

  ts_explore_page_show_selected (self->explore);
  if (is_on_page (self, "graph") && ts_entry_get_kind (entry) == TS_ENTRY_VARIABLE)
    ts_graph_page_show_variable (self->graph, ts_entry_get_name (entry));
  else
    ts_window_show_page (self, "explore");
}

static void
on_run_chosen (TsWindow *self, const char *name)
{
  g_action_group_activate_action (G_ACTION_GROUP (self), "train-show-run",
                                  g_variant_new_string (name));
  ts_window_show_page (self, "train");
}

static void
update_devices (TsWindow *self)
{
  TsDevice *current = ts_device_choice_get_device (self->document->devices);
  const TsDeviceInfo *chosen = ts_device_get_info (current);

  g_menu_remove_all (self->device_menu);
  for (TsDevice *const *device = ts_device_choice_list (self->document->devices); device && *device;
       device++) {
    const TsDeviceInfo *info = ts_device_get_info (*device);
    g_autofree char *label = g_strdup_printf ("%s: %s",
                                              *device == ts_device_get_cpu () ? _ ("CPU")
                                              : info->is_software ? _ ("Vulkan on the CPU")
                                                                  : _ ("GPU"),
                                              info->description);

    ts_menu_append_text (self->device_menu, label, "win.device", g_variant_new_string (info->name));
  }
  if (g_menu_model_get_n_items (G_MENU_MODEL (self->device_menu)) == 1)
    g_menu_append (self->device_menu, _ ("No Vulkan 1.2 driver was found"), "win.no-device");
  gtk_menu_button_set_label (self->device_button, current == ts_device_get_cpu () ? _ ("CPU")
                                                  : chosen->is_software           ? _ ("Vulkan")
                                                                                  : _ ("GPU"));
  ts_set_action_state (self, "device", g_variant_new_string (chosen->name));
}

static void
save_state (TsWindow *self)
{
  JsonObject *state = json_object_new ();

  json_object_set_string_member (state, "page",
                                 adw_view_stack_get_visible_child_name (self->pages));
  ts_sessions_set_state (self->document->sessions, "window", state);
}

static void
restore_state (TsWindow *self)
{
  JsonObject *state = ts_sessions_get_state (self->document->sessions, "window");
  bool has_runs = ts_run_list_get_runs (self->document->runs)->len > 0;

  /* A project that the command line made has no session yet. */
  ts_window_show_page (self, !state && has_runs ? "train" : ts_state_get_string (state, "page"));
}

static void
on_page (GSimpleAction *action, GVariant *name, gpointer self)
{
  ts_window_show_page (self, g_variant_get_string (name, NULL));
}

static void
on_device (GSimpleAction *action, GVariant *name, gpointer self)
{
  ts_device_choice_request (TS_WINDOW (self)->document->devices, g_variant_get_string (name, NULL));
  ts_draft_mark_touched (TS_WINDOW (self)->document->draft);
}

static void
on_sidebar (GSimpleAction *action, GVariant *shown, gpointer data)
{
  TsWindow *self = data;

  self->sidebar_choices[is_on_page (self, "train")] =
      g_variant_get_boolean (shown) ? TS_SIDEBAR_SHOWN : TS_SIDEBAR_HIDDEN;
  update_sidebar (self);
}

static void
on_search (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_action_group_change_action_state (self, "sidebar", g_variant_new_boolean (TRUE));
  ts_sidebar_start_search (TS_WINDOW (self)->sidebar);
}

void
ts_window_type_in_console (TsWindow *self, const char *text)
{
  if (!gtk_widget_get_visible (GTK_WIDGET (self->console_slot)))
    ts_window_show_page (self, "explore");
  ts_window_build_console (self);
  ts_console_insert (self->console, text);
}

static void
on_focus_console (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ts_window_type_in_console (self, "");
}

static void
on_operations (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  GtkWindow *list = g_object_new (TS_TYPE_OPERATIONS_WINDOW, "transient-for", self, NULL);

  g_signal_connect_object (list, "chosen", G_CALLBACK (ts_window_type_in_console), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (list);
}

/* Built on demand: GtkApplication would build it with every window, before the first picture. */
static void
on_shortcuts (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource (TS_RESOURCES "/window/shortcuts.ui");
  GtkWindow *window = GTK_WINDOW (gtk_builder_get_object (builder, "help_overlay"));

  g_object_set (window, "transient-for", self, "modal", TRUE, "destroy-with-parent", TRUE, NULL);
  gtk_window_present (window);
}

static void
on_dismiss (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_revealer_set_reveal_child (TS_WINDOW (self)->problem_bar, FALSE);
}

void
ts_window_export_groups (TsWindow *self, GApplication *application)
{
  GDBusConnection *bus = g_application_get_dbus_connection (application);

  for (size_t i = 0; bus && i < G_N_ELEMENTS (exported_groups); i++) {
    g_autofree char *path = g_strdup_printf (
        "%s/window/%u/%s", g_application_get_dbus_object_path (application),
        gtk_application_window_get_id (GTK_APPLICATION_WINDOW (self)), exported_groups[i]);

    self->exported[i] = g_dbus_connection_export_action_group (
        bus, path, ts_explore_page_get_actions (self->explore, exported_groups[i]), NULL);
  }
}

TsDocument *
ts_window_get_document (TsWindow *self)
{
  return self->document;
}

static void
remember_geometry (TsWindow *self)
{
  int width, height;

  gtk_window_get_default_size (GTK_WINDOW (self), &width, &height);
  g_settings_set (ts_settings_get (), "window-size", "(ii)", width, height);
  g_settings_set_boolean (ts_settings_get (), "window-maximized",
                          gtk_window_is_maximized (GTK_WINDOW (self)));
  g_settings_set_int (ts_settings_get (), "sidebar-width", gtk_paned_get_position (self->columns));
}

static gboolean
ts_window_close_request (GtkWindow *window)
{
  TsWindow *self = TS_WINDOW (window);

  self->is_closing = true;
  remember_geometry (self);
  for (size_t i = 0; i < G_N_ELEMENTS (exported_groups); i++)
    if (self->exported[i])
      g_dbus_connection_unexport_action_group (
          g_application_get_dbus_connection (G_APPLICATION (gtk_window_get_application (window))),
          self->exported[i]);
  ts_document_close (self->document);
  return GTK_WINDOW_CLASS (ts_window_parent_class)->close_request (window);
}

/* The widgets only borrow the document, so they must all end before it does. */
static void
ts_window_dispose (GObject *object)
{
  ts_dispose_with_widgets (object, G_OBJECT_CLASS (ts_window_parent_class)->dispose);
}

static void
ts_window_finalize (GObject *object)
{
  g_clear_weak_pointer (&TS_WINDOW (object)->toast);
  g_clear_weak_pointer (&TS_WINDOW (object)->question);
  g_ptr_array_unref (TS_WINDOW (object)->waiting);
  g_free (TS_WINDOW (object)->variable);
  g_object_unref (TS_WINDOW (object)->document);
  G_OBJECT_CLASS (ts_window_parent_class)->finalize (object);
}

static void
ts_window_class_init (TsWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ts_window_dispose;
  G_OBJECT_CLASS (klass)->finalize = ts_window_finalize;
  GTK_WINDOW_CLASS (klass)->close_request = ts_window_close_request;

  /* A binding, unlike an accelerator, leaves Ctrl+Z to a text that has the focus. */
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_z, GDK_CONTROL_MASK, "win.undo", NULL);
  g_type_ensure (TS_TYPE_SIDEBAR);
  g_type_ensure (TS_TYPE_EXPLORE_PAGE);
  g_type_ensure (TS_TYPE_JOB_BAR);
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/window/window.ui");
  gtk_widget_class_bind_template_child (widget_class, TsWindow, pages);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, problem_bar);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, problem);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, project_name);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, open_button);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, main_button);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, device_button);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, open_menu);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, main_menu);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, columns);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, recent_menu);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, device_menu);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, session_menu);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, sidebar);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, explore);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, console_slot);
  gtk_widget_class_bind_template_child (widget_class, TsWindow, job_bar);
}

static void
connect_parts (TsWindow *self)
{
  const struct {
    gpointer object;
    const char *signal;
    GCallback handler;
  } connections[] = {
    { self->document->messages, "toast", G_CALLBACK (on_toast) },
    { self->document->messages, "undoable", G_CALLBACK (on_undoable) },
    { self->document->messages, "problem", G_CALLBACK (on_problem) },
    { self->document->devices, "changed", G_CALLBACK (update_devices) },
    { self->document, "entries-changed", G_CALLBACK (update_sidebar) },
    { self->document->sessions, "save-state", G_CALLBACK (save_state) },
    { self->pages, "notify::visible-child", G_CALLBACK (on_page_changed) },
    { self->sidebar, "entry-chosen", G_CALLBACK (on_entry_chosen) },
    { self->sidebar, "run-chosen", G_CALLBACK (on_run_chosen) },
  };
  GActionMap *actions = G_ACTION_MAP (self);

  ts_explore_page_attach (self->explore, self->document);
  g_signal_connect_object (self->document->runs, "changed", G_CALLBACK (update_console), self,
                           G_CONNECT_SWAPPED);
  /* A page must have its own state back before it is shown. */
  g_signal_connect_object (self->document->sessions, "restore-state", G_CALLBACK (restore_state),
                           self, G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  ts_sidebar_attach (self->sidebar, self->document);
  ts_job_bar_attach (self->job_bar, self->document->jobs, actions);
  for (size_t i = 0; i < G_N_ELEMENTS (connections); i++)
    g_signal_connect_object (connections[i].object, connections[i].signal, connections[i].handler,
                             self, G_CONNECT_SWAPPED);
}

static void
ts_window_init (TsWindow *self)
{
  static const GActionEntry actions[] = {
    { "page", NULL, "s", "'explore'", on_page },    { "device", NULL, "s", "'cpu'", on_device },
    { "sidebar", NULL, NULL, "false", on_sidebar }, { "search", on_search },
    { "focus-console", on_focus_console },          { "operations", on_operations },
    { "show-help-overlay", on_shortcuts },          { "dismiss", on_dismiss },
  };
  int width, height;

  self->document = ts_document_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  ts_apply_gtk_workarounds (GTK_WIDGET (self->columns));
  connect_parts (self);

  update_sidebar (self);

  g_settings_get (ts_settings_get (), "window-size", "(ii)", &width, &height);
  gtk_window_set_default_size (GTK_WINDOW (self), width, height);
  gtk_paned_set_position (self->columns, g_settings_get_int (ts_settings_get (), "sidebar-width"));
  if (g_settings_get_boolean (ts_settings_get (), "window-maximized"))
    gtk_window_maximize (GTK_WINDOW (self));
}
