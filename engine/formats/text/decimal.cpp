#include "formats/text/decimal.h"

#include <charconv>

const char *
ts_read_decimal (const char *text, const char *end, double *value)
{
  std::from_chars_result result = std::from_chars (text, end, *value);

  return result.ec == std::errc () ? result.ptr : nullptr;
}
