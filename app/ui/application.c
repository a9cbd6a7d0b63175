#include "config.h"

#include "ui/application.h"

#include "common/settings.h"
#include "ui/common/resources.h"
#include "ui/window/window.h"

#include <glib/gi18n.h>
#include <gtksourceview/gtksource.h>

struct _TsApplication {
  AdwApplication parent;
};

G_DEFINE_FINAL_TYPE (TsApplication, ts_application, ADW_TYPE_APPLICATION)

static const struct {
  const char *action, *keys[3];
} shortcuts[] = {
  { "app.new-window", { "<Control>n" } },
  { "app.preferences", { "<Control>comma" } },
  { "app.quit", { "<Control>q" } },
  { "window.close", { "<Control>w" } },
  { "win.open", { "<Control>o" } },
  { "win.open-folder", { "<Control><Shift>o" } },
  { "win.save", { "<Control>s" } },
  { "win.save-as", { "<Control><Shift>s" } },
  { "win.page::explore", { "<Alt>1" } },
  { "win.page::graph", { "<Alt>2" } },
  { "win.page::train", { "<Alt>3" } },
  { "win.sidebar", { "F9" } },
  { "win.search", { "<Control>f" } },
  { "win.focus-console", { "<Control>l" } },
  { "win.operations", { "F1" } },
  { "win.tensor-compare::", { "<Control>d" } },
  { "win.train-toggle", { "F5" } },
  { "win.train-reset", { "<Shift>F5" } },
  { "win.train-branch", { "<Control>F5" } },
  { "win.train-step-operation", { "F6" } },
  { "win.train-step-back", { "<Shift>F6" } },
  { "win.train-step-batch", { "F7" } },
  { "win.train-step-epoch", { "F8" } },
  { "win.show-help-overlay", { "<Control>question" } },
};

TsApplication *
ts_application_new (GApplicationFlags flags)
{
  return g_object_new (TS_TYPE_APPLICATION, "application-id", TS_APP_ID, "flags",
                       flags | G_APPLICATION_HANDLES_OPEN | G_APPLICATION_HANDLES_COMMAND_LINE,
                       NULL);
}

/* What is opened from outside gets a window of its own, unless one is still blank. */
static void
open_locations (GApplication *application, const char *const *locations)
{
  if (ts_window_open_shown (GTK_APPLICATION (application), locations))
    return;

  TsWindow *window = ts_window_find_blank (GTK_APPLICATION (application));

  ts_window_open (window, locations, TS_GROUP_OFFER);
  ts_window_present (window);
}

static void
ts_application_activate (GApplication *application)
{
  GtkWindow *window = gtk_application_get_active_window (GTK_APPLICATION (application));

  if (window)
    gtk_window_present (window);
  else
    ts_window_present (ts_window_new (GTK_APPLICATION (application)));
}

static void
ts_application_open (GApplication *application, GFile **files, int n_files, const char *hint)
{
  g_auto (GStrv) locations = g_new0 (char *, n_files + 1);

  for (int i = 0; i < n_files; i++)
    locations[i] = ts_file_dup_location (files[i]);
  open_locations (application, (const char *const *) locations);
}

/* GApplication would take "weights.npz:conv1" for a URI, so the arguments are read here. */
static int
ts_application_command_line (GApplication *application, GApplicationCommandLine *command_line)
{
  g_autofree const char **arguments = NULL;

  if (!g_variant_dict_lookup (g_application_command_line_get_options_dict (command_line),
                              G_OPTION_REMAINING, "^a&ay", &arguments)) {
    g_application_activate (application);
    return 0;
  }

  g_auto (GStrv) locations = g_new0 (char *, g_strv_length ((char **) arguments) + 1);
  for (int i = 0; arguments[i]; i++) {
    g_autoptr (GFile) uri = strstr (arguments[i], "://") ? g_file_new_for_uri (arguments[i]) : NULL;

    locations[i] = uri ? ts_file_dup_location (uri)
                       : g_canonicalize_filename (
                           arguments[i], g_application_command_line_get_cwd (command_line));
  }
  open_locations (application, (const char *const *) locations);
  return 0;
}

static int
ts_application_handle_local_options (GApplication *application, GVariantDict *options)
{
  if (!g_variant_dict_contains (options, "version"))
    return -1;
  g_print ("tensorscope " TS_VERSION "\n");
  return 0;
}

static void
on_new_window (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ts_window_present (ts_window_new (self));
}

