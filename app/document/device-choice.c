#include "config.h"

#include "document/device-choice.h"

#include "common/signals.h"
#include "jobs/worker.h"

#include <glib/gi18n.h>

struct _TsDeviceChoice {
  GObject parent;
  TsMessages *messages;
  TsWorker worker;
  const char *name;
  TsDevice *device;
  TsDevice *const *devices;
};

G_DEFINE_FINAL_TYPE (TsDeviceChoice, ts_device_choice, G_TYPE_OBJECT)

typedef struct {
  const char *name;
  TsDevice *device;
  TsDevice *const *devices;
} Opening;

TsDeviceChoice *
ts_device_choice_new (TsMessages *messages)
{
  TsDeviceChoice *self = g_object_new (TS_TYPE_DEVICE_CHOICE, NULL);

  self->messages = g_object_ref (messages);
  return self;
}

static void
set_device (TsDeviceChoice *self, TsDevice *device)
{
  self->device = device;
  self->name = g_intern_string (ts_device_get_info (device)->name);
}

static bool
open_device (gpointer data, const TsMonitor *monitor, GError **error)
{
  Opening *opening = data;

  opening->devices = ts_device_list ();
  opening->device = ts_device_find (opening->name, error);

  /* An error that earlier work left behind is given once, and a loss every time. */
  return opening->device
         && (ts_device_wait (opening->device, NULL) || ts_device_wait (opening->device, error));
}

static void
announce (gpointer owner, gpointer data, const GError *error)
{
  TsDeviceChoice *self = owner;
  const Opening *opening = data;

  self->devices = opening->devices;
  set_device (self, error ? ts_device_get_cpu () : opening->device);
  if (error) {
    g_autofree char *text = g_strdup_printf (_ ("The CPU is used instead: %s"), error->message);

    ts_messages_problem (self->messages, text);
  }
  g_signal_emit_by_name (self, "changed");
}

void
ts_device_choice_request (TsDeviceChoice *self, const char *name)
{
  static const TsJobKind kind = { open_device, announce, g_free };
  Opening opening = { g_intern_string (name) };

  ts_worker_start (&self->worker, &kind, self, g_memdup2 (&opening, sizeof opening));
  ts_device_choice_prefer (self, name);
}

void
ts_device_choice_prefer (TsDeviceChoice *self, const char *name)
{
  self->name = g_intern_string (name);
  g_signal_emit_by_name (self, "changed");
}

void
ts_device_choice_open (TsDeviceChoice *self)
{
  if (!self->devices && !ts_worker_is_busy (&self->worker))
    ts_device_choice_request (self, self->name);
}

const char *
ts_device_choice_get_name (TsDeviceChoice *self)
{
  return self->name;
}

TsDevice *
ts_device_choice_get_device (TsDeviceChoice *self)
{
  return self->device;
}

TsDevice *const *
ts_device_choice_list (TsDeviceChoice *self)
{
  return self->devices;
}

static void
ts_device_choice_finalize (GObject *object)
{
  g_object_unref (TS_DEVICE_CHOICE (object)->messages);
  G_OBJECT_CLASS (ts_device_choice_parent_class)->finalize (object);
}

static void
ts_device_choice_class_init (TsDeviceChoiceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_device_choice_finalize;
  ts_add_signals (TS_TYPE_DEVICE_CHOICE, "changed");
}

static void
ts_device_choice_init (TsDeviceChoice *self)
{
  set_device (self, ts_device_get_cpu ());
}
