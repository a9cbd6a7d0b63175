#include "ui/window/file-drop.h"

#include "ui/common/dialogs.h"

typedef struct {
  GtkWidget *widget; /* a weak pointer */
  TsDroppedFunc func;
} Reading;

/* None if the source will only move. */
static GdkDragAction
choose_harmless_action (GdkDrop *drop)
{
  GdkDragAction offered = gdk_drop_get_actions (drop);

  return offered & GDK_ACTION_COPY ? GDK_ACTION_COPY : offered & GDK_ACTION_LINK;
}

static GdkDragAction
on_motion (GtkDropTargetAsync *target, GdkDrop *drop)
{
  return choose_harmless_action (drop) ?: GDK_ACTION_MOVE;
}

static void
on_read (GObject *drop, GAsyncResult *result, gpointer data)
{
  g_autofree Reading *reading = data;
  const GValue *value = gdk_drop_read_value_finish (GDK_DROP (drop), result, NULL);
  GSList *files = value ? g_value_get_boxed (value) : NULL;
  g_auto (GStrv) locations = g_new0 (char *, g_slist_length (files) + 1);

  for (int i = 0; files; files = files->next)
    locations[i++] = ts_file_dup_location (files->data);
  gdk_drop_finish (GDK_DROP (drop), value ? choose_harmless_action (GDK_DROP (drop)) : 0);
  if (reading->widget && locations[0])
    reading->func (reading->widget, (const char *const *) locations);
  g_clear_weak_pointer (&reading->widget);
}

static gboolean
on_drop (GtkEventController *target, GdkDrop *drop, double x, double y, gpointer func)
{
  Reading *reading = g_new (Reading, 1);

  *reading = (Reading){ NULL, func };
  g_set_weak_pointer (&reading->widget, gtk_event_controller_get_widget (target));
  gdk_drop_read_value_async (drop, GDK_TYPE_FILE_LIST, G_PRIORITY_DEFAULT, NULL, on_read, reading);
  return TRUE;
}

void
ts_accept_dropped_files (GtkWidget *widget, TsDroppedFunc func)
{
  GdkContentFormats *formats = gdk_content_formats_union_deserialize_mime_types (
      gdk_content_formats_new_for_gtype (GDK_TYPE_FILE_LIST));
  GtkDropTargetAsync *target = gtk_drop_target_async_new (formats, GDK_ACTION_ALL);

  g_signal_connect (target, "drag-enter", G_CALLBACK (on_motion), NULL);
  g_signal_connect (target, "drag-motion", G_CALLBACK (on_motion), NULL);
  g_signal_connect (target, "drop", G_CALLBACK (on_drop), func);
  gtk_event_controller_set_propagation_phase (GTK_EVENT_CONTROLLER (target), GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (target));
}
