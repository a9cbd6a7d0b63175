#include "array/cache.h"

#define WAIT_MICROSECONDS 20000
#define BLOCK_OVERHEAD 160 /* about what it takes to keep one */

typedef struct {
  gpointer owner;
  int64_t number;
  GBytes *bytes; /* NULL while it loads */
  GList link;    /* in `recent`, once it is loaded */
} Block;

static GMutex lock;
static GCond loaded;
static GHashTable *blocks;
static GQueue recent; /* the last to be used comes first */
static int64_t used, limit = 256 << 20;

static guint
hash_block (gconstpointer data)
{
  const Block *block = data;

  return g_direct_hash (block->owner) * 31 + g_int64_hash (&block->number);
}

static gboolean
is_same_block (gconstpointer first, gconstpointer second)
{
  const Block *a = first, *b = second;

  return a->owner == b->owner && a->number == b->number;
}

static void
drop (Block *block)
{
  if (block->bytes != NULL) {
    used -= (int64_t) g_bytes_get_size (block->bytes) + BLOCK_OVERHEAD;
    g_queue_unlink (&recent, &block->link);
    g_bytes_unref (block->bytes);
  }
  g_hash_table_remove (blocks, block);
}

static void
trim (void)
{
  while (used > limit)
    drop (g_queue_peek_tail (&recent));
}

GBytes *
ts_cache_fetch (gpointer owner, int64_t number, TsLoadBlockFunc load, GCancellable *cancellable,
                GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Block key = { owner, number }, *block;

  if (blocks == NULL)
    blocks = g_hash_table_new_full (hash_block, is_same_block, g_free, NULL);
  while ((block = g_hash_table_lookup (blocks, &key)) != NULL && block->bytes == NULL) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return NULL;
    g_cond_wait_until (&loaded, &lock, g_get_monotonic_time () + WAIT_MICROSECONDS);
  }
  if (block != NULL) {
    g_queue_unlink (&recent, &block->link);
    g_queue_push_head_link (&recent, &block->link);
    return g_bytes_ref (block->bytes);
  }

  block = g_memdup2 (&key, sizeof key);
  g_hash_table_add (blocks, block);
  g_mutex_unlock (&lock);
  GBytes *bytes = load (owner, number, cancellable, error);
  g_mutex_lock (&lock);
  g_cond_broadcast (&loaded);
  if (bytes == NULL) {
    drop (block);
    return NULL;
  }
  block->bytes = g_bytes_ref (bytes);
  block->link.data = block;
  g_queue_push_head_link (&recent, &block->link);
  used += (int64_t) g_bytes_get_size (bytes) + BLOCK_OVERHEAD;
  trim ();
  return bytes;
}

bool
ts_cache_contains (gpointer owner, int64_t number)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return blocks != NULL && g_hash_table_contains (blocks, &(Block){ owner, number });
}

void
ts_cache_forget (gpointer owner)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (GList *link = recent.head, *next; link != NULL; link = next) {
    next = link->next;
    if (((Block *) link->data)->owner == owner)
      drop (link->data);
  }
}

void
ts_block_cache_set_limit (int64_t bytes)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  limit = MAX (bytes, 0);
  trim ();
}

int64_t
ts_block_cache_get_limit (void)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return limit;
}

int64_t
ts_block_cache_get_size (void)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  return used;
}
