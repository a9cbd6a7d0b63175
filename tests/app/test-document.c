/* Sessions, links and saving, with no window. */
#include "app/desk.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <sqlite3.h>
#include <unistd.h>

static void
test_numbers_in_sessions (Desk *desk)
{
  static const double numbers[] = { 1e-8, -1e-8, 1e22, 1e-5, 0.1, 3, G_MAXDOUBLE, 5e-324 };
  static const char *const text = "1e-08.0 \" inf \\";
  JsonObject *state = json_object_new ();

  for (size_t i = 0; i < G_N_ELEMENTS (numbers); i++)
    json_object_set_double_member (state, (char[]){ (char) ('a' + i), 0 }, numbers[i]);
  json_object_set_double_member (state, "infinite", -INFINITY);
  json_object_set_double_member (state, "nan", NAN);
  json_object_set_string_member (state, "text", text);
  ts_sessions_set_state (desk->document->sessions, "page", state);
  desk_save (desk, "p.tscope");

  g_autofree char *stored = ts_project_dup_text (ts_draft_get_project (desk->document->draft),
                                                 TS_TEXT_SESSION, "Main", NULL);
  g_autoptr (JsonNode) by_others = json_from_string (stored, NULL);
  g_assert_nonnull (by_others);

  desk_load (desk, "p.tscope", TS_OPEN_PROJECT);
  state = ts_sessions_get_state (desk->document->sessions, "page");
  for (size_t i = 0; i < G_N_ELEMENTS (numbers); i++)
    g_assert_cmpfloat (json_object_get_double_member (state, (char[]){ (char) ('a' + i), 0 }), ==,
                       numbers[i]);
  g_assert_true (json_object_get_null_member (state, "infinite"));
  g_assert_cmpstr (ts_state_get_string (state, "text"), ==, text);
}

static void
test_faulty_sessions (Desk *desk)
{
  TsProject *project = ts_project_open ("p.tscope", TS_PROJECT_CREATE, NULL);

  g_assert_true (ts_project_put_text (
      project, TS_TEXT_SESSION, "Main",
      "{\"explore\":{\"rtol\":1.0000000000000001e-05,\"atol\":1e-08.0,\"high\":inf.0}}", NULL));
  g_assert_true (ts_project_put_text (project, TS_TEXT_SESSION, "Cut", "{\"explore\":", NULL));
  ts_project_unref (project);

  desk_load (desk, "p.tscope", TS_OPEN_PROJECT);
  g_assert_cmpfloat (
      ts_state_get_number (ts_sessions_get_state (desk->document->sessions, "explore"), "atol", 0,
                           1, 0),
      ==, 1e-8);
  g_assert_cmpstr (desk->told->str, ==, "The session “Cut” cannot be read, and starts afresh\n");
}

static TsSource *
find_file (Desk *desk, const char *id)
{
  return ts_file_list_find (desk->document->files, id);
}

static void
test_moved_folder (Desk *desk)
{
  g_assert_no_errno (g_mkdir_with_parents ("old/x", 0700));
  g_assert_no_errno (g_mkdir_with_parents ("old/y", 0700));
  write_files ("save('old/x/a.npy', ones(1)); save('old/x/b.npy', ones(2))\n"
               "save('old/y/c.npy', ones(3)); save('old/y/lost.npy', ones(4))");
  desk_open (desk, "old/x/a.npy");
  desk_open (desk, "old/x/b.npy");
  desk_open (desk, "old/y/c.npy");
  desk_open (desk, "old/y/lost.npy");
  desk_save (desk, "p.tscope");
  g_assert_no_errno (g_remove ("old/y/lost.npy"));
  g_assert_no_errno (g_rename ("old", "new"));

  desk_load (desk, "p.tscope", TS_OPEN_PROJECT);
  ts_file_list_relocate (desk->document->files, find_file (desk, "file:a.npy"),
                         path_of ("new/x/a.npy"));
  settle ();
  desk_save (desk, "p.tscope");
  desk_load (desk, "p.tscope", TS_OPEN_PROJECT);
  desk_assert_prints (desk, "len(a), len(b), len(c)", "(1, 2, 3)");
  g_assert_cmpstr (find_file (desk, "file:lost.npy")->path, ==, path_of ("old/y/lost.npy"));
}

static int64_t
get_length (Desk *desk, const char *id)
{
  return ts_entry_get_shape (ts_document_find_entry (desk->document, id)).v[0];
}

