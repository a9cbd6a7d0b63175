/* Usage: bench-time-script DEVICE SETUP EXPRESSION
 * Prints the seconds that one evaluation takes: the best of five rounds of a tenth of a second. */
#include <stdio.h>
#include <tensorscope.h>

#define ROUNDS 5
#define ROUND_SECONDS 0.1

static double
time_calls (TsScript *script, TsDevice *device, int64_t count, GError **error)
{
  int64_t start = g_get_monotonic_time ();

  for (int64_t i = 0; i < count; i++) {
    g_autoptr (TsValue) result = ts_script_call (script, "timed", NULL, 0, NULL, error);

    if (!result)
      return -1;
  }
  if (!ts_device_wait (device, error))
    return -1;
  return (double) (g_get_monotonic_time () - start) / G_USEC_PER_SEC;
}

static double
measure (TsDevice *device, const char *setup, const char *expression, GError **error)
{
  g_autoptr (TsScope) s = ts_scope_new (device);
  g_autoptr (TsScript) script = ts_script_new (s, 0);
  g_autofree char *text = g_strdup_printf ("%s\ndef timed():\n    return %s\n", setup, expression);
  g_autoptr (TsValue) ready = ts_script_run (script, "benchmark", text, error);
  double best = ready ? time_calls (script, device, 1, error) : -1; /* compiles the shaders */
  int64_t count = 1;

  ts_scope_set_flags (s, TS_SCOPE_DEFER_CHECKS);
  while (best >= 0 && (best = time_calls (script, device, count, error)) >= 0
         && best < ROUND_SECONDS)
    count *= 2;
  for (int round = 1; round < ROUNDS && best >= 0; round++) {
    double seconds = time_calls (script, device, count, error);

    best = MIN (best, seconds);
  }
  return best / (double) count;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  if (argc != 4) {
    g_printerr ("Usage: %s DEVICE SETUP EXPRESSION\n", argv[0]);
    return 2;
  }

  TsDevice *device = ts_device_find (argv[1], &error);
  double seconds = device ? measure (device, argv[2], argv[3], &error) : -1;
  if (error) {
    g_printerr ("%s\n", error->message);
    return 1;
  }
  printf ("%.9g\n", seconds);
  return 0;
}
