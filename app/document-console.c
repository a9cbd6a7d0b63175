/* The document's side of the console: all that runs on the kernel's thread. */
#include "config.h"

#include "document-private.h"

#include <glib/gi18n.h>

#define OUTPUT_DELAY_MS 50
#define MAX_PENDING_OUTPUT (64 << 10)

static void
flush_output (TsDocument *self)
{
  g_mutex_lock (&self->output_lock);
  g_autofree char *text = g_utf8_make_valid (self->output->str, -1);
  g_string_truncate (self->output, 0);
  g_mutex_unlock (&self->output_lock);
  if (*text)
    g_signal_emit_by_name (self, "output", text);
}

static void
flush_output_and_unref (gpointer self)
{
  flush_output (self);
  g_object_unref (self);
}

/* A loop can print faster than the window can show, so only the end of a flood is kept. */
static void
hear (TsMessageKind kind, const char *text, gpointer data)
{
  TsDocument *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->output_lock);

  if (self->output->len == 0)
    g_timeout_add_once (OUTPUT_DELAY_MS, flush_output_and_unref, g_object_ref (self));
  g_string_append_printf (self->output, "%s\n", text);
  if (self->output->len > MAX_PENDING_OUTPUT) {
    g_string_erase (self->output, 0, (gssize) self->output->len - MAX_PENDING_OUTPUT / 2);
    g_string_prepend (self->output, "…");
  }
}

void
ts_document_init_console (TsDocument *self)
{
  g_mutex_init (&self->output_lock);
  self->output = g_string_new (NULL);
  self->kernel = ts_kernel_new (hear, self);
  self->captured = ts_kernel_capture (self->kernel);
}

typedef struct {
  TsDocument *document;
  const TsKernelJob *job;
  gpointer data;
  TsVariables *variables;
} KernelUse;

static bool
use_kernel (gpointer data, const TsMonitor *monitor, GError **error)
{
  KernelUse *use = data;
  TsKernel *kernel = use->document->kernel;

  ts_scope_set_cancellable (ts_kernel_get_scope (kernel), monitor->cancellable);
  bool done = use->job->work (kernel, use->data, error);
  ts_scope_set_cancellable (ts_kernel_get_scope (kernel), NULL);
  use->variables = ts_kernel_capture (kernel);
  return done;
}

static void
finish_kernel_use (gpointer data, const GError *error)
{
  KernelUse *use = data;
  TsDocument *self = use->document;

  flush_output (self);
  if (use->variables) {
    ts_variables_unref (self->captured);
    self->captured = g_steal_pointer (&use->variables);
    ts_list_store_update (self->variables, self->captured->entries, NULL);
    ts_document_update_entries (self);
  }
  use->job->done (self, use->data, error);
  g_signal_emit_by_name (self, "variables-changed");
}

static void
free_kernel_use (gpointer data)
{
  KernelUse *use = data;

  use->job->free (use->data);
  g_clear_pointer (&use->variables, ts_variables_unref);
  g_free (use);
}

void
ts_document_use_kernel (TsDocument *self, const TsKernelJob *job, gpointer data, const char *label,
                        GCancellable *cancellable)
{
  static const TsJobKind kind = { TS_LANE_CONSOLE, use_kernel, finish_kernel_use, free_kernel_use };
  KernelUse use = { self, job, data };

  ts_jobs_start (self->jobs, &kind, self, g_memdup2 (&use, sizeof use), label, cancellable);
}

typedef struct {
  char *text;
  GHashTable *names;
  TsKernelReply reply;
  TsReplyFunc answer;
  gpointer owner;
} Command;

static bool
run_command (TsKernel *kernel, gpointer data, GError **error)
{
  Command *command = data;

  return ts_kernel_run (kernel, command->text, command->names, &command->reply, error);
}

static void
answer_command (TsDocument *self, gpointer data, const GError *error)
{
  Command *command = data;

  /* The result of a passing question, in `_`, is not work that closing should ask about. */
  if (g_strv_length (self->captured->names)
      > (guint) g_strv_contains ((const char *const *) self->captured->names, "_"))
    ts_document_mark_modified (self);
  else
    ts_document_mark_links_changed (self);
  ts_document_select_id (self, command->reply.shown_id);
  command->answer (&command->reply, error, command->owner);
}

static void
free_command (gpointer data)
{
  Command *command = data;

  g_free (command->text);
  g_hash_table_unref (command->names);
  g_free (command->reply.text);
  g_free (command->reply.shown_id);
  g_object_unref (command->owner);
  g_free (command);
}

void
ts_document_run_command (TsDocument *self, const char *text, GCancellable *cancellable,
                         TsReplyFunc answer, gpointer owner)
{
  static const TsKernelJob job = { run_command, answer_command, free_command };
  Command command = { g_strdup (text), g_hash_table_ref (ts_document_get_names (self)),
                      .answer = answer, .owner = g_object_ref (owner) };

  ts_document_use_kernel (self, &job, g_memdup2 (&command, sizeof command), NULL, cancellable);
}

