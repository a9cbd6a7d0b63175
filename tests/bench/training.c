/* Training in the window against the command line, and how long rewinding takes there.
 *
 *   build-aux/headless build/tests/bench/bench-training (MODEL DATA.npz STEPS | PROJECT)
 *
 * DATA.npz holds x and y. Set OMP_NUM_THREADS so that a core is free for drawing. Of a project,
 * only rewinding its first run is timed. */
#include "training/training.h"
#include "gui/harness.h"

#include <math.h>
#include <stdio.h>

#define N_ROUNDS 5
#define N_REWINDS 40

static char *model, *data, *steps;

static double
measure_command_line (void)
{
  g_autofree char *x = g_strconcat (data, ":x", NULL), *y = g_strconcat (data, ":y", NULL);
  const char *argv[] = { CLI, "train",   model, "--x",      x,     "--y",
                         y,   "--steps", steps, "--device", "cpu", NULL };
  g_autofree char *printed = NULL;

  g_assert_true (
      g_spawn_sync (NULL, (char **) argv, NULL, 0, NULL, NULL, &printed, NULL, NULL, NULL));
  g_assert_nonnull (strrchr (printed, '('));
  return g_ascii_strtod (strrchr (printed, '(') + 1, NULL);
}

/* From the first step on, as the command line counts. */
static double
measure_window (Gui *gui, TsTraining *training)
{
  ts_transport_reset (training->transport);
  ts_transport_play (training->transport);
  wait_until (ts_transport_get_run (training->transport));

  TsRun *run = ts_transport_get_run (training->transport);
  g_autoptr (GTimer) timer = g_timer_new ();
  int64_t first = ts_run_get_n_steps (run);
  while (ts_run_get_n_steps (run) < ts_run_get_goal (run))
    g_main_context_iteration (NULL, TRUE);

  double speed = (double) (ts_run_get_n_steps (run) - first) / g_timer_elapsed (timer, NULL);
  wait_until (!ts_transport_is_busy (training->transport));
  settle ();
  return speed;
}

/* Backwards, so that no replay can go on from the one before. */
static void
measure_rewinds (TsTraining *training)
{
  int64_t last = ts_transport_get_last_position (training->transport);
  double slowest = 0, total = 0;

  for (int i = N_REWINDS; i > 0; i--) {
    int64_t step = MAX (1, last * i / N_REWINDS - 1);
    g_autoptr (GTimer) timer = g_timer_new ();

    ts_transport_rewind (training->transport, step);
    wait_until (ts_transport_get_step (training->transport)->number == step);
    slowest = MAX (slowest, g_timer_elapsed (timer, NULL));
    total += g_timer_elapsed (timer, NULL);
    wait_until (!ts_transport_is_busy (training->transport));
  }
  printf ("rewind: mean %.3f s, slowest of %d %.3f s\n", total / N_REWINDS, N_REWINDS, slowest);
}

static int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static void
measure (Gui *gui)
{
  TsTraining *training = ts_training_get (gui->document);
  TsSettings settings = ts_settings_default ();
  double shares[N_ROUNDS];

  gui_open (gui, data);
  gui_open (gui, model);
  ts_recipe_editor_set_split (training->editor, 0);
  ts_recipe_editor_set_settings (training->editor, &settings, g_ascii_strtoll (steps, NULL, 10));
  for (int round = 0; round < N_ROUNDS; round++) {
    double command_line = measure_command_line (), window = measure_window (gui, training);

    printf ("command line %.4g steps/s, window %.4g steps/s\n", command_line, window);
    shares[round] = window / command_line;
  }
  qsort (shares, N_ROUNDS, sizeof *shares, compare_doubles);
  printf ("the window keeps %.0f%% (median)\n", 100 * shares[N_ROUNDS / 2]);
  measure_rewinds (training);
}

static void
measure_project (Gui *gui)
{
  TsTraining *training = ts_training_get (gui->document);

  gui_open (gui, model);
  wait_until (ts_run_list_get_runs (training->runs)->len > 0);
  ts_transport_select_run (training->transport, ts_run_list_get_runs (training->runs)->pdata[0],
                           G_MAXINT64);
  gui_activate (gui, "page", g_variant_new_string ("train"));
  wait_until (ts_transport_get_step (training->transport)
              && !ts_transport_is_busy (training->transport));
  measure_rewinds (training);
}

int
main (int argc, char **argv)
{
  if (argc != 2 && argc != 4) {
    fputs ("Usage: bench-training (MODEL DATA.npz STEPS | PROJECT)\n", stderr);
    return 2;
  }
  model = g_canonicalize_filename (argv[1], NULL);
  data = argc == 4 ? g_canonicalize_filename (argv[2], NULL) : NULL;
  steps = argv[argc - 1];
  g_setenv ("GSETTINGS_SCHEMA_DIR", SCHEMAS, TRUE);
  gui_init (&argc, &argv);
  gui_add ("/bench/training", data ? measure : measure_project);
  return g_test_run ();
}
