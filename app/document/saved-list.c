#include "config.h"

#include "document/saved-list.h"

#include "common/list-update.h"
#include "common/signals.h"

#include <glib/gi18n.h>

struct _TsSavedList {
  GObject parent;
  TsServices services;
  GListStore *entries;
  GHashTable *by_name;
};

G_DEFINE_FINAL_TYPE (TsSavedList, ts_saved_list, G_TYPE_OBJECT)

typedef struct {
  TsProject *project;
  GPtrArray *entries;
  GPtrArray *names;
  GPtrArray *saved;
  guint n_left_out; /* of a whole file: its members that hold no numbers to read */
} Keeping;

TsSavedList *
ts_saved_list_new (TsServices services)
{
  TsSavedList *self = g_object_new (TS_TYPE_SAVED_LIST, NULL);

  self->services = services;
  return self;
}

GListModel *
ts_saved_list_get_entries (TsSavedList *self)
{
  return G_LIST_MODEL (self->entries);
}

void
ts_saved_list_set (TsSavedList *self, GPtrArray *infos)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GHashTable) before = self->by_name;

  self->by_name = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < infos->len; i++) {
    const TsStoredInfo *info = infos->pdata[i];
    TsEntry *old = g_hash_table_lookup (before, info->name);
    TsEntry *entry = old ? g_object_ref (old)
                         : ts_entry_new_saved (ts_draft_get_project (self->services.draft), info);

    g_ptr_array_add (entries, entry);
    g_hash_table_insert (self->by_name, (char *) ts_entry_get_name (entry), entry);
  }
  ts_list_store_update (self->entries, entries, NULL);
  g_signal_emit_by_name (self, "changed");
}

static bool
keep_one (TsProject *project, TsEntry *entry, const char *name, GCancellable *cancellable,
          GError **error)
{
  if (ts_entry_get_kind (entry) == TS_ENTRY_VARIABLE) {
    g_autoptr (TsTensor) values = ts_entry_read_tensor (entry, cancellable, error);
    return ts_project_put_tensor (project, TS_SHELF_SAVED, name, values, cancellable, error)
           && ts_tensor_check_file (values, error);
  }

  g_autoptr (TsArray) array = ts_entry_read_array (entry, TS_MONITOR (cancellable), error);

  if (!array)
    return false;
  if (ts_project_put_array (project, TS_SHELF_SAVED, name, array, cancellable, error)
      && ts_array_check (array, error))
    return true;
  g_prefix_error (error, "%s: ", ts_entry_get_title (entry));
  return false;
}

static bool
keep_each (Keeping *keeping, GHashTable *taken, const TsMonitor *monitor, GError **error)
{
  for (guint i = 0; i < keeping->entries->len; i++) {
    const char *wanted = ts_entry_get_name (keeping->entries->pdata[i]);
    g_autofree char *name = g_strdup (wanted);

    for (int n = 2; g_hash_table_contains (taken, name); n++) {
      g_free (name);
      name = g_strdup_printf ("%s_%d", wanted, n);
    }

    if (!keep_one (keeping->project, keeping->entries->pdata[i], name, monitor->cancellable, error))
      return false;
    g_hash_table_add (taken, name);
    g_ptr_array_add (keeping->names, g_steal_pointer (&name));
    monitor->report ((i + 1.0) / keeping->entries->len, monitor->data);
  }
  return true;
}

static bool
keep (gpointer data, const TsMonitor *monitor, GError **error)
{
  Keeping *keeping = data;
  TsProject *project = keeping->project;
  g_autoptr (GPtrArray) before = ts_project_list_tensors (project, TS_SHELF_SAVED, error);
  g_autoptr (GHashTable) taken = g_hash_table_new (g_str_hash, g_str_equal);

  if (!before)
    return false;
  for (guint i = 0; i < before->len; i++)
    g_hash_table_add (taken, ((TsStoredInfo *) before->pdata[i])->name);

  bool done = keep_each (keeping, taken, monitor, error);
  keeping->saved = ts_project_list_tensors (project, TS_SHELF_SAVED, done ? error : NULL);
  return done && keeping->saved;
}

static void
finish_keeping (gpointer owner, gpointer data, const GError *error)
{
  TsSavedList *self = owner;
  Keeping *keeping = data;
  TsMessages *messages = self->services.messages;
  guint n = keeping->names->len;

  ts_messages_report (messages, error);
  if (keeping->n_left_out > 0) {
    g_autofree char *text =
        g_strdup_printf (ngettext ("%u member has no numbers that can be read, and was not kept",
                                   "%u members have no numbers that can be read, and were not kept",
                                   keeping->n_left_out),
                         keeping->n_left_out);

    ts_messages_problem (messages, text);
  }
  if (n == 0 || !keeping->saved)
    return;
  ts_saved_list_set (self, keeping->saved);
  ts_draft_mark_modified (self->services.draft);
  if (n == 1)
    ts_messages_toast (messages, _ ("Kept in the project as “%s”"),
                       (char *) keeping->names->pdata[0]);
  else
    ts_messages_toast (
        messages, ngettext ("%u tensor kept in the project", "%u tensors kept in the project", n),
        n);
}

static void
free_keeping (gpointer data)
{
  Keeping *keeping = data;

  ts_project_unref (keeping->project);
  g_ptr_array_unref (keeping->entries);
  g_ptr_array_unref (keeping->names);
  g_clear_pointer (&keeping->saved, g_ptr_array_unref);
  g_free (keeping);
}

void
ts_saved_list_keep (TsSavedList *self, GListModel *entries)
{
  static const TsJobKind kind = { keep, finish_keeping, free_keeping };
  TsProject *project = ts_draft_get_project (self->services.draft);

  if (!project)
    return;

  Keeping keeping = { ts_project_ref (project), g_ptr_array_new_with_free_func (g_object_unref),
                      g_ptr_array_new_with_free_func (g_free) };
  for (guint i = 0, n = g_list_model_get_n_items (entries); i < n; i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (entries, i);
    const TsMember *member = ts_entry_get_member (entry);

    if (n > 1 && member && (member->problem || member->dtype == TS_DTYPE_AUTO))
      keeping.n_left_out++;
    else
      g_ptr_array_add (keeping.entries, g_steal_pointer (&entry));
  }
  ts_jobs_start (self->services.jobs, TS_LANE_PROJECT, &kind, self,
                 g_memdup2 (&keeping, sizeof keeping), _ ("Copying into the project"));
}

static void
ts_saved_list_finalize (GObject *object)
{
  g_hash_table_unref (TS_SAVED_LIST (object)->by_name);
  g_object_unref (TS_SAVED_LIST (object)->entries);
  G_OBJECT_CLASS (ts_saved_list_parent_class)->finalize (object);
}

static void
ts_saved_list_class_init (TsSavedListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_saved_list_finalize;
  ts_add_signals (TS_TYPE_SAVED_LIST, "changed");
}

static void
ts_saved_list_init (TsSavedList *self)
{
  self->entries = g_list_store_new (TS_TYPE_ENTRY);
  self->by_name = g_hash_table_new (g_str_hash, g_str_equal);
}
