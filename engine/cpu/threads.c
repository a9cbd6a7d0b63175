/* Sharing tasks among threads. Each thread starts on a stretch of its own, which is likely still in
 * its cache from the command before, and then helps the others. */
#include "cpu/cpu.h"
#include "cpu/team.h"

#include <omp.h>

/* Below this many elements, waking a second thread costs more than it saves. */
#define PARALLEL_COST 24000
#define MOST_AT_ONCE (1 << 22) /* elements between two looks at the cancellable */

struct TsStretch {
  int64_t next, end;
} __attribute__ ((aligned (128)));

int
ts_cpu_count_workers (int64_t count, int64_t cost)
{
  if (cost < PARALLEL_COST || ts_team_is_running () || omp_in_parallel ())
    return 1;
  return (int) CLAMP (count, 1, omp_get_max_threads ());
}

bool
ts_cpu_take_task (TsCpuWorker *worker, int64_t *task)
{
  if (worker->cancellable && g_cancellable_is_cancelled (worker->cancellable))
    return false;
  for (; worker->n_emptied < worker->count; worker->n_emptied++) {
    TsStretch *stretch = &worker->stretches[(worker->index + worker->n_emptied) % worker->count];

    *task = __atomic_fetch_add (&stretch->next, 1, __ATOMIC_RELAXED);
    if (*task < stretch->end)
      return true;
  }
  return false;
}

typedef struct {
  TsWorkFunc work;
  void *data;
  TsCpuWorker first;
} Sharing;

static void
work_as_member (void *data, int index)
{
  const Sharing *sharing = data;
  TsCpuWorker worker = sharing->first;
  GCancellable *before = ts_interrupt_set (worker.cancellable);

  worker.index = index;
  sharing->work (sharing->data, &worker);
  ts_interrupt_set (before);
}

void
ts_cpu_share (int64_t count, int64_t cost, TsWorkFunc work, void *data)
{
  int n = ts_cpu_count_workers (count, cost);
  TsStretch stretches[n];
  Sharing sharing = { work, data, { stretches, n, .cancellable = ts_interrupt_get () } };

  for (int i = 0; i < n; i++)
    stretches[i] = (TsStretch){ count * i / n, count * (i + 1) / n };
  if (n == 1)
    work (data, &sharing.first);
  else
    ts_team_run (n, work_as_member, &sharing);
}

typedef struct {
  TsTaskFunc run;
  void *data;
  int64_t count, at_once;
} Loop;

static void
run_loop (void *data, TsCpuWorker *worker)
{
  const Loop *loop = data;

  for (int64_t batch; ts_cpu_take_task (worker, &batch);)
    for (int64_t i = batch * loop->at_once; i < MIN ((batch + 1) * loop->at_once, loop->count); i++)
      loop->run (loop->data, i);
}

void
ts_cpu_run (int64_t count, int64_t cost, TsTaskFunc run, void *data)
{
  Loop loop = { run, data, count, 1 + count / 32 / ts_cpu_count_workers (count, cost) };

  if (cost > MOST_AT_ONCE)
    loop.at_once = MIN (loop.at_once, 1 + count / (cost / MOST_AT_ONCE));
  ts_cpu_share (ts_ceil_div (count, loop.at_once), cost, run_loop, &loop);
}
