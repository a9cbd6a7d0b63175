#include "ui/gtk-mends.h"

static bool
is_shown (GtkWidget *child)
{
  return child && gtk_widget_get_visible (child);
}

static void
deny_without_handle (GtkGesture *gesture, GdkEventSequence *sequence, GtkPaned *paned)
{
  if (!is_shown (gtk_paned_get_start_child (paned)) || !is_shown (gtk_paned_get_end_child (paned)))
    gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_DENIED);
}

static void
mend_paned (GtkWidget *paned)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (paned);

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++) {
    g_autoptr (GtkEventController) controller = g_list_model_get_item (controllers, i);

    if (GTK_IS_GESTURE (controller))
      g_signal_connect (controller, "begin", G_CALLBACK (deny_without_handle), paned);
  }
}

void
ts_mend_gtk_widgets (GtkWidget *root)
{
  GtkWidget *child = gtk_widget_get_first_child (root);

  if (GTK_IS_PANED (root))
    mend_paned (root);
  if (GTK_IS_DROP_DOWN (root))
    gtk_accessible_update_relation (GTK_ACCESSIBLE (child), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                    root, NULL, -1);
  for (; child; child = gtk_widget_get_next_sibling (child))
    ts_mend_gtk_widgets (child);
}

/* When text comes above its first line, the view shifts by that much even if its adjustment cannot.
 * The signal makes it look at the adjustment again. */
static gboolean
scroll_into_range (gpointer adjustment)
{
  gtk_adjustment_set_value (adjustment, gtk_adjustment_get_value (adjustment));
  g_signal_emit_by_name (adjustment, "value-changed");
  return G_SOURCE_REMOVE;
}

static gboolean
scroll_to_end (gpointer adjustment)
{
  gtk_adjustment_set_value (adjustment, gtk_adjustment_get_upper (adjustment));
  return scroll_into_range (adjustment);
}

static void
after_layout (GtkAdjustment *adjustment, gpointer scroll)
{
  g_idle_add_full (G_PRIORITY_HIGH_IDLE, scroll, g_object_ref (adjustment), g_object_unref);
}

/* An animated scroll keeps its goal even if the view has grown meanwhile. */
static void
stop_at_end (GtkAdjustment *adjustment)
{
  double end = gtk_adjustment_get_upper (adjustment) - gtk_adjustment_get_page_size (adjustment);

  if (gtk_adjustment_get_value (adjustment) > MAX (end, 0))
    after_layout (adjustment, scroll_into_range);
}

void
ts_steady_text_view (GtkTextView *view, bool follows_end)
{
  GtkAdjustment *adjustment = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (view));

  g_signal_connect (adjustment, "changed", G_CALLBACK (after_layout),
                    follows_end ? scroll_to_end : scroll_into_range);
  g_signal_connect (adjustment, "value-changed", G_CALLBACK (stop_at_end), NULL);
}
