/* Every control on screen can be reached with Tab. */
#include "gui/harness.h"

static bool
is_control (GtkWidget *widget)
{
  /* The window's own buttons have keys instead, and a scrollbar follows the focus. */
  if (gtk_widget_get_ancestor (widget, GTK_TYPE_WINDOW_CONTROLS)
      || gtk_widget_get_ancestor (widget, GTK_TYPE_SCROLLBAR))
    return false;

  /* A list or a row of tabs counts as one control, since the arrow keys move within it. */
  return ADW_IS_VIEW_SWITCHER (widget) || GTK_IS_STACK_SWITCHER (widget) || GTK_IS_BUTTON (widget)
         || GTK_IS_CHECK_BUTTON (widget) || GTK_IS_EDITABLE (widget) || GTK_IS_RANGE (widget)
         || GTK_IS_SWITCH (widget) || GTK_IS_TEXT_VIEW (widget) || GTK_IS_LIST_BASE (widget)
         || ADW_IS_COMBO_ROW (widget)
         || (GTK_IS_LIST_BOX_ROW (widget)
             && gtk_actionable_get_action_name (GTK_ACTIONABLE (widget)));
}

static void
list_missed (GtkWidget *widget, GHashTable *reached, GString *missed)
{
  if (!gtk_widget_get_mapped (widget) || !gtk_widget_is_sensitive (widget))
    return;
  if (!is_control (widget)) {
    for (GtkWidget *child = gtk_widget_get_first_child (widget); child;
         child = gtk_widget_get_next_sibling (child))
      list_missed (child, reached, missed);
  } else if (!g_hash_table_contains (reached, widget)) {
    for (int i = 0; i < 5 && widget; i++, widget = gtk_widget_get_parent (widget))
      g_string_append_printf (missed, "%s%s", i ? " in " : "\n", G_OBJECT_TYPE_NAME (widget));
  }
}

static void
assert_reachable (Gui *gui)
{
  g_autoptr (GHashTable) stops = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) reached = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) missed = g_string_new (NULL);
  GtkWindow *window = GTK_WINDOW (gui->window);

  /* The order of the stops follows from where things lie. */
  gui_wait_for_frame (gui);
  gtk_window_set_focus (window, NULL);
  do {
    g_signal_emit_by_name (window, "move-focus", GTK_DIR_TAB_FORWARD);
    for (GtkWidget *at = gtk_window_get_focus (window); at; at = gtk_widget_get_parent (at))
      g_hash_table_add (reached, at);
  } while (g_hash_table_add (stops, gtk_window_get_focus (window)));
  list_missed (GTK_WIDGET (window), reached, missed);
  g_assert_cmpstr (missed->str, ==, "");
}

static void
test_explore (Gui *gui)
{
  wait_until (gui_shows (gui->window, "Examples"));
  assert_reachable (gui);
  gui_run (gui, "a = randn(5, 100, 100); b = a + 1");
  wait_until (gui_shows (gui->window, "Axis 0") && gui_shows (gui->window, "50000"));
  assert_reachable (gui);
  gui_activate (gui, "compare", g_variant_new ("(ss)", "variable:a", "variable:b"));
  wait_until (gui_shows (gui->window, "out of tolerance"));
  assert_reachable (gui);
}

static void
test_graph (Gui *gui)
{
  gui_activate (gui, "example", g_variant_new_string ("convolution"));
  wait_until (gui_shows (gui->window, "Gradient"));
  assert_reachable (gui);
}

static void
visit_tabs (Gui *gui, GtkWidget *widget)
{
  if (GTK_IS_STACK_SWITCHER (widget) && gtk_widget_get_mapped (widget)) {
    GtkStack *stack = gtk_stack_switcher_get_stack (GTK_STACK_SWITCHER (widget));
    g_autoptr (GtkSelectionModel) pages = gtk_stack_get_pages (stack);

    for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (pages)); i++) {
      gtk_selection_model_select_item (pages, i, TRUE);
      assert_reachable (gui);
    }
  }
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child;
       child = gtk_widget_get_next_sibling (child))
    visit_tabs (gui, child);
}

static void
test_train (Gui *gui)
{
  gui_activate (gui, "page", g_variant_new_string ("train"));
  visit_tabs (gui, GTK_WIDGET (gui->window));
  gui_activate (gui, "train-example", g_variant_new_string ("spirals"));
  wait_until (gui_shows (gui->window, "Epoch "));
  g_action_group_activate_action (G_ACTION_GROUP (gui->window), "train-pause", NULL);
  wait_until (!gui_shows (gui->window, "Pause"));
  visit_tabs (gui, GTK_WIDGET (gui->window));
}

int
main (int argc, char **argv)
{
  gui_init (&argc, &argv);
  gui_add ("/gui/keyboard/explore", test_explore);
  gui_add ("/gui/keyboard/graph", test_graph);
  gui_add ("/gui/keyboard/train", test_train);
  return g_test_run ();
}
