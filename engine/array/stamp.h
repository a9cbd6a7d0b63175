/* What tells one state of a file from another. Any thread may call. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint64_t inode;
  int64_t size;
  int64_t modified; /* in nanoseconds since 1970 */
  unsigned mode;
} TsStamp;

/* Both ask a network file system's server, whose client would else answer from its cache for up to
 * a minute. If they fail, errno says why and the stamp is all zeros. */
bool ts_stamp_take (const char *path, TsStamp *stamp);
bool ts_stamp_take_descriptor (int fd, TsStamp *stamp);

bool ts_stamp_equal (const TsStamp *a, const TsStamp *b);
