#include "formats/scientific/hdf5/server/selection-versions.h"

#include "formats/codecs/codecs.h"
#include "formats/file-private.h"

#define OBJECT_HEAD_SIZE 16
#define MIN_HEAP_SIZE 4096
#define HYPERSLAB 2
#define IS_REGULAR 1

typedef struct {
  const uint8_t *at, *end;
  bool has_failed, has_changed;
  GString *out;
} Copy;

static const uint8_t *
skip (Copy *copy, uint64_t size)
{
  copy->has_failed |= size > (uint64_t) (copy->end - copy->at);
  return copy->has_failed ? NULL : (copy->at += size) - size;
}

static uint64_t
take (Copy *copy, size_t size)
{
  const uint8_t *bytes = skip (copy, size);

  return bytes != NULL ? ts_read_le (bytes, size) : 0;
}

static void
put (GString *out, uint64_t number, size_t size)
{
  g_string_append_len (out, (const char *) &number, (gssize) size);
}

static void
keep (Copy *copy, uint64_t size)
{
  const uint8_t *bytes = skip (copy, size);

  if (bytes != NULL)
    g_string_append_len (copy->out, (const char *) bytes, (gssize) size);
}

static uint64_t
keep_number (Copy *copy, size_t size)
{
  uint64_t number = take (copy, size);

  put (copy->out, number, size);
  return number;
}

/* Version 3 has numbers of any width. A regular selection becomes version 2, in which they have 8
 * bytes, and a list of blocks version 1, with 4. */
static void
lower_hyperslab (Copy *copy)
{
  bool is_regular = take (copy, 1) & IS_REGULAR;
  uint64_t width = take (copy, 1), rank = take (copy, 4);

  copy->has_changed = true;
  copy->has_failed |= (width != 2 && width != 4 && width != 8) || rank > TS_MAX_RANK;
  if (copy->has_failed)
    return;

  uint64_t n_blocks = is_regular ? 2 : take (copy, width),
           count = 2 * rank * MIN (n_blocks, G_MAXINT);
  uint64_t unlimited = G_MAXUINT64 >> (64 - 8 * width);
  put (copy->out, is_regular ? 2 : 1, 4);
  put (copy->out, is_regular, is_regular ? 1 : 4);
  put (copy->out, is_regular ? 4 + 8 * count : 8 + 4 * count, 4);
  put (copy->out, rank, 4);
  put (copy->out, n_blocks, is_regular ? 0 : 4);
  for (uint64_t i = 0; i < count && !copy->has_failed; i++) {
    uint64_t number = take (copy, width);

    copy->has_failed |= !is_regular && number > G_MAXUINT32;
    put (copy->out, is_regular && i % 4 >= 2 && number == unlimited ? G_MAXUINT64 : number,
         is_regular ? 8 : 4);
  }
}

static void
copy_selection (Copy *copy)
{
  uint64_t type = keep_number (copy, 4), version = take (copy, 4);

  if (type == HYPERSLAB && version == 3) {
    lower_hyperslab (copy);
    return;
  }
  copy->has_failed |= version != 1 && (type != HYPERSLAB || version != 2);
  put (copy->out, version, 4);
  keep (copy, version == 1 ? 4 : 1);
  keep (copy, keep_number (copy, 4));
}

/* After a version and a count, each source has the names of a file and a dataset, and a selection
 * there and here. A checksum follows. */
static void
copy_sources (Copy *copy)
{
  size_t start = copy->out->len;

  copy->has_failed |= keep_number (copy, 1) != 0;
  for (uint64_t n = keep_number (copy, 8); n > 0 && !copy->has_failed; n--) {
    for (int i = 0; i < 2; i++)
      keep (copy, strnlen ((const char *) copy->at, copy->end - copy->at) + 1);
    for (int i = 0; i < 2; i++)
      copy_selection (copy);
  }
  put (copy->out, ts_lookup3 ((uint8_t *) copy->out->str + start, copy->out->len - start), 4);
}

size_t
measure_heap (const uint8_t head[HEAP_HEAD_SIZE])
{
  return memcmp (head, "GCOL\1", 5) == 0 ? ts_read_le (head + 8, 8) : 0;
}

/* Each object has a number and a size before it, and is padded to 8 bytes. */
static Copy
find_object (const uint8_t *heap, size_t heap_size, uint32_t number)
{
  Copy all = { heap, heap + heap_size };

  for (skip (&all, HEAP_HEAD_SIZE); !all.has_failed;) {
    uint64_t found = take (&all, 8) & 0xFFFF, size = take (&all, 8);
    const uint8_t *bytes = skip (&all, size);

    if (bytes != NULL && found == number && size >= 4
        && ts_lookup3 (bytes, size - 4) == ts_read_le (bytes + size - 4, 4))
      return (Copy){ bytes, bytes + size - 4 };
    skip (&all, (8 - size % 8) % 8);
  }
  return all;
}

GString *
lower_selection_versions (const uint8_t *heap, size_t size, uint32_t number)
{
  g_autoptr (GString) out = g_string_new_len ((char[HEAP_HEAD_SIZE + OBJECT_HEAD_SIZE]){ "GCOL\1" },
                                              HEAP_HEAD_SIZE + OBJECT_HEAD_SIZE);
  Copy copy = find_object (heap, size, number);

  copy.out = out;
  copy_sources (&copy);
  if (copy.has_failed || !copy.has_changed)
    return NULL;

  /* The rest is an object 0, which is free room. */
  uint64_t object[] = { number, out->len - HEAP_HEAD_SIZE - OBJECT_HEAD_SIZE };
  put (out, 0, (8 - out->len % 8) % 8);
  put (out, 0, 8);
  put (out, MIN_HEAP_SIZE, 8);
  for (int i = OBJECT_HEAD_SIZE; i < MIN_HEAP_SIZE; i += 8)
    put (out, 0, 8);
  memcpy (out->str + 8, &(uint64_t){ out->len }, 8);
  memcpy (out->str + HEAP_HEAD_SIZE, object, sizeof object);
  return g_steal_pointer (&out);
}
