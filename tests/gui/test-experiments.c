/* Sweeps, the table of runs, predictions and TensorBoard's logs, in the window. */
#include "gui/harness.h"
#include "training/training.h"
#include "ui/train/curve-cards.h"
#include "ui/train/queue-bar.h"
#include "ui/train/run-name-cell.h"
#include "ui/train/run-table.h"

#include <math.h>

static const char model[] = "w = param(randn(1, 2) * 0.1)\n"
                            "def forward(x):\n"
                            "    track(size=w.norm())\n"
                            "    return linear(x, w)[:, 0]\n"
                            "def loss(output, y):\n"
                            "    return mse_loss(output, y)\n";

static TsTraining *
training (Gui *gui)
{
  return ts_training_get (gui->document);
}

static void
act (Gui *gui, const char *action, const char *text)
{
  gui_activate (gui, action, text ? g_variant_new_string (text) : NULL);
}

static void
set_up (Gui *gui, const char *script)
{
  write_files ("x = sin(arange(200.0) ** 2).reshape(100, 2)\n"
               "save('data.npz', x=x, y=x[:, 0] * 2 - x[:, 1])\n"
               "save('new.npy', tensor([[1.0, 0.0], [0.0, 1.0], [3.0, 1.0]]))");
  gui_open (gui, gui_path ("data.npz"));
  g_assert_true (g_file_set_contents (gui_path ("model.tscript"), script, -1, NULL));
  gui_open (gui, gui_path ("model.tscript"));
  wait_until (gui_shows (gui->window, "def forward"));
  act (gui, "train-set", "device=cpu");
  act (gui, "train-set", "optimizer=sgd");
  act (gui, "train-set", "batch=16");
  act (gui, "train-set", "lr=0.1");
  act (gui, "train-set", "steps=100");
}

/* -1 if there is none. */
static double
get_metric (Gui *gui, const char *name, const char *series, int64_t step)
{
  TsRun *run = ts_run_list_find (training (gui)->runs, name);
  int64_t at;
  double value;

  return run && ts_run_find_value (run, series, step, &at, &value) && at == step ? value : -1;
}

static bool
lists (Gui *gui, const char *text)
{
  return gui_shows (gui_find (gui->window, TS_TYPE_RUN_TABLE), text);
}

static bool
lists_first (Gui *gui, const char *text)
{
  gpointer cell = gui_find (gui->window, TS_TYPE_RUN_NAME_CELL);

  return cell && gui_shows (cell, text);
}

static char *
read_text (const char *name)
{
  char *text;

  g_assert_true (g_file_get_contents (gui_path (name), &text, NULL, NULL));
  return text;
}

static void
test_sweep (Gui *gui)
{
  set_up (gui, model);
  act (gui, "train-sweep", "s lr=1e9,0.001,0.1 seed=0..1");
  wait_until (get_metric (gui, "s lr=0.1 seed=1", "size", 100) > 2);
  g_auto (GStrv) metrics = ts_curve_cards_dup_metrics (gui_find (gui->window, TS_TYPE_CURVE_CARDS));
  g_assert_true (g_strv_contains ((const char *const *) metrics, "size"));

  act (gui, "train-tab", "runs");
  wait_until (lists (gui, "2 of 2 failed") && lists (gui, "2 seeds") && lists (gui, "±"));
  act (gui, "train-sort-runs", "loss");
  wait_until (lists_first (gui, "s lr=0.1"));
  act (gui, "train-filter-runs", "lr<0.01");
  wait_until (lists_first (gui, "s lr=0.001") && !lists (gui, "s lr=0.1"));

  act (gui, "train-draw-listed", NULL);
  act (gui, "train-export-means", gui_path ("means.csv"));
  act (gui, "train-export-charts", gui_path ("charts.svg"));
  g_autofree char *text = read_text ("means.csv");
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  g_auto (GStrv) cells = g_strsplit (lines[1], ",", -1);
  double a = get_metric (gui, "s lr=0.001 seed=0", TS_SERIES_LOSS, 1);
  double b = get_metric (gui, "s lr=0.001 seed=1", TS_SERIES_LOSS, 1);
  g_assert_null (strstr (text, "lr=0.1"));
  g_assert_cmpfloat_with_epsilon (g_ascii_strtod (cells[4], NULL), (a + b) / 2, 1e-5);
  g_assert_cmpfloat_with_epsilon (g_ascii_strtod (cells[5], NULL), fabs (a - b) / G_SQRT2, 1e-5);
  g_assert_true (g_file_test (gui_path ("charts.svg"), G_FILE_TEST_EXISTS));

  act (gui, "train-group-seeds", NULL);
  wait_until (lists (gui, "s lr=0.001 seed=1"));
  act (gui, "train-group-seeds", NULL);
  act (gui, "train-delete-group", "s lr=0.001 seed=1");
  g_assert_cmpuint (ts_run_list_get_runs (training (gui)->runs)->len, ==, 4);
  act (gui, "train-undo-delete", NULL);
  g_assert_cmpfloat (get_metric (gui, "s lr=0.001 seed=0", TS_SERIES_LOSS, 1), ==, a);
  g_assert_cmpstr (gui->problems->str, ==, "");
}

