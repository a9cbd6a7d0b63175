#include "config.h"

#include "document/workspace.h"

#include "common/list-update.h"
#include "common/signals.h"
#include "document/variable-store.h"

#include <glib/gi18n.h>

#define MAX_PENDING_OUTPUT (64 << 10)

struct _TsWorkspace {
  GObject parent;
  TsServices services;
  TsDeviceChoice *devices;
  GListStore *entries;
  TsVariables *variables;
  TsVariableStore *store;

  /* The console's thread uses these. */
  TsInterpreter *interpreter;
  const char *device_name;
  GMutex output_lock;
  GString *output; /* printed, and not yet shown */
};

G_DEFINE_FINAL_TYPE (TsWorkspace, ts_workspace, G_TYPE_OBJECT)

typedef struct {
  TsWorkspace *workspace;
  const TsWorkspaceJob *job;
  gpointer data;
  const char *device_name;
  TsVariables *variables;
} Use;

TsWorkspace *
ts_workspace_new (TsServices services, TsDeviceChoice *devices)
{
  TsWorkspace *self = g_object_new (TS_TYPE_WORKSPACE, NULL);

  self->services = services;
  self->devices = devices;
  self->store = ts_variable_store_new (services.messages);
  return self;
}

GListModel *
ts_workspace_get_entries (TsWorkspace *self)
{
  return G_LIST_MODEL (self->entries);
}

const TsVariables *
ts_workspace_get_variables (TsWorkspace *self)
{
  return self->variables;
}

/* A loop can print faster than the window can show, so only the end of a flood is kept. */
static void
hear (TsMessageKind kind, const char *text, gpointer data)
{
  TsWorkspace *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->output_lock);

  g_string_append_printf (self->output, "%s\n", text);
  if (self->output->len > MAX_PENDING_OUTPUT) {
    g_string_erase (self->output, 0, (gssize) self->output->len - MAX_PENDING_OUTPUT / 2);
    g_string_prepend (self->output, "…");
  }
}

static void
show_output (gpointer owner, gpointer data)
{
  TsWorkspace *self = ((Use *) data)->workspace;

  g_mutex_lock (&self->output_lock);
  g_autofree char *text = g_strdup (self->output->str);
  g_string_truncate (self->output, 0);
  g_mutex_unlock (&self->output_lock);
  if (*text)
    ts_messages_print (self->services.messages, text);
}

static bool
use_interpreter (gpointer data, const TsMonitor *monitor, GError **error)
{
  Use *use = data;
  TsWorkspace *self = use->workspace;
  TsScope *s = ts_interpreter_get_scope (self->interpreter);

  /* The device choice tells the user of one that cannot be opened. */
  if (use->device_name != self->device_name)
    ts_scope_set_device (s, ts_device_find (use->device_name, NULL) ?: ts_device_get_cpu ());
  self->device_name = use->device_name;

  ts_scope_set_cancellable (s, monitor->cancellable);
  bool done = use->job->work (self->interpreter, use->data, error);
  ts_scope_set_cancellable (s, NULL);
  if (!use->job->only_reads)
    use->variables = ts_interpreter_capture (self->interpreter);
  return done;
}

static void
finish_use (gpointer owner, gpointer data, const GError *error)
{
  Use *use = data;
  TsWorkspace *self = use->workspace;

  if (use->variables) {
    ts_variables_unref (self->variables);
    self->variables = g_steal_pointer (&use->variables);
    ts_list_store_update (self->entries, self->variables->entries, NULL);
    g_signal_emit_by_name (self, "listed");
  }
  use->job->done (owner, use->data, error);
  if (!use->job->only_reads)
    g_signal_emit_by_name (self, "changed");
}

static void
free_use (gpointer data)
{
  Use *use = data;

  use->job->free (use->data);
  g_clear_pointer (&use->variables, ts_variables_unref);
  g_object_unref (use->workspace);
  g_free (use);
}

TsJob *
ts_workspace_start (TsWorkspace *self, const TsWorkspaceJob *job, gpointer owner, gpointer data,
                    const char *label)
{
  static const TsJobKind kind = { use_interpreter, finish_use, free_use, show_output };
  Use use = { g_object_ref (self), job, data, ts_device_choice_get_name (self->devices) };

  return ts_jobs_start (self->services.jobs, TS_LANE_CONSOLE, &kind, owner,
                        g_memdup2 (&use, sizeof use), label);
}

