/* The window as a desktop treats it: busy, closed at any moment, and under a real pointer. */
#include "gui/harness.h"
#include "render/array/colormap.h"
#include "training/training.h"
#include "ui/view/tensor-view.h"

/* Without a driver for OpenGL, GTK would turn to Cairo without a word. */
static void
test_renderer (Gui *gui)
{
  GskRenderer *renderer = gtk_native_get_renderer (GTK_NATIVE (gui->window));

  g_assert_cmpint (GSK_IS_CAIRO_RENDERER (renderer), ==,
                   g_strcmp0 (g_getenv ("GSK_RENDERER"), "cairo") == 0);
}

static void
start (Gui *gui, const char *action, GVariant *parameter)
{
  g_action_group_activate_action (G_ACTION_GROUP (gui->window), action, parameter);
}

static void
test_trains_while_drawing (Gui *gui)
{
  TsTransport *transport = ts_training_get (gui->document)->transport;
  guint drawing = draw_without_end ();

  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", TRUE, NULL);
  start (gui, "train-example", g_variant_new_string ("spirals"));
  wait_until (ts_transport_get_position (transport) > 100);
  gui_activate (gui, "train-rewind", g_variant_new_int64 (50));
  g_assert_true (gui_shows (gui->window, "run-1 · Epoch"));
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, NULL);
  g_source_remove (drawing);
}

static guint
count_drafts (void)
{
  g_autofree char *path = ts_draft_dup_folder ();
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (folder))
    count++;
  return count;
}

static void
test_quit_while_busy (Gui *gui)
{
  GActionGroup *application = G_ACTION_GROUP (g_application_get_default ());

  write_files ("save('a.npy', randn(900, 900))");
  gui_open (gui, gui_path ("a.npy"));
  gui_run (gui, "kept = ones(3)");
  start (gui, "train-example", g_variant_new_string ("spirals"));
  wait_until (ts_transport_get_position (ts_training_get (gui->document)->transport) > 0);
  start (gui, "focus-console", NULL);
  start (gui, "console-run", g_variant_new_string ("while True: print(a.sum())"));
  start (gui, "page", g_variant_new_string ("train"));
  write_files ("save('a.npy', randn(800, 800))");
  ts_messages_toast (gui->document->messages, "still on screen");

  /* Asked twice, it still asks once. */
  g_action_group_activate_action (application, "quit", NULL);
  g_action_group_activate_action (application, "quit", NULL);
  gui_answer ("destroy");
  wait_until (!gui->document && count_drafts () == 0);
  g_assert_true (is_settled ());
  g_assert_cmpuint (g_list_model_get_n_items (gtk_window_get_toplevels ()), ==, 0);
}

typedef struct {
  bool has_ended, was_told_to_delete;
} Drag;

static void
on_drag_end (GtkDragSource *source, GdkDrag *unused, gboolean deletes, Drag *drag)
{
  *drag = (Drag){ true, deletes };
}

static void
move_pointer (const char *command)
{
  g_auto (GStrv) arguments = g_strsplit (command, " ", -1);
  g_autoptr (GSubprocess) tool = g_subprocess_newv ((const char *const *) arguments, 0, NULL);

  g_assert_nonnull (tool);
  wait_until (!g_subprocess_get_identifier (tool));
}

static void
on_enter (bool *has_entered)
{
  *has_entered = true;
}

/* With no window manager both windows are in the screen's corner, the small one on top. */
static void
drag_file (Gui *gui, const char *name, GdkDragAction offered, GdkDragAction taken)
{
  g_autoptr (GFile) file = g_file_new_for_path (gui_path (name));
  g_autoptr (GdkContentProvider) content =
      gdk_content_provider_new_typed (GDK_TYPE_FILE_LIST, &(GSList){ file });
  GtkDragSource *source =
      g_object_new (GTK_TYPE_DRAG_SOURCE, "actions", offered, "content", content, NULL);
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkWidget *origin = g_object_new (GTK_TYPE_WINDOW, "decorated", FALSE, "default-width", 200,
                                    "default-height", 200, NULL);
  Drag drag = { 0 };
  bool has_entered = false;

  g_signal_connect (source, "drag-end", G_CALLBACK (on_drag_end), &drag);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_enter), &has_entered);
  gtk_widget_add_controller (origin, GTK_EVENT_CONTROLLER (source));
  gtk_widget_add_controller (origin, motion);
  gtk_window_present (GTK_WINDOW (origin));
  wait_until ((move_pointer ("xdotool mousemove 51 51 mousemove 50 50"), has_entered));
  move_pointer ("xdotool mousedown 1");
  wait_until ((move_pointer ("xdotool mousemove 100 100 sleep 0.1 mousemove 90 90"),
               gtk_drag_source_get_drag (source)));
  wait_until (
      (move_pointer ("xdotool mousemove 600 400 sleep 0.1 mousemove 610 410"),
       gdk_drag_get_selected_action (gtk_drag_source_get_drag (source)) == taken
           && gtk_widget_get_state_flags (GTK_WIDGET (gui->window)) & GTK_STATE_FLAG_DROP_ACTIVE));
  move_pointer ("xdotool mouseup 1");
  wait_until (drag.has_ended);
  g_assert_true (taken == GDK_ACTION_MOVE || !drag.was_told_to_delete);
  gtk_window_destroy (GTK_WINDOW (origin));
}