static void
test_sweep_of_a_mistake (Gui *gui)
{
  set_up (gui, "w = param(ones(3))\ndef forward(x):\n    return x @ w\n"
               "def loss(output, y):\n    return output.sum()\n");
  act (gui, "train-sweep", "s seed=0,1");
  wait_until (strstr (gui->problems->str, "model.tscript:3"));
}

static void
pause_after_first (TsQueue *queue)
{
  ts_queue_set_running (queue, false);
}

static void
test_queue_survives (Gui *gui)
{
  set_up (gui, model);
  g_signal_connect (training (gui)->queue, "run-done", G_CALLBACK (pause_after_first), NULL);
  act (gui, "train-sweep", "s seed=1,2,0");
  wait_until (gui_shows (gui->window, "of a sweep"));
  act (gui, "train-play", NULL);
  double alone = get_metric (gui, "run-1", TS_SERIES_LOSS, 100);
  gui_save (gui, gui_path ("p.tscope"));

  gui_restart (gui);
  gui_open (gui, gui_path ("p.tscope"));
  wait_until (gui_shows (gui->window, "of a sweep"));
  g_assert_cmpfloat (get_metric (gui, "s seed=0", TS_SERIES_LOSS, 1), ==, -1);
  act (gui, "train-queue-resume", NULL);
  wait_until (!gui_find (gui->window, TS_TYPE_QUEUE_BAR));
  g_assert_cmpfloat (alone, >, 0);
  g_assert_cmpfloat (get_metric (gui, "s seed=0", TS_SERIES_LOSS, 100), ==, alone);
  g_assert_cmpstr (gui->problems->str, ==, "");
}

static void
test_regression_and_prediction (Gui *gui)
{
  set_up (gui, model);
  act (gui, "train-set", "steps=300");
  act (gui, "train-play", NULL);
  act (gui, "train-tab", "samples");
  wait_until (gui_find_id (gui->window, "regression"));
  g_assert_cmpfloat (get_metric (gui, "run-1", "test_rmse", 300), <, 0.01);
  g_assert_cmpfloat (get_metric (gui, "run-1", "test_rmse", 300), >=, 0);

  gui_open (gui, gui_path ("new.npy"));
  g_autofree char *order = g_strjoin ("\n", gui_path ("out.npy"), gui_get_selected_id (gui), NULL);
  act (gui, "train-predict", order);
  gui_assert_prints (gui, "(out * 100).round().long().tolist()", "[200, -100, 500]");
  g_assert_cmpstr (gui->problems->str, ==, "");
}

