/* What a project holds comes back, and drafts are saved and recovered. */
#include "project/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define ODD_NAME "a'); DROP TABLE tensors; -- \"größe\"\n"

static void
test_every_dtype (void)
{
  g_autoptr (TsProject) project = open_project (in_folder ("p.tscope"), TS_PROJECT_CREATE);
  uint8_t bytes[6 * 16];

  for (TsDType dtype = 0; dtype < TS_N_DTYPES; dtype++) {
    for (size_t i = 0; i < sizeof bytes; i++)
      bytes[i] = dtype == TS_BOOL ? i % 2 : 255 - i * 7;

    g_autoptr (GError) error = NULL;
    g_autoptr (TsTensor) tensor = ts_tensor_new_from_data (dtype, TS_INTS (2, 3), bytes, NULL);
    ts_project_put_tensor (project, TS_SHELF_VARIABLES, "t", tensor, NULL, &error);
    g_assert_no_error (error);
    g_autoptr (TsTensor) copy =
        ts_project_dup_tensor (project, TS_SHELF_VARIABLES, "t", NULL, &error);
    g_assert_no_error (error);
    g_assert_true (have_same_bits (tensor, copy));
  }
}

static void
test_tensors (void)
{
  static const char *const cases[][2] = { { ODD_NAME, "tensor([nan, -inf, -0.0])" },
                                          { "number", "tensor(3)" },
                                          { "empty", "zeros(0, 4)" },
                                          { "view", "iota(3, 4).T[::-1]" },
                                          { "chunks", "arange(1200000)" } };
  const char *path = in_folder ("file:p?mode=ro.tscope");
  g_autoptr (TsProject) writer = open_project (path, TS_PROJECT_CREATE);

  put (writer, ODD_NAME, "ones(9)");
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    put (writer, cases[i][0], cases[i][1]);

  g_autoptr (TsProject) reader = open_project (path, TS_PROJECT_READ);
  g_autoptr (TsFile) file = ts_file_open (path, NULL, NULL);
  g_assert_cmpuint (ts_file_get_n_members (file), ==, G_N_ELEMENTS (cases));
  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TsTensor) expected = evaluate_tensor (cases[i][1]);
    g_autoptr (TsTensor) member = ts_load (path, cases[i][0], NULL, NULL);

    assert_holds (reader, cases[i][0], cases[i][1]);
    g_assert_true (
        ts_ints_equal (ts_file_get_member (file, i)->shape, ts_tensor_get_shape (expected)));
    g_assert_true (have_same_bits (member, expected));
  }
}

static void
test_rename_delete_undo (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsProject) draft = new_draft (NULL);
  GStatBuf status;
  int64_t ticket;

  put (draft, "a", "arange(500000)");
  put (draft, "b", "ones(2)");
  g_assert_false (ts_project_rename_tensor (draft, TS_SHELF_SAVED, "a", "b", &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS);
  g_assert_true (ts_project_rename_tensor (draft, TS_SHELF_SAVED, "a", "c", NULL));
  g_assert_true (ts_project_delete_tensor (draft, TS_SHELF_SAVED, "c", &ticket, NULL));
  g_assert_null (ts_project_dup_tensor (draft, TS_SHELF_SAVED, "c", NULL, NULL));

  save_draft (draft, in_folder ("p.tscope"));
  g_stat (in_folder ("p.tscope"), &status);
  g_assert_cmpint (status.st_size, <, 1000000);
  g_assert_true (ts_project_restore_tensor (draft, TS_SHELF_SAVED, "c", ticket, NULL));
  assert_holds (draft, "c", "arange(500000)");
}

