/* FILE and FILE:MEMBER. */
#include "formats/stack.h"

char *
ts_source_split (const char *source, char **member)
{
  char *path = g_strdup (source);

  *member = NULL;
  if (ts_path_exists (source))
    return path;

  /* Both a path and a member's name may hold colons: the longest existing path wins. */
  for (char *colon = strrchr (path, ':'); colon != NULL; colon = strrchr (path, ':')) {
    *colon = '\0';
    if (ts_path_exists (path)) {
      *member = g_strdup (source + (colon - path) + 1);
      return path;
    }
  }
  g_free (path);
  return g_strdup (source);
}

TsFile *
ts_source_open (const char *source, const TsMember **member, const TsMonitor *monitor,
                GError **error)
{
  g_autofree char *name = NULL;
  g_autofree char *path = ts_source_split (source, &name);
  g_autoptr (TsFile) file = ts_file_open (path, monitor, error);

  *member = file != NULL && name != NULL ? ts_file_find_member (file, name, error) : NULL;
  return name == NULL || *member != NULL ? g_steal_pointer (&file) : NULL;
}

TsArray *
ts_source_read (const char *source, const TsMonitor *monitor, GError **error)
{
  const TsMember *member;
  g_autoptr (TsFile) file = ts_source_open (source, &member, monitor, error);

  if (file != NULL && member == NULL)
    member = ts_file_find_member (file, NULL, error);
  return member != NULL ? ts_file_read (file, member, monitor, error) : NULL;
}

TsArray *
ts_source_open_array (const char *source, const TsMonitor *monitor, GError **error)
{
  const TsMember *member;
  g_autoptr (TsFile) file = ts_source_open (source, &member, monitor, error);

  if (file != NULL && member == NULL)
    member = ts_file_find_member (file, NULL, error);
  return member != NULL ? ts_file_open_member (file, member, TS_ACCESS_ONE_PASS, monitor, error)
                        : NULL;
}

TsTensor *
ts_file_load (TsFile *file, const char *member, const TsMonitor *monitor, GError **error)
{
  const TsMember *found = ts_file_find_member (file, member, error);
  g_autoptr (TsArray) array =
      found != NULL ? ts_file_open_member (file, found, TS_ACCESS_ONE_PASS, monitor, error) : NULL;

  if (array == NULL)
    return NULL;

  TsTensor *tensor = ts_array_to_tensor (array, monitor, error);
  if (tensor == NULL)
    ts_file_prefix_error (file, found, error);
  return tensor;
}

TsTensor *
ts_load (const char *path, const char *member, const TsMonitor *monitor, GError **error)
{
  g_autoptr (TsFile) file = ts_file_open (path, monitor, error);

  return file != NULL ? ts_file_load (file, member, monitor, error) : NULL;
}

TsTensor *
ts_source_load (const char *source, const TsMonitor *monitor, GError **error)
{
  g_autofree char *name = NULL;
  g_autofree char *path = ts_source_split (source, &name);

  return ts_load (path, name, monitor, error);
}
