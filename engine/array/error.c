#include "array/error.h"

bool
ts_format_error (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  /* Messages quote what files hold. */
  g_autofree char *valid = g_utf8_make_valid (message, -1);
  g_set_error_literal (error, TS_ERROR, TS_ERROR_FORMAT, valid);
  return false;
}

void *
ts_allocate_bytes (int64_t size, GError **error)
{
  void *bytes = size >= 0 ? g_try_malloc (MAX (size, 1)) : NULL;

  if (bytes == NULL)
    g_set_error (error, TS_ERROR, TS_ERROR_MEMORY,
                 "there is no memory for %" G_GINT64_FORMAT " bytes", size);
  return bytes;
}