static void
test_texts (void)
{
  g_autoptr (TsProject) draft = new_draft (NULL);

  g_assert_true (ts_project_put_text (draft, TS_TEXT_SESSION, "one", "{}", NULL));
  g_assert_true (ts_project_put_text (draft, TS_TEXT_SESSION, "two", "{}", NULL));
  g_assert_true (ts_project_put_text (draft, TS_TEXT_SCRIPT, "one", ODD_NAME, NULL));
  g_assert_false (ts_project_rename_text (draft, TS_TEXT_SESSION, "one", "two", NULL));
  g_assert_true (ts_project_rename_text (draft, TS_TEXT_SESSION, "one", ODD_NAME, NULL));
  g_assert_true (ts_project_delete_text (draft, TS_TEXT_SESSION, "two", NULL));
  save_draft (draft, in_folder ("p.tscope"));
  g_assert_true (ts_project_put_text (draft, TS_TEXT_SCRIPT, "one", ODD_NAME, NULL));
  g_assert_false (ts_project_has_changes (draft));

  g_autoptr (TsProject) saved = open_project (in_folder ("p.tscope"), TS_PROJECT_READ);
  g_auto (GStrv) sessions = ts_project_list_texts (saved, TS_TEXT_SESSION, NULL);
  g_autofree char *script = ts_project_dup_text (saved, TS_TEXT_SCRIPT, "one", NULL);
  g_assert_cmpstrv (sessions, ((const char *[]){ ODD_NAME, NULL }));
  g_assert_cmpstr (script, ==, ODD_NAME);
}

static void
assert_link (const char *project_path, const char *path, TsLinkState state)
{
  g_autoptr (TsProject) draft = new_draft (project_path);
  g_autoptr (GPtrArray) links = ts_project_list_links (draft, NULL);
  const TsLinkInfo *link = links->pdata[0];

  g_assert_cmpuint (links->len, ==, 1);
  g_assert_cmpstr (link->path, ==, path);
  g_assert_cmpint (link->state, ==, state);
}

static void
test_links (void)
{
  g_autoptr (TsProject) draft = new_draft (NULL);

  write_bytes (in_folder ("old/data/a b%\xff.npy"), "abc", -1);
  g_assert_true (ts_project_put_link (draft, "a", in_folder ("old/data/a b%\xff.npy"), NULL));
  save_draft (draft, in_folder ("old/work/p.tscope"));
  g_assert_cmpint (g_rename (in_folder ("old"), in_folder ("new")), ==, 0);

  const char *path = in_folder ("new/data/a b%\xff.npy");
  assert_link (in_folder ("new/work/p.tscope"), path, TS_LINK_INTACT);

  g_autoptr (TsProject) moved = new_draft (in_folder ("new/work/p.tscope"));
  save_draft (moved, in_folder ("elsewhere.tscope"));
  assert_link (in_folder ("elsewhere.tscope"), path, TS_LINK_INTACT);
  write_bytes (path, "abcd", -1);
  assert_link (in_folder ("elsewhere.tscope"), path, TS_LINK_CHANGED);
  g_unlink (path);
  assert_link (in_folder ("elsewhere.tscope"), path, TS_LINK_MISSING);
}

static void
test_recovery (void)
{
  g_autoptr (TsProject) open = new_draft (NULL);
  TsProject *lost = new_draft (NULL), *untouched = new_draft (NULL), *dropped = new_draft (NULL);

  put (open, "a", "ones(1)");
  put (dropped, "a", "ones(1)");
  save_draft (lost, in_folder ("p.tscope"));
  put (lost, "unsaved", "arange(3)");
  ts_project_discard_draft (dropped);
  ts_project_unref (lost);
  ts_project_unref (untouched);
  ts_project_unref (dropped);

  g_autoptr (GPtrArray) drafts = ts_project_list_drafts (in_folder ("drafts"));
  g_assert_cmpuint (drafts->len, ==, 1);
  const TsDraftInfo *info = drafts->pdata[0];
  g_assert_cmpstr (info->origin, ==, in_folder ("p.tscope"));

  g_autoptr (TsProject) recovered = open_project (info->path, TS_PROJECT_WRITE);
  g_assert_true (ts_project_has_changes (recovered));
  save_draft (recovered, info->origin);
  g_autoptr (TsProject) saved = open_project (info->origin, TS_PROJECT_READ);
  assert_holds (saved, "unsaved", "arange(3)");
}

