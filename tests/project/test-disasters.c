/* Kills, full disks and damaged files. Each is judged by what the project then holds. */
#include "project/folder.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define N_KILLS 12
#define RUN_SETTINGS "batch=16 budget=0 lr=0.01"

/* A victim says that it has started, and then writes until it is killed. */
static void
announce (void)
{
  puts ("started");
  fflush (stdout);
}

static void
train_for_ever (const char *path)
{
  TsProject *project = open_project (path, TS_PROJECT_WRITE);
  TsRun *run = load_run (project, "run");
  TsTrainer *trainer = make_trainer (run, true);

  for (int round = 0;; round++) {
    train_until (trainer, ts_run_get_n_steps (run) + 3);
    if (round % 2)
      ts_trainer_checkpoint (trainer, NULL, NULL);
    put_run (project, run);
    if (round == 0)
      announce ();
  }
}

static char *
describe_generation (int generation)
{
  return g_strdup_printf ("arange(200000) + %d", generation);
}

static void
save_for_ever (const char *path, const char *drafts)
{
  TsProject *draft = ts_project_new_draft (drafts, path, NULL, NULL);

  announce ();
  for (int generation = 1;; generation++) {
    g_autofree char *script = describe_generation (generation);

    put (draft, "a", script);
    put (draft, "b", script);
    save_draft (draft, path);
  }
}

static void
kill_at_random (const char *mode, const char *path)
{
  g_autoptr (GSubprocess) victim =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "/proc/self/exe", mode, path,
                        in_folder ("drafts"), NULL);
  char letter;

  g_assert_cmpint (
      g_input_stream_read (g_subprocess_get_stdout_pipe (victim), &letter, 1, NULL, NULL), ==, 1);
  g_usleep (g_test_rand_int_range (0, 80000));
  g_subprocess_force_exit (victim);
  g_assert_true (g_subprocess_wait (victim, NULL, NULL));
  g_assert_cmpint (g_subprocess_get_term_sig (victim), ==, SIGKILL);
}

static void
make_project_with_run (const char *path, int64_t n_steps)
{
  g_autoptr (TsProject) project = open_project (path, TS_PROJECT_CREATE);
  g_autoptr (TsRun) run = make_run (restless_model, make_blobs (0.2), RUN_SETTINGS);

  ts_tensor_map_unref (finish_run (run, n_steps));
  put_run (project, run);
  put (project, "a", "arange(3000)");
}

static void
test_killed_while_training (void)
{
  const char *path = in_folder ("p.tscope");
  g_autoptr (TsRun) unbroken = make_run (restless_model, make_blobs (0.2), RUN_SETTINGS);
  int64_t reached = 0;

  make_project_with_run (path, 0);
  for (int i = 0; i < N_KILLS; i++) {
    kill_at_random ("--train", path);

    g_autoptr (TsProject) project = open_project (path, TS_PROJECT_READ);
    g_autoptr (TsRun) run = load_run (project, "run");
    g_assert_cmpint (ts_run_get_n_steps (run), >, reached);
    reached = ts_run_get_n_steps (run);

    g_autoptr (TsTensorMap) resumed = finish_run (run, reached + 2);
    g_autoptr (TsTensorMap) expected = finish_run (unbroken, reached + 2);
    assert_same_tensors (resumed, expected);
    assert_same_series (run, unbroken, TS_SERIES_LOSS);
  }
}

static guint
count_files (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (dir))
    count++;
  return count;
}

static void
assert_whole_generation (const char *path, const char *name)
{
  g_autoptr (TsProject) project = open_project (path, TS_PROJECT_READ);
  g_autoptr (TsTensor) a = ts_project_dup_tensor (project, TS_SHELF_SAVED, "a", NULL, NULL);
  g_autofree char *script = describe_generation ((int) get_element (a, 0));

  assert_holds (project, "a", script);
  assert_holds (project, name, script);
}

static void
test_killed_while_saving (void)
{
  const char *path = in_folder ("disk/p.tscope");
  g_autoptr (TsProject) first = new_draft (NULL);
  g_autofree char *script = describe_generation (0);

  put (first, "a", script);
  put (first, "b", script);
  save_draft (first, path);
  for (int i = 0; i < N_KILLS; i++) {
    kill_at_random ("--save", path);
    assert_whole_generation (path, "b");
  }

  /* The next save clears away what the killed ones left, and nothing else. */
  write_bytes (in_folder ("disk/p.tscope.saving-AB12cd"), "", 0);
  write_bytes (in_folder ("disk/p.tscope.saving-notes.txt"), "", 0);
  g_assert_true (ts_project_save (first, path, true, NULL, NULL));
  g_assert_cmpuint (count_files (in_folder ("disk")), ==, 2);

  g_autoptr (GPtrArray) drafts = ts_project_list_drafts (in_folder ("drafts"));
  for (guint i = 0; i < drafts->len; i++)
    assert_whole_generation (((TsDraftInfo *) drafts->pdata[i])->path, "a");
}

