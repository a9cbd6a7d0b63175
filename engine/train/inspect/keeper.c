#include "train/inspect/keeper.h"

#include "ops/ops.h"
#include "train/data/survey.h"
#include "train/inspect/outline.h"

#define ALWAYS_KEPT 16384 /* bytes */
#define GLIMPSE_SIDE 64

/* A view, as it was when it was copied. */
typedef struct {
  TsTensor *live;
  uint64_t version;
} Seen;

static guint
hash_seen (gconstpointer seen)
{
  const TsTensor *live = ((const Seen *) seen)->live;

  return g_direct_hash (live->storage) ^ (guint) live->offset;
}

static gboolean
equal_seen (gconstpointer left, gconstpointer right)
{
  const TsTensor *a = ((const Seen *) left)->live, *b = ((const Seen *) right)->live;

  return ((const Seen *) left)->version == ((const Seen *) right)->version
         && a->storage == b->storage && a->offset == b->offset && a->dtype == b->dtype
         && ts_ints_equal (ts_tensor_get_shape (a), ts_tensor_get_shape (b))
         && memcmp (a->strides, b->strides, a->rank * sizeof *a->strides) == 0;
}

static void
free_seen (gpointer seen)
{
  ts_tensor_unref (((Seen *) seen)->live);
  g_free (seen);
}

TsKeeper
ts_keeper_make (TsScope *s, int64_t room)
{
  return (TsKeeper){ s, room,
                     g_hash_table_new_full (hash_seen, equal_seen, free_seen,
                                            (GDestroyNotify) ts_tensor_unref) };
}

void
ts_keeper_clear (TsKeeper *keeper)
{
  g_clear_pointer (&keeper->copies, g_hash_table_unref);
}

bool
ts_keeper_claim (TsKeeper *keeper, int64_t bytes, bool insists)
{
  if (bytes > keeper->room && bytes > ALWAYS_KEPT && !insists)
    return false;
  keeper->room -= MIN (bytes, keeper->room);
  return true;
}

TsTensor *
ts_dup_or_outline (TsScope *s, TsTensor *live, bool keeps)
{
  GError *error = NULL;

  if (!live || ts_scope_failed (s))
    return NULL;
  if (!keeps)
    return ts_outline_new (live->dtype, ts_tensor_get_shape (live), NULL);
  return ts_tensor_dup_to_host (live, &error) ?: ts_scope_take_error (s, error);
}

/* Evenly spaced cells of the first matrix that has more than one row. */
static TsTensor *
dup_glimpse (TsTensor *tensor)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);

  ts_scope_set_flags (s, TS_SCOPE_NO_GRAD);
  while (tensor && tensor->rank > 2 && tensor->shape[tensor->rank - 1] == 1)
    tensor = ts_select (s, tensor, -1, 0);
  while (tensor && tensor->rank > 2)
    tensor = ts_select (s, tensor, tensor->shape[tensor->rank - 1] <= 7 ? -1 : 0, 0);
  for (int axis = 0; tensor && axis < tensor->rank; axis++)
    tensor = ts_slice (s, tensor, axis, 0, tensor->shape[axis],
                       (tensor->shape[axis] - 1) / GLIMPSE_SIDE + 1);
  return ts_scope_check (s, NULL) ? ts_tensor_dup_to_host (tensor, NULL) : NULL;
}

TsTensor *
ts_keeper_dup (TsKeeper *keeper, TsTensor *live, bool insists, bool wants_glimpse)
{
  Seen seen = { live, ts_tensor_get_version (live) };
  TsTensor *copy = g_hash_table_lookup (keeper->copies, &seen);

  if (copy)
    return ts_tensor_ref (copy);
  if (!ts_keeper_claim (keeper, ts_tensor_count_bytes (live), insists)) {
    g_autoptr (TsTensor) glimpse = wants_glimpse ? dup_glimpse (live) : NULL;

    return ts_outline_new (live->dtype, ts_tensor_get_shape (live), glimpse);
  }
  if ((copy = ts_dup_or_outline (keeper->s, live, true))) {
    ts_tensor_ref (live);
    g_hash_table_insert (keeper->copies, g_memdup2 (&seen, sizeof seen), ts_tensor_ref (copy));
  }
  return copy;
}
