/* A step that nobody looks at takes quicker ways, and must end on the bits of one that is laid
 * open. The tensors are large enough for the CPU to fuse their commands. */
#include "cpu/chain.h"
#include "train/fixture.h"
#include "train/run/run-private.h"

#include <malloc.h>

#define N_STEPS 3

#define PRELUDE                                                                                    \
  "def weight(*shape):\n"                                                                          \
  "    return param(randn(shape) * 0.1)\n"                                                         \
  "def loss(output, y):\n"                                                                         \
  "    return (output.flatten(1) ** 2).mean()\n"

#define IMAGES "randn(32, 16, 16, 16)"
#define FILTERS "k1, k2, b = weight(32, 16, 3, 3), weight(32, 32, 3, 3), weight(32)\n"
#define ROWS "randn(32, 40, 32)"
#define MATRICES "up, down, b = weight(192, 32), weight(32, 192), weight(192)\n"

typedef struct {
  const char *name, *x, *model;
} Case;

static const Case cases[] = {
  { "pooled", IMAGES,
    FILTERS "def forward(x):\n"
            "    low = max_pool2d(relu(conv2d(x, k1, b, padding=1)), 2)\n"
            "    return max_pool2d(relu(conv2d(low, k2, b, padding=1)), 3, 2).flatten(1) * 2\n" },
  { "deep", IMAGES,
    FILTERS "def forward(x):\n"
            "    h = tanh(conv2d(x, k1, b, padding=1))\n"
            "    return max_pool2d(relu(conv2d(h, k2, b, padding=1) + h), 2)\n" },
  { "used-twice", IMAGES,
    FILTERS "def forward(x):\n"
            "    sums = conv2d(x, k1, b, padding=1)\n"
            "    h = relu(sums)\n"
            "    early = h.mean()\n"
            "    return early + h[..., ::2, ::2] + sums[..., 1::2, 1::2] + max_pool2d(h, 2)\n" },
  { "changed-in-place", IMAGES,
    FILTERS "def forward(x):\n"
            "    top = max_pool2d(relu(conv2d(x, k1, b, padding=1)), 2)\n"
            "    top -= 0.5\n"
            "    return top\n" },
  { "channels-first", IMAGES,
    "scale = weight(16, 1, 1)\n"
    "def forward(x):\n"
    "    return max_pool2d(relu(x * scale + scale), 2)\n" },
  { "strided", IMAGES,
    "k1, k2, b = weight(24, 16, 1, 1), weight(40, 24, 3, 3), weight(24)\n"
    "def forward(x):\n"
    "    return leaky_relu(conv2d(gelu(conv2d(x, k1, b)), k2, stride=2), 0.1)\n" },
  { "separable", IMAGES,
    "up, each, down = weight(48, 16, 1, 1), weight(48, 1, 5, 5), weight(16, 48, 1, 1)\n"
    "scale, shift, mean, variance = weight(48), weight(48), zeros(48), ones(48)\n"
    "def forward(x):\n"
    "    h = hardtanh(batch_norm(conv2d(x, up), mean, variance, scale, shift, True), 0, 6)\n"
    "    h = silu(batch_norm(conv2d(h, each, padding=2, groups=48), None, None, scale, None, "
    "True))\n"
    "    return conv2d(h, down) + x\n" },
  { "transformer", "randn(32, 40, 64)",
    "qkv, up, down, norm = weight(192, 64), weight(128, 64), weight(64, 128), weight(64)\n"
    "def forward(x):\n"
    "    packed = linear(x * norm, qkv).reshape(len(x), 40, 3, 2, -1)\n"
    "    q, k, v = packed.permute(2, 0, 3, 1, 4).unbind(0)\n"
    "    h = x + scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)\n"
    "    h = h + linear(gelu(linear(layer_norm(h, (64,), norm, norm), up)), down)\n"
    "    return softmax(layer_norm(h, (64,), norm), -1) * 30\n" },
  { "pieces", ROWS,
    MATRICES "def forward(x):\n"
             "    h = linear(x, up, b)\n"
             "    q, k, v = h.chunk(3, -1)\n"
             "    gate, rest = (h * 2).split([64, 128], -1)\n"
             "    first, unused, last = (h + 1).chunk(3, -1)\n"
             "    mixed = scaled_dot_product_attention(q, k, v) + k\n"
             "    return mixed * sigmoid(gate) + rest[..., :64] + first * last\n" },
  { "read-at-once", ROWS,
    MATRICES "average = zeros(192)\n"
             "def forward(x):\n"
             "    h = relu(linear(x.flatten(0, 1), up, b))\n"
             "    h = h * (h + 1)[-1, -1].item() + h.flip(0) + h * h\n"
             "    with no_grad():\n"
             "        average.add_(h.sum(0) / 1e4)\n"
             "    return linear(h - average, down)\n" },
  { "overwritten", ROWS,
    MATRICES "def forward(x):\n"
             "    with no_grad():\n"
             "        h = linear(x, up)\n"
             "        total = h.sum((0, 1))\n"
             "        h.mul_(2)\n"
             "        h[1:] += h[:-1].clone()\n"
             "        shifted = h[1:] - h[:-1]\n"
             "    return linear(shifted + total * b / 1000, down)\n" },
};

static TsRun *
make_case (const Case *c, const char *device)
{
  g_autofree char *model = g_strconcat (PRELUDE, c->model, NULL);
  g_autofree char *settings = g_strconcat ("optimizer=sgd lr=0.1 batch=32 device=", device, NULL);

  return make_run (model, make_data (c->x, "zeros(32)", 0), settings);
}