/* A limit on the size of files stands in for the disk's. */
static void
test_full_disk (void)
{
  const char *path = in_folder ("disk/p.tscope");
  g_autoptr (GError) in_place = NULL;
  g_autoptr (GError) saving = NULL;
  g_autoptr (TsTensor) big = evaluate_tensor ("arange(500000)");
  struct rlimit limit;

  make_project_with_run (path, 5);
  g_autoptr (TsProject) draft = new_draft (path);
  g_autoptr (TsProject) project = open_project (path, TS_PROJECT_WRITE);
  put (draft, "a", "arange(500000)");

  signal (SIGXFSZ, SIG_IGN);
  getrlimit (RLIMIT_FSIZE, &limit);
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ 2000000, limit.rlim_max });
  ts_project_put_tensor (project, TS_SHELF_SAVED, "a", big, NULL, &in_place);
  g_clear_pointer (&project, ts_project_unref);
  g_assert_cmpuint (count_files (in_folder ("disk")), ==, 1);
  ts_project_save (draft, path, true, NULL, &saving);
  setrlimit (RLIMIT_FSIZE, &limit);

  assert_contains (in_place->message, path);
  assert_contains (saving->message, path);
  project = open_project (path, TS_PROJECT_READ);
  assert_holds (project, "a", "arange(3000)");
  g_assert_cmpuint (count_files (in_folder ("disk")), ==, 1);
  g_assert_true (ts_project_has_changes (draft));
  save_draft (draft, in_folder ("roomier.tscope"));
  assert_holds (draft, "a", "arange(500000)");
}

static void
test_read_only_folder (void)
{
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autofree char *path = g_build_filename (folder, "p.tscope", NULL);
  g_autoptr (GError) in_place = NULL;
  g_autoptr (GError) saving = NULL;
  bool is_root = geteuid () == 0;

  make_project_with_run (path, 5);
  g_autoptr (GBytes) before = read_bytes (path);
  g_autoptr (TsProject) draft = new_draft (path);
  g_chmod (path, 0666);
  g_chmod (folder, 0555);

  /* Permissions do not bind root. */
  g_assert_true (!is_root || seteuid (65534) == 0);
  g_autoptr (TsProject) project = open_project (path, TS_PROJECT_WRITE);
  assert_holds (project, "a", "arange(3000)");
  ts_project_put_text (project, TS_TEXT_SCRIPT, "s", "1", &in_place);
  g_clear_pointer (&project, ts_project_unref);
  ts_project_save (draft, path, false, NULL, &saving);
  g_assert_true (!is_root || seteuid (0) == 0);

  g_autoptr (GBytes) after = read_bytes (path);
  assert_contains (in_place->message, "folder is read-only");
  g_assert_error (saving, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED);
  g_assert_true (g_bytes_equal (before, after));
  g_chmod (folder, 0700);
  g_unlink (path);
  g_rmdir (folder);
}

static void
assert_refused_untouched (const char *path, const char *why)
{
  g_autoptr (GBytes) before = read_bytes (path);

  for (int way = 0; way < 4; way++) {
    g_autoptr (GError) error = NULL;

    g_assert_null (way < 3 ? ts_project_open (path, way, &error)
                           : ts_project_new_draft (in_folder ("drafts"), path, NULL, &error));
    assert_contains (error->message, path);
    assert_contains (error->message, why);
  }

  g_autoptr (GBytes) after = read_bytes (path);
  g_assert_true (g_bytes_equal (before, after));
  g_assert_cmpuint (count_files (in_folder ("drafts")), ==, 0);
}

static void
test_foreign_and_newer (void)
{
  write_bytes (in_folder ("notes.tscope"), "Dear diary, this is no database at all.", -1);
  assert_refused_untouched (in_folder ("notes.tscope"), "not a Tensorscope project");
  run_sql (in_folder ("other.db"), "CREATE TABLE t (x); PRAGMA user_version = 1");
  assert_refused_untouched (in_folder ("other.db"), "not a Tensorscope project");
  make_project_with_run (in_folder ("new.tscope"), 1);
  run_sql (in_folder ("new.tscope"), "PRAGMA user_version = 2");
  assert_refused_untouched (in_folder ("new.tscope"), "newer Tensorscope");
}

