/* The formats of a rank, sizes and values: IDX, ChAI's and EDDL's. */
#include "formats.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  exercise_file ("idx", data, size);
  exercise_file ("chdata", data, size);
  exercise_file ("bin", data, size);
  return 0;
}
