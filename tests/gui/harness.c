#include "gui/harness.h"

#include "app/home.h"
#include "ui/application.h"
#include "ui/console/console.h"

#include <glib/gstdio.h>

static GtkApplication *application;

void
gui_init (int *argc, char ***argv)
{
  g_setenv ("GSETTINGS_BACKEND", "memory", TRUE);
  g_setenv ("GTK_A11Y", "test", TRUE);

  home_init ();
  g_set_prgname ("tensorscope-test");
  application = GTK_APPLICATION (ts_application_new (G_APPLICATION_NON_UNIQUE));
  g_assert_true (g_application_register (G_APPLICATION (application), NULL, NULL));
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE,
                "gtk-recent-files-enabled", FALSE, NULL);
  g_test_init (argc, argv, NULL);
}

void
gui_wait_for_frame (Gui *gui)
{
  GdkFrameClock *clock = gtk_widget_get_frame_clock (GTK_WIDGET (gui->window));
  gint64 before = gdk_frame_clock_get_frame_counter (clock);

  gtk_widget_queue_draw (GTK_WIDGET (gui->window));
  wait_until (gdk_frame_clock_get_frame_counter (clock) > before);
}

static void
note_problem (GString *problems, const char *text)
{
  g_test_message ("problem: %s", text);
  g_string_append_printf (problems, "%s\n", text);
}

static void
open_window (Gui *gui)
{
  g_set_weak_pointer (&gui->window, ts_window_new (application));
  g_set_weak_pointer (&gui->document, ts_window_get_document (gui->window));
  g_signal_connect_swapped (gui->document->messages, "problem", G_CALLBACK (note_problem),
                            gui->problems);
  gtk_window_present (GTK_WINDOW (gui->window));
  wait_until (gtk_widget_get_width (GTK_WIDGET (gui->window)) > 0);
  settle ();
}

static bool
is_open (Gui *gui)
{
  return gui->window && gtk_window_get_application (GTK_WINDOW (gui->window));
}

/* The harness holds no reference, so the window goes just as it does for a user. The document must
 * go too, or its private copy would stay behind. */
static void
close_window (Gui *gui)
{
  if (gui->document)
    g_signal_handlers_disconnect_by_data (gui->document->messages, gui->problems);
  if (is_open (gui))
    gtk_window_close (GTK_WINDOW (gui->window));
  if (is_open (gui))
    gui_answer ("destroy");
  wait_until (!gui->window);
  wait_until (!gui->document);
}

void
gui_restart (Gui *gui)
{
  close_window (gui);
  open_window (gui);
}

static void
run_case (gconstpointer test)
{
  g_autoptr (GString) problems = g_string_new (NULL);
  Gui gui = { .problems = problems };

  home_enter ();
  open_window (&gui);
  ((GuiTest) test) (&gui);
  close_window (&gui);
  home_leave ();
}

void
gui_add (const char *path, GuiTest test)
{
  g_test_add_data_func (path, (gconstpointer) test, run_case);
}

void
gui_activate (Gui *gui, const char *action, GVariant *parameter)
{
  g_assert_true (g_action_group_get_action_enabled (G_ACTION_GROUP (gui->window), action));
  g_action_group_activate_action (G_ACTION_GROUP (gui->window), action, parameter);
  settle ();
}

void
gui_open (Gui *gui, const char *path)
{
  gui_activate (gui, "open-path", g_variant_new_bytestring (path));
}

void
gui_run (Gui *gui, const char *command)
{
  gui_activate (gui, "console-run", g_variant_new_string (command));
}

void
gui_save (Gui *gui, const char *path)
{
  gui_activate (gui, "save-to", g_variant_new_bytestring (path));
}

const char *
gui_path (const char *name)
{
  g_autofree char *path = g_build_filename (g_get_user_data_dir (), name, NULL);

  return g_intern_string (path);
}

typedef bool (*WidgetTest) (GtkWidget *widget, gconstpointer data);

static GtkWidget *
search (GtkWidget *widget, WidgetTest test, gconstpointer data)
{
  GtkWidget *found = NULL;

  if (!gtk_widget_get_mapped (widget))
    return NULL;
  if (test (widget, data))
    return widget;
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child && !found;
       child = gtk_widget_get_next_sibling (child))
    found = search (child, test, data);
  return found;
}