/* Each part either fails with a message or is right. Returns whether all of it was read. */
static bool
read_damaged (const char *path, TsTensorMap *expected_end)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsTensor) expected = evaluate_tensor ("arange(3000)");
  g_autoptr (TsProject) project = ts_project_open (path, TS_PROJECT_READ, &error);
  g_autoptr (TsTensor) a =
      project ? ts_project_dup_tensor (project, TS_SHELF_SAVED, "a", NULL, &error) : NULL;
  g_autoptr (TsRun) run = a ? ts_project_dup_run (project, "run", &error) : NULL;
  g_autoptr (TsTrainer) trainer = run && ts_project_load_run_data (project, run, NULL, NULL, &error)
                                      ? ts_trainer_new (run, &(TsTrainerOptions){ 0 }, NULL, &error)
                                      : NULL;
  g_autoptr (TsStep) step = trainer ? ts_trainer_inspect (trainer, 5, 0, NULL, &error) : NULL;

  g_assert_true (!a || have_same_bits (a, expected));
  g_assert_true (step || error);
  if (!step || step->approximate)
    return false;

  g_autoptr (TsTensorMap) end = finish_run (run, 7);
  assert_same_tensors (end, expected_end);
  return true;
}

static void
test_truncated_and_mutated (void)
{
  const char *path = in_folder ("damaged.tscope");
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  int n_noticed = 0;

  make_project_with_run (in_folder ("p.tscope"), 5);
  g_autoptr (TsProject) project = open_project (in_folder ("p.tscope"), TS_PROJECT_READ);
  g_autoptr (TsRun) run = load_run (project, "run");
  g_autoptr (TsTensorMap) original = finish_run (run, 7);
  g_autoptr (GBytes) bytes = read_bytes (in_folder ("p.tscope"));
  int size = (int) g_bytes_get_size (bytes);

  g_assert_true (read_damaged (in_folder ("p.tscope"), original));
  for (int length = 0; length < size - 16384; length += 9973) {
    write_bytes (path, g_bytes_get_data (bytes, NULL), length);
    g_assert_false (read_damaged (path, original));
  }
  for (int round = 0; round < 600; round++) {
    g_autofree uint8_t *copy = g_memdup2 (g_bytes_get_data (bytes, NULL), size);
    int place;

    /* Most of a small project is empty room, and much of the rest is the tensor. */
    do
      place = g_rand_int_range (random, 0, size);
    while (copy[place] == 0);
    copy[place] ^= 1 << g_rand_int_range (random, 0, 8);
    write_bytes (path, copy, size);
    n_noticed += !read_damaged (path, original);
  }
  g_assert_cmpint (n_noticed, >, 200);
}

static void
test_crafted (void)
{
  static const char *const changes[] = {
    "UPDATE arrays SET shape = '[99999999999, 99999999999]'",
    "UPDATE arrays SET dtype = 'uint8'",
    "UPDATE chunks SET data = ''",
    "DELETE FROM chunks",
    "DELETE FROM checkpoints",
    "UPDATE checkpoints SET used = 1000000",
    "UPDATE checkpoints SET variables = '{\"lists\": {\"memory\": [1, [], 3]}, \"globals\": {}}'",
    "UPDATE metrics SET width = 1000000",
    "UPDATE runs SET steps = 9223372036854775807",
    "UPDATE runs SET script = 'save(\"stolen.npy\", ones(1))'",
    "UPDATE runs SET script = x'ff'",
    "UPDATE settings SET value = '0' WHERE key = 'batch'",
    "UPDATE settings SET value = '0.03' WHERE key = 'lr'",
    "UPDATE checkpoints SET counter = counter + 1",
    "DELETE FROM run_data",
    ("DROP TABLE tensors; CREATE VIEW tensors AS WITH RECURSIVE t (shelf, name, array) AS "
     "(SELECT '', '', 1 UNION ALL SELECT * FROM t) SELECT * FROM t"),
  };

  /* A stranger can leave the checksums out. */
  for (size_t i = 0; i < G_N_ELEMENTS (changes); i++) {
    g_test_message ("%s", changes[i]);
    g_unlink (in_folder ("p.tscope"));
    make_project_with_run (in_folder ("p.tscope"), 5);
    run_sql (in_folder ("p.tscope"), changes[i]);
    g_assert_false (read_damaged (in_folder ("p.tscope"), NULL));
    run_sql (in_folder ("p.tscope"), "DELETE FROM texts");
    g_assert_false (read_damaged (in_folder ("p.tscope"), NULL));
  }
  g_assert_false (g_file_test ("stolen.npy", G_FILE_TEST_EXISTS));
}

int
main (int argc, char **argv)
{
  if (argc == 4 && g_str_equal (argv[1], "--train"))
    train_for_ever (argv[2]);
  if (argc == 4 && g_str_equal (argv[1], "--save"))
    save_for_ever (argv[2], argv[3]);

  fixtures_init (&argc, &argv);
  g_test_add_func ("/disasters/killed/training", test_killed_while_training);
  g_test_add_func ("/disasters/killed/saving", test_killed_while_saving);
  g_test_add_func ("/disasters/full-disk", test_full_disk);
  g_test_add_func ("/disasters/read-only-folder", test_read_only_folder);
  g_test_add_func ("/disasters/foreign-and-newer", test_foreign_and_newer);
  g_test_add_func ("/disasters/truncated-and-mutated", test_truncated_and_mutated);
  g_test_add_func ("/disasters/crafted", test_crafted);
  return g_test_run ();
}
