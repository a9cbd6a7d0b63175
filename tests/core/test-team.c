/* Sharing tasks among a thread's helpers. */
#include "cpu/cpu.h"

#include <omp.h>

#define N_TASKS 37
#define N_ROUNDS 3000

static void
count_task (void *counts, int64_t task)
{
  g_assert_cmpint (ts_cpu_count_workers (N_TASKS, G_MAXINT64), ==, 1);
  ((int *) counts)[task]++;
}

/* More helpers than cores, so that many come too late, and some are asleep. */
static gpointer
run_rounds (gpointer unused)
{
  int counts[N_TASKS] = { 0 };

  for (int round = 1; round <= N_ROUNDS; round++) {
    omp_set_num_threads (2 + round % 7);
    ts_cpu_run (N_TASKS, 1 << 20, count_task, counts);
    for (int task = 0; task < N_TASKS; task++)
      g_assert_cmpint (counts[task], ==, round);
  }
  return NULL;
}

static void
test_each_task_once (void)
{
  GThread *leaders[3];

  for (size_t i = 0; i < G_N_ELEMENTS (leaders); i++)
    leaders[i] = g_thread_new ("leader", run_rounds, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (leaders); i++)
    g_thread_join (leaders[i]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/team/each-task-once", test_each_task_once);
  return g_test_run ();
}