static void
assert_same_when_seen (const Case *c, const char *device)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsRun) run = make_case (c, device);
  uint64_t n_fused = ts_chain_count_fused ();
  g_autoptr (TsTensorMap) unseen = finish_run (run, N_STEPS);

  if (g_str_equal (device, "cpu"))
    g_assert_cmpuint (ts_chain_count_fused (), >=, n_fused + 2 * N_STEPS);

  g_assert_cmpfloat (get_metric (run, TS_SERIES_LOSS, 1), !=, get_metric (run, TS_SERIES_LOSS, 2));
  for (int traced = 0; traced < 2; traced++) {
    g_autoptr (TsRun) again = ts_run_new_branch (run, "again", 1, &error);
    g_autoptr (TsTrainer) trainer = make_trainer (again, false);

    /* As steps that are known, and have no checkpoint but the first, each goes on from the last. */
    ts_run_set_n_steps (again, N_STEPS);
    for (int step = 1; step <= N_STEPS; step++) {
      ts_step_unref (
          ts_trainer_inspect (trainer, step, traced ? TS_INSPECT_TRACE : 0, NULL, &error));
      g_assert_no_error (error);
    }

    g_autoptr (TsTensorMap) seen = ts_trainer_dup_weights (trainer, N_STEPS + 1, NULL, &error);
    assert_same_tensors (seen, unseen);
  }
}

static void
test_same_bits (gconstpointer c)
{
  assert_same_when_seen (c, "cpu");
}

/* A GPU shares the quicker ways of the backward pass. */
static void
test_same_bits_on_vulkan (void)
{
  if (!require_device ("vulkan"))
    return;
  assert_same_when_seen (&(Case){ .x = "randn(32, 16, 6, 6)", .model = cases[0].model }, "vulkan");
  assert_same_when_seen (&(Case){ .x = "randn(32, 2, 32)", .model = cases[8].model }, "vulkan");
}

/* A run of a project whose checkpoints have no mark, which its replay must go on without. */
static TsRun *
make_unmarked (void)
{
  g_autoptr (TsRun) marked = make_case (cases, "cpu");
  g_autoptr (TsTrainer) trainer = make_trainer (marked, false);
  g_autoptr (TsCheckpoint) first = ts_run_dup_checkpoint_before (marked, 1);
  g_autoptr (TsCheckpoint) unmarked = ts_checkpoint_new (first->position, first->variables);
  TsRun *run = make_case (cases, "cpu");

  for (guint i = 0; i < first->names->len; i++)
    if (!g_str_equal (first->names->pdata[i], TS_FAST_CONVOLUTION_KEY))
      ts_checkpoint_take_piece (unmarked, first->names->pdata[i],
                                ts_piece_ref (first->pieces->pdata[i]));
  ts_run_add_checkpoint (run, unmarked);
  return run;
}

/* Whether the step's first convolution is, bit for bit, the one of a plain scope. */
static bool
convolves_directly (TsRun *run, int64_t number)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);
  g_autoptr (TsStep) step = ts_trainer_inspect (trainer, number, 0, NULL, NULL);
  TsTensor *sums = ts_conv2d (
      s, ts_tensor_map_lookup (step->tensors, "x"), ts_tensor_map_lookup (step->tensors, "k1"),
      ts_tensor_map_lookup (step->tensors, "b"), (TsSlide){ .padding = TS_INTS (1) }, 1);

  g_assert_false (step->approximate);
  return have_same_bits (
      ts_tensor_map_lookup (step->tensors, "low"),
      ts_max_pool2d (s, ts_relu (s, sums), TS_INTS (2), (TsSlide){ 0 }, false, NULL));
}

static void
test_run_keeps_its_arithmetic (void)
{
  for (int marked = 0; marked < 2; marked++) {
    g_autoptr (TsRun) run = marked ? make_case (cases, "cpu") : make_unmarked ();
    g_autoptr (TsTrainer) trainer = make_trainer (run, false);

    train_until (trainer, 2);
    g_assert_true (ts_trainer_checkpoint (trainer, NULL, NULL));

    g_autoptr (TsRun) branch = ts_run_new_branch (run, "branch", 3, NULL);
    g_assert_cmpint (convolves_directly (run, 1), ==, !marked);
    g_assert_cmpint (convolves_directly (branch, 3), ==, !marked);
  }
}

static size_t
measure_heap (void)
{
  struct mallinfo2 info = mallinfo2 ();

  return info.uordblks + info.hblkhd;
}

/* A batch's tensors have 8 MiB each, and those of the epoch's last one 5 MiB. */
static void
test_short_batch_takes_no_memory (void)
{
  g_autoptr (TsRun) run = make_run (PRELUDE "w = weight(65536)\n"
                                            "def forward(x):\n"
                                            "    return tanh(x * w)\n",
                                    make_data ("randn(116, 1)", "zeros(116)", 0), "batch=32");
  g_autoptr (TsTrainer) trainer = make_trainer (run, false);

  train_until (trainer, 3);

  size_t before = measure_heap ();
  train_until (trainer, 9);
  g_assert_cmpuint (measure_heap (), <, before + (5 << 20));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/fusion/short-batch", test_short_batch_takes_no_memory);
  for (const Case *c = cases; c < cases + G_N_ELEMENTS (cases); c++) {
    g_autofree char *path = g_strconcat ("/fusion/same-bits/", c->name, NULL);

    g_test_add_data_func (path, c, test_same_bits);
  }
  g_test_add_func ("/fusion/same-bits/vulkan", test_same_bits_on_vulkan);
  g_test_add_func ("/fusion/arithmetic", test_run_keeps_its_arithmetic);
  return g_test_run ();
}
