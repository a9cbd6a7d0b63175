#include "ui/train/queue-bar.h"

#include "ui/common/resources.h"

#include <glib/gi18n.h>

struct _TsQueueBar {
  GtkBox parent_instance;
  GtkLabel *label;
  GtkWidget *pause, *resume, *clear;
  TsTraining *training;
};

G_DEFINE_FINAL_TYPE (TsQueueBar, ts_queue_bar, GTK_TYPE_BOX)

static void
update (TsQueueBar *self)
{
  guint count;
  TsRun *run = ts_queue_get_next (self->training->queue, &count);
  bool is_running = ts_queue_is_running (self->training->queue);

  gtk_widget_set_visible (GTK_WIDGET (self), run != NULL);
  if (!run)
    return;

  g_autofree char *name = ts_run_dup_name (run);
  g_autofree char *text =
      is_running && !ts_transport_is_playing (self->training->transport)
          ? g_strdup_printf (ngettext ("%u run to go: “%s” is at step %ld of %ld",
                                       "%u runs to go: “%s” is at step %ld of %ld", count),
                             count, name, (long) ts_run_get_n_steps (run),
                             (long) ts_run_get_goal (run))
          : g_strdup_printf (
              ngettext ("%u run of a sweep is waiting", "%u runs of a sweep are waiting", count),
              count);
  gtk_label_set_text (self->label, text);
  gtk_widget_set_visible (self->pause, is_running);
  gtk_widget_set_visible (self->resume, !is_running);
  gtk_widget_set_visible (self->clear, !is_running);
}

static void
on_action (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  const char *name = g_action_get_name (G_ACTION (action));
  TsQueue *queue = TS_QUEUE_BAR (self)->training->queue;

  if (g_str_has_suffix (name, "clear"))
    ts_queue_clear (queue);
  else
    ts_queue_set_running (queue, g_str_has_suffix (name, "resume"));
}

void
ts_queue_bar_attach (TsQueueBar *self, TsTraining *training, GActionMap *window)
{
  static const GActionEntry actions[] = { { "train-queue-resume", on_action },
                                          { "train-queue-pause", on_action },
                                          { "train-queue-clear", on_action } };

  self->training = training;
  g_action_map_add_action_entries (window, actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_object (training, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
}

static void
ts_queue_bar_class_init (TsQueueBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/train/queue-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, TsQueueBar, label);
  gtk_widget_class_bind_template_child (widget_class, TsQueueBar, pause);
  gtk_widget_class_bind_template_child (widget_class, TsQueueBar, resume);
  gtk_widget_class_bind_template_child (widget_class, TsQueueBar, clear);
}

static void
ts_queue_bar_init (TsQueueBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
