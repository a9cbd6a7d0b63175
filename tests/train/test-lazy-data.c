/* Tensors whose elements stay in their chunks until a script or a trainer needs them. */
#include "array/chunked.h"
#include "array/lazy.h"
#include "array/rescale.h"
#include "train/fixture.h"

typedef struct {
  TsChunkGrid grid;
  int n_reads;
  int64_t bad_plane;
} Store;

static bool
read_chunk (gpointer data, const int64_t *start, void *items, int64_t size, GError **error)
{
  Store *store = data;
  const int64_t *shape = store->grid.shape, *chunk = store->grid.chunk;

  g_atomic_int_inc (&store->n_reads);
  for (int64_t i = 0; i < size / 4; i++) {
    int64_t z = start[0] + i / chunk[2] / chunk[1], y = start[1] + i / chunk[2] % chunk[1];

    ((float *) items)[i] = (float) (((z * shape[1] + y) * shape[2] + start[2] + i % chunk[2]) % 97);
  }
  return store->bad_plane == 0 || start[0] != store->bad_plane || ts_format_error (error, "bad");
}

static TsArray *
open_store (Store *store)
{
  return ts_array_new_chunked (store->grid, TS_FLOAT32, false, NULL, read_chunk, store, NULL, NULL);
}

/* The last value as text, or the error. Takes `x`. */
static char *
run_with (TsTensor *x, const char *text)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (TsScript) script = ts_script_new (s, 0);
  g_autoptr (TsValue) given = ts_value_new_tensor (x);
  g_autoptr (GError) error = NULL;

  ts_tensor_unref (x);
  ts_script_set_global (script, "x", given);

  g_autoptr (TsValue) value = ts_script_run (script, "t", text, &error);
  char *shown = value ? ts_value_to_string (value, &error) : NULL;
  return shown ?: g_strdup (error->message);
}

static void
test_same_as_in_memory (void)
{
  static const char *const texts[] = {
    "x",
    "x[3, ::-2, 5:9]",
    "hash(x), hash(x.transpose(1, 2)), hash(x.flatten()[7::11]), hash(x.reshape(-1, 10)[3])",
    "x.sum().item(), x.amax(1).sum().item(), x[2].argmax().item(), x[1, 2, 3].item()",
    "x[[5, 0, -1, 5]].sum((1, 2)), hash(x[:, [4, 1]]), hash(x[..., tensor([[2, 3], [9, 0]])])",
    "x[[1, 2], [3, 4]].sum(1), x[x > 95].shape, hash(x[[0, 1], :, [2, 3]])",
    "x[[6]]",
    "hash(gather(x, 1, (x[:, :3] % 5).long()))",
    "hash(x[0, 0].expand(4, -1) + 1), hash(x.unfold(2, 3, 2) * 2), hash(cat([x[0], x[4]]))",
    "hash(x[0] @ x[1].T), hash(conv2d(x[None], ones(2, 6, 3, 3))), hash(x.cumsum(0))",
    "hash(softmax(x[1], 1)), hash(sort(x[2]).values), x[0, :2, :2].tolist(), hash(x.double())",
    "hash(scaled_dot_product_attention(x[:, :8, :4], x[:, 8:16, :4], x[:, 16:24, :4]).round())",
    "y = x[4]; y -= y.mean(); x[0, 0, :3] = -1; x[[1, 3], 2] = 0; hash(x), hash(y)",
    "x[5] += 1; hash(x[[5, 0]]), x[5, 0, 0].item(), x[0, 0, 1].item()",
    "x[1] = x[2]; x.mul_(2); hash(x)",
    "w = param(ones(350)); (x[1] * w).sum().backward(); hash(w.grad)",
    "x.requires_grad_(); x[[1, 1]].sum().backward(); x.grad.sum().item()",
    "x[:0].sum().item(), x[[]].shape, x.to('cpu') is x",
  };
  Store store = { { 3, 0, { 6, 300, 350 }, { 2, 64, 100 } } };
  g_autoptr (TsArray) plain = open_store (&store);
  g_autoptr (TsArray) scaled =
      ts_array_new_rescaled (plain, &(TsRescaling){ 2, 1, .single = true });
  g_autoptr (TsArray) backwards = ts_array_slice (plain, 1, 299, 300, -1);
  TsArray *arrays[] = { plain, scaled, backwards };

  for (size_t k = 0; k < G_N_ELEMENTS (arrays); k++)
    for (size_t i = 0; i < G_N_ELEMENTS (texts); i++) {
      g_autofree char *want = run_with (ts_array_to_tensor (arrays[k], NULL, NULL), texts[i]);
      g_autofree char *got = run_with (ts_lazy_tensor_new (arrays[k], NULL), texts[i]);

      g_assert_cmpstr (got, ==, want);
      if (g_str_has_prefix (want, "t:") != g_str_equal (texts[i], "x[[6]]"))
        g_error ("%s gives %s", texts[i], want);
    }
}

