/* tensorscope-hdf5 answers the library's requests until the socket closes: see protocol.h. */
#include "formats/scientific/hdf5/server/files.h"
#include "formats/scientific/hdf5/server/requests.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define IDLE_MILLISECONDS 2000
#define MEMORY_TO_DESCRIBE (INT64_C (320) << 20)
#define MEMORY_TO_READ (INT64_C (5) << 30)

static bool
answer (GVariant *request, GVariantBuilder *reply, GBytes **payload, GError **error)
{
  int64_t task = ts_hdf5_get_int (request, "do", TS_HDF5_DESCRIBE);
  bool is_dangling = false;

  blame (NULL);
  allow_time (USUAL_SECONDS);
  allow_memory (task == TS_HDF5_DESCRIBE ? MEMORY_TO_DESCRIBE : MEMORY_TO_READ);

  hid_t object = open_object (request, &is_dangling, error);
  if (is_dangling && task == TS_HDF5_DESCRIBE) {
    ts_hdf5_put_int (reply, "kind", TS_HDF5_DANGLING);
    return true;
  }
  if (object < 0)
    return false;
  if (task == TS_HDF5_DESCRIBE)
    return describe_object (object, request, reply, error);
  *payload = task == TS_HDF5_READ ? read_box (object, request, reply, error)
                                  : fetch_chunks (object, request, error);
  return *payload != NULL;
}

static bool
serve (void)
{
  size_t size = 0;

  /* An open file would keep its room on the disk after it is deleted. */
  if (poll (&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, IDLE_MILLISECONDS) == 0) {
    allow_time (USUAL_SECONDS);
    close_file ();
    allow_time (0);
  }

  g_autoptr (GVariant) request = ts_hdf5_receive (STDIN_FILENO, &size);
  g_auto (GVariantBuilder) reply = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_VARDICT);
  g_autoptr (GBytes) payload = NULL;
  g_autoptr (GError) error = NULL;

  if (request == NULL)
    return false;
  if (!answer (request, &reply, &payload, &error))
    ts_hdf5_put (&reply, "error", g_variant_new_bytestring (error->message));
  allow_time (0);

  const void *bytes = payload != NULL ? g_bytes_get_data (payload, &size) : NULL;
  return ts_hdf5_send (STDIN_FILENO, g_variant_builder_end (&reply), bytes, size);
}

int
main (void)
{
  static const char *const unwanted[] = { "HDF5_EXT_PREFIX", "HDF5_EXTFILE_PREFIX",
                                          "HDF5_VDS_PREFIX", "HDF5_VOL_CONNECTOR", "HDF5_DRIVER" };
  struct rlimit files;

  closefrom (STDERR_FILENO + 1);
  (void) signal (SIGINT, SIG_IGN);                   /* Ctrl+C is for the program that asked. */
  sigprocmask (SIG_SETMASK, &(sigset_t){ 0 }, NULL); /* The timers have to get through. */
  (void) signal (SIGPROF, SIG_DFL);
  (void) signal (SIGALRM, SIG_DFL);
  prctl (PR_SET_DUMPABLE, 0); /* A crash is an answer here, and wants no report. */

  /* A virtual dataset keeps all its sources open. */
  getrlimit (RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit (RLIMIT_NOFILE, &files);

  /* A lock would make the file's writer fail. */
  g_setenv ("HDF5_USE_FILE_LOCKING", "FALSE", TRUE);
  for (size_t i = 0; i < G_N_ELEMENTS (unwanted); i++)
    g_unsetenv (unwanted[i]);

  catch_failures ();
  register_filters ();
  while (serve ())
    continue;
  _exit (0);
}
