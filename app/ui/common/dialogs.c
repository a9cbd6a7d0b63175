#include "config.h"

#include "ui/common/dialogs.h"

#include <glib/gi18n.h>

typedef struct {
  GtkWidget *parent;
  GCallback func;
  gpointer data;
  GDestroyNotify free_data;

  /* For a file to save. */
  char *extension; /* of the name proposed, with its dot */
  GStrv allowed;   /* or NULL for any */
} Request;

static Request *
new_request (GtkWidget *parent, GCallback func, gpointer data, GDestroyNotify free_data)
{
  Request *request = g_new (Request, 1);

  *request = (Request){ NULL, func, data, free_data };
  g_set_weak_pointer (&request->parent, parent);
  return request;
}

static void
free_request (gpointer data, GClosure *closure)
{
  Request *request = data;

  g_clear_weak_pointer (&request->parent);
  if (request->free_data)
    request->free_data (request->data);
  g_free (request->extension);
  g_strfreev (request->allowed);
  g_free (request);
}

static bool
is_awaited (const Request *request)
{
  return request->parent && gtk_widget_get_native (request->parent)
         && gtk_widget_get_visible (GTK_WIDGET (gtk_widget_get_native (request->parent)));
}

char *
ts_file_dup_location (GFile *file)
{
  char *path = g_file_get_path (file);

  return path ? path : g_file_get_uri (file);
}

/* The chooser has asked about replacing the name that was typed. One that gains its extension here
 * has not been asked about, so a portal's path or a taken name stays as typed. */
static void
supply_extension (char **path, const Request *request)
{
  g_autofree char *extended = g_strconcat (*path, request->extension, NULL);
  const char *dot = strrchr (strrchr (*path, '/'), '.');
  g_autofree char *typed = dot ? g_ascii_strdown (dot + 1, -1) : NULL;
  bool has_one =
      typed && (!request->allowed || g_strv_contains ((const char **) request->allowed, typed));

  if (!has_one && !g_str_has_prefix (*path, "/run/")
      && !g_file_test (extended, G_FILE_TEST_EXISTS)) {
    g_free (*path);
    *path = g_steal_pointer (&extended);
  }
}

static void
on_chooser_response (GtkFileChooser *dialog, int response, Request *request)
{
  if (response == GTK_RESPONSE_ACCEPT && is_awaited (request)) {
    g_autoptr (GListModel) files = gtk_file_chooser_get_files (dialog);
    guint n = g_list_model_get_n_items (files);
    g_auto (GStrv) paths = g_new0 (char *, n + 1);

    for (guint i = 0; i < n; i++) {
      g_autoptr (GFile) file = g_list_model_get_item (files, i);

      paths[i] = ts_file_dup_location (file);
      if (request->extension)
        supply_extension (&paths[i], request);
    }
    if (n > 0)
      ((TsPathsFunc) request->func) (request->parent, (const char *const *) paths, request->data);
  }
  g_object_unref (dialog);
}

static void
add_filter (GtkFileChooser *dialog, const char *name, const char *const *extensions)
{
  g_autoptr (GtkFileFilter) filter = gtk_file_filter_new ();

  gtk_file_filter_set_name (filter, name);
  if (!extensions)
    gtk_file_filter_add_pattern (filter, "*");
  for (; extensions && *extensions; extensions++)
    gtk_file_filter_add_suffix (filter, *extensions);
  gtk_file_chooser_add_filter (dialog, filter);
}

void
ts_choose_files (GtkWidget *parent, const TsChooser *chooser, TsPathsFunc func, gpointer data,
                 GDestroyNotify free_data)
{
  GtkFileChooserAction action = chooser->mode == TS_CHOOSE_SAVE ? GTK_FILE_CHOOSER_ACTION_SAVE
                                : chooser->mode == TS_CHOOSE_FOLDER
                                    ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                    : GTK_FILE_CHOOSER_ACTION_OPEN;
  GtkFileChooser *dialog = GTK_FILE_CHOOSER (gtk_file_chooser_native_new (
      chooser->title, GTK_WINDOW (gtk_widget_get_root (parent)), action, NULL, NULL));
  Request *request = new_request (parent, G_CALLBACK (func), data, free_data);

  gtk_file_chooser_set_select_multiple (dialog, chooser->mode == TS_CHOOSE_MANY);
  if (chooser->name) {
    gtk_file_chooser_set_current_name (dialog, chooser->name);
    request->extension = g_strdup (strrchr (chooser->name, '.'));
    request->allowed = g_strdupv ((char **) chooser->extensions);
  }
  if (chooser->extensions) {
    add_filter (dialog, chooser->kind, chooser->extensions);
    add_filter (dialog, _ ("All Files"), NULL);
  }
  g_signal_connect_data (dialog, "response", G_CALLBACK (on_chooser_response), request,
                         free_request, 0);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (dialog), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (dialog));
}

static char *
dup_typed_name (AdwMessageDialog *dialog)
{
  GtkEditable *entry = GTK_EDITABLE (adw_message_dialog_get_extra_child (dialog));

  return g_strstrip (g_strdup (gtk_editable_get_text (entry)));
}

static void
on_name_changed (AdwMessageDialog *dialog)
{
  g_autofree char *name = dup_typed_name (dialog);

  adw_message_dialog_set_response_enabled (dialog, "accept", *name != '\0');
}

static void
on_name_accepted (AdwMessageDialog *dialog, const char *response, Request *request)
{
  g_autofree char *name = dup_typed_name (dialog);

  if (*name && is_awaited (request))
    ((TsNameFunc) request->func) (request->parent, name, request->data);
}

void
ts_ask_name (GtkWidget *parent, const char *heading, const char *verb, const char *proposal,
             TsNameFunc func, gpointer data, GDestroyNotify free_data)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (gtk_widget_get_root (parent)), heading, NULL));
  GtkWidget *entry =
      g_object_new (GTK_TYPE_ENTRY, "text", proposal, "activates-default", TRUE, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Name"),
                                  -1);
  adw_message_dialog_set_extra_child (dialog, entry);
  adw_message_dialog_add_responses (dialog, "close", _ ("_Cancel"), "accept", verb, NULL);
  adw_message_dialog_set_response_appearance (dialog, "accept", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "accept");
  g_signal_connect_swapped (entry, "changed", G_CALLBACK (on_name_changed), dialog);
  g_signal_connect_data (dialog, "response::accept", G_CALLBACK (on_name_accepted),
                         new_request (parent, G_CALLBACK (func), data, free_data), free_request, 0);
  on_name_changed (dialog);
  gtk_window_present (GTK_WINDOW (dialog));
  gtk_widget_grab_focus (entry);
}