static bool
has_type (GtkWidget *widget, gconstpointer type)
{
  return G_TYPE_CHECK_INSTANCE_TYPE (widget, *(const GType *) type);
}

static bool
has_id (GtkWidget *widget, gconstpointer id)
{
  return g_strcmp0 (gtk_buildable_get_buildable_id (GTK_BUILDABLE (widget)), id) == 0;
}

static bool
has_text (GtkWidget *widget, gconstpointer text)
{
  g_autofree char *shown =
      GTK_IS_LABEL (widget) ? g_strdup (gtk_label_get_text (GTK_LABEL (widget))) : NULL;

  if (GTK_IS_TEXT_VIEW (widget))
    g_object_get (gtk_text_view_get_buffer (GTK_TEXT_VIEW (widget)), "text", &shown, NULL);
  return shown && strstr (shown, text);
}

gpointer
gui_find (gpointer root, GType type)
{
  return search (root, has_type, &type);
}

gpointer
gui_find_id (gpointer root, const char *id)
{
  return search (root, has_id, id);
}

bool
gui_shows (gpointer root, const char *text)
{
  return search (root, has_text, text) != NULL;
}

const char *
gui_get_selected_id (Gui *gui)
{
  TsEntry *entry = ts_document_get_selected (gui->document);

  return entry ? ts_entry_get_id (entry) : NULL;
}

void
gui_assert_prints (Gui *gui, const char *command, const char *text)
{
  gui_activate (gui, "console-clear", NULL);
  gui_run (gui, command);
  if (!gui_shows (gui_find (gui->window, TS_TYPE_CONSOLE), text))
    g_error ("%s did not print %s", command, text);
}

static AdwMessageDialog *
find_dialog (void)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (GList *window = windows; window; window = window->next)
    if (ADW_IS_MESSAGE_DIALOG (window->data) && gtk_widget_get_mapped (window->data))
      return window->data;
  return NULL;
}

static bool
has_label (GtkWidget *widget, gconstpointer label)
{
  return GTK_IS_BUTTON (widget)
         && g_strcmp0 (gtk_button_get_label (GTK_BUTTON (widget)), label) == 0;
}

void
gui_press_response (AdwMessageDialog *dialog, const char *response)
{
  GtkWidget *button = adw_message_dialog_has_response (dialog, response)
                              && adw_message_dialog_get_response_enabled (dialog, response)
                          ? search (GTK_WIDGET (dialog), has_label,
                                    adw_message_dialog_get_response_label (dialog, response))
                          : NULL;

  if (button)
    g_signal_emit_by_name (button, "clicked");
  else
    gtk_window_close (GTK_WINDOW (dialog));
}

void
gui_answer (const char *response)
{
  wait_until (find_dialog () && gui_find (find_dialog (), GTK_TYPE_BUTTON));
  g_assert_true (adw_message_dialog_get_response_enabled (find_dialog (), response));
  gui_press_response (find_dialog (), response);
}

cairo_surface_t *
gui_capture (gpointer widget)
{
  int width = gtk_widget_get_width (widget), height = gtk_widget_get_height (widget);
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width, height);
  g_autoptr (GdkPaintable) paintable = gtk_widget_paintable_new (widget);
  GtkSnapshot *snapshot = gtk_snapshot_new ();

  gdk_paintable_snapshot (paintable, snapshot, width, height);

  g_autoptr (GskRenderNode) node = gtk_snapshot_free_to_node (snapshot);
  cairo_t *cr = cairo_create (image);
  if (node)
    gsk_render_node_draw (node, cr);
  cairo_destroy (cr);
  cairo_surface_flush (image);
  return image;
}

int
gui_count_pixels (gpointer widget, guint32 color)
{
  cairo_surface_t *image = gui_capture (widget);
  const guint32 *pixels = (const guint32 *) cairo_image_surface_get_data (image);
  int n = cairo_image_surface_get_width (image) * cairo_image_surface_get_height (image), count = 0;

  for (int i = 0; i < n; i++) {
    bool is_near = pixels[i] >> 24 == 0xff;

    for (int shift = 0; shift < 24; shift += 8)
      is_near &= ABS ((int) (pixels[i] >> shift & 0xff) - (int) (color >> shift & 0xff)) <= 3;
    count += is_near;
  }
  cairo_surface_destroy (image);
  return count;
}
