/* Seeded random chains of views and broadcasts, against a model that tracks where each element of
 * the result came from. */
#include "ops/check.h"

#include <string.h>

#define MAX_ELEMENTS 4096

typedef struct {
  int rank;
  int64_t shape[TS_MAX_RANK];
  int sources[MAX_ELEMENTS];
} Model;

static int64_t
count_between (const Model *m, int from, int to)
{
  int64_t count = 1;

  for (int i = from; i < to; i++)
    count *= m->shape[i];
  return count;
}

/* Rebuilds one axis from `length` of its old slices, `step` apart. */
static void
take_slices (Model *m, int axis, int64_t start, int64_t step, int64_t length)
{
  Model old = *m;
  int64_t inner = count_between (m, axis + 1, m->rank);

  m->shape[axis] = length;
  for (int64_t i = 0; i < count_between (m, 0, m->rank); i++)
    m->sources[i] =
        old.sources[(i / inner / length * old.shape[axis] + start + i / inner % length * step)
                        * inner
                    + i % inner];
}

static void
swap_with_next (Model *m, int axis)
{
  Model old = *m;
  int64_t a = m->shape[axis], b = m->shape[axis + 1], inner = count_between (m, axis + 2, m->rank);

  m->shape[axis] = b;
  m->shape[axis + 1] = a;
  for (int64_t i = 0; i < count_between (m, 0, m->rank); i++)
    m->sources[i] =
        old.sources[((i / inner / a / b * a + i / inner % a) * b + i / inner / a % b) * inner
                    + i % inner];
}

static void
resize_rank (Model *m, int axis, int change)
{
  memmove (m->shape + axis + (change > 0), m->shape + axis + (change < 0),
           (m->rank - axis) * sizeof (int64_t));
  m->rank += change;
}

static TsTensor *
take_step (TsScope *s, GRand *random, TsTensor *x, Model *m)
{
  int axis = g_rand_int_range (random, 0, m->rank), kind = g_rand_int_range (random, 0, 6);
  int64_t size = m->shape[axis], at = g_rand_int_range (random, 0, (int) size),
          step = g_rand_int_range (random, 1, 3);

  if (kind == 0 && g_rand_boolean (random)) {
    take_slices (m, axis, at, -step, at / step + 1);
    return ts_slice (s, x, axis, at, INT64_MIN, -step);
  }
  if (kind == 0) {
    take_slices (m, axis, at, step, (size - 1 - at) / step + 1);
    return ts_slice (s, x, axis, at, INT64_MAX, step);
  }
  if (kind == 1 && m->rank > 2) {
    take_slices (m, axis, at, 1, 1);
    resize_rank (m, axis, -1);
    return ts_select (s, x, axis, at - size);
  }
  if (kind == 2 && 3 * count_between (m, 0, m->rank) <= MAX_ELEMENTS && m->rank < 18) {
    resize_rank (m, axis, 1);
    m->shape[axis] = 1;
    take_slices (m, axis, 0, 0, step + 1);
    return ts_expand (s, ts_unsqueeze (s, x, axis), (TsInts){ m->shape, m->rank });
  }
  if (axis + 1 == m->rank)
    return x;
  if (kind == 3) {
    m->shape[axis] = m->shape[axis + 1];
    m->shape[axis + 1] = size;
    return ts_reshape (s, x, (TsInts){ m->shape, m->rank });
  }
  swap_with_next (m, axis);
  return ts_transpose (s, x, axis, axis + 1);
}

static void
check_chain (TsDevice *device, guint32 seed)
{
  g_autoptr (TsScope) s = ts_scope_new (device);
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (GError) error = NULL;
  g_autofree char *name = g_strdup_printf ("chain %u", seed);
  Model m = { 4, { 4, 3, 6, 5 } };
  float values[MAX_ELEMENTS], grads[360] = { 0 }, totals[MAX_ELEMENTS] = { 0 };
  TsTensor *leaf = ts_param (s, ts_iota (s, (TsInts){ m.shape, m.rank }, TS_FLOAT32)), *x = leaf;

  for (int i = 0; i < 360; i++)
    m.sources[i] = i;
  for (int i = 0; i < 12; i++)
    x = take_step (s, random, x, &m);

  TsInts shape = { m.shape, m.rank };
  int64_t count = count_between (&m, 0, m.rank), inner = count / m.shape[0];
  for (int64_t i = 0; i < count; i++) {
    values[i] = (float) (m.sources[i] * i);
    grads[m.sources[i]] += (float) i;
    totals[i % inner] += (float) m.sources[i];
  }

  TsTensor *product = ts_mul (s, x, ts_iota (s, shape, TS_FLOAT32)),
           *sums = ts_sum (s, x, TS_INTS (0), false);
  ts_backward (s, ts_sum (s, product, TS_NO_INTS, false), NULL, 0);
  ts_scope_check (s, &error);
  g_assert_no_error (error);
  assert_close (name, product,
                ts_scope_take (s, ts_tensor_new_from_data (TS_FLOAT32, shape, values, NULL)), 0);
  assert_close (name, sums,
                ts_scope_take (s, ts_tensor_new_from_data (TS_FLOAT32, ts_tensor_get_shape (sums),
                                                           totals, NULL)),
                0);
  assert_close (name, ts_tensor_get_grad (leaf),
                ts_scope_take (s, ts_tensor_new_from_data (TS_FLOAT32, ts_tensor_get_shape (leaf),
                                                           grads, NULL)),
                0);
}

static void
test_cpu (void)
{
  for (guint32 seed = 0; seed < 1000; seed++)
    check_chain (NULL, seed);
}

static void
test_vulkan (void)
{
  TsDevice *device = find_vulkan ();

  for (guint32 seed = 0; device && seed < 20; seed++)
    check_chain (device, seed);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/views/cpu", test_cpu);
  g_test_add_func ("/views/vulkan", test_vulkan);
  return g_test_run ();
}
