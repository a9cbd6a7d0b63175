/* Tables of text. */
#include "formats.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  exercise_file ("csv", data, size);
  return 0;
}