static void
on_preferences (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource (TS_RESOURCES "/window/preferences.ui");
  GtkWindow *window = GTK_WINDOW (gtk_builder_get_object (builder, "window"));
  g_autoptr (GSimpleActionGroup) settings = g_simple_action_group_new ();
  static const char *const keys[] = { "color-scheme", "prefer-gpu", "reload-files" };

  for (size_t i = 0; i < G_N_ELEMENTS (keys); i++) {
    g_autoptr (GAction) setting = g_settings_create_action (ts_settings_get (), keys[i]);

    g_action_map_add_action (G_ACTION_MAP (settings), setting);
  }
  gtk_widget_insert_action_group (GTK_WIDGET (window), "settings", G_ACTION_GROUP (settings));
  gtk_window_set_transient_for (window, gtk_application_get_active_window (self));
  gtk_window_present (window);
}

static void
on_about (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  AdwAboutWindow *about = g_object_new (
      ADW_TYPE_ABOUT_WINDOW, "transient-for", gtk_application_get_active_window (self),
      "application-name", _ ("Tensorscope"), "application-icon", TS_APP_ID, "version", TS_VERSION,
      "developer-name", _ ("The Tensorscope contributors"), "license-type", GTK_LICENSE_MIT_X11,
      "comments", _ ("See any tensor, and take any training step apart."), NULL);

  adw_about_window_add_legal_section (about, "Fashion-MNIST", "© 2017 Zalando SE",
                                      GTK_LICENSE_MIT_X11, NULL);
  gtk_window_present (GTK_WINDOW (about));
}

/* Each window asks about its own changes, and the application ends with the last. */
static void
on_quit (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autolist (GtkWindow) windows = g_list_copy_deep (gtk_application_get_windows (self),
                                                     (GCopyFunc) (GCallback) g_object_ref, NULL);

  for (GList *window = windows; window; window = window->next)
    gtk_window_close (window->data);
}

static void
apply_color_scheme (GSettings *settings)
{
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (),
                                      g_settings_get_enum (settings, "color-scheme"));
}

static void
load_icons (GTask *task, gpointer theme, gpointer unused, GCancellable *cancellable)
{
  g_autoptr (GtkIconPaintable) icon = gtk_icon_theme_lookup_icon (
      theme, "ts-explore-symbolic", NULL, 16, 1, GTK_TEXT_DIR_NONE, GTK_ICON_LOOKUP_PRELOAD);

  g_task_return_boolean (task, TRUE);
}

/* The first icon costs the theme's index and the SVG library, which another core can read. */
static void
start_loading_icons (void)
{
  g_autoptr (GTask) task =
      g_task_new (gtk_icon_theme_get_for_display (gdk_display_get_default ()), NULL, NULL, NULL);

  g_task_run_in_thread (task, load_icons);
}

static void
ts_application_startup (GApplication *application)
{
  static const GActionEntry actions[] = {
    { "new-window", on_new_window },
    { "preferences", on_preferences },
    { "about", on_about },
    { "quit", on_quit },
  };

  G_APPLICATION_CLASS (ts_application_parent_class)->startup (application);
  gtk_source_init ();
  start_loading_icons ();
  g_set_application_name (_ ("Tensorscope"));
  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions),
                                   application);
  for (size_t i = 0; i < G_N_ELEMENTS (shortcuts); i++)
    gtk_application_set_accels_for_action (GTK_APPLICATION (application), shortcuts[i].action,
                                           shortcuts[i].keys);
  g_signal_connect (ts_settings_get (), "changed::color-scheme", G_CALLBACK (apply_color_scheme),
                    NULL);
  apply_color_scheme (ts_settings_get ());
}

static void
ts_application_class_init (TsApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  application_class->startup = ts_application_startup;
  application_class->activate = ts_application_activate;
  application_class->open = ts_application_open;
  application_class->command_line = ts_application_command_line;
  application_class->handle_local_options = ts_application_handle_local_options;
}

static void
ts_application_init (TsApplication *self)
{
  static const GOptionEntry options[] = {
    { "version", 0, 0, G_OPTION_ARG_NONE, NULL, N_ ("Print the version") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, NULL, NULL,
      N_ ("[FILE | FILE:MEMBER | PROJECT | SCRIPT]…") },
    G_OPTION_ENTRY_NULL,
  };

  g_application_add_main_option_entries (G_APPLICATION (self), options);
}
