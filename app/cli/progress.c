#include "cli/cli.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_WIDTH 24
#define REDRAW_INTERVAL (G_USEC_PER_SEC / 10)
#define ERASE_LINE "\r\033[K"

static GMutex lock;
static gint64 next_redraw;
static bool shown;

void
ts_cli_show_progress (double fraction, const char *format, ...)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gint64 now = g_get_monotonic_time ();
  struct winsize terminal;
  va_list args;

  if (now < next_redraw)
    return;
  next_redraw = now + REDRAW_INTERVAL;
  if (ioctl (STDERR_FILENO, TIOCGWINSZ, &terminal) != 0)
    return;

  g_autoptr (GString) line = g_string_new ("[");
  fraction = CLAMP (fraction, 0, 1);
  for (int i = 0; i < BAR_WIDTH; i++)
    g_string_append_c (line, i < fraction * BAR_WIDTH ? '#' : '-');
  g_string_append_printf (line, "] %3.0f%%  ", fraction * 100);
  va_start (args, format);
  g_string_append_vprintf (line, format, args);
  va_end (args);

  /* A line that wraps could not be drawn over. */
  fprintf (stderr, ERASE_LINE "%.*s", terminal.ws_col > 1 ? terminal.ws_col - 1 : 79, line->str);
  shown = true;
}

void
ts_cli_clear_progress (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (shown)
    fputs (ERASE_LINE, stderr);
  shown = false;
}

void
ts_cli_print_message (TsMessageKind kind, const char *text, gpointer unused)
{
  ts_cli_clear_progress ();
  fprintf (kind == TS_MESSAGE_PRINT ? stdout : stderr, "%s\n", text);
}
