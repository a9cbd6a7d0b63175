/* Reading a member of a file. */
#include "formats/member.h"

void
ts_file_prefix_error (TsFile *file, const TsMember *member, GError **error)
{
  g_autofree char *name = ts_file_dup_full_name (file, member);

  /* The failure of a block has the name already. */
  if (error != NULL && *error != NULL && g_str_has_prefix ((*error)->message, name)
      && g_str_has_prefix ((*error)->message + strlen (name), ": "))
    return;
  g_prefix_error (error, "%s: ", name);
}

/* The error gives just the cause. */
static TsArray *
open_values (TsFile *file, const TsFileMember *member, bool in_blocks, const TsMonitor *monitor,
             GError **error)
{
  if (member->header.problem != NULL) {
    ts_format_error (error, "%s", member->header.problem);
    return NULL;
  }

  g_autoptr (TsArray) stored = in_blocks && member->open != NULL
                                   ? member->open (member->data, error)
                                   : member->read (member->data, monitor, error);
  if (stored == NULL || (stored->data != NULL && member->rescaling == NULL))
    return g_steal_pointer (&stored);

  g_autofree char *name = ts_file_dup_full_name (file, &member->header);
  g_autoptr (TsArray) named = ts_array_with_name (stored, name);
  return member->rescaling != NULL ? ts_array_new_rescaled (named, member->rescaling)
                                   : g_steal_pointer (&named);
}

TsArray *
ts_file_read (TsFile *file, const TsMember *member, const TsMonitor *monitor, GError **error)
{
  g_autoptr (TsArray) array = open_values (file, (TsFileMember *) member, false, monitor, error);
  TsArray *unpacked = array != NULL ? ts_array_unpack (array, monitor, error) : NULL;

  if (unpacked == NULL)
    ts_file_prefix_error (file, member, error);
  return unpacked;
}

TsArray *
ts_file_open_member (TsFile *file, const TsMember *member, TsAccess access,
                     const TsMonitor *monitor, GError **error)
{
  g_autoptr (TsArray) array = open_values (file, (TsFileMember *) member, true, monitor, error);

  if (array != NULL && (access == TS_ACCESS_ONE_PASS || ts_array_verify (array, monitor, error)))
    return g_steal_pointer (&array);
  ts_file_prefix_error (file, member, error);
  return NULL;
}

TsArray *
ts_file_read_coordinates (TsFile *file, const TsMember *member, int axis, const TsMonitor *monitor,
                          GError **error)
{
  const TsAxis *description = ts_file_get_axis (file, member, axis);
  const TsMember *list = description != NULL && description->coordinates != NULL
                             ? ts_file_find_member (file, description->coordinates, NULL)
                             : NULL;

  if (list == NULL || list->shape.n != 1 || list->shape.v[0] != member->shape.v[axis]
      || list->dtype == TS_DTYPE_AUTO)
    return NULL;
  return ts_file_read (file, list, monitor, error);
}
