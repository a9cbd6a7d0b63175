#include "ui/common/gtk-workarounds.h"

#include "jobs/later.h"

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
ts_apply_gtk_workarounds (GtkWidget *root)
{
  GtkWidget *child = gtk_widget_get_first_child (root);

  if (GTK_IS_PANED (root))
    mend_paned (root);
  if (GTK_IS_DROP_DOWN (root))
    gtk_accessible_update_relation (GTK_ACCESSIBLE (child), GTK_ACCESSIBLE_RELATION_LABELLED_BY,
                                    root, NULL, -1);
  for (; child; child = gtk_widget_get_next_sibling (child))
    ts_apply_gtk_workarounds (child);
}

/* When text comes above its first line, the view shifts by that much even if its adjustment cannot.
 * The signal makes it look at the adjustment again. */
static void
scroll_into_range (gpointer view)
{
  GtkAdjustment *adjustment = gtk_scrollable_get_vadjustment (view);

  gtk_adjustment_set_value (adjustment, gtk_adjustment_get_value (adjustment));
  g_signal_emit_by_name (adjustment, "value-changed");
}

static void
scroll_to_end (gpointer view)
{
  GtkAdjustment *adjustment = gtk_scrollable_get_vadjustment (view);

  gtk_adjustment_set_value (adjustment, gtk_adjustment_get_upper (adjustment));
  scroll_into_range (view);
}

static void
keep_in_range (GtkAdjustment *adjustment, GtkTextView *view)
{
  ts_call_later (view, scroll_into_range, 0);
}

static void
keep_at_end (GtkAdjustment *adjustment, GtkTextView *view)
{
  ts_call_later (view, scroll_to_end, 0);
}

/* An animated scroll keeps its goal even if the view has grown meanwhile. */
static void
stop_at_end (GtkAdjustment *adjustment, GtkTextView *view)
{
  double end = gtk_adjustment_get_upper (adjustment) - gtk_adjustment_get_page_size (adjustment);

  if (gtk_adjustment_get_value (adjustment) > MAX (end, 0))
    keep_in_range (adjustment, view);
}

void
ts_steady_text_view (GtkTextView *view, bool follows_end)
{
  GtkAdjustment *adjustment = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (view));

  g_signal_connect_object (adjustment, "changed",
                           follows_end ? G_CALLBACK (keep_at_end) : G_CALLBACK (keep_in_range),
                           view, 0);
  g_signal_connect_object (adjustment, "value-changed", G_CALLBACK (stop_at_end), view, 0);
}

/* Popovers too: a tooltip that is due asks the one under the pointer for its surface, until that
 * popover is disposed. */
static void
list_our_widgets (GtkWidget *parent, GPtrArray *widgets)
{
  for (GtkWidget *child = gtk_widget_get_first_child (parent); child;
       child = gtk_widget_get_next_sibling (child)) {
    if (g_str_has_prefix (G_OBJECT_TYPE_NAME (child), "Ts") || GTK_IS_POPOVER (child))
      g_ptr_array_add (widgets, g_object_ref (child));
    list_our_widgets (child, widgets);
  }
}

/* Only a widget with no parent may be disposed, and a parent lets go when it is. */
static void
dispose_from_top (GtkWidget *widget)
{
  g_autoptr (GtkWidget) parent = NULL;

  if (g_set_object (&parent, gtk_widget_get_parent (widget)))
    dispose_from_top (parent);
  if (!gtk_widget_get_parent (widget))
    g_object_run_dispose (G_OBJECT (widget));
}

void
ts_dispose_with_widgets (GObject *window, void (*dispose) (GObject *window))
{
  g_autoptr (GPtrArray) widgets = g_ptr_array_new_with_free_func (g_object_unref);

  list_our_widgets (GTK_WIDGET (window), widgets);
  dispose (window);
  for (guint i = 0; i < widgets->len; i++)
    dispose_from_top (widgets->pdata[i]);
}

double
ts_widget_get_scale (GtkWidget *widget)
{
  GtkNative *native = gtk_widget_get_native (widget);
  GdkSurface *surface = native ? gtk_native_get_surface (native) : NULL;
  double scale = gtk_widget_get_scale_factor (widget);

  if (surface && g_object_class_find_property (G_OBJECT_GET_CLASS (surface), "scale"))
    g_object_get (surface, "scale", &scale, NULL);
  return scale;
}

static void
fill_menu (GtkMenuButton *button, gpointer menu)
{
  if (!gtk_menu_button_get_menu_model (button))
    gtk_menu_button_set_menu_model (button, menu);
}

void
ts_set_late_menu (GtkMenuButton *button, gpointer menu)
{
  gtk_menu_button_set_create_popup_func (button, fill_menu, menu, NULL);
}