static void
append_checked (GByteArray *bytes, const void *data, size_t size)
{
  uint32_t crc = UINT32_MAX;

  for (size_t bit = 0; bit < 8 * size; bit++)
    crc = crc >> 1 ^ 0x82F63B78 * ((crc ^ ((const guint8 *) data)[bit / 8] >> bit % 8) & 1);
  crc = ~crc;
  crc = GUINT32_TO_LE ((crc >> 15 | crc << 17) + 0xA282EAD8);
  g_byte_array_append (bytes, data, (guint) size);
  g_byte_array_append (bytes, (guint8 *) &crc, sizeof crc);
}

/* Appends an event with the tag "loss". */
static void
log_loss (const char *name, guint8 step, float value, bool is_damaged)
{
  guint8 event[] = {
    0x10, step, 0x2A, 13, 0x0A, 11, 0x0A, 4, 'l', 'o', 's', 's', 0x15, 0, 0, 0, 0
  };
  uint64_t length = GUINT64_TO_LE (sizeof event);
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  g_autofree char *folder = g_path_get_dirname (gui_path (name));

  memcpy (event + sizeof event - sizeof value, &value, sizeof value);
  append_checked (bytes, &length, sizeof length);
  append_checked (bytes, event, sizeof event);
  bytes->data[20] ^= is_damaged;
  g_assert_cmpint (g_mkdir_with_parents (folder, 0700), ==, 0);

  FILE *file = fopen (gui_path (name), "ab");
  g_assert_cmpuint (fwrite (bytes->data, bytes->len, 1, file), ==, 1);
  g_assert_cmpint (fclose (file), ==, 0);
}

static void
test_following_a_log (Gui *gui)
{
  const char *file = "logs/a/events.out.tfevents.1.host";

  log_loss (file, 1, 0.5F, false);
  log_loss (file, 2, NAN, false);
  gui_open (gui, gui_path ("logs"));
  wait_until (gui_find (gui->window, TS_TYPE_CURVE_CARDS));
  g_assert_true (isnan (get_metric (gui, "logs/a", TS_SERIES_LOSS, 2)));
  g_assert_cmpstr (gui->problems->str, ==, "");

  log_loss (file, 3, 9, true);
  log_loss (file, 4, 0.25F, false);
  log_loss ("logs/b/events.out.tfevents.1.host", 1, 7, false);
  wait_until (get_metric (gui, "logs/a", TS_SERIES_LOSS, 4) == 0.25
              && get_metric (gui, "logs/b", TS_SERIES_LOSS, 1) == 7);
  g_assert_cmpfloat (get_metric (gui, "logs/a", TS_SERIES_LOSS, 3), ==, -1);
  g_assert_nonnull (strstr (gui->problems->str, "damaged"));

  gui_save (gui, gui_path ("p.tscope"));
  gui_restart (gui);
  log_loss (file, 5, 0.125F, false);
  gui_open (gui, gui_path ("p.tscope"));
  wait_until (get_metric (gui, "logs/a", TS_SERIES_LOSS, 5) == 0.125);

  /* The job starts again from a checkpoint. */
  log_loss ("logs/a/events.out.tfevents.2.host", 4, 2, false);
  wait_until (get_metric (gui, "logs/a", TS_SERIES_LOSS, 4) == 2);
  g_assert_cmpfloat (get_metric (gui, "logs/a", TS_SERIES_LOSS, 1), ==, 0.5);
  g_assert_cmpuint (ts_run_list_get_runs (training (gui)->runs)->len, ==, 2);
  gui_save (gui, gui_path ("p.tscope"));
  g_assert_false (ts_draft_is_modified (gui->document->draft));
}

int
main (int argc, char **argv)
{
  gui_init (&argc, &argv);
  gui_add ("/gui/experiments/sweep", test_sweep);
  gui_add ("/gui/experiments/sweep-of-a-mistake", test_sweep_of_a_mistake);
  gui_add ("/gui/experiments/queue-survives", test_queue_survives);
  gui_add ("/gui/experiments/regression-and-prediction", test_regression_and_prediction);
  gui_add ("/gui/experiments/following-a-log", test_following_a_log);
  return g_test_run ();
}
