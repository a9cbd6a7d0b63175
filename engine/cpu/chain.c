#include "cpu/chain.h"

#include "core/tensor-private.h"

#include <string.h>

#define MOST_LINKS 8
#define SLICE 32768          /* bytes of the largest tensor in a slice, where there is a choice */
#define LARGEST_SLICE 262144 /* more would not stay in the cache */
#define FEWEST_SLICES 4

struct TsChain {
  int first, count;  /* links are used in a ring, since they cannot be moved */
  int64_t n_units;   /* divides the items of every link */
  int64_t largest;   /* bytes of a tensor that is cut */
  int64_t per_slice; /* units */
  bool is_running, was_led;
  GError *error;
  TsCpuBuffer memory; /* of the chain itself */
  TsChainLink links[MOST_LINKS + 1];
};

static _Thread_local TsChain *current;
static uint64_t n_fused;

uint64_t
ts_chain_count_fused (void)
{
  return __atomic_load_n (&n_fused, __ATOMIC_RELAXED);
}

static TsChainLink *
get_link (const TsChain *chain, int index)
{
  return (TsChainLink *) &chain->links[(chain->first + index) % (MOST_LINKS + 1)];
}

static bool
has_leader (const TsChain *chain)
{
  return get_link (chain, 0)->kind <= TS_CHAIN_LINK_CONVOLVE;
}

static int64_t
find_common_divisor (int64_t a, int64_t b)
{
  return b == 0 ? a : find_common_divisor (b, a % b);
}

/* Whether the link shares memory with the chain, and only ever slice by slice if it is written. */
static bool
meets_in_slices (const TsChain *chain, const TsChainLink *link)
{
  bool meets = false;

  for (int i = 0; i < chain->count; i++) {
    const TsChainLink *held = get_link (chain, i);

    for (const TsUse *a = held->uses; a < held->uses + held->n_uses; a++)
      for (const TsUse *b = link->uses; b < link->uses + link->n_uses; b++) {
        if (a->storage != b->storage)
          continue;

        bool alike = a->is_cut && b->is_cut && a->start == b->start && a->size == b->size;
        /* A sum reads rows some time after their slice. */
        if ((!alike && (a->is_written || b->is_written))
            || (held->kind == TS_CHAIN_LINK_REDUCE && b->is_written))
          return false;
        meets |= alike;
      }
  }
  return meets;
}

static int64_t
find_largest (const TsChainLink *link, int64_t largest)
{
  for (const TsUse *use = link->uses; use < link->uses + link->n_uses; use++)
    largest = use->is_cut ? MAX (largest, use->size) : largest;
  return largest;
}

static bool
can_join (const TsChain *chain, const TsChainLink *link)
{
  int64_t n_units = find_common_divisor (chain->n_units, link->n_items);

  return chain->count < MOST_LINKS && link->kind > TS_CHAIN_LINK_CONVOLVE
         && n_units >= FEWEST_SLICES
         && find_largest (link, chain->largest) / n_units <= LARGEST_SLICE
         && (!has_leader (chain) || n_units == chain->n_units) && meets_in_slices (chain, link);
}

bool
ts_chain_hold (TsChainLinkKind kind, const TsKernels *kernels, const void *command)
{
  TsChain *chain = current;

  if (!chain || chain->error)
    return false;

  TsChainLink *link = get_link (chain, chain->count);
  bool suits = ts_chain_link_init (link, kind, kernels, command);

  if (!suits || !can_join (chain, link))
    ts_chain_run ();
  if (!suits || chain->error)
    return false;
  for (int i = 0; i < link->n_uses; i++)
    ts_storage_hold (link->uses[i].storage);
  chain->n_units = find_common_divisor (chain->n_units, link->n_items);
  chain->largest = find_largest (link, chain->largest);
  chain->count++;
  return true;
}

const TsChain *
ts_chain_lead (void)
{
  TsChain *chain = current;

  if (!chain || !chain->is_running || chain->count < 2)
    return NULL;
  chain->was_led = true;
  return chain;
}