static void
test_two_writers (void)
{
  const char *path = in_folder ("p.tscope");
  g_autoptr (GError) error = NULL;
  g_autoptr (TsProject) first = open_project (path, TS_PROJECT_CREATE);
  g_autoptr (TsProject) draft = new_draft (path);

  put (draft, "a", "tensor(2)");
  g_assert_null (ts_project_open (path, TS_PROJECT_WRITE, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BUSY);
  g_clear_error (&error);
  g_assert_false (ts_project_save (draft, path, true, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BUSY);
  g_clear_error (&error);

  put (first, "a", "tensor(1)");
  g_clear_pointer (&first, ts_project_unref);
  g_assert_false (ts_project_save (draft, path, false, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG);
  g_autoptr (TsProject) before = open_project (path, TS_PROJECT_READ);
  assert_holds (before, "a", "tensor(1)");

  g_assert_true (ts_project_save (draft, path, true, NULL, NULL));
  g_autoptr (TsProject) after = open_project (path, TS_PROJECT_READ);
  assert_holds (after, "a", "tensor(2)");
}

/* The document portal refuses O_NOFOLLOW. So does this stand-in for the C library's function, in
 * the folder where test_portal() pretends that there is one. */
int open_as_portal (const char *path, int flags, ...) __asm__("open64");

int
open_as_portal (const char *path, int flags, ...)
{
  va_list args;

  va_start (args, flags);
  int mode = flags & O_CREAT ? va_arg (args, int) : 0;
  va_end (args);
  if (flags & O_NOFOLLOW && strstr (path, "/doc/1a2b/")) {
    errno = ELOOP;
    return -1;
  }
  return openat (AT_FDCWD, path, flags, mode);
}

static void
test_portal (void)
{
  g_autofree char *folder = g_build_filename (g_get_user_runtime_dir (), "doc", "1a2b", NULL);
  g_autofree char *path = g_build_filename (folder, "p.tscope", NULL);
  GStatBuf before, after;

  g_mkdir_with_parents (folder, 0700);
  g_autoptr (TsProject) project = open_project (path, TS_PROJECT_CREATE);
  g_stat (path, &before);
  put (project, "a", "ones(3)");
  g_stat (path, &after);
  g_assert_cmpuint (before.st_ino, !=, after.st_ino);

  g_autoptr (TsProject) reader = open_project (path, TS_PROJECT_READ);
  assert_holds (reader, "a", "ones(3)");
}

/* The portal tells a document's real path in an attribute. */
ssize_t get_host_path (const char *path, const char *name, void *value,
                       size_t size) __asm__("getxattr");

static const char *host_path;

ssize_t
get_host_path (const char *path, const char *name, void *value, size_t size)
{
  errno = ENODATA;
  return host_path && g_str_equal (name, "user.document-portal.host-path")
             ? (ssize_t) g_strlcpy (value, host_path, size)
             : -1;
}

static void
test_links_outlast_the_portal (void)
{
  g_autofree char *folder = g_build_filename (g_get_user_runtime_dir (), "doc", "3c4d", NULL);
  g_autofree char *shown = g_build_filename (folder, "a.csv", NULL);
  g_autoptr (TsProject) draft = new_draft (NULL);
  const char *real = in_folder ("a.csv");

  g_mkdir_with_parents (folder, 0700);
  write_bytes (real, "1,2", -1);
  g_assert_cmpint (link (real, shown), ==, 0);
  write_bytes (host_path = in_folder ("other.csv"), "another file", -1);

  g_autofree char *unchanged = ts_path_dup_lasting (shown);
  g_assert_cmpstr (unchanged, ==, shown);
  host_path = real;
  g_assert_true (ts_project_put_link (draft, "a", shown, NULL));
  host_path = NULL;
  g_unlink (shown);

  g_autoptr (GPtrArray) links = ts_project_list_links (draft, NULL);
  g_assert_cmpstr (((TsLinkInfo *) links->pdata[0])->path, ==, real);
  g_assert_cmpint (((TsLinkInfo *) links->pdata[0])->state, ==, TS_LINK_INTACT);
}

static void
test_locks (void)
{
  const char *path = in_folder ("p.tscope");
  g_autoptr (TsProject) writer = open_project (path, TS_PROJECT_CREATE);
  g_autoptr (TsProject) draft = new_draft (path);
  g_autoptr (GError) error = NULL;
  struct flock data = { .l_type = F_WRLCK, .l_len = (off_t) 1 << 48 };
  int old = open (path, O_RDWR);

  /* Where locks are mandatory, a locked byte cannot be read. */
  g_assert_cmpint (fcntl (old, F_OFD_GETLK, &data), ==, 0);
  g_assert_cmpint (data.l_type, ==, F_UNLCK);

  /* Version 0.1 begins to write. */
  g_assert_cmpint (fcntl (old, F_OFD_SETLK, &(struct flock){ .l_type = F_WRLCK, .l_len = 1 }), ==,
                   0);
  g_assert_false (ts_project_put_text (writer, TS_TEXT_SCRIPT, "a", "1", &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BUSY);
  g_clear_error (&error);
  g_clear_pointer (&writer, ts_project_unref);
  g_assert_null (ts_project_open (path, TS_PROJECT_WRITE, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BUSY);
  g_clear_error (&error);
  g_assert_false (ts_project_save (draft, path, true, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BUSY);
  close (old);
  save_draft (draft, path);
}

static void
test_runs (void)
{
  const char *path = in_folder ("p.tscope");
  g_autoptr (TsRun) whole = make_run (restless_model, make_blobs (0.2), "batch=16 budget=0");
  g_autoptr (TsRun) run = make_run (restless_model, make_blobs (0.2), "batch=16 budget=0");
  g_autoptr (TsTrainer) trainer = make_trainer (run, true);
  g_autoptr (TsProject) draft = new_draft (NULL);

  ts_tensor_map_unref (finish_run (whole, 9));
  change_settings (whole, "lr=0.02");
  g_autoptr (TsTensorMap) expected = finish_run (whole, 30);

  for (int step = 3; step <= 18; step += 3) {
    train_until (trainer, step);
    change_settings (run, step == 6 ? "lr=5" : "");
    g_assert_true (ts_trainer_checkpoint (trainer, NULL, NULL));
    put_run (draft, run);
    change_settings (run, step < 9 ? "lr=0.001" : "lr=0.02");
  }
  ts_run_set_name (run, ODD_NAME);
  put_run (draft, run);
  save_draft (draft, path);
  put_run (draft, run);
  g_assert_false (ts_project_has_changes (draft));

  g_autoptr (TsProject) project = open_project (path, TS_PROJECT_WRITE);
  g_autoptr (TsRun) loaded = load_run (project, ODD_NAME);
  assert_same_series (run, loaded, TS_SERIES_HISTOGRAM "w1");
  g_autoptr (TsRun) branch = ts_run_new_branch (loaded, "branch", 12, NULL);
  put_run (project, branch);
  g_autoptr (TsTensorMap) resumed = finish_run (loaded, 30);
  assert_same_tensors (resumed, expected);

  g_assert_true (ts_project_delete_run (project, loaded, NULL));
  g_autoptr (TsRun) orphan = load_run (project, "branch");
  g_autoptr (TsTensorMap) branched = finish_run (orphan, 30);
  assert_same_tensors (branched, expected);

  put_run (project, loaded);
  g_autoptr (TsRun) undeleted = load_run (project, ODD_NAME);
  assert_same_series (undeleted, whole, TS_SERIES_LOSS);

  g_autoptr (GError) error = NULL;
  ts_run_set_name (whole, "branch");
  g_assert_false (ts_project_put_run (project, whole, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS);
}

static void
assert_data_refused (TsProject *project, const char *why)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsRun) run = ts_project_dup_run (project, "run", NULL);

  g_assert_false (ts_project_load_run_data (project, run, NULL, NULL, &error));
  assert_contains (error->message, why);
  assert_contains (error->message, "x.npy");
}

static void
test_linked_data (void)
{
  const char *path = in_folder ("x.npy"), *moved = in_folder ("moved.npy");
  g_autoptr (TsTensor) x = evaluate_tensor ("ones(1100000, 4)");
  g_autoptr (TsTensor) y = evaluate_tensor ("zeros(1100000).byte()");
  g_autoptr (TsTensor) other = evaluate_tensor ("x = ones(1100000, 4); x[-1, -1] = 2; x");
  g_autoptr (TsProject) project = open_project (in_folder ("p.tscope"), TS_PROJECT_CREATE);
  g_autoptr (TsRun) run = make_run (
      restless_model,
      ts_dataset_new ((TsDataInput[TS_N_DATA_PARTS]){ { x, "x", path }, { y } }, 0, NULL), "");

  g_assert_true (ts_save (path, NULL, &x, 1, NULL, NULL));
  put_run (project, run);
  ts_run_unref (load_run (project, "run"));
  g_rename (path, moved);
  assert_data_refused (project, "cannot be read");
  g_assert_true (ts_save (path, NULL, &other, 1, NULL, NULL));
  assert_data_refused (project, "a replay would be wrong");

  g_autoptr (TsRun) found = ts_project_dup_run (project, "run", NULL);
  g_assert_true (ts_project_load_run_data (project, found, (const char *[TS_N_DATA_PARTS]){ moved },
                                           NULL, NULL));
  put_run (project, found);
  ts_run_unref (load_run (project, "run"));
  g_assert_true (ts_project_embed_run_data (project, found, NULL, NULL));
  g_unlink (moved);
  ts_run_unref (load_run (project, "run"));
}

/* Past SQLite's largest blob and past 2^31 bytes. Run it with -m slow. */
static void
test_huge_tensor (void)
{
  if (!g_test_slow ()) {
    g_test_skip ("needs -m slow and 10 GB of disk");
    return;
  }

  g_autoptr (TsProject) project = open_project (in_folder ("p.tscope"), TS_PROJECT_CREATE);
  put (project, "huge", "arange(1000003).int().expand(750, 1000003)");
  g_autoptr (TsTensor) huge = ts_project_dup_tensor (project, TS_SHELF_SAVED, "huge", NULL, NULL);
  const int32_t *values = ts_tensor_get_data (huge);
  int64_t wrong = 0;

  g_assert_cmpint (ts_tensor_get_numel (huge), ==, 750002250);
  for (int64_t i = 0; i < 750002250; i++)
    wrong += values[i] != i % 1000003;
  g_assert_cmpint (wrong, ==, 0);
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_setenv ("XDG_RUNTIME_DIR", g_getenv ("XDG_CACHE_HOME"), TRUE);
  g_test_add_func ("/project/dtypes", test_every_dtype);
  g_test_add_func ("/project/tensors", test_tensors);
  g_test_add_func ("/project/rename-delete-undo", test_rename_delete_undo);
  g_test_add_func ("/project/texts", test_texts);
  g_test_add_func ("/project/links", test_links);
  g_test_add_func ("/project/recovery", test_recovery);
  g_test_add_func ("/project/two-writers", test_two_writers);
  g_test_add_func ("/project/portal", test_portal);
  g_test_add_func ("/project/links-outlast-the-portal", test_links_outlast_the_portal);
  g_test_add_func ("/project/locks", test_locks);
  g_test_add_func ("/project/runs", test_runs);
  g_test_add_func ("/project/linked-data", test_linked_data);
  g_test_add_func ("/project/huge-tensor", test_huge_tensor);
  return g_test_run ();
}
