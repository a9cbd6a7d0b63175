/* What long loops cost: the graph that they leave, their gradients, and running out of memory. */
#include "core/backend.h"
#include "ops/check.h"

#include <sys/resource.h>
#include <unistd.h>

#define MIB ((int64_t) 1 << 20)

static const TsBackend *real_backend;
static int64_t live_bytes, most_bytes, mapped_elements;

static bool
count_allocation (TsDevice *device, TsStorage *storage, GError **error)
{
  if (!real_backend->allocate (device, storage, error))
    return false;
  live_bytes += (int64_t) storage->size;
  most_bytes = MAX (most_bytes, live_bytes);
  return true;
}

static void
count_free (TsDevice *device, TsStorage *storage)
{
  live_bytes -= (int64_t) storage->size;
  real_backend->free (device, storage);
}

static bool
count_map (TsDevice *device, const TsMapCommand *command, GError **error)
{
  mapped_elements += command->count;
  return real_backend->map (device, command, error);
}

typedef struct {
  TsScope *s;
  TsScript *script;
  int notices;
} Console;

static void
count_notice (TsMessageKind kind, const char *text, gpointer console)
{
  ((Console *) console)->notices++;
}

static void
open_console (Console *c, gconstpointer data)
{
  c->s = ts_scope_new (NULL);
  c->script = ts_script_new (c->s, 0);
  ts_scope_set_flags (c->s, TS_SCOPE_TRACE);
  ts_scope_set_backward_flags (c->s, TS_BACKWARD_KEEP_GRADS);
  ts_scope_set_listener (c->s, count_notice, c);
  most_bytes = 0;
}

static void
close_console (Console *c, gconstpointer data)
{
  ts_script_free (c->script);
  ts_scope_free (c->s);
  g_assert_cmpint (live_bytes, ==, 0);
}

/* Gives the command's value, if that is an integer or a bool. */
static int64_t
type (Console *c, const char *text)
{
  ts_scope_begin_command (c->s);

  g_autoptr (TsValue) value = run_text (c->script, text);
  return value && value->kind != TS_VALUE_NONE ? value->integer : 0;
}

static int
measure_depth (Console *c, const char *name)
{
  TsNode *node = ts_tensor_get_node (ts_script_get_global (c->script, name)->tensor);
  int depth = 0;

  for (; node; depth++)
    node = ts_node_get_n_inputs (node) ? ts_node_get_parent (node, 0) : NULL;
  return depth;
}

/* Each would hold at least 800 MiB. */
static void
test_loops_are_bounded (Console *c, gconstpointer loop)
{
  type (c, "x = ones(2 ** 20); w = param(x); total = 0; kept = []\n"
           "plain = (x * 2).exp().neg()\nshort = x\nfor i in range(5): short = short * 2");

  int plain = measure_depth (c, "plain"), short_loop = measure_depth (c, "short");
  g_assert_cmpint (plain, >=, 3);
  g_assert_cmpint (short_loop, >=, 5);
  g_assert_cmpint (c->notices, ==, 0);
  g_assert_true (type (c, loop));
  g_assert_cmpint (most_bytes, <, 400 * MIB);
  g_assert_cmpint (c->notices, ==, 1);
  g_assert_cmpint (measure_depth (c, "plain"), ==, plain);
  g_assert_cmpint (measure_depth (c, "short"), ==, short_loop);
}

static void
test_small_turns_are_bounded (Console *c, gconstpointer data)
{
  g_assert_cmpint (type (c, "x = zeros(1)\nfor i in range(30000): x = x + 1\nint(x)"), ==, 30000);
  g_assert_cmpint (measure_depth (c, "x"), ==, 10000);
}

static void
test_gradients_lose_nothing (Console *c, gconstpointer data)
{
  g_assert_cmpint (type (c, "w = param(ones(1)); y = w; x = zeros(1)\n"
                            "for i in range(12000): x = x + 1; y = y + w * (x > 0)\n"
                            "y.backward(); int(w.grad)"),
                   ==, 12001);
}

static void
test_loops_over_elements (Console *c, gconstpointer body)
{
  int64_t work[2];

  for (int i = 0; i < 2; i++) {
    int64_t n = 500 << i;
    g_autofree char *text = g_strdup_printf (
        "n = %d; w = param(ones(n, 2)); x = zeros(n, 2); t = zeros(2, n).T.clone(); total = 0\n"
        "for i in range(n): %s\nloss = x.sum() + t.sum() + total",
        (int) n, (const char *) body);

    ts_scope_set_backward_flags (c->s, 0);
    type (c, text);
    mapped_elements = 0;
    g_assert_true (type (c, "loss.backward(); (w.grad == 3).all().item()"));
    work[i] = mapped_elements;
  }
  g_assert_cmpint (work[1], <=, work[0] * 21 / 10);
}

