#include "train/fixture.h"

const char restless_model[] = "w1 = param(randn(8, 4) * 0.5)\n"
                              "head = [param(randn(3, 8) * 0.5), param(zeros(3))]\n"
                              "average = zeros(8)\n"
                              "memory = [zeros(8), 0]\n"
                              "calls = 0\n"
                              "def forward(x):\n"
                              "    global calls\n"
                              "    calls += 1\n"
                              "    hidden = relu(linear(x, w1))\n"
                              "    with no_grad():\n"
                              "        average.mul_(0.9).add_(hidden.mean(0) * 0.1)\n"
                              "    shift = average + memory[0] + memory[1] + calls * 1e-4\n"
                              "    memory[0] = hidden.detach().mean(0) * 0.1\n"
                              "    memory[1] += 0.001\n"
                              "    noisy = dropout(hidden - shift, 0.2, True)\n"
                              "    return linear(noisy, head[0], head[1])\n"
                              "def loss(output, y):\n"
                              "    return cross_entropy(output, y)\n";

TsTensor *
evaluate_tensor (const char *text)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (TsScript) script = ts_script_new (s, 0);
  g_autoptr (TsValue) value = ts_script_run (script, "test", text, &error);

  g_assert_no_error (error);
  g_assert_cmpint (value->kind, ==, TS_VALUE_TENSOR);
  return ts_tensor_ref (value->tensor);
}

TsDataset *
make_data (const char *x_text, const char *y_text, double split)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsTensor) x = evaluate_tensor (x_text);
  g_autoptr (TsTensor) y = evaluate_tensor (y_text);
  TsDataset *data = ts_dataset_new ((TsDataInput[TS_N_DATA_PARTS]){ { x }, { y } }, split, &error);

  g_assert_no_error (error);
  return data;
}

TsDataset *
make_blobs (double split)
{
  return make_data ("sin(arange(200.0) ** 2).reshape(50, 4)",
                    "sin(arange(200.0) ** 2).reshape(50, 4)[:, :3].argmax(1)", split);
}

static void
apply (TsSettings *settings, const char *changes)
{
  g_auto (GStrv) words = g_strsplit_set (changes, " =", -1);
  g_autoptr (GError) error = NULL;

  for (char **word = words; word[0] && word[1]; word += 2) {
    ts_settings_set_text (settings, word[0], word[1], &error);
    g_assert_no_error (error);
  }
}

TsSettings
parse_settings (const char *changes)
{
  TsSettings settings = ts_settings_default ();

  apply (&settings, changes);
  return settings;
}

void
change_settings (TsRun *run, const char *changes)
{
  TsSettings settings = ts_run_get_settings (run, G_MAXINT64);

  apply (&settings, changes);
  ts_run_change_settings (run, &settings);
}

TsRun *
make_run (const char *script, TsDataset *data, const char *changes)
{
  TsSettings settings = parse_settings (changes);
  TsRun *run = ts_run_new ("run", "model.tscript", script, data, &settings);

  ts_dataset_unref (data);
  return run;
}

TsTrainer *
make_trainer (TsRun *run, bool diagnostics)
{
  g_autoptr (GError) error = NULL;
  TsTrainer *trainer =
      ts_trainer_new (run, &(TsTrainerOptions){ .diagnostics = diagnostics }, NULL, &error);

  g_assert_no_error (error);
  return trainer;
}

void
train_until (TsTrainer *trainer, int64_t last)
{
  g_autoptr (GError) error = NULL;

  ts_trainer_train (trainer, last, G_MAXDOUBLE, NULL, &error);
  g_assert_no_error (error);
}

TsTensorMap *
finish_run (TsRun *run, int64_t last)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);

  train_until (trainer, last);
  TsTensorMap *weights = ts_trainer_dup_weights (trainer, last + 1, NULL, &error);
  g_assert_no_error (error);
  g_assert_false (ts_trainer_is_approximate (trainer));
  return weights;
}

double
get_metric (TsRun *run, const char *series, int64_t step)
{
  int64_t at;
  double value;

  g_assert_true (ts_run_find_value (run, series, step, &at, &value));
  g_assert_cmpint (at, ==, step);
  return value;
}

double
get_element (TsTensor *tensor, int64_t place)
{
  int64_t count = ts_tensor_get_numel (tensor);
  g_autofree double *values = g_new (double, count);

  g_assert_cmpint (place, <, count);
  g_assert_cmpint (ts_tensor_read_into (tensor, TS_FLOAT64, values, 0, count, NULL), ==, count);
  return values[place];
}

bool
have_same_bits (TsTensor *a, TsTensor *b)
{
  g_autoptr (TsTensor) left = ts_tensor_dup_to_host (a, NULL);
  g_autoptr (TsTensor) right = ts_tensor_dup_to_host (b, NULL);
  size_t bytes = ts_tensor_get_numel (a) * ts_dtype_get_size (a->dtype);

  return a->dtype == b->dtype && ts_ints_equal (ts_tensor_get_shape (a), ts_tensor_get_shape (b))
         && (!bytes || !memcmp (ts_tensor_get_data (left), ts_tensor_get_data (right), bytes));
}

void
assert_same_tensors (const TsTensorMap *a, const TsTensorMap *b)
{
  g_assert_cmpstrv (ts_tensor_map_get_names (a), ts_tensor_map_get_names (b));
  for (const char *const *name = ts_tensor_map_get_names (a); *name; name++)
    if (!have_same_bits (ts_tensor_map_lookup (a, *name), ts_tensor_map_lookup (b, *name)))
      g_error ("%s differs", *name);
}

void
assert_same_series (TsRun *a, TsRun *b, const char *series)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (int64_t));
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));

  ts_run_read_series (a, series, 0, steps, values);
  size_t step_bytes = steps->len * sizeof (int64_t), bytes = values->len * sizeof (double);
  ts_run_read_series (b, series, 0, steps, values);
  g_assert_cmpuint (bytes, >, 0);
  g_assert_cmpmem (steps->data, step_bytes, steps->data + step_bytes,
                   steps->len * sizeof (int64_t) - step_bytes);
  g_assert_cmpmem (values->data, bytes, values->data + bytes,
                   values->len * sizeof (double) - bytes);
}

bool
require_device (const char *name)
{
  g_autoptr (GError) error = NULL;

  if (ts_device_find (name, &error))
    return true;
  if (g_getenv ("CI"))
    g_assert_no_error (error);
  g_test_skip (error->message);
  return false;
}
