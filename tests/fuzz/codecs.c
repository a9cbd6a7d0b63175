/* Undoes two filters, which the first bytes choose, on the rest; and takes that for the metadata of
 * an HDF5 file too, with a checksum that fits. */
#include "formats/codecs/filters.h"
#include "formats/scientific/hdf5/server/selection-versions.h"
#include "formats/scientific/hdf5/server/type-versions.h"

#define SETTINGS_SIZE 8
#define ROOM 20000

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);

static uint64_t
keep_heap (uint64_t address, uint32_t number, void *data)
{
  return address;
}

static void
lower_selections (const uint8_t *data, size_t size)
{
  g_autoptr (GByteArray) heap = g_byte_array_new ();
  uint32_t checksum = ts_lookup3 (data, size);

  g_byte_array_append (heap, (const uint8_t *) (uint64_t[]){ 0, 0, 1, size + 4 }, 32);
  g_byte_array_append (heap, data, size);
  g_byte_array_append (heap, (const uint8_t *) &checksum, 4);

  G_GNUC_UNUSED g_autoptr (GString) lowered = lower_selection_versions (heap->data, heap->len, 1);
}

static void
lower_versions (const uint8_t *data, size_t size)
{
  g_autofree uint8_t *block = g_memdup2 (data, size);
  bool is_heap = size >= 22 && memcmp (block, "FHDB", 4) == 0;
  uint8_t *place = block + (is_heap ? 18 : size - 4);

  memset (place, 0, 4);

  uint32_t checksum = ts_lookup3 (block, is_heap ? size : size - 4);
  memcpy (place, &checksum, 4);
  lower_type_versions (block, size, keep_heap, NULL);
  lower_selections (data, size);
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  TsPipeline pipeline = { 2 };
  g_autofree void *bytes = g_malloc (ROOM);
  size_t made = ROOM;

  if (size < SETTINGS_SIZE + 4)
    return 0;
  for (int i = 0; i < 2; i++)
    pipeline.filters[i] =
        (TsFilter){ data[4 * i] % (TS_FILTER_ADLER32 + 1), data[4 * i + 1] % (TS_CODEC_XZ + 1),
                    data[4 * i + 2], data[4 * i + 3], data[4 * i] >> 7 };
  if (ts_pipeline_undo (&pipeline, data[1] >> 7, data + SETTINGS_SIZE, size - SETTINGS_SIZE, bytes,
                        &made, NULL))
    g_assert_true (made <= ROOM);
  lower_versions (data + SETTINGS_SIZE, size - SETTINGS_SIZE);
  return 0;
}
