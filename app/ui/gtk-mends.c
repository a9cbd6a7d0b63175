#include "ui/gtk-mends.h"

#include <stdbool.h>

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