/* It would be 400 GB. */
static void
test_reads_only_its_part (void)
{
  static const struct {
    const char *text, *result;
    int n_reads;
  } cases[] = {
    { "x.shape, x[5:, 3].T.shape", "((100000, 1024, 1024), (1024, 99995))", 0 },
    { "x[7, 0, 1].item()", "43.0", 1 },
    { "x[99999].max().item()", "96.0", 4 },
    { "x[[90000, 3, 90000], :8].max().item()", "96.0", 4 },
    { "y = x[50]; y += 1; x[50].max().item(), x[60].max().item()", "(97.0, 96.0)", 8 },
    { "x[0, 0, 0] = -1; x[::50000, 0, 0].tolist(), x[[0, 1], 0].min().item()",
      "([-1.0, 76.0], -1.0)", 5 },
    { "x[13].sum()", NULL, -1 },
    { "x[13, :2, :2]", NULL, -1 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    Store store = { { 3, 0, { 100000, 1024, 1024 }, { 1, 512, 512 } }, .bad_plane = 13 };
    g_autoptr (TsArray) array = open_store (&store);
    g_autofree char *got = run_with (ts_array_to_lazy_tensor (array, NULL, NULL), cases[i].text);

    if (cases[i].n_reads < 0) {
      assert_contains (got, "the chunk at [13, ");
    } else {
      g_assert_cmpstr (got, ==, cases[i].result);
      g_assert_cmpint (store.n_reads, ==, cases[i].n_reads);
    }
  }
}

static const char model[] = "w = param(randn(128 * 128, 3) / 9000)\n"
                            "def forward(x):\n    return x.flatten(1) @ w\n"
                            "def loss(output, y):\n    return cross_entropy(output, y)\n";

static TsDataset *
make_dataset (TsArray *x, bool is_lazy)
{
  g_autofree char *text = g_strdup_printf ("arange(%ld) %% 3", (long) x->shape[0]);
  g_autoptr (TsTensor) y = evaluate_tensor (text);
  g_autoptr (TsTensor) read = is_lazy ? NULL : ts_array_to_tensor (x, NULL, NULL);
  TsDataChoice choices[TS_N_DATA_PARTS] = { { { read }, x }, { { y } } };

  return ts_dataset_new_from_tables (choices, 0, NULL, NULL);
}

static void
test_training (void)
{
  Store store = { { 3, 0, { 1100, 128, 128 }, { 1, 128, 128 } } };
  g_autoptr (TsArray) x = open_store (&store);
  g_autoptr (TsRun) lazy = make_run (model, make_dataset (x, true), "batch=8");
  g_autoptr (TsTensorMap) got = finish_run (lazy, 5);

  g_assert_cmpint (store.n_reads, >=, 40);
  g_assert_cmpint (store.n_reads, <=, 48);

  g_autoptr (TsRun) plain = make_run (model, make_dataset (x, false), "batch=8");
  g_autoptr (TsTensorMap) want = finish_run (plain, 5);
  assert_same_tensors (got, want);
  assert_same_series (lazy, plain, TS_SERIES_LOSS);

  g_autoptr (TsDataset) a = ts_run_dup_dataset (lazy);
  g_autoptr (TsDataset) b = ts_run_dup_dataset (plain);
  g_assert_cmpstr (ts_dataset_get_fingerprint (a, TS_DATA_X), ==,
                   ts_dataset_get_fingerprint (b, TS_DATA_X));
}

static void
test_damage_stops_training (void)
{
  Store store = { { 3, 0, { 1100, 128, 128 }, { 1, 128, 128 } }, .bad_plane = 20 };
  g_autoptr (TsArray) x = open_store (&store);
  g_autoptr (TsRun) run = make_run (model, make_dataset (x, true), "batch=8 shuffle=false");
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);
  g_autoptr (GError) error = NULL;

  g_assert_false (ts_trainer_train (trainer, 9, G_MAXDOUBLE, NULL, &error));
  assert_contains (error->message, "the chunk at [20, 0, 0]: bad");
  g_assert_cmpint (ts_run_get_n_steps (run), <=, 2);
}

static void
test_preset_is_cancelled (void)
{
  Store store = { { 3, 0, { 100000, 1024, 1024 }, { 1, 512, 512 } } };
  g_autoptr (TsArray) array = open_store (&store);
  g_autoptr (TsTensor) x = ts_array_to_lazy_tensor (array, NULL, NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (cancellable);
  g_cancellable_push_current (cancellable);
  g_assert_null (ts_preset_write (TS_PRESET_AUTOENCODER, x, x, NULL, &error));
  g_cancellable_pop_current (cancellable);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_fingerprint_is_cancelled (void)
{
  g_autoptr (TsDataset) data = make_blobs (0);
  g_autoptr (TsDataset) same = make_blobs (0);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (cancellable);
  g_assert_false (ts_dataset_take_fingerprints (data, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  /* Neither that nor a cancelled job around the call leaves a false one. */
  g_assert_true (ts_dataset_take_fingerprints (same, NULL, NULL));
  g_cancellable_push_current (cancellable);
  g_assert_cmpstr (ts_dataset_get_fingerprint (data, TS_DATA_X), ==,
                   ts_dataset_get_fingerprint (same, TS_DATA_X));
  g_cancellable_pop_current (cancellable);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_setenv ("XDG_CACHE_HOME", g_test_get_dir (G_TEST_BUILT), TRUE);
  g_test_add_func ("/lazy-data/same-as-in-memory", test_same_as_in_memory);
  g_test_add_func ("/lazy-data/reads-only-its-part", test_reads_only_its_part);
  g_test_add_func ("/lazy-data/training", test_training);
  g_test_add_func ("/lazy-data/damage-stops-training", test_damage_stops_training);
  g_test_add_func ("/lazy-data/preset-is-cancelled", test_preset_is_cancelled);
  g_test_add_func ("/lazy-data/fingerprint-is-cancelled", test_fingerprint_is_cancelled);
  return g_test_run ();
}
