#include "formats/scientific/hdf5/client.h"

#include "array/mapping.h"
#include "array/stamp.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_SERVERS 4
#define SOCKET_BUFFER_SIZE (4 << 20)
#define CANNOT_START 127

/* A listing gives up after this much trouble, so that it ends soon. */
#define MAX_TROUBLE 32
#define TROUBLE_OF_HANG 16

struct TsHdf5 {
  char *path;
  bool is_copy; /* `path` is our own, unpacked file */
  int64_t inode, serial;
  GBytes *contents;
  _Atomic int trouble;
};

typedef struct {
  pid_t pid, parent; /* a forked process needs servers of its own */
  int socket;
  int64_t serial; /* of the file that it has open */
  bool is_busy;
} Server;

static Server servers[MAX_SERVERS];
static GMutex lock;
static GCond freed;

static void
clear_hdf5 (gpointer data)
{
  TsHdf5 *hdf5 = data;

  if (hdf5->is_copy)
    unlink (hdf5->path);
  g_free (hdf5->path);
  g_bytes_unref (hdf5->contents);
}

TsHdf5 *
ts_hdf5_ref (TsHdf5 *hdf5)
{
  return g_atomic_rc_box_acquire (hdf5);
}

void
ts_hdf5_unref (TsHdf5 *hdf5)
{
  g_atomic_rc_box_release_full (hdf5, clear_hdf5);
}

/* libhdf5 reads only a file that has a name. */
static bool
write_copy (TsHdf5 *hdf5, GError **error)
{
  size_t size;
  const char *bytes = g_bytes_get_data (hdf5->contents, &size);

  hdf5->path = g_build_filename (g_get_user_cache_dir (), "tensorscope-XXXXXX.h5", NULL);
  g_mkdir_with_parents (g_get_user_cache_dir (), 0700);

  int fd = g_mkstemp_full (hdf5->path, O_WRONLY | O_CLOEXEC, 0600);
  if (fd < 0)
    return ts_set_system_error (error);
  close (fd);
  hdf5->is_copy = true;
  return g_file_set_contents_full (hdf5->path, bytes, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600,
                                   error);
}

TsHdf5 *
ts_hdf5_new (TsFile *file, GBytes *contents, GError **error)
{
  static _Atomic int64_t n_opened;
  g_autoptr (TsHdf5) hdf5 = g_atomic_rc_box_new0 (TsHdf5);
  TsStamp stamp;

  hdf5->contents = g_bytes_ref (contents);
  hdf5->serial = ++n_opened;
  if (!ts_file_is_gzipped (file))
    hdf5->path = g_canonicalize_filename (ts_file_get_path (file), NULL);
  else if (!write_copy (hdf5, error))
    return NULL;
  ts_stamp_take (hdf5->path, &stamp);
  hdf5->inode = (int64_t) stamp.inode;
  return g_steal_pointer (&hdf5);
}

GBytes *
ts_hdf5_map (TsHdf5 *hdf5, const char *path, GError **error)
{
  return strcmp (path, hdf5->path) == 0 ? g_bytes_ref (hdf5->contents) : ts_map_file (path, error);
}

bool
ts_hdf5_has_trouble (TsHdf5 *hdf5)
{
  return hdf5->trouble > 0;
}

/* It lies beside the library where that was built, and in a folder there once installed. */
static char *
find_program (void)
{
  Dl_info library = { "" };

  dladdr (servers, &library);

  g_autofree char *folder = g_path_get_dirname (library.dli_fname);
  g_autofree char *beside = g_build_filename (folder, TS_HDF5_PROGRAM, NULL);
  return g_file_test (beside, G_FILE_TEST_EXISTS)
             ? g_steal_pointer (&beside)
             : g_build_filename (folder, "tensorscope", TS_HDF5_PROGRAM, NULL);
}

