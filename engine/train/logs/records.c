#include "train/logs/records.h"

#include "formats/codecs/codecs.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADER 12
#define FOOTER 4
#define BLOCK (1 << 20)

/* The file is read and not mapped, since its writer may cut it short. */
typedef struct {
  int fd, error_code;
  int64_t size, start, end; /* of the file, and of the stretch in `bytes` */
  uint8_t *bytes;
} Window;

static void
clear_window (Window *w)
{
  if (w->fd >= 0)
    close (w->fd);
  g_free (w->bytes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Window, clear_window)

/* NULL if the file ends first. */
static const uint8_t *
look (Window *w, int64_t offset, int64_t count)
{
  if (offset + count > w->size)
    return NULL;
  if (offset < w->start || offset + count > w->end) {
    int64_t wanted = MIN (MAX (count, BLOCK), w->size - offset);

    g_free (w->bytes);
    w->error_code = (w->bytes = g_try_malloc (wanted)) ? 0 : ENOMEM;
    w->start = w->end = offset;
    for (ssize_t got = 1; w->bytes && got > 0 && w->end < offset + wanted; w->end += MAX (got, 0))
      if ((got = pread (w->fd, w->bytes + (w->end - offset), offset + wanted - w->end, w->end)) < 0)
        w->error_code = errno;
  }
  return offset + count <= w->end ? w->bytes + (offset - w->start) : NULL;
}

static bool
is_intact (const uint8_t *bytes, size_t size)
{
  uint32_t crc = ts_crc32c (bytes, size), stored;

  memcpy (&stored, bytes + size, sizeof stored);
  return GUINT32_FROM_LE (stored) == (crc >> 15 | crc << 17) + 0xA282EAD8;
}

static void
pass_damage (TsRecordPlace *place)
{
  if (!place->is_lost && place->n_damaged++ == 0)
    place->first_damage = place->offset;
  place->is_lost = true;
  place->offset++;
}

bool
ts_read_records (const char *path, TsRecordPlace *place, TsRecordFunc func, gpointer data,
                 const TsMonitor *monitor, GError **error)
{
  g_auto (Window) w = { open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
  int64_t next_report = place->offset + BLOCK;
  struct stat status;

  if (w.fd < 0 || fstat (w.fd, &status) != 0)
    w.error_code = errno;
  else
    w.size = status.st_size;
  for (const uint8_t *record; (record = look (&w, place->offset, HEADER));) {
    uint64_t length;

    if (place->offset > next_report) {
      next_report = place->offset + BLOCK;
      if (!ts_monitor_update (monitor, (double) place->offset / (double) w.size, error))
        return false;
    }
    memcpy (&length, record, sizeof length);
    length = GUINT64_FROM_LE (length);

    bool has_header = length <= G_MAXINT32 && is_intact (record, sizeof length);
    if (has_header && !(record = look (&w, place->offset, HEADER + (int64_t) length + FOOTER)))
      break;
    if (!has_header || !is_intact (record + HEADER, length)) {
      pass_damage (place);
      continue;
    }
    place->is_lost = false;
    place->offset += HEADER + (int64_t) length + FOOTER;
    if (!func ((TsProtobuf){ record + HEADER, record + HEADER + length }, data))
      break;
  }
  if (w.error_code)
    g_set_error (error, G_IO_ERROR, g_io_error_from_errno (w.error_code), "%s: %s", path,
                 g_strerror (w.error_code));
  return w.error_code == 0;
}
