#include "formats/scientific/hdf5/server/handles.h"

#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#define WAITING_FACTOR 30 /* for a slow disk or a busy machine */

static char *cause;
static GError *own_cause;

void
close_handle (Handle *handle)
{
  if (*handle > 0)
    H5Idec_ref (*handle);
  *handle = H5I_INVALID_HID;
}

static herr_t
keep_innermost (unsigned depth, const H5E_error2_t *entry, void *unused)
{
  if (depth == 0 && entry->desc != NULL) {
    g_free (cause);
    cause = g_strdup (entry->desc);
  }
  return 0;
}

static herr_t
on_failure (hid_t stack, void *unused)
{
  return H5Ewalk2 (stack, H5E_WALK_UPWARD, keep_innermost, NULL);
}

void
catch_failures (void)
{
  H5Eset_auto2 (H5E_DEFAULT, on_failure, NULL);
}

void
blame (GError *error)
{
  g_clear_error (&own_cause);
  own_cause = error;
}

bool
fail (GError **error)
{
  const char *text = cause != NULL ? cause : "no cause is given";
  unsigned major = 0, minor = 0, release = 0;

  if (own_cause != NULL) {
    g_propagate_error (error, g_steal_pointer (&own_cause));
    return false;
  }
  H5get_libversion (&major, &minor, &release);
  if (strstr (text, "truncated file") != NULL)
    return ts_format_error (error, "it is truncated, or is still being written (%s)", text);
  if (strstr (text, "open for") != NULL)
    return ts_format_error (error, "another program is writing it, or stopped without closing it; "
                                   "if none is running, “h5clear -s” makes it readable");
  if (strstr (text, "version") != NULL)
    return ts_format_error (error,
                            "it is damaged, or needs a newer HDF5 library than the %u.%u.%u that "
                            "is installed (%s)",
                            major, minor, release, text);
  return ts_format_error (error, "it is damaged (%s)", text);
}

void
allow_time (int64_t seconds)
{
  setitimer (ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = seconds }, NULL);
  alarm (seconds * WAITING_FACTOR);
}

/* The limit counts from what the process started with, which a sanitizer makes very large. */
void
allow_memory (int64_t bytes)
{
  static int64_t base = -1;
  struct rlimit limit;

  if (base < 0) {
    g_autofree char *status = NULL;
    const char *line = g_file_get_contents ("/proc/self/status", &status, NULL, NULL)
                           ? strstr (status, "VmData:")
                           : NULL;

    base = line != NULL ? g_ascii_strtoll (line + strlen ("VmData:"), NULL, 10) << 10 : 0;
  }
  getrlimit (RLIMIT_DATA, &limit);
  limit.rlim_cur = MIN ((rlim_t) (base + bytes), limit.rlim_max);
  setrlimit (RLIMIT_DATA, &limit);
}
