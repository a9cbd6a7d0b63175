/* Parses any text, and runs what parses until it has used its share of time. */
#include <tensorscope.h>

#define PATIENCE (G_USEC_PER_SEC / 20)

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static GMutex lock;
static GCancellable *cancellable;
static gint64 deadline;

static gpointer
cancel_late_runs (gpointer unused)
{
  while (true) {
    g_usleep (PATIENCE / 2);
    g_mutex_lock (&lock);
    if (g_get_monotonic_time () > deadline)
      g_cancellable_cancel (cancellable);
    g_mutex_unlock (&lock);
  }
  return NULL;
}

static void
renew_deadline (void)
{
  g_mutex_lock (&lock);
  if (!cancellable) {
    cancellable = g_cancellable_new ();
    g_thread_unref (g_thread_new ("deadline", cancel_late_runs, NULL));
  }
  g_cancellable_reset (cancellable);
  deadline = g_get_monotonic_time () + PATIENCE;
  g_mutex_unlock (&lock);
}

static void
ignore_message (TsMessageKind kind, const char *text, gpointer unused)
{
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  g_autofree char *text = g_strndup ((const char *) data, size);
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (TsScript) script = ts_script_new (s, 0);
  g_autoptr (GError) error = NULL;

  renew_deadline ();
  ts_scope_set_cancellable (s, cancellable);
  ts_scope_set_listener (s, ignore_message, NULL);
  ts_syntax_is_unfinished (text);

  g_autoptr (TsValue) value = ts_script_run (script, "fuzz", text, &error);
  g_assert_true (!value != !error);
  g_assert_true (value || g_str_has_prefix (error->message, "fuzz:"));
  if (value)
    g_free (ts_value_to_string (value, NULL));
  return 0;
}