/* A monitor hears nothing of a write through a hard link in another folder. */
static void
test_reloads_unheard (Desk *desk)
{
  g_assert_no_errno (g_mkdir ("elsewhere", 0700));
  g_assert_true (g_file_set_contents ("t.csv", "v\n1\n", -1, NULL));
  g_assert_no_errno (link ("t.csv", "elsewhere/t.csv"));
  desk_open (desk, "t.csv");

  /* The first change may still be caught by the look that follows opening. */
  for (int rows = 2; rows <= 3; rows++) {
    FILE *file = fopen ("elsewhere/t.csv", "a");

    g_assert_nonnull (file);
    fputs ("2\n", file);
    fclose (file);
    wait_until (get_length (desk, "file:t.csv/") == rows);
  }
}

static int lack_of_room; /* an errno, or 0 */

static ssize_t
write_unless_draft (int fd, const void *bytes, size_t size, off_t offset)
{
  g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", fd);
  g_autofree char *path = g_file_read_link (link, NULL);

  if (!g_atomic_int_get (&lack_of_room) || !strstr (path, "/drafts/"))
    return pwrite (fd, bytes, size, offset);
  errno = g_atomic_int_get (&lack_of_room);
  return -1;
}

static guint
count_files (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (folder))
    count++;
  return count;
}

static void
test_full_drafts_disk (Desk *desk)
{
  static const int causes[] = { ENOSPC, EDQUOT };
  g_autofree char *drafts = ts_draft_dup_folder ();

  g_assert_no_errno (g_mkdir ("roomy", 0700));
  for (size_t i = 0; i < G_N_ELEMENTS (causes); i++) {
    desk_assert_prints (desk, "kept = arange(5)", NULL);
    g_atomic_int_set (&lack_of_room, causes[i]);
    ts_training_start_example (ts_training_get (desk->document), "spirals");
    wait_until (strstr (desk->told->str, "the disk for private copies is full")
                && ts_transport_get_position (desk->transport) > 0);
    ts_transport_pause (desk->transport);
    settle ();

    int64_t steps = ts_run_get_n_steps (ts_transport_get_run (desk->transport));
    desk_save (desk, "roomy/p.tscope");
    ts_document_close (desk->document);
    g_atomic_int_set (&lack_of_room, 0);
    desk_load (desk, "roomy/p.tscope", TS_OPEN_PROJECT);
    desk_assert_prints (desk, "kept.tolist()", "[0, 1, 2, 3, 4]");
    g_assert_cmpint (ts_transport_get_step (desk->transport)->number, ==, steps);
    g_assert_cmpuint (count_files ("roomy"), ==, 1);
    g_assert_cmpuint (count_files (drafts), ==, 1);
  }
}

static void
test_file_as_dictionary (Desk *desk)
{
  write_files (
      "save('port.npz', {'h.0.w': ones(2), 'b': eye(3)}); save('eye.npz', p=ones(1), q=ones(4))");
  desk_open (desk, "port.npz");
  desk_open (desk, "eye.npz");
  desk_assert_prints (desk, "{k: v.numel() for k, v in port.items()}", "{'h.0.w': 2, 'b': 9}");
  desk_assert_prints (desk, "port['b'].sum().item(), 'b' in port, len(port_npz)", "(3.0, True, 2)");
  desk_assert_prints (desk, "eye(2).shape, list(eye_npz)", "((2, 2), ['p', 'q'])");
}

static void
test_full_from_the_start (Desk *desk)
{
  g_atomic_int_set (&lack_of_room, ENOSPC);
  desk_load (desk, NULL, TS_OPEN_PROJECT);
  g_assert_nonnull (strstr (desk->told->str, "cannot be recovered"));
  desk_assert_prints (desk, "kept = 7", NULL);
  desk_save (desk, "p.tscope");
  ts_document_close (desk->document);
  g_atomic_int_set (&lack_of_room, 0);
  desk_load (desk, "p.tscope", TS_OPEN_PROJECT);
  desk_assert_prints (desk, "kept", "7");
}

int
main (int argc, char **argv)
{
  sqlite3_vfs *files = sqlite3_vfs_find (NULL);

  files->xSetSystemCall (files, "pwrite", (sqlite3_syscall_ptr) write_unless_draft);
  files->xSetSystemCall (files, "pwrite64", (sqlite3_syscall_ptr) write_unless_draft);
  desk_init (&argc, &argv);
  desk_add ("/document/numbers-in-sessions", test_numbers_in_sessions);
  desk_add ("/document/faulty-sessions", test_faulty_sessions);
  desk_add ("/document/moved-folder", test_moved_folder);
  desk_add ("/document/reloads-unheard", test_reloads_unheard);
  desk_add ("/document/full-drafts-disk", test_full_drafts_disk);
  desk_add ("/document/full-from-the-start", test_full_from_the_start);
  desk_add ("/document/file-as-dictionary", test_file_as_dictionary);
  return g_test_run ();
}
