/* NumPy's files and archives. */
#include "formats.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  exercise_file ("npz", data, size);
  return 0;
}
