/* Each preset fits the data that it is given, and learns it. */
#include "train/fixture.h"

#define WAVES(shape) "sin(iota" shape ".float() ** 2)"

static const struct {
  TsPreset preset;
  const char *x, *y, *expected;
} cases[] = {
  { TS_PRESET_LINEAR, WAVES ("(24,)"), WAVES ("(24,)") " * 1000 + 5e4", "mse_loss" },
  { TS_PRESET_LINEAR, WAVES ("(24, 3)") ".double() * tensor([1, 1e4, 0]) + 1e3",
    "(" WAVES ("(24, 3)") "[:, :1] > 0).double()", "2 classes" },
  { TS_PRESET_MLP, "(" WAVES ("(24, 5, 5)") " * 99 + 99).byte()", "(arange(24) % 3).byte()",
    "3 classes" },
  { TS_PRESET_MLP, WAVES ("(24, 6)"), "one_hot(arange(24) % 4).float()", "y.argmax(1)" },
  { TS_PRESET_MLP, WAVES ("(24, 6)"), "arange(24) * 3 + 30", "mse_loss" },
  { TS_PRESET_MLP, WAVES ("(24, 6)"), WAVES ("(24, 2, 2)"), "reshape(-1, 2, 2)" },
  { TS_PRESET_CNN, WAVES ("(24, 7, 9)"), "arange(24) % 2 == 0", "unsqueeze(1)" },
  { TS_PRESET_CNN, WAVES ("(24, 6, 6, 3)"), "arange(24) % 2", "permute(0, 3, 1, 2)" },
  { TS_PRESET_CNN, WAVES ("(24, 3, 2, 6)"), WAVES ("(24, 2)"), "weight(16, 3, 3, 3)" },
  { TS_PRESET_AUTOENCODER, WAVES ("(24, 3, 3)"), WAVES ("(24, 3, 3)"), "(y.float() - x_mean)" },
  { TS_PRESET_TRANSFORMER, "iota(24, 5) % 7", "(iota(24, 5) + 1) % 7", "is_causal=True" },
  { TS_PRESET_TRANSFORMER, "iota(24, 5) % 7", "arange(24) * 5 % 7 % 2", "embedding" },
  { TS_PRESET_TRANSFORMER, WAVES ("(24, 4, 3)"), "arange(24) % 2", "pieces" },
};

static void
test_presets_learn (void)
{
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (GError) error = NULL;
    TsDataset *data = make_data (cases[i].x, cases[i].y, 0);
    g_autofree char *script =
        ts_preset_write (cases[i].preset, ts_dataset_get_part (data, TS_DATA_X)->tensor,
                         ts_dataset_get_part (data, TS_DATA_Y)->tensor, NULL, &error);

    g_test_message ("case %zu", i);
    g_assert_no_error (error);
    assert_contains (script, cases[i].expected);

    g_autoptr (TsRun) run =
        make_run (script, data, cases[i].preset == TS_PRESET_LINEAR ? "lr=0.1" : "lr=0.003");
    ts_tensor_map_unref (finish_run (run, 40));
    g_assert_cmpfloat (get_metric (run, TS_SERIES_LOSS, 1), <, 10);
    g_assert_cmpfloat (get_metric (run, TS_SERIES_LOSS, 40), <,
                       get_metric (run, TS_SERIES_LOSS, 1) * 0.7);
  }
}

static void
test_misfit (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsTensor) table = evaluate_tensor ("ones(5, 3)");

  g_assert_null (ts_preset_write (TS_PRESET_CNN, table, table, NULL, &error));
  assert_contains (error->message, "(5, 3)");
}

static void
test_class_names_stay_text (void)
{
  static const char *const classes[] = { "a\", print(1), \"", "back\\", "größe", NULL };
  TsDataset *data = make_blobs (0);
  g_autofree char *script =
      ts_preset_write (TS_PRESET_LINEAR, ts_dataset_get_part (data, TS_DATA_X)->tensor,
                       ts_dataset_get_part (data, TS_DATA_Y)->tensor, classes, NULL);
  g_autoptr (TsRun) run = make_run (script, data, "");
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);
  g_autoptr (TsEvaluation) evaluation = ts_trainer_evaluate (trainer, 1, 10, NULL, NULL);

  g_assert_cmpstrv (evaluation->classes, classes);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/presets/learn", test_presets_learn);
  g_test_add_func ("/presets/misfit", test_misfit);
  g_test_add_func ("/presets/class-names", test_class_names_stay_text);
  return g_test_run ();
}
