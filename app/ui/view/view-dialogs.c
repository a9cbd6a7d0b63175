#include "ui/view/view-dialogs.h"

#include "ui/view/setting-controls.h"
#include "ui/view/tensor-view-private.h"

static void
on_model_changed (GtkWindow *dialog, TsChange changes, TsViewModel *model)
{
  if (model->array == NULL || model->title != g_object_get_data (G_OBJECT (dialog), "title")
      || model->array->rank != GPOINTER_TO_INT (g_object_get_data (G_OBJECT (dialog), "rank")))
    gtk_window_destroy (dialog);
}

GtkWindow *
ts_view_dialog_present (TsTensorView *view, GtkBuilder *builder)
{
  GtkWindow *dialog = GTK_WINDOW (gtk_builder_get_object (builder, "dialog"));

  if (view->dialog != NULL)
    gtk_window_destroy (view->dialog);
  g_set_weak_pointer (&view->dialog, dialog);
  g_object_set_data (G_OBJECT (dialog), "title", (gpointer) view->model->title);
  g_object_set_data (G_OBJECT (dialog), "rank", GINT_TO_POINTER (view->model->array->rank));
  ts_bind_setting_entries (view->model, builder);
  ts_view_model_follow (view->model, G_CALLBACK (on_model_changed), dialog);
  gtk_widget_insert_action_group (GTK_WIDGET (dialog), "view", G_ACTION_GROUP (view->actions));
  gtk_window_set_transient_for (dialog, GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (view))));
  gtk_window_present (dialog);
  return dialog;
}