void
ts_chain_follow (const TsChain *chain, int64_t first, int64_t n)
{
  for (int64_t at = first; chain && at < first + n; at += chain->per_slice)
    for (int i = has_leader (chain); i < chain->count; i++) {
      const TsChainLink *link = get_link (chain, i);
      int64_t unit = link->n_items / chain->n_units;

      ts_chain_link_run_part (link, at * unit, MIN (chain->per_slice, first + n - at) * unit);
    }
}

static bool
is_first_use (const TsChain *chain, const TsUse *use)
{
  for (int i = 0;; i++) {
    const TsChainLink *link = get_link (chain, i);

    for (const TsUse *other = link->uses; other < link->uses + link->n_uses; other++)
      if (other->storage == use->storage)
        return other == use;
  }
}

int
ts_chain_list_needs (const TsChain *chain, TsChainNeed *needs, int most)
{
  int n = 0;

  for (int i = 1; chain && i < chain->count; i++) {
    const TsChainLink *link = get_link (chain, i);

    for (const TsUse *use = link->uses; use < link->uses + link->n_uses && n < most; use++)
      if (use->is_cut && use->size * 16 >= chain->largest && is_first_use (chain, use))
        needs[n++] =
            (TsChainNeed){ (char *) use->storage->data + use->start, use->size / chain->n_units };
  }
  return n;
}

static void
run_slice (void *data, int64_t slice)
{
  const TsChain *chain = data;
  int64_t first = slice * chain->per_slice;

  ts_chain_follow (chain, first, MIN (chain->per_slice, chain->n_units - first));
}

static void
run_links (TsChain *chain)
{
  __atomic_add_fetch (&n_fused, chain->count, __ATOMIC_RELAXED);
  chain->was_led = false;
  chain->per_slice = MAX (1, SLICE / (chain->largest / chain->n_units));
  for (int i = 0; i < chain->count; i++)
    if (!ts_chain_link_begin_parts (get_link (chain, i), &chain->error))
      return;
  if (has_leader (chain) && !ts_chain_link_run (get_link (chain, 0), &chain->error))
    return;
  if (!chain->was_led)
    ts_cpu_run (ts_ceil_div (chain->n_units, chain->per_slice), chain->largest, run_slice, chain);
  for (int i = 0; i < chain->count; i++)
    ts_chain_link_end_parts (get_link (chain, i));
}

void
ts_chain_run (void)
{
  TsChain *chain = current;

  if (!chain || chain->count == 0 || chain->is_running)
    return;

  /* The commands were reported as done, and some of them write in place. */
  GCancellable *cancellable = ts_interrupt_set (NULL);

  chain->is_running = true;
  if (chain->count == 1)
    ts_chain_link_run (get_link (chain, 0), &chain->error);
  else
    run_links (chain);
  for (int i = 0; i < chain->count; i++) {
    TsChainLink *link = get_link (chain, i);

    ts_cpu_buffer_clear (&link->pieces);
    for (int k = 0; k < link->n_uses; k++)
      ts_storage_let_go (link->uses[k].storage);
  }
  chain->first = (chain->first + chain->count) % (MOST_LINKS + 1);
  chain->count = 0;
  chain->n_units = chain->largest = 0;
  chain->is_running = false;
  ts_interrupt_set (cancellable);
}

bool
ts_chain_check (GError **error)
{
  if (!current || !current->error)
    return true;
  g_propagate_error (error, g_steal_pointer (&current->error));
  return false;
}

void
ts_chain_open (void)
{
  TsCpuBuffer memory;

  /* Without memory for a chain, commands just run at once. */
  if (!current && (current = ts_cpu_buffer_allocate (&memory, 1, sizeof (TsChain), NULL))) {
    memset (current, 0, offsetof (TsChain, links));
    current->memory = memory;
  }
}

bool
ts_chain_close (GError **error)
{
  ts_chain_run ();

  bool ok = ts_chain_check (error);
  if (current) {
    TsCpuBuffer memory = current->memory;

    current = NULL;
    ts_cpu_buffer_clear (&memory);
  }
  return ok;
}
