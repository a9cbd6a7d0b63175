#include "cpu/team.h"

#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Longer than most gaps between a step's kernels, and far shorter than a turn on a core. */
#define SPIN_MICROSECONDS 300

enum { IDLE, OFFERED, WORKING, DISMISSED, HAS_SLEEPER = 4 };

typedef struct {
  _Atomic unsigned state;
  TsMemberFunc func;
  void *data;
  int index;
  GThread *thread;
} __attribute__ ((aligned (128))) Helper;

static _Thread_local bool is_running;

static void
set_state (Helper *helper, unsigned state)
{
  if (atomic_exchange (&helper->state, state) & HAS_SLEEPER)
    syscall (SYS_futex, &helper->state, FUTEX_WAKE_PRIVATE, G_MAXINT);
}

static bool
change_state (Helper *helper, unsigned from, unsigned to)
{
  return atomic_compare_exchange_strong (&helper->state, &from, to);
}

/* Returns the state that follows. */
static unsigned
wait_while (Helper *helper, unsigned state)
{
  gint64 sleeps_at = g_get_monotonic_time () + SPIN_MICROSECONDS;
  unsigned now;

  while ((now = helper->state & ~HAS_SLEEPER) == state)
    if (g_get_monotonic_time () > sleeps_at) {
      change_state (helper, state, state | HAS_SLEEPER);
      syscall (SYS_futex, &helper->state, FUTEX_WAIT_PRIVATE, state | HAS_SLEEPER, NULL);
    } else if (state == IDLE) {
      sched_yield (); /* its leader may be waiting for this very core */
    }
  return now;
}

static gpointer
help (gpointer data)
{
  Helper *self = data;

  is_running = true;
  while (wait_while (self, IDLE) != DISMISSED)
    if (change_state (self, OFFERED, WORKING)) {
      self->func (self->data, self->index);
      set_state (self, IDLE);
    }
  return NULL;
}

static void
dismiss (gpointer data)
{
  Helper *helper = data;

  set_state (helper, DISMISSED);
  if (helper->thread)
    g_thread_join (helper->thread);
  g_aligned_free (helper);
}

/* A helper whose thread could not start never takes an offer, which does no harm. */
static Helper **
get_helpers (int count)
{
  static GPrivate key = G_PRIVATE_INIT ((GDestroyNotify) g_ptr_array_unref);
  GPtrArray *team = g_private_get (&key);

  if (!team)
    g_private_set (&key, team = g_ptr_array_new_with_free_func (dismiss));
  while ((int) team->len < count) {
    Helper *helper = g_aligned_alloc0 (1, sizeof (Helper), _Alignof(Helper));

    g_ptr_array_add (team, helper);
    helper->index = (int) team->len;
    helper->thread = g_thread_try_new ("helper", help, helper, NULL);
  }
  return (Helper **) team->pdata;
}

void
ts_team_run (int count, TsMemberFunc func, void *data)
{
  Helper **helpers = get_helpers (count - 1);

  for (int i = 0; i < count - 1; i++) {
    helpers[i]->func = func;
    helpers[i]->data = data;
    set_state (helpers[i], OFFERED);
  }
  is_running = true;
  func (data, 0);
  is_running = false;
  for (int i = 0; i < count - 1; i++)
    if (!change_state (helpers[i], OFFERED, IDLE))
      wait_while (helpers[i], WORKING);
}

bool
ts_team_is_running (void)
{
  return is_running;
}