static void
test_kept_gradients_are_bounded (Console *c, gconstpointer data)
{
  type (c, "w = param(ones(300)); x = zeros(300, 1000)\nfor i in range(300): x[i] = w[i]");
  g_assert_true (type (c, "x.sum().backward(); (w.grad == 1000).all().item()"));
  g_assert_cmpint (most_bytes, <, 100 * MIB);
}

/* In a process of its own, with 600 MiB of addresses to spare. */
static void
test_exhaustion (Console *c, gconstpointer loop)
{
  g_autofree char *sizes = NULL;
  g_autoptr (GError) error = NULL;

#ifdef __SANITIZE_ADDRESS__
  g_test_skip ("the sanitizer reserves its addresses at the start");
  return;
#endif
  if (!g_test_subprocess ()) {
    g_test_trap_subprocess (NULL, 0, 0);
    g_test_trap_assert_passed ();
    return;
  }
  type (c, "x = ones(2 ** 20) * 2");
  g_assert_true (g_file_get_contents ("/proc/self/statm", &sizes, NULL, NULL));

  rlim_t limit = g_ascii_strtoull (sizes, NULL, 10) * sysconf (_SC_PAGESIZE) + 600 * MIB;
  g_assert_cmpint (setrlimit (RLIMIT_AS, &(struct rlimit){ limit, limit }), ==, 0);
  for (int i = 0; i < 2; i++) {
    g_assert_null (ts_script_run (c->script, "case", loop, &error));
    g_assert_error (error, TS_ERROR, TS_ERROR_MEMORY);
    g_clear_error (&error);
    g_assert_cmpint (type (c, "x = None; int(ones(2 ** 24).sum())"), ==, 1 << 24);
  }
}

#define ADD(path, function, data)                                                                  \
  g_test_add (path, Console, data, open_console, function, close_console)

int
main (int argc, char **argv)
{
  TsDevice *cpu = ts_device_get_cpu ();
  TsBackend counting = *(real_backend = cpu->backend);

  counting.allocate = count_allocation;
  counting.free = count_free;
  counting.map = count_map;
  cpu->backend = &counting;
  g_test_init (&argc, &argv, NULL);
  ADD ("/memory/loops/chain", test_loops_are_bounded,
       "for i in range(200): x = x + 1\nbool(x[0] == 201)");
  ADD ("/memory/loops/in-place", test_loops_are_bounded,
       "for i in range(200): x += 1\nbool(x[0] == 201)");
  ADD ("/memory/loops/total", test_loops_are_bounded,
       "for i in range(200): total = total + (x * i).mean()\nbool(total == 19900)");
  ADD ("/memory/loops/list", test_loops_are_bounded,
       "kept = [(x * i).mean() for i in range(200)]\nbool(stack(kept).sum() == 19900)");
  ADD ("/memory/loops/constants", test_loops_are_bounded,
       "for i in range(200): total = total + (x * 2).detach().mean()\nbool(total == 400)");
  ADD ("/memory/loops/behind-a-test", test_loops_are_bounded,
       "for i in range(200): total = total + ((w * 2).sum() > 0)\nbool(total == 200)");
  ADD ("/memory/loops/small-turns", test_small_turns_are_bounded, NULL);
  ADD ("/memory/loops/gradients-lose-nothing", test_gradients_lose_nothing, NULL);
  ADD ("/memory/elements/write", test_loops_over_elements, "x[i] = w[i] * 3");
  ADD ("/memory/elements/add", test_loops_over_elements, "x[i] += w[i] * 3");
  ADD ("/memory/elements/transposed", test_loops_over_elements, "t[i] = w[i] * 3");
  ADD ("/memory/elements/recurrence", test_loops_over_elements, "x[i] = x[i - 1] * 0 + w[i] * 3");
  ADD ("/memory/elements/read", test_loops_over_elements, "total = total + w[i].sum() * 3");
  ADD ("/memory/elements/read-a-column", test_loops_over_elements,
       "total = total + (w[:, 0][i] + w[:, 1][i]) * 3");
  ADD ("/memory/elements/write-and-read-flat", test_loops_over_elements,
       "x.T[0, i] = w.view(-1)[2 * i] * 3; x[:, 1][i] = w.T[1, i] * 3");
  ADD ("/memory/elements/kept-gradients", test_kept_gradients_are_bounded, NULL);
  ADD ("/memory/exhaustion/large", test_exhaustion,
       "x = param(ones(2 ** 20))\nwhile True: x = x * 1.01");
  ADD ("/memory/exhaustion/views", test_exhaustion, "x = param(ones(2, 2))\nwhile True: x = x.T");
  return g_test_run ();
}
