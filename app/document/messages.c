#include "document/messages.h"

#include "jobs/job.h"

struct _TsMessages {
  GObject parent;
};

G_DEFINE_FINAL_TYPE (TsMessages, ts_messages, G_TYPE_OBJECT)

enum { TOAST, UNDOABLE, PROBLEM, OUTPUT, N_SIGNALS };
static guint signals[N_SIGNALS];

/* A text may hold a file's name, which is any bytes. */
static void
emit (TsMessages *self, int signal, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  g_signal_emit (self, signals[signal], 0, valid);
}

void
ts_messages_toast (TsMessages *self, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);
  emit (self, TOAST, text);
}

void
ts_messages_offer_undo (TsMessages *self, const char *text, const char *action)
{
  g_signal_emit (self, signals[UNDOABLE], 0, text, action);
}

void
ts_messages_problem (TsMessages *self, const char *text)
{
  emit (self, PROBLEM, text);
}

void
ts_messages_report (TsMessages *self, const GError *error)
{
  if (ts_error_is_news (error))
    emit (self, PROBLEM, error->message);
}

void
ts_messages_print (TsMessages *self, const char *lines)
{
  emit (self, OUTPUT, lines);
}

static void
ts_messages_class_init (TsMessagesClass *klass)
{
  static const char *const names[N_SIGNALS] = { "toast", "undoable", "problem", "output" };

  for (int i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new (names[i], TS_TYPE_MESSAGES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, i == UNDOABLE ? 2 : 1, G_TYPE_STRING, G_TYPE_STRING);
}

static void
ts_messages_init (TsMessages *self)
{
}
