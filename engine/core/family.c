#include "core/family.h"

GRecMutex ts_family_lock;

static void
clear_family (gpointer family)
{
  g_hash_table_unref (((TsFamily *) family)->members);
}

void
ts_nominal_free (TsNominal *nominal)
{
  g_atomic_rc_box_release_full (nominal->family, clear_family);
  g_free (nominal);
}

void
ts_nominal_leave (TsTensor *member)
{
  g_rec_mutex_lock (&ts_family_lock);
  if (member->is_in_family)
    g_hash_table_remove (member->storage->nominal->family->members, member);
  g_rec_mutex_unlock (&ts_family_lock);
}
