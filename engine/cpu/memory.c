#include "cpu/cpu.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#define CACHE_LIMIT ((size_t) 1 << 30)
#define LARGEST_CACHED ((size_t) 256 << 20)
#define HUGE_PAGE ((size_t) 2 << 20)
#define ARENA_SIZE ((size_t) 32 << 20)
#define SMALLEST_BORROWER 16384
#define N_CLASSES 256
#define RESERVE                                                                                    \
  ((int64_t) 256 << 20) /* for all that cannot fail, and for the rest of the desktop */
#define LEAST_CREDIT ((int64_t) 1 << 20)

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SANITIZED 1
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) && !defined(SANITIZED)
#define SANITIZED 1
#endif
#ifndef SANITIZED
#define SANITIZED 0
#endif

typedef struct FreeBlock {
  struct FreeBlock *next;
  size_t size;
} FreeBlock;

static GMutex lock;
static FreeBlock *free_blocks[N_CLASSES]; /* the warmest is first */
static size_t cached_bytes;
static char *arena;
static size_t arena_used;
static int64_t credit = RESERVE / 4; /* what may be claimed before the room is measured again */
static _Thread_local bool is_borrowing;
static TsDevice *device;

void
ts_cpu_start_memory (TsDevice *cpu)
{
  device = cpu;
  device->info.memory = ts_cpu_measure_room ().total;
}

/* Four classes to each power of two. A sanitizer must see every block as it is. */
static int
round_to_class (size_t *size)
{
  if (SANITIZED || *size > LARGEST_CACHED)
    return -1;

  int shift = (int) g_bit_storage (MAX (*size, 256) - 1) - 3;
  size_t steps = ((MAX (*size, 256) - 1) >> shift) + 1;

  *size = steps << shift;
  return shift * 4 + (int) steps - 5;
}

/* The first blocks that are too small for huge pages of their own share some, and are never given
 * back. A small network's step then neither waits for page tables nor crowds a part of the cache.
 */
static void *
carve (size_t size)
{
  if (!arena && (arena = aligned_alloc (HUGE_PAGE, ARENA_SIZE)))
    madvise (arena, ARENA_SIZE, MADV_HUGEPAGE);
  if (!arena || size >= HUGE_PAGE || arena_used + size > ARENA_SIZE)
    return NULL;

  void *block = arena + arena_used;
  arena_used += (size + 63) / 64 * 64;
  return block;
}

static bool
is_carved (const void *block)
{
  return arena && (uintptr_t) block - (uintptr_t) arena < ARENA_SIZE;
}

static void
empty_cache (void)
{
  for (int i = 0; i < N_CLASSES; i++)
    for (FreeBlock **link = &free_blocks[i], *block; (block = *link);) {
      if (is_carved (block)) {
        link = &block->next;
      } else {
        *link = block->next;
        cached_bytes -= block->size;
        free (block);
      }
    }
}

static bool
refuse (size_t size, GError **error)
{
  g_autofree char *amount = g_format_size_full (size, G_FORMAT_SIZE_IEC_UNITS);

  g_set_error (error, TS_ERROR, TS_ERROR_MEMORY, "there is not enough memory for %s", amount);
  return false;
}

bool
ts_cpu_claim (size_t size, GError **error)
{
  int64_t total = (int64_t) device->info.memory, reserve = MIN (RESERVE, total / 8);

  if (size > (size_t) total)
    return refuse (size, error);
  if (__atomic_sub_fetch (&credit, (int64_t) size, __ATOMIC_RELAXED) >= 0)
    return true;

  int64_t left = ts_cpu_measure_room ().left;
  if (left - (int64_t) size < reserve) {
    g_mutex_lock (&lock);
    empty_cache ();
    g_mutex_unlock (&lock);
    malloc_trim (0);
    left = ts_cpu_measure_room ().left;
  }

  /* After a refusal, half the reserve serves to look at what is there, and to save it. */
  int64_t spare = left - (int64_t) size - reserve;
  __atomic_store_n (&credit,
                    CLAMP (spare >= 0 ? spare / 2 : left - reserve / 2, LEAST_CREDIT, RESERVE),
                    __ATOMIC_RELAXED);
  return spare >= 0 || refuse (size, error);
}

void
ts_cpu_set_borrowing (bool borrows)
{
  is_borrowing = borrows;
}

static void *
take_cached (int class, size_t *size)
{
  int last = is_borrowing && *size >= SMALLEST_BORROWER ? N_CLASSES - 1 : class;

  for (; class >= 0 && class <= last; class ++) {
    FreeBlock *block = free_blocks[class];

    if (block) {
      free_blocks[class] = block->next;
      cached_bytes -= *size = block->size;
      return block;
    }
  }
  return NULL;
}

void *
ts_cpu_allocate (size_t *size, GError **error)
{
  int class = round_to_class (size);

  g_mutex_lock (&lock);
  void *block = take_cached (class, size);
  if (!block) {
    device->counters.allocations++;
    if (cached_bytes + *size > CACHE_LIMIT)
      empty_cache ();
    block = class >= 0 ? carve (*size) : NULL;
  }
  g_mutex_unlock (&lock);
  if (block)
    return block;

  if (!ts_cpu_claim (*size, error))
    return NULL;
  if (posix_memalign (&block, *size >= HUGE_PAGE ? HUGE_PAGE : 64, *size) != 0) {
    refuse (*size, error);
    return NULL;
  }
  if (*size >= HUGE_PAGE)
    madvise (block, *size / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
  return block;
}

void
ts_cpu_free (void *block, size_t size)
{
  int class = round_to_class (&size);

  g_mutex_lock (&lock);
  if (block && class >= 0 && (cached_bytes + size <= CACHE_LIMIT || is_carved (block))) {
    *(FreeBlock *) block = (FreeBlock){ free_blocks[class], size };
    free_blocks[class] = g_steal_pointer (&block);
    cached_bytes += size;
  }
  g_mutex_unlock (&lock);
  free (block);
}

void *
ts_cpu_buffer_allocate (TsCpuBuffer *buffer, double count, size_t size, GError **error)
{
  buffer->size = (size_t) CLAMP (count * (double) size, 1, 0x1p62);
  buffer->data = ts_cpu_allocate (&buffer->size, error);
  return buffer->data;
}

void
ts_cpu_buffer_clear (TsCpuBuffer *buffer)
{
  if (buffer->data)
    ts_cpu_free (buffer->data, buffer->size);
}
