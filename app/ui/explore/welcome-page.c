#include "config.h"

#include "ui/explore/welcome-page.h"

#include "jobs/later.h"
#include "ui/common/recent.h"
#include "ui/common/resources.h"

#include <glib/gi18n.h>

#define MAX_RECENT 4
#define ANNOUNCE_DELAY_MS 800

struct _TsWelcomePage {
  AdwBin parent;
  AdwPreferencesGroup *drafts, *recent;
  GPtrArray *draft_rows, *recent_rows;
  TsDocument *document;
};

G_DEFINE_FINAL_TYPE (TsWelcomePage, ts_welcome_page, ADW_TYPE_BIN)

typedef struct {
  char *discarded; /* a draft to delete first, or NULL */
  GPtrArray *drafts;
} Search;

static void search_drafts (TsWelcomePage *self, const char *discarded);

static void
empty_group (AdwPreferencesGroup *group, GPtrArray *rows)
{
  while (rows->len > 0)
    adw_preferences_group_remove (group, g_ptr_array_steal_index (rows, 0));
  gtk_widget_set_visible (GTK_WIDGET (group), FALSE);
}

static AdwActionRow *
add_row (AdwPreferencesGroup *group, GPtrArray *rows, const char *title, const char *subtitle)
{
  g_autofree char *title_markup = g_markup_escape_text (title, -1);
  g_autofree char *subtitle_markup = g_markup_escape_text (subtitle, -1);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title_markup, "subtitle",
                                 subtitle_markup, "title-lines", 1, "subtitle-lines", 1, NULL);

  adw_preferences_group_add (group, row);
  g_ptr_array_add (rows, row);
  gtk_widget_set_visible (GTK_WIDGET (group), TRUE);
  return ADW_ACTION_ROW (row);
}

static void
update_recent (TsWelcomePage *self)
{
  g_auto (GStrv) paths = ts_recent_list (MAX_RECENT);

  empty_group (self->recent, self->recent_rows);
  for (char **path = paths; *path; path++) {
    g_autofree char *name = g_filename_display_basename (*path);
    g_autofree char *folder = g_path_get_dirname (*path);
    g_autofree char *place = g_filename_display_name (folder);
    AdwActionRow *row = add_row (self->recent, self->recent_rows, name, place);

    gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
    gtk_actionable_set_action_target (GTK_ACTIONABLE (row), "^ay", *path);
    gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "win.open-path");
  }
}

static void
on_discard_confirmed (GObject *dialog, const char *response, TsWelcomePage *self)
{
  search_drafts (self, g_object_get_data (dialog, "path"));
}

static void
on_discard (GObject *button, TsWelcomePage *self)
{
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))),
                              _ ("Discard Unsaved Work?"), _ ("It cannot be brought back.")));

  adw_message_dialog_add_responses (dialog, "close", _ ("_Cancel"), "discard", _ ("_Discard"),
                                    NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  g_object_set_data_full (G_OBJECT (dialog), "path", g_strdup (g_object_get_data (button, "path")),
                          g_free);
  g_signal_connect_object (dialog, "response::discard", G_CALLBACK (on_discard_confirmed), self, 0);
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
add_draft (TsWelcomePage *self, const TsDraftInfo *draft)
{
  g_autoptr (GDateTime) time = g_date_time_new_from_unix_local (draft->modified);
  g_autofree char *when = time ? g_date_time_format (time, "%x %X") : g_strdup ("");
  g_autofree char *name = draft->origin ? g_filename_display_basename (draft->origin) : NULL;
  AdwActionRow *row =
      add_row (self->drafts, self->draft_rows, name ? name : _ ("Untitled Project"), when);
  GtkWidget *discard =
      g_object_new (GTK_TYPE_BUTTON, "label", _ ("Discard…"), "valign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *recover =
      g_object_new (GTK_TYPE_BUTTON, "label", _ ("Recover"), "valign", GTK_ALIGN_CENTER, NULL);

  g_object_set_data_full (G_OBJECT (discard), "path", g_strdup (draft->path), g_free);
  g_signal_connect (discard, "clicked", G_CALLBACK (on_discard), self);
  gtk_widget_add_css_class (recover, "suggested-action");
  gtk_actionable_set_action_target (GTK_ACTIONABLE (recover), "^ay", draft->path);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (recover), "win.recover");
  adw_action_row_add_suffix (row, discard);
  adw_action_row_add_suffix (row, recover);
}

static bool
find_drafts (gpointer data, const TsMonitor *monitor, GError **error)
{
  Search *search = data;
  g_autofree char *folder = ts_draft_dup_folder ();

  if (search->discarded) {
    g_autoptr (TsProject) draft = ts_project_open (search->discarded, TS_PROJECT_WRITE, error);

    if (!draft)
      return false;
    ts_project_discard_draft (draft);
  }
  search->drafts = ts_project_list_drafts (folder);
  return true;
}

/* A window that was started with a file has left this page before the user could see it. */
static void
announce_drafts (gpointer data)
{
  TsWelcomePage *self = data;

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)) && gtk_widget_get_root (GTK_WIDGET (self)))
    ts_messages_toast (self->document->messages,
                       _ ("There is unsaved work to recover in a new window (Ctrl+N)"));
}

static void
show_drafts (gpointer owner, gpointer data, const GError *error)
{
  static bool is_announced;
  Search *search = data;
  TsWelcomePage *self = owner;

  ts_messages_report (self->document->messages, error);
  if (error)
    return;
  empty_group (self->drafts, self->draft_rows);
  for (guint i = 0; i < search->drafts->len; i++)
    add_draft (self, search->drafts->pdata[i]);
  if (search->drafts->len > 0 && !is_announced)
    ts_call_later (self, announce_drafts, ANNOUNCE_DELAY_MS);
  is_announced = true;
}

static void
free_search (gpointer data)
{
  Search *search = data;

  g_free (search->discarded);
  g_clear_pointer (&search->drafts, g_ptr_array_unref);
  g_free (search);
}

static void
search_drafts (TsWelcomePage *self, const char *discarded)
{
  static const TsJobKind kind = { find_drafts, show_drafts, free_search };
  Search search = { g_strdup (discarded) };

  ts_jobs_start (self->document->jobs, TS_LANE_PROJECT, &kind, self,
                 g_memdup2 (&search, sizeof search), NULL);
}

static void
on_loaded (TsWelcomePage *self)
{
  search_drafts (self, NULL);
}

void
ts_welcome_page_attach (TsWelcomePage *self, TsDocument *document)
{
  self->document = document;
  g_signal_connect_object (document, "loaded", G_CALLBACK (on_loaded), self, G_CONNECT_SWAPPED);
}

static void
ts_welcome_page_finalize (GObject *object)
{
  TsWelcomePage *self = TS_WELCOME_PAGE (object);

  g_ptr_array_unref (self->draft_rows);
  g_ptr_array_unref (self->recent_rows);

  G_OBJECT_CLASS (ts_welcome_page_parent_class)->finalize (object);
}

static void
ts_welcome_page_class_init (TsWelcomePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_welcome_page_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               TS_RESOURCES "/explore/welcome-page.ui");
  gtk_widget_class_bind_template_child (widget_class, TsWelcomePage, drafts);
  gtk_widget_class_bind_template_child (widget_class, TsWelcomePage, recent);
}

static void
ts_welcome_page_init (TsWelcomePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->draft_rows = g_ptr_array_new ();
  self->recent_rows = g_ptr_array_new ();
  g_signal_connect_object (gtk_recent_manager_get_default (), "changed", G_CALLBACK (update_recent),
                           self, G_CONNECT_SWAPPED);
  update_recent (self);
}
