/* safetensors, and the index of its shards. */
#include "formats.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  exercise_file ("safetensors", data, size);
  exercise_file ("json", data, size);
  return 0;
}
