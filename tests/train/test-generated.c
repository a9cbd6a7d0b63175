/* For any of the scripts of model_maker.py, every weight is trained, and a run that is stopped,
 * looked at, validated, saved and resumed has the bits of an unbroken one. */
#include "train/fixture.h"

#include <glib/gstdio.h>

#define N_STEPS 12
#define N_ON_GPU 28

static void
refuse_notice (TsMessageKind kind, const char *text, gpointer data)
{
  g_error ("%s", text);
}

static TsTrainer *
make_silent_trainer (TsRun *run, bool diagnostics)
{
  g_autoptr (GError) error = NULL;
  TsTrainer *trainer = ts_trainer_new (
      run, &(TsTrainerOptions){ .diagnostics = diagnostics, .listener = refuse_notice }, NULL,
      &error);

  g_assert_no_error (error);
  return trainer;
}

static void
assert_all_moved (const char *script, const TsTensorMap *weights)
{
  int64_t count = 0;

  for (const char *const *name = ts_tensor_map_get_names (weights); *name; name++) {
    TsTensor *tensor = ts_tensor_map_lookup (weights, *name);
    bool is_weight = tensor->rank == 2 && tensor->shape[0] <= 4;

    count += is_weight;
    if (is_weight && get_element (tensor, 0) == 0.25)
      g_error ("%s has not moved", *name);
  }
  g_assert_cmpint (count, ==, g_ascii_strtoll (script + strlen ("# "), NULL, 10));
}

/* Takes the run, and gives it back as a project stores it. */
static TsRun *
reload (TsRun *run, TsProject *project)
{
  g_autoptr (TsRun) before = run;
  g_autoptr (GError) error = NULL;

  ts_project_put_run (project, before, NULL, &error);
  g_assert_no_error (error);
  run = ts_project_dup_run (project, "run", &error);
  g_assert_no_error (error);
  ts_project_load_run_data (project, run, NULL, NULL, &error);
  g_assert_no_error (error);
  return run;
}

static void
look_around (TsTrainer *trainer, TsRun *whole, int64_t last, GRand *chance)
{
  g_autoptr (GError) error = NULL;
  int64_t number = g_rand_int_range (chance, 1, (int) last + 1);
  g_autoptr (TsStep) step = ts_trainer_inspect (
      trainer, number, g_rand_boolean (chance) ? TS_INSPECT_TRACE : 0, NULL, &error);

  g_assert_no_error (error);
  g_assert_null (step->fault.message);
  g_assert_cmpfloat (step->loss, ==, get_metric (whole, TS_SERIES_LOSS, number));
}

static void
check_script (const char *script, guint seed, const char *device, TsProject *project)
{
  static const char *const optimizers[] = { "adam", "sgd momentum=0.9", "adamw clip=0.5" };
  g_autoptr (GRand) chance = g_rand_new_with_seed (seed);
  g_autofree char *plain = g_strdup_printf ("lr=0.02 batch=16 device=%s optimizer=%s", device,
                                            optimizers[g_rand_int_range (chance, 0, 3)]);
  g_autofree char *watched = g_strconcat (plain, " validate-every=3", NULL);
  g_autoptr (TsRun) whole = make_run (script, make_blobs (0.2), plain);
  g_autoptr (TsTensorMap) expected = finish_run (whole, N_STEPS);
  g_autoptr (TsRun) run = make_run (script, make_blobs (0.2), watched);

  assert_all_moved (script, expected);
  for (int64_t last = 0; last < N_STEPS;) {
    g_autoptr (TsTrainer) trainer = make_silent_trainer (run, g_rand_boolean (chance));

    last += g_rand_int_range (chance, 1, 5);
    last = MIN (last, N_STEPS);
    train_until (trainer, last);
    look_around (trainer, whole, last, chance);
    if (g_rand_int_range (chance, 0, 4) > 0)
      g_assert_true (ts_trainer_checkpoint (trainer, NULL, NULL));
    if (g_rand_boolean (chance))
      run = reload (run, project);
  }

  g_autoptr (TsTensorMap) weights = finish_run (run, N_STEPS);
  assert_same_series (run, whole, TS_SERIES_LOSS);
  assert_same_tensors (weights, expected);
  g_assert_true (ts_project_delete_run (project, run, NULL));
}

static void
test_generated (gconstpointer device)
{
  if (!require_device (device))
    return;

  g_autofree char *text = NULL;
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "p.tscope", NULL);
  TsProject *project = ts_project_open (path, TS_PROJECT_CREATE, NULL);

  g_assert_true (g_file_get_contents (
      g_test_get_filename (G_TEST_BUILT, "train", "models.txt", NULL), &text, NULL, NULL));
  g_auto (GStrv) scripts = g_strsplit (text, "---\n", -1);
  guint count = g_str_equal (device, "cpu") ? g_strv_length (scripts) : N_ON_GPU;
  for (guint seed = 0; seed < count; seed++) {
    g_test_message ("seed %u", seed);
    check_script (scripts[seed], seed, device, project);
  }
  ts_project_unref (project);
  g_assert_no_errno (g_remove (path));
  g_assert_no_errno (g_rmdir (folder));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/generated/cpu", "cpu", test_generated);
  g_test_add_data_func ("/generated/vulkan", "vulkan", test_generated);
  return g_test_run ();
}