typedef struct {
  char *name;
  TsTensor *tensor;
} Addition;

/* The console may change its variables in place, and the giver's tensor must stay as it is. */
static bool
add_variable (TsInterpreter *interpreter, gpointer data, GError **error)
{
  Addition *addition = data;
  g_autofree char *wanted = addition->name;
  g_autoptr (TsTensor) copy = ts_tensor_dup_to_host (addition->tensor, error);

  addition->name = copy ? ts_interpreter_add_variable (interpreter, wanted, copy, error) : NULL;
  return addition->name != NULL;
}

static void
announce_addition (gpointer owner, gpointer addition, const GError *error)
{
  TsWorkspace *self = owner;

  ts_messages_report (self->services.messages, error);
  if (error)
    return;
  ts_draft_mark_modified (self->services.draft);
  ts_messages_toast (self->services.messages, _ ("Kept as the variable “%s”"),
                     ((Addition *) addition)->name);
}

static void
free_addition (gpointer data)
{
  g_free (((Addition *) data)->name);
  ts_tensor_unref (((Addition *) data)->tensor);
  g_free (data);
}

void
ts_workspace_add_variable (TsWorkspace *self, const char *name, TsTensor *tensor)
{
  static const TsWorkspaceJob job = { add_variable, announce_addition, free_addition };
  Addition addition = { g_strdup (name), ts_tensor_ref (tensor) };

  ts_workspace_start (self, &job, self, g_memdup2 (&addition, sizeof addition), NULL);
}

typedef struct {
  TsWorkspace *workspace;
  char *json;
  TsProject *project;
  void (*done) (gpointer owner);
  bool lost_graphs;
} Restoration;

static bool
restore (TsInterpreter *interpreter, gpointer data, GError **error)
{
  Restoration *job = data;

  return ts_interpreter_restore (interpreter, job->json, job->project, &job->lost_graphs, error);
}

static void
announce_restoration (gpointer owner, gpointer data, const GError *error)
{
  const Restoration *job = data;
  TsMessages *messages = job->workspace->services.messages;

  ts_messages_report (messages, error);
  if (error)
    ts_messages_toast (messages, _ ("Saving now would drop the variables that were not read"));
  else if (job->lost_graphs)
    ts_messages_toast (messages, _ ("Graphs are not saved; run a command again to see its graph"));
  ts_variable_store_note_read (job->workspace->store, job->workspace->variables);
  job->done (owner);
}

static void
free_restoration (gpointer data)
{
  g_free (((Restoration *) data)->json);
  ts_project_unref (((Restoration *) data)->project);
  g_free (data);
}

void
ts_workspace_restore (TsWorkspace *self, const char *json, gpointer owner,
                      void (*done) (gpointer owner))
{
  static const TsWorkspaceJob job = { restore, announce_restoration, free_restoration };
  Restoration restoration = { self, g_strdup (json),
                              ts_project_ref (ts_draft_get_project (self->services.draft)), done };

  ts_workspace_start (self, &job, owner, g_memdup2 (&restoration, sizeof restoration),
                      _ ("Reading the variables"));
}

TsSnapshot
ts_workspace_snapshot (TsWorkspace *self, bool is_whole)
{
  return ts_variable_store_snapshot (self->store, self->variables, is_whole);
}

static void
ts_workspace_finalize (GObject *object)
{
  TsWorkspace *self = TS_WORKSPACE (object);

  g_object_unref (self->entries);
  ts_variable_store_free (self->store);
  ts_variables_unref (self->variables);
  ts_interpreter_free (self->interpreter);
  g_string_free (self->output, TRUE);
  g_mutex_clear (&self->output_lock);
  G_OBJECT_CLASS (ts_workspace_parent_class)->finalize (object);
}

static void
ts_workspace_class_init (TsWorkspaceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_workspace_finalize;
  ts_add_signals (TS_TYPE_WORKSPACE, "listed", "changed");
}

static void
ts_workspace_init (TsWorkspace *self)
{
  self->entries = g_list_store_new (TS_TYPE_ENTRY);
  g_mutex_init (&self->output_lock);
  self->output = g_string_new (NULL);
  self->interpreter = ts_interpreter_new (hear, self);
  self->variables = ts_interpreter_capture (self->interpreter);
}
