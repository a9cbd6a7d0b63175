/* The C++ library's reader of decimal numbers, which is exact and five times as fast as strtod().
 */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Returns the end of the number at `text`, or NULL if there is none that a double can hold. */
const char *ts_read_decimal (const char *text, const char *end, double *value);

#ifdef __cplusplus
}
#endif
