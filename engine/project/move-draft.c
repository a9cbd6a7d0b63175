/* Moving a draft to another disk while it is open. */
#include "project/database.h"

#include <unistd.h>

#define SWAP(a, b)                                                                                 \
  do {                                                                                             \
    __auto_type swapped = (a);                                                                     \
    (a) = (b);                                                                                     \
    (b) = swapped;                                                                                 \
  } while (0)

bool
ts_project_move_draft (TsProject *project, const char *beside, GCancellable *cancellable,
                       GError **error)
{
  g_return_val_if_fail (project->is_draft, false);

  g_autoptr (GRecMutexLocker) locker = g_rec_mutex_locker_new (&project->turn);
  g_autofree char *folder = g_path_get_dirname (beside);
  g_autofree char *id = g_uuid_string_random ();
  g_autofree char *name = g_strconcat (".", id, TS_DRAFT_SUFFIX, NULL);
  g_autofree char *file = g_canonicalize_filename (name, folder);
  g_autoptr (TsProject) other = ts_db_open (file, true, true, error);

  if (!other)
    return false;
  other->discarded = true;
  ts_db_set_origin (other, beside, false);
  ts_db_copy_pages (project, other, cancellable);
  if (!ts_db_check (other, error))
    return false;

  /* The old file goes with `other`. The link in its place is how a crash's draft is found. */
  SWAP (project->sqlite, other->sqlite);
  SWAP (project->lock, other->lock);
  g_free (other->path);
  other->path = g_strdup (project->path);
  g_clear_pointer (&other, ts_project_unref);

  if (symlink (file, project->path) != 0)
    SWAP (project->path, file);
  return true;
}