/* GLib's spawning would fork, which a process that holds large tensors may not be allowed. */
static bool
start (Server *server, GError **error)
{
  g_autofree char *program = find_program ();
  posix_spawn_file_actions_t actions;
  int ends[2], size = SOCKET_BUFFER_SIZE;

  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return ts_set_system_error (error);
  setsockopt (ends[1], SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
  posix_spawn_file_actions_init (&actions);
  posix_spawn_file_actions_adddup2 (&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_addopen (&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2 (&actions, STDOUT_FILENO, STDERR_FILENO);

  int failure =
      posix_spawn (&server->pid, program, &actions, NULL, (char *[]){ program, NULL }, environ);
  posix_spawn_file_actions_destroy (&actions);
  close (ends[1]);
  server->socket = ends[0];
  server->parent = failure == 0 ? getpid () : 0;
  if (failure == 0)
    return true;
  close (ends[0]);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
               "it needs the program %s, which cannot be started: %s", program,
               g_strerror (failure));
  return false;
}

/* Returns its status. */
static int
stop (Server *server)
{
  int status = 0;

  shutdown (server->socket, SHUT_RDWR);
  close (server->socket);
  while (waitpid (server->pid, &status, 0) < 0 && errno == EINTR)
    continue;
  server->parent = 0;
  return status;
}

/* Best is one that has the file open, and next one that is running. */
static Server *
take_server (int64_t serial)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  for (;; g_cond_wait (&freed, &lock)) {
    Server *best = NULL;

    for (Server *server = servers; server < servers + MAX_SERVERS; server++)
      if (!server->is_busy
          && (best == NULL
              || (server->parent != 0 && (best->parent == 0 || server->serial == serial)
                  && (best->parent == 0 || best->serial != serial))))
        best = server;
    if (best != NULL) {
      best->is_busy = true;
      best->serial = serial;
      return best;
    }
  }
}

static void
give_back (Server *server)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  server->is_busy = false;
  g_cond_signal (&freed);
}

static void
explain_end (TsHdf5 *hdf5, int status, GError **error)
{
  bool hung = WIFSIGNALED (status) && WTERMSIG (status) == SIGPROF;
  bool stalled = WIFSIGNALED (status) && WTERMSIG (status) == SIGALRM;

  hdf5->trouble += hung || stalled ? TROUBLE_OF_HANG : 1;
  if (WIFEXITED (status) && WEXITSTATUS (status) == CANNOT_START)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                         "it needs the HDF5 library, which cannot be loaded");
  else if (stalled)
    ts_format_error (error, "reading it has stalled for a minute or more");
  else if (WIFSIGNALED (status) && (WTERMSIG (status) == SIGKILL || WTERMSIG (status) == SIGTERM))
    ts_format_error (error, "the program that was reading it, " TS_HDF5_PROGRAM ", was stopped");
  else
    ts_format_error (error, "it is damaged: the HDF5 library %s on it", hung ? "hung" : "crashed");
}

static GVariant *
exchange (TsHdf5 *hdf5, Server *server, GVariant *request, GBytes **payload, GError **error)
{
  char byte;

  /* An idle server has nothing to say, unless something has ended it. */
  if (server->parent == getpid () && recv (server->socket, &byte, 1, MSG_DONTWAIT) == 0)
    stop (server);
  if (server->parent != getpid () && !start (server, error))
    return NULL;

  size_t size = 0;
  g_autoptr (GVariant) reply = ts_hdf5_send (server->socket, request, NULL, 0)
                                   ? ts_hdf5_receive (server->socket, &size)
                                   : NULL;
  g_autofree void *bytes = ts_allocate_bytes (reply != NULL ? (int64_t) size : 0, error);

  if (bytes == NULL) {
    stop (server);
    return NULL;
  }
  if (reply == NULL || !ts_hdf5_receive_payload (server->socket, bytes, size)) {
    explain_end (hdf5, stop (server), error);
    return NULL;
  }
  if (payload != NULL)
    *payload = g_bytes_new_take (g_steal_pointer (&bytes), size);
  return g_steal_pointer (&reply);
}

GVariant *
ts_hdf5_ask (TsHdf5 *hdf5, TsHdf5Request task, GVariantBuilder *request, GBytes **payload,
             GError **error)
{
  const char *cause;

  ts_hdf5_put_int (request, "do", task);
  ts_hdf5_put_int (request, "serial", hdf5->serial);
  ts_hdf5_put_int (request, "inode", hdf5->inode);
  ts_hdf5_put (request, "file", g_variant_new_bytestring (hdf5->path));

  g_autoptr (GVariant) message = g_variant_ref_sink (g_variant_builder_end (request));
  if (task == TS_HDF5_DESCRIBE && hdf5->trouble >= MAX_TROUBLE) {
    ts_format_error (error, "it was not read, as too much of the file is damaged");
    return NULL;
  }

  Server *server = take_server (hdf5->serial);
  g_autoptr (GVariant) reply = exchange (hdf5, server, message, payload, error);
  give_back (server);
  if (reply == NULL || !g_variant_lookup (reply, "error", "^&ay", &cause))
    return g_steal_pointer (&reply);
  ts_format_error (error, "%s", cause);
  return NULL;
}
