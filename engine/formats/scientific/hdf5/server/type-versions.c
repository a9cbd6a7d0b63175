#include "formats/scientific/hdf5/server/type-versions.h"

#include "formats/codecs/codecs.h"
#include "formats/file-private.h"

#define OLD_VERSION 3
#define NEWEST_VERSION 5
#define MAX_DEPTH 32
#define ATTRIBUTE_HEAD_SIZE 9
#define HEAP_CHECKSUM_OFFSET 18
#define VIRTUAL_LAYOUT "\4\3" /* a version and a class, before an address and a number */
#define NOT_A_TYPE ((size_t) G_MAXINT64)

enum { OPAQUE = 5, COMPOUND, REFERENCE, ENUM, LIST, ARRAY };
enum { DATATYPE_MESSAGE = 3, LAYOUT_MESSAGE = 8, ATTRIBUTE_MESSAGE = 12 };
enum { IS_SHARED = 2 };
enum { HAS_ORDER = 4, HAS_LIMITS = 16, HAS_TIMES = 32 };

static size_t
pass_name (const uint8_t *bytes, size_t at, size_t end)
{
  return at < end ? at + strnlen ((const char *) bytes + at, end - at) + 1 : NOT_A_TYPE;
}

/* Returns where the datatype at `at` ends, which is past `end` if it is none that we know. */
static size_t
pass_type (uint8_t *bytes, size_t at, size_t end, int depth, bool lower)
{
  static const size_t property_sizes[] = { 4, 12, 2, 0, 4 };

  if (at + 8 > end || depth == MAX_DEPTH)
    return NOT_A_TYPE;

  int class = bytes[at] & 15, version = bytes[at] >> 4;
  size_t count = ts_read_le (bytes + at + 1, 2), size = ts_read_le (bytes + at + 4, 4);
  bool has_parts = class == COMPOUND || class == ENUM || class == ARRAY;
  if (version > NEWEST_VERSION || (has_parts && version < OLD_VERSION)
      || (class == REFERENCE && version > OLD_VERSION))
    return NOT_A_TYPE;
  if (lower && version > OLD_VERSION)
    bytes[at] = OLD_VERSION << 4 | class;
  at += 8;
  switch (class) {
  case OPAQUE:
    return at + (count & 255);
  case COMPOUND:
    for (size_t i = 0; i < count && at <= end; i++)
      at = pass_type (bytes, pass_name (bytes, at, end) + (g_bit_storage (size) + 7) / 8, end,
                      depth + 1, lower);
    return at;
  case REFERENCE:
    return at;
  case ENUM:
    at = pass_type (bytes, at, end, depth + 1, lower);
    for (size_t i = 0; i < count; i++)
      at = pass_name (bytes, at, end);
    return at + count * size;
  case LIST:
    return pass_type (bytes, at, end, depth + 1, lower);
  case ARRAY:
    return at < end ? pass_type (bytes, at + 1 + 4 * bytes[at], end, depth + 1, lower) : NOT_A_TYPE;
  default:
    return class < OPAQUE ? at + property_sizes[class] : NOT_A_TYPE;
  }
}

static void
lower_type (uint8_t *bytes, size_t at, size_t end)
{
  if (pass_type (bytes, at, end, 0, false) <= end)
    pass_type (bytes, at, end, 0, true);
}

/* If an attribute starts at `at`, with a name and a type of just the sizes that it states, this
 * lowers that type. */
static void
lower_attribute (uint8_t *bytes, size_t at, size_t end)
{
  if (at + ATTRIBUTE_HEAD_SIZE > end || bytes[at] != 3 || bytes[at + 1] != 0 || bytes[at + 8] > 1)
    return;

  size_t type = at + ATTRIBUTE_HEAD_SIZE + ts_read_le (bytes + at + 2, 2);
  size_t type_end = type + ts_read_le (bytes + at + 4, 2);
  if (type_end <= end && pass_name (bytes, at + ATTRIBUTE_HEAD_SIZE, type) == type
      && pass_type (bytes, type, type_end, 0, false) == type_end)
    lower_type (bytes, type, type_end);
}

static void
move_sources (uint8_t *layout, size_t size, MoveHeapFunc *move_heap, void *data)
{
  if (size < 2 + 8 + 4 || memcmp (layout, VIRTUAL_LAYOUT, 2) != 0)
    return;

  uint64_t address = move_heap (ts_read_le (layout + 2, 8), ts_read_le (layout + 10, 4), data);
  memcpy (layout + 2, &address, sizeof address);
}

static void
lower_messages (uint8_t *bytes, size_t at, size_t end, int flags, MoveHeapFunc *move_heap,
                void *data)
{
  for (size_t head_size = flags & HAS_ORDER ? 6 : 4, next; at + head_size <= end; at = next) {
    next = at + head_size + ts_read_le (bytes + at + 1, 2);
    if (next > end || bytes[at + 3] & IS_SHARED)
      continue;
    if (bytes[at] == DATATYPE_MESSAGE)
      lower_type (bytes, at + head_size, next);
    else if (bytes[at] == ATTRIBUTE_MESSAGE)
      lower_attribute (bytes, at + head_size, next);
    else if (bytes[at] == LAYOUT_MESSAGE)
      move_sources (bytes + at + head_size, next - at - head_size, move_heap, data);
  }
}

static size_t
get_prefix_size (int flags)
{
  return 6 + (flags & HAS_TIMES ? 16 : 0) + (flags & HAS_LIMITS ? 4 : 0) + (1 << (flags & 3));
}

size_t
measure_header (const uint8_t *bytes, size_t size)
{
  if (size < 6 || memcmp (bytes, "OHDR\2", 5) != 0 || size < get_prefix_size (bytes[5]))
    return 0;

  size_t prefix_size = get_prefix_size (bytes[5]), width = 1 << (bytes[5] & 3);
  return prefix_size + MIN (ts_read_le (bytes + prefix_size - width, width), G_MAXINT) + 4;
}

/* Only an index elsewhere says where a heap's attributes start, so each place is tried. */
static void
lower_heap (uint8_t *bytes, size_t size)
{
  uint32_t checksum = ts_read_le (bytes + HEAP_CHECKSUM_OFFSET, 4);

  memset (bytes + HEAP_CHECKSUM_OFFSET, 0, 4);
  if (ts_lookup3 (bytes, size) == checksum) {
    for (size_t at = HEAP_CHECKSUM_OFFSET + 4; at < size; at++)
      lower_attribute (bytes, at, size);
    checksum = ts_lookup3 (bytes, size);
  }
  memcpy (bytes + HEAP_CHECKSUM_OFFSET, &checksum, 4);
}

void
lower_type_versions (uint8_t *bytes, size_t size, MoveHeapFunc *move_heap, void *data)
{
  static int flags; /* of the last header */
  bool is_header = measure_header (bytes, size) == size;

  if (size < HEAP_CHECKSUM_OFFSET + 4)
    return;
  if (memcmp (bytes, "FHDB", 4) == 0)
    lower_heap (bytes, size);
  if ((!is_header && memcmp (bytes, "OCHK", 4) != 0)
      || ts_lookup3 (bytes, size - 4) != ts_read_le (bytes + size - 4, 4))
    return;
  flags = is_header ? bytes[5] : flags;
  lower_messages (bytes, is_header ? get_prefix_size (flags) : 4, size - 4, flags, move_heap, data);

  uint32_t checksum = ts_lookup3 (bytes, size - 4);
  memcpy (bytes + size - 4, &checksum, 4);
}