static void
test_drops (Gui *gui)
{
  write_files ("for name in ['copy', 'link', 'move']: save(name + '.npy', ones(2))");
  drag_file (gui, "copy.npy", GDK_ACTION_ALL, GDK_ACTION_COPY);
  drag_file (gui, "link.npy", GDK_ACTION_LINK | GDK_ACTION_MOVE, GDK_ACTION_LINK);
  drag_file (gui, "move.npy", GDK_ACTION_MOVE, GDK_ACTION_MOVE);
  wait_until (g_list_model_get_n_items (ts_document_get_entries (gui->document)) == 3);
  move_pointer ("xdotool mousemove 1919 1079");
}

static void
find_pointer (GtkWidget *widget, double *x, double *y)
{
  GdkSeat *seat = gdk_display_get_default_seat (gtk_widget_get_display (widget));

  gdk_surface_get_device_position (gtk_native_get_surface (gtk_widget_get_native (widget)),
                                   gdk_seat_get_pointer (seat), x, y, NULL);
}

static void
point_at (GtkWidget *widget, int down)
{
  GtkNative *native = gtk_widget_get_native (widget);
  double at[2], now[2], border[2];

  gtk_widget_translate_coordinates (widget, GTK_WIDGET (native), 30, down, &at[0], &at[1]);
  gtk_native_get_surface_transform (native, &border[0], &border[1]);
  find_pointer (widget, &now[0], &now[1]);

  g_autofree char *command =
      g_strdup_printf ("xdotool mousemove_relative -- %d %d sleep 0.1",
                       (int) (at[0] + border[0] - now[0]), (int) (at[1] + border[1] - now[1]));
  move_pointer (command);
}

static void
test_picking_a_colormap (Gui *gui)
{
  gui_run (gui, "field = randn(50, 50)");
  wait_until (gui_find_id (gui->window, "colormap"));

  GtkWidget *choice = gui_find_id (gui->window, "colormap"), *list;
  gui_wait_for_frame (gui);
  gtk_widget_activate (choice);
  wait_until ((list = gui_find (choice, GTK_TYPE_LIST_VIEW)) && gtk_widget_get_width (list) > 0);

  int row = gtk_widget_get_height (list) / TS_N_COLORMAPS;
  GtkSingleSelection *rows = GTK_SINGLE_SELECTION (gtk_list_view_get_model (GTK_LIST_VIEW (list)));
  for (guint position = 3; position >= 2; position--)
    wait_until ((point_at (list, (int) position * row + row / 2),
                 gtk_single_selection_get_selected (rows) == position));
  move_pointer ("xdotool click 1 sleep 0.1 mousemove 1919 1079");
  wait_until (gtk_drop_down_get_selected (GTK_DROP_DOWN (choice)) == 2);

  g_autoptr (GVariant) colormap = g_action_group_get_action_state (
      ts_tensor_view_get_actions (gui_find (gui->window, TS_TYPE_TENSOR_VIEW)), "colormap");
  g_assert_cmpstr (g_variant_get_string (colormap, NULL), ==, "magma");
}

int
main (int argc, char **argv)
{
  gui_init (&argc, &argv);
  gui_add ("/gui/desktop/renderer", test_renderer);
  gui_add ("/gui/desktop/trains-while-drawing", test_trains_while_drawing);
  gui_add ("/gui/desktop/quit-while-busy", test_quit_while_busy);
  gui_add ("/gui/desktop/picking-a-colormap", test_picking_a_colormap);
  gui_add ("/gui/desktop/drops", test_drops);
  return g_test_run ();
}
