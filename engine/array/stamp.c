#include "array/stamp.h"

#include <fcntl.h>
#include <sys/stat.h>

static bool
take (int fd, const char *path, int flags, TsStamp *stamp)
{
  unsigned wanted = STATX_TYPE | STATX_INO | STATX_SIZE | STATX_MTIME;
  struct statx status;

  *stamp = (TsStamp){ 0 };
  if (statx (fd, path, flags | AT_STATX_FORCE_SYNC, wanted, &status) != 0)
    return false;

  /* Unsigned, since a time past the year 2262 wraps. */
  uint64_t modified = (uint64_t) status.stx_mtime.tv_sec * 1000000000 + status.stx_mtime.tv_nsec;
  *stamp =
      (TsStamp){ status.stx_ino, (int64_t) status.stx_size, (int64_t) modified, status.stx_mode };
  return true;
}

bool
ts_stamp_take (const char *path, TsStamp *stamp)
{
  return take (AT_FDCWD, path, 0, stamp);
}

bool
ts_stamp_take_descriptor (int fd, TsStamp *stamp)
{
  return take (fd, "", AT_EMPTY_PATH, stamp);
}

bool
ts_stamp_equal (const TsStamp *a, const TsStamp *b)
{
  return a->inode == b->inode && a->size == b->size && a->modified == b->modified;
}
