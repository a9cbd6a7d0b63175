#include "array/mapping.h"

#include "array/array.h"
#include "array/stamp.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FETCH_BATCH 128

/* Slots are reused but never freed, so that the signal handler can walk them without a lock. */
typedef struct Mapping {
  struct Mapping *next;
  uint8_t *_Atomic start; /* NULL in a free slot */
  atomic_size_t size;
  atomic_bool writable, lost;
  bool reported;
  int fd;
  char *path;
  TsStamp stamp;
} Mapping;

static Mapping *_Atomic mappings;
static GMutex lock;
static struct sigaction previous_action;
static size_t page_size;

static Mapping *
find_mapping (const void *address)
{
  for (Mapping *m = mappings; m != NULL; m = m->next) {
    uintptr_t start = (uintptr_t) m->start;

    if (start != 0 && (uintptr_t) address - start < m->size && start == (uintptr_t) m->start)
      return m;
  }
  return NULL;
}

static int
get_protection (bool writable)
{
  return writable ? PROT_READ | PROT_WRITE : PROT_READ;
}

/* A fault means that the file now ends before this page, so all the later ones are gone too. */
static void
on_bus_error (int number, siginfo_t *info, void *context)
{
  int saved_errno = errno;
  Mapping *m = info->si_code > 0 ? find_mapping (info->si_addr) : NULL;
  bool mended = false;

  if (m != NULL) {
    size_t kept = (size_t) ((uint8_t *) info->si_addr - m->start) / page_size * page_size;

    m->lost = true;
    mended = mmap (m->start + kept, m->size - kept, get_protection (m->writable),
                   MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
             != MAP_FAILED;
  }
  if (!mended) {
    sigaction (SIGBUS, &previous_action, NULL);
    (void) raise (SIGBUS);
  }
  errno = saved_errno;
}

static void
release_mapping (gpointer data)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Mapping *m = data;

  munmap (atomic_exchange (&m->start, NULL), m->size);
  close (m->fd);
  g_clear_pointer (&m->path, g_free);
}

/* Called with the lock held. Takes `fd` if it succeeds. */
static GBytes *
map_range (int fd, const char *path, const TsStamp *stamp, size_t offset, size_t size,
           bool writable)
{
  if (page_size == 0) {
    struct sigaction action = { .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_ONSTACK };

    page_size = sysconf (_SC_PAGESIZE);
    sigaction (SIGBUS, &action, &previous_action);
  }

  size_t lead = offset % page_size;
  uint8_t *start = mmap (NULL, lead + size, get_protection (writable), MAP_PRIVATE | MAP_NORESERVE,
                         fd, (off_t) (offset - lead));
  if (start == MAP_FAILED)
    return NULL;

  Mapping *m = mappings;
  while (m != NULL && m->start != NULL)
    m = m->next;
  if (m == NULL) {
    m = g_new0 (Mapping, 1);
    m->next = mappings;
    mappings = m;
  }
  m->size = lead + size;
  m->writable = writable;
  m->lost = false;
  m->reported = false;
  m->fd = fd;
  m->path = g_filename_display_name (path);
  m->stamp = *stamp;
  m->start = start;
  return g_bytes_new_with_free_func (start + lead, size, release_mapping, m);
}

bool
ts_set_system_error (GError **error)
{
  int number = errno;

  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (number), g_strerror (number));
  return false;
}

GBytes *
ts_map_descriptor (int fd, const char *path, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  TsStamp stamp;
  GBytes *bytes = NULL;

  if (!ts_stamp_take_descriptor (fd, &stamp))
    ts_set_system_error (error);
  else if (S_ISDIR (stamp.mode))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_IS_DIRECTORY, "it is a folder, not a file");
  else if (!S_ISREG (stamp.mode))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
                         "it is a pipe or a device; save its contents to a file first");
  else if (stamp.size == 0)
    bytes = g_bytes_new_static ("", 0);
  else {
    bytes = map_range (fd, path, &stamp, 0, stamp.size, false);
    if (bytes != NULL)
      return bytes;
    ts_set_system_error (error);
  }
  close (fd);
  return bytes;
}

GBytes *
ts_map_file (const char *path, GError **error)
{
  /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

  if (fd < 0) {
    ts_set_system_error (error);
    return NULL;
  }
  return ts_map_descriptor (fd, path, error);
}

GBytes *
ts_map_again (const uint8_t *address, size_t size)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Mapping *m = find_mapping (address);
  int fd = m == NULL || m->writable ? -1 : fcntl (m->fd, F_DUPFD_CLOEXEC, 0);

  if (fd < 0)
    return NULL;

  GBytes *bytes = map_range (fd, m->path, &m->stamp, address - m->start, size, true);
  if (bytes == NULL)
    close (fd);
  return bytes;
}

static void *
get_page (const uint8_t *address)
{
  return (void *) (address - (uintptr_t) address % page_size);
}

static bool
is_in_memory (const uint8_t *address)
{
  unsigned char state = 0;

  return mincore (get_page (address), 1, &state) != 0 || state & 1;
}

/* Asking costs more than reading a page that is there, so a few places speak for their batch. Two
 * of them are neighbours, because a sampled picture leaves single pages behind. */
void
ts_fetch_pages (const uint8_t *first, int64_t stride, int64_t count)
{
  if (find_mapping (first) == NULL)
    return;
  for (int64_t start = 0; start < count; start += FETCH_BATCH) {
    int64_t last = MIN (start + FETCH_BATCH, count) - 1;

    if (last > start && is_in_memory (first + start * stride)
        && is_in_memory (first + last * stride) && is_in_memory (first + (last - 1) * stride))
      continue;
    for (int64_t i = start; i <= last; i++)
      madvise (get_page (first + i * stride), 1, MADV_WILLNEED);
  }
}

static bool
check_mapping (const Mapping *m, GError **error)
{
  TsStamp now;

  if (!m->lost && ts_stamp_take_descriptor (m->fd, &now) && ts_stamp_equal (&now, &m->stamp))
    return true;
  g_set_error (error, TS_ERROR, TS_ERROR_FORMAT,
               "%s was truncated or rewritten while in use; load it again", m->path);
  return false;
}

bool
ts_mapping_check (const void *address, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  Mapping *m = find_mapping (address);

  return m == NULL || check_mapping (m, error);
}

bool
ts_check_mapped_tensors (GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (Mapping *m = mappings; m != NULL; m = m->next)
    if (m->start != NULL && m->writable && !m->reported && !check_mapping (m, error)) {
      m->reported = true;
      return false;
    }
  return true;
}