/* A variable to add, or those of a project to bring back. */
typedef struct {
  char *text;
  TsTensor *tensor;
  TsProject *project;
  bool lost_graphs;
} Arrival;

static bool
bring_variables (TsKernel *kernel, gpointer data, GError **error)
{
  Arrival *arrival = data;

  if (arrival->project)
    return ts_kernel_restore (kernel, arrival->text, arrival->project, &arrival->lost_graphs,
                              error);

  g_autofree char *wanted = arrival->text;
  arrival->text = ts_kernel_add_variable (kernel, wanted, arrival->tensor, error);
  return arrival->text != NULL;
}

static void
announce_variables (TsDocument *self, gpointer data, const GError *error)
{
  Arrival *arrival = data;

  ts_document_report (self, error);
  if (arrival->project) {
    if (error)
      ts_document_toast (self, _ ("Saving now would drop the variables that were not read"));
    else if (arrival->lost_graphs)
      ts_document_toast (self, _ ("Graphs are not saved; run a command again to see its graph"));
    ts_document_note_variables_stored (self);
    ts_document_end_load (self);
  } else if (!error) {
    ts_document_mark_modified (self);
    ts_document_toast (self, _ ("Kept as the variable “%s”"), arrival->text);
  }
}

static void
free_arrival (gpointer data)
{
  Arrival *arrival = data;

  g_free (arrival->text);
  g_clear_pointer (&arrival->tensor, ts_tensor_unref);
  g_clear_pointer (&arrival->project, ts_project_unref);
  g_free (arrival);
}

static const TsKernelJob arrival_job = { bring_variables, announce_variables, free_arrival };

void
ts_document_add_variable (TsDocument *self, const char *name, TsTensor *tensor)
{
  Arrival arrival = { g_strdup (name), ts_tensor_ref (tensor) };

  ts_document_use_kernel (self, &arrival_job, g_memdup2 (&arrival, sizeof arrival), NULL, NULL);
}

void
ts_document_restore_variables (TsDocument *self, const char *json)
{
  Arrival arrival = { g_strdup (json), .project = ts_project_ref (self->project) };

  self->n_loads++;
  ts_document_use_kernel (self, &arrival_job, g_memdup2 (&arrival, sizeof arrival),
                          _ ("Reading the variables"), NULL);
}

typedef struct {
  TsDocumentFunc func;
  GTask *task;
  bool has_run;
} Errand;

static bool
run_errand (gpointer data, const TsMonitor *monitor, GError **error)
{
  Errand *errand = data;
  TsScope *s = ts_kernel_get_scope (TS_DOCUMENT (g_task_get_source_object (errand->task))->kernel);
  guint mark = ts_scope_mark (s);

  ts_scope_set_cancellable (s, monitor->cancellable);
  errand->func (errand->task, s, g_task_get_task_data (errand->task));
  errand->has_run = true;
  ts_scope_set_cancellable (s, NULL);
  ts_scope_check (s, NULL);
  ts_scope_release (s, mark);
  return true;
}

static void
free_errand (gpointer data)
{
  Errand *errand = data;

  if (errand->has_run)
    g_object_unref (errand->task);
  else
    ts_task_abandon (errand->task);
  g_free (errand);
}

TsJournal *
ts_document_get_journal (TsDocument *self)
{
  return ts_kernel_get_journal (self->kernel);
}

void
ts_document_run_async (TsDocument *self, TsDocumentFunc func, gpointer task_data,
                       GDestroyNotify free_task_data, GCancellable *cancellable,
                       GAsyncReadyCallback callback, gpointer data)
{
  static const TsJobKind kind = { TS_LANE_CONSOLE, run_errand, NULL, free_errand };
  Errand errand = { func, g_task_new (self, cancellable, callback, data) };

  g_task_set_task_data (errand.task, task_data, free_task_data);
  ts_jobs_start (self->jobs, &kind, self, g_memdup2 (&errand, sizeof errand), NULL, cancellable);
}

typedef struct {
  TsDocument *document;
  const char *name; /* interned */
  TsDevice *device;
  TsDevice *const *devices;
} DeviceChoice;

static bool
open_device (gpointer data, const TsMonitor *monitor, GError **error)
{
  DeviceChoice *choice = data;

  choice->devices = ts_device_list ();
  choice->device = ts_device_find (choice->name, error);
  if (choice->device)
    ts_scope_set_device (ts_kernel_get_scope (choice->document->kernel), choice->device);
  return choice->device != NULL;
}

static void
announce_device (gpointer data, const GError *error)
{
  DeviceChoice *choice = data;
  TsDocument *self = choice->document;

  self->devices = choice->devices;
  self->device = choice->device ? choice->device : self->device;
  ts_document_report (self, error);
  g_object_notify (G_OBJECT (self), "device");
}

void
ts_document_choose_device (TsDocument *self, const char *name)
{
  static const TsJobKind kind = { TS_LANE_CONSOLE, open_device, announce_device, g_free };
  DeviceChoice choice = { self, g_intern_string (name) };

  ts_jobs_start (self->jobs, &kind, self, g_memdup2 (&choice, sizeof choice), NULL, NULL);
}
