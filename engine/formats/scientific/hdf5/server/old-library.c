#include "formats/scientific/hdf5/server/old-library.h"

#if H5_VERSION_GE(1, 12, 0)

void
choose_driver (hid_t file_access)
{
}

#else

#include "formats/scientific/hdf5/server/selection-versions.h"
#include "formats/scientific/hdf5/server/type-versions.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_BLOCK_SIZE (16 << 20)

/* Heaps that have been encoded anew lie at addresses that no file reaches. */
#define FIRST_HEAP (UINT64_C (1) << 61)
#define HEAP_SPACING (UINT64_C (1) << 32)

typedef struct {
  H5FD_t base;
  int fd;
  struct stat status;
  haddr_t allocated;

  /* The object header that was read last. The library asks for its start, and then for the rest. */
  uint8_t *header;
  haddr_t header_address;
  size_t header_size;

  GPtrArray *heaps; /* of GString */
} File;

static void
free_heap (gpointer heap)
{
  g_string_free (heap, TRUE);
}

static H5FD_t *
open_file (const char *path, unsigned flags, hid_t access, haddr_t max_address)
{
  File file = { .fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };

  if (file.fd >= 0 && fstat (file.fd, &file.status) == 0) {
    file.heaps = g_ptr_array_new_with_free_func (free_heap);
    return g_memdup2 (&file, sizeof file);
  }
  if (file.fd >= 0)
    close (file.fd);
  return NULL;
}

static herr_t
close_file (H5FD_t *base)
{
  File *file = (File *) base;

  close (file->fd);
  g_ptr_array_unref (file->heaps);
  g_free (file->header);
  g_free (file);
  return 0;
}

static int
compare_files (const H5FD_t *first, const H5FD_t *second)
{
  const struct stat *a = &((const File *) first)->status, *b = &((const File *) second)->status;

  return memcmp ((uint64_t[]){ a->st_dev, a->st_ino }, (uint64_t[]){ b->st_dev, b->st_ino },
                 2 * sizeof (uint64_t));
}

static herr_t
list_features (const H5FD_t *file, unsigned long *features)
{
  *features = H5FD_FEAT_SUPPORTS_SWMR_IO;
  return 0;
}

static haddr_t
get_allocated (const H5FD_t *file, H5FD_mem_t type)
{
  return type == H5FD_MEM_DRAW || type == H5FD_MEM_GHEAP ? 2 * FIRST_HEAP
                                                         : ((const File *) file)->allocated;
}

static herr_t
set_allocated (H5FD_t *file, H5FD_mem_t type, haddr_t address)
{
  ((File *) file)->allocated = address;
  return 0;
}

static haddr_t
get_size (const H5FD_t *file, H5FD_mem_t type)
{
  return ((const File *) file)->status.st_size;
}

/* The library may read ahead in metadata, past the end of the file. */
static bool
read_bytes (const File *file, haddr_t address, uint8_t *bytes, size_t size, bool may_end)
{
  for (size_t done = 0; done < size;) {
    ssize_t count = pread (file->fd, bytes + done, size - done, (off_t) (address + done));

    if (count <= 0) {
      memset (bytes + done, 0, size - done);
      return count == 0 && may_end;
    }
    done += count;
  }
  return true;
}

static uint64_t
move_heap (uint64_t address, uint32_t number, void *data)
{
  File *file = data;
  uint8_t head[HEAP_HEAD_SIZE];
  haddr_t start = file->base.base_addr + address;
  size_t size = read_bytes (file, start, head, sizeof head, false) ? measure_heap (head) : 0;
  g_autofree uint8_t *heap = size <= MAX_BLOCK_SIZE ? g_malloc (size) : NULL;
  GString *lowered = heap != NULL && read_bytes (file, start, heap, size, false)
                         ? lower_selection_versions (heap, size, number)
                         : NULL;

  if (lowered == NULL)
    return address;
  g_ptr_array_add (file->heaps, lowered);
  return FIRST_HEAP + (file->heaps->len - 1) * HEAP_SPACING - file->base.base_addr;
}

static bool
read_heap (const File *file, haddr_t address, void *bytes, size_t size)
{
  uint64_t position = (address - FIRST_HEAP) / HEAP_SPACING, at = address % HEAP_SPACING;
  const GString *heap = position < file->heaps->len ? file->heaps->pdata[position] : NULL;

  if (heap == NULL || at + size > heap->len)
    return false;
  memcpy (bytes, heap->str + at, size);
  return true;
}

static herr_t
read_file (H5FD_t *base, H5FD_mem_t type, hid_t transfer, haddr_t address, size_t size, void *bytes)
{
  File *file = (File *) base;

  if (address >= FIRST_HEAP ? !read_heap (file, address, bytes, size)
                            : !read_bytes (file, address, bytes, size, type != H5FD_MEM_DRAW))
    return -1;
  if (type == H5FD_MEM_DRAW)
    return 0;

  size_t header_size = type == H5FD_MEM_OHDR ? measure_header (bytes, size) : 0;
  if (header_size > 0 && header_size <= MAX_BLOCK_SIZE) {
    file->header = g_realloc (file->header, header_size);
    file->header_address = address;
    file->header_size = header_size;
    if (!read_bytes (file, address, file->header, header_size, true))
      return -1;
    lower_type_versions (file->header, header_size, move_heap, file);
  }
  if (type == H5FD_MEM_OHDR && address - file->header_address < file->header_size)
    memcpy (bytes, file->header + (address - file->header_address),
            MIN (size, file->header_address + file->header_size - address));
  else
    lower_type_versions (bytes, size, move_heap, file);
  return 0;
}

static herr_t
refuse_writing (H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t address, size_t size,
                const void *bytes)
{
  return -1;
}

/* The library heeds a file's mark of being written only for a driver that can lock. */
static herr_t
pass_over_lock (H5FD_t *file, hbool_t is_writing)
{
  return 0;
}

void
choose_driver (hid_t file_access)
{
  static const H5FD_class_t driver = { .name = "tensorscope",
                                       .maxaddr = G_MAXINT64,
                                       .fc_degree = H5F_CLOSE_WEAK,
                                       .open = open_file,
                                       .close = close_file,
                                       .cmp = compare_files,
                                       .query = list_features,
                                       .get_eoa = get_allocated,
                                       .set_eoa = set_allocated,
                                       .get_eof = get_size,
                                       .read = read_file,
                                       .write = refuse_writing,
                                       .lock = pass_over_lock,
                                       .fl_map = H5FD_FLMAP_DICHOTOMY };

  H5Pset_driver (file_access, H5FDregister (&driver), NULL);
}

#endif
