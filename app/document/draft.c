#include "document/draft.h"

#include "common/signals.h"

struct _TsDraft {
  GObject parent;
  TsProject *project;
  guint n_changes, n_saved;
};

G_DEFINE_FINAL_TYPE (TsDraft, ts_draft, G_TYPE_OBJECT)

char *
ts_draft_dup_folder (void)
{
  return g_build_filename (g_get_user_data_dir (), "tensorscope", "drafts", NULL);
}

TsProject *
ts_draft_get_project (TsDraft *self)
{
  return self->project;
}

void
ts_draft_replace (TsDraft *self, TsProject *project)
{
  if (self->project)
    ts_project_discard_draft (self->project);
  g_clear_pointer (&self->project, ts_project_unref);
  self->project = project;
  g_signal_emit_by_name (self, "replaced");
  g_signal_emit_by_name (self, "modified-changed");
}

char *
ts_draft_dup_path (TsDraft *self)
{
  return self->project ? ts_project_dup_path (self->project) : NULL;
}

void
ts_draft_mark_modified (TsDraft *self)
{
  if (self->n_changes++ == self->n_saved)
    g_signal_emit_by_name (self, "modified-changed");
  g_signal_emit_by_name (self, "changed");
}

void
ts_draft_mark_touched (TsDraft *self)
{
  g_autofree char *path = ts_draft_dup_path (self);

  if (path || ts_draft_is_modified (self))
    ts_draft_mark_modified (self);
}

bool
ts_draft_is_modified (TsDraft *self)
{
  return self->n_changes != self->n_saved;
}

guint
ts_draft_count_changes (TsDraft *self)
{
  return self->n_changes;
}

void
ts_draft_mark_saved (TsDraft *self, guint n_changes)
{
  self->n_saved = n_changes;
  g_signal_emit_by_name (self, "modified-changed");
}

static void
ts_draft_finalize (GObject *object)
{
  g_clear_pointer (&TS_DRAFT (object)->project, ts_project_unref);
  G_OBJECT_CLASS (ts_draft_parent_class)->finalize (object);
}

static void
ts_draft_class_init (TsDraftClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_draft_finalize;
  ts_add_signals (TS_TYPE_DRAFT, "replaced", "changed", "modified-changed");
}

static void
ts_draft_init (TsDraft *self)
{
}
