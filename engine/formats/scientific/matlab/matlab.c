/* MATLAB's files: telling the version. */
#include "formats/scientific/matlab/values.h"

#define HEADER_SIZE 128
#define LEVEL_5 0x100
#define HDF5_BASED 0x200

/* After a free text, the header ends with the version, and "MI" in the file's byte order. */
static unsigned
get_version (const uint8_t *bytes, size_t size)
{
  if (size < HEADER_SIZE || memchr (bytes, '\0', 4) != NULL)
    return 0;
  return memcmp (bytes + 126, "IM", 2) == 0   ? ts_read_le (bytes + 124, 2)
         : memcmp (bytes + 126, "MI", 2) == 0 ? ts_read_be (bytes + 124, 2)
                                              : 0;
}

static bool
recognise (const uint8_t *bytes, size_t size)
{
  return size >= 8 && (memcmp (bytes, "MATLAB 5", 8) == 0 || memcmp (bytes, "MATLAB 7", 8) == 0);
}

static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  size_t size;
  const uint8_t *bytes = g_bytes_get_data (contents, &size);
  unsigned version = get_version (bytes, size);

  if (version != LEVEL_5 && version != HDF5_BASED && recognise (bytes, size))
    return ts_format_error (error, "it is truncated or damaged: its header names no known version");
  if (version != LEVEL_5 && version != HDF5_BASED && memchr (bytes, '\0', MIN (size, 4)) == NULL)
    return ts_format_error (error, "it is not a binary MATLAB file; if it is a table of numbers, "
                                   "name it .txt, and in Octave use “save -v7”");
  return (version == LEVEL_5      ? ts_matlab_list_level5 (file, contents, monitor, error)
          : version == HDF5_BASED ? ts_matlab_list_hdf5 (file, contents, monitor, error)
                                  : ts_matlab_list_level4 (file, contents, error))
         && ts_file_review_members (file, error);
}

const TsFormat ts_matlab_format = { "matlab", "mat", recognise, list };
