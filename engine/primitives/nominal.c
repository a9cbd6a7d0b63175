#include "primitives/nominal.h"

#include "core/family.h"
#include "primitives/primitives.h"

#include <string.h>

static void
add_member (TsTensor *x)
{
  g_rec_mutex_lock (&ts_family_lock);
  g_hash_table_add (x->storage->nominal->family->members, x);
  x->is_in_family = true;
  g_rec_mutex_unlock (&ts_family_lock);
}

static void
describe (TsTensor *x, int64_t offset, const int64_t *strides, TsFamily *family)
{
  TsNominal *nominal = x->storage->nominal = g_new (TsNominal, 1);

  *nominal = (TsNominal){ *x, *x, family };
  nominal->wanted.offset = offset;
  memcpy (nominal->wanted.strides, strides, x->rank * sizeof *strides);
  add_member (x);
}

void
ts_nominal_declare (TsTensor *x, const int *order)
{
  int64_t strides[TS_MAX_RANK], count = 1;
  bool differs = false;

  for (int i = x->rank - 1; i >= 0; count *= x->shape[order[i--]]) {
    strides[order[i]] = count;
    differs |= x->shape[order[i]] > 1 && x->strides[order[i]] != count;
  }
  if (!differs || count == 0 || ts_dtype_is_complex (x->dtype))
    return;

  TsFamily *family = g_atomic_rc_box_new (TsFamily);
  *family = (TsFamily){ g_hash_table_new (NULL, NULL), count };
  g_clear_pointer (&x->base, ts_tensor_unref);
  describe (x, 0, strides, family);
}

static bool
take_nominal_strides (TsTensor *x)
{
  return ts_tensor_restride (x, &x->storage->nominal->actual, &x->storage->nominal->wanted);
}

TsTensor
ts_nominal_get (const TsTensor *x)
{
  TsTensor twin = *x;

  if (x->storage->nominal)
    take_nominal_strides (&twin);
  return twin;
}

bool
ts_nominal_join (TsTensor *view)
{
  TsTensor twin = *view;

  if (!take_nominal_strides (&twin))
    return false;
  add_member (view);
  return true;
}

void
ts_nominal_stand_in (TsScope *s, TsTensor *copy, TsTensor *x, const int64_t *strides)
{
  describe (copy, ts_nominal_get (x).offset, strides,
            g_atomic_rc_box_acquire (x->storage->nominal->family));
  x->storage->nominal->family->may_be_spread = true;
  if (ts_is_recording (s)) {
    copy->base = ts_tensor_ref (x->base ?: x);
    copy->base_history = copy->base->history;
  }
}

static TsTensor *
view_as (TsScope *s, TsTensor *x, const TsTensor *geometry)
{
  TsTensor *view = ts_prim_alias (s, x);

  if (view) {
    view->rank = geometry->rank;
    view->offset = geometry->offset;
    memcpy (view->shape, geometry->shape, sizeof view->shape);
    memcpy (view->strides, geometry->strides, sizeof view->strides);
  }
  return view;
}

void
ts_nominal_realize (TsScope *s, TsTensor *x, bool always)
{
  if (!x->storage->nominal || !ts_nominal_join (x)
      || !(always || x->storage->nominal->family->may_be_spread))
    return;

  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&ts_family_lock);
  g_autoptr (GHashTable) blocks = g_hash_table_new (NULL, NULL); /* to a member in each */
  TsFamily *family = x->storage->nominal->family;
  g_autoptr (GList) members = g_hash_table_get_keys (family->members);

  (void) locker;
  for (GList *item = members; item; item = item->next)
    g_hash_table_insert (blocks, ((TsTensor *) item->data)->storage, item->data);
  family->may_be_spread = g_hash_table_size (blocks) > 1;
  if (!family->may_be_spread && !always)
    return;

  TsTensor *block = ts_prim_new (s, x->storage->device, x->dtype, TS_INTS (family->count), NULL);
  g_autoptr (GList) sources = g_hash_table_get_values (blocks);
  for (GList *item = sources; item && block; item = item->next) {
    const TsStorage *old = ((TsTensor *) item->data)->storage;

    ts_prim_copy (s, view_as (s, block, &old->nominal->wanted),
                  view_as (s, item->data, &old->nominal->actual));
    block->storage->version = MAX (block->storage->version, old->version);
  }
  if (!block || ts_scope_failed (s))
    return;
  g_hash_table_remove_all (family->members);
  for (GList *item = members; item; item = item->next) {
    TsTensor *member = item->data;

    take_nominal_strides (member);
    ts_tensor_set_storage (member, block->storage);
    member->is_in_family = false;
  }
}

void
ts_nominal_forget (TsTensor *x)
{
  if (!x->storage->nominal)
    return;
  g_rec_mutex_lock (&ts_family_lock);

  g_autoptr (GList) members = g_hash_table_get_keys (x->storage->nominal->family->members);
  for (GList *item = members; item; item = item->next)
    ((TsTensor *) item->data)->is_in_family = false;
  g_hash_table_remove_all (x->storage->nominal->family->members);
  g_clear_pointer (&x->storage->nominal, ts_nominal_free);
  g_rec_mutex_unlock (&ts_family_lock);
}
