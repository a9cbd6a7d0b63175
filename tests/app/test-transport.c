/* Playing, rewinding and branching, with no window. */
#include "app/desk.h"

#include <glib/gstdio.h>

#define MODEL(top)                                                                                 \
  "w = param(randn(3, 4))\n" top "def forward(x):\n    return linear(x, w)\n"                      \
  "def loss(output, y):\n    return cross_entropy(output, y)\n"

static const TsRecipe *
get_recipe (Desk *desk)
{
  return ts_recipe_editor_get_recipe (desk->editor);
}

static void
set (Desk *desk, const char *key, const char *value, int64_t steps)
{
  TsSettings settings = get_recipe (desk)->settings;

  g_assert_true (ts_settings_set_text (&settings, key, value, NULL));
  ts_recipe_editor_set_settings (desk->editor, &settings, steps);
}

static void
set_up (Desk *desk, int64_t steps)
{
  write_files ("x = sin(arange(400.0) ** 2).reshape(100, 4)\n"
               "save('data.npz', x=x, y=x[:, :3].argmax(1))");
  desk_open (desk, "data.npz");
  ts_recipe_editor_set_script (desk->editor, "m.tscript", MODEL (""));
  set (desk, "batch", "16", steps);
}

static TsRun *
play (Desk *desk)
{
  ts_transport_play (desk->transport);
  settle ();
  g_assert_cmpstr (ts_transport_get_problem (desk->transport), ==, NULL);
  return ts_transport_get_run (desk->transport);
}

static double
get_loss (TsRun *run, int64_t step)
{
  double value;

  g_assert_true (ts_run_find_value (run, TS_SERIES_LOSS, step, NULL, &value));
  return value;
}

#define assert_state(desk, state)                                                                  \
  g_assert_cmpint (ts_transport_get_state ((desk)->transport), ==, state)

static void
test_states (Desk *desk)
{
  guint drawing = draw_without_end ();

  set_up (desk, G_MAXINT);
  ts_transport_play (desk->transport);
  assert_state (desk, TS_TRANSPORT_PLAYING);
  wait_until (ts_transport_get_position (desk->transport) > 10);
  ts_transport_pause (desk->transport);
  assert_state (desk, TS_TRANSPORT_PAUSING);

  /* Play is not lost for coming before the pause has taken effect. */
  ts_transport_play (desk->transport);
  wait_until (ts_transport_get_state (desk->transport) != TS_TRANSPORT_PAUSING);
  assert_state (desk, TS_TRANSPORT_PLAYING);

  ts_transport_rewind (desk->transport, 3);
  ts_transport_rewind (desk->transport, 7);
  g_assert_false (ts_transport_is_playing (desk->transport));
  settle ();
  assert_state (desk, TS_TRANSPORT_IDLE);
  g_assert_cmpint (ts_transport_get_step (desk->transport)->number, ==, 7);

  ts_transport_step_batch (desk->transport);
  assert_state (desk, TS_TRANSPORT_STEPPING);
  ts_transport_reset (desk->transport);
  assert_state (desk, TS_TRANSPORT_IDLE);
  settle ();
  g_assert_null (ts_transport_get_step (desk->transport));
  g_source_remove (drawing);
}

static void
test_export_is_not_displaced (Desk *desk)
{
  set_up (desk, 20);
  play (desk);
  ts_transport_rewind (desk->transport, 3);
  ts_transport_export_weights (desk->transport, path_of ("w.npz"), 5);
  ts_transport_rewind (desk->transport, 9);
  ts_transport_pause (desk->transport);
  settle ();
  g_assert_true (g_file_test ("w.npz", G_FILE_TEST_EXISTS));
}

static void
test_branch_after_edit (Desk *desk)
{
  set_up (desk, 20);
  TsRun *run = play (desk);
  ts_transport_rewind (desk->transport, 5);
  ts_transport_branch (desk->transport);
  settle ();
  g_assert_cmpstr (desk->told->str, ==, "");

  TsRun *plain = ts_transport_get_run (desk->transport);
  ts_recipe_editor_set_script (desk->editor, "m.tscript", MODEL ("oops\n"));
  ts_transport_rewind (desk->transport, 5);
  settle ();
  ts_transport_branch (desk->transport);
  settle ();
  g_assert_nonnull (strstr (ts_transport_get_problem (desk->transport), "m.tscript:2:1"));
  g_assert_true (ts_transport_get_run (desk->transport) == plain);

  ts_recipe_editor_set_script (desk->editor, "m.tscript",
                               MODEL ("linear = lambda x, w: 2 * x @ w.T\n"));
  ts_transport_branch (desk->transport);
  settle ();

  TsRun *edited = ts_transport_get_run (desk->transport);
  g_autofree char *name = ts_run_dup_name (edited);
  g_assert_cmpstr (name, ==, "run-1 from=5 edit=linear");
  g_assert_cmpint (ts_run_list_get_runs (desk->document->runs)->len, ==, 3);
  g_assert_cmpfloat (get_loss (edited, 4), ==, get_loss (run, 4));
  g_assert_cmpfloat (get_loss (edited, 5), !=, get_loss (run, 5));
  g_assert_false (ts_transport_starts_anew (desk->transport));
  ts_transport_rewind (desk->transport, 3);
  settle ();
  g_assert_cmpfloat (ts_transport_get_step (desk->transport)->loss, ==, get_loss (run, 3));
}

static void
test_edit_keeps_starting_weights (Desk *desk)
{
  set_up (desk, 5);
  write_files ("save('w.npz', w=eye(3, 4) * 3)");
  ts_recipe_editor_set_weights (desk->editor, path_of ("w.npz"));
  double first = get_loss (play (desk), 1);
  ts_transport_reset (desk->transport);
  desk_save (desk, "p.tscope");
  g_assert_no_errno (g_remove ("w.npz"));

  desk_load (desk, "p.tscope", TS_OPEN_PROJECT);
  ts_transport_select_run (desk->transport, ts_run_list_find (desk->document->runs, "run-1"), 1);
  settle ();
  desk_save (desk, "p.tscope");
  desk_load (desk, "p.tscope", TS_OPEN_PROJECT);
  g_autofree char *weights = ts_recipe_editor_describe_weights (desk->editor);
  g_assert_cmpstr (weights, ==, "Those that “run-1” began from");

  ts_recipe_editor_set_script (desk->editor, "m.tscript", MODEL ("extra = param(ones(2))\n"));
  g_assert_cmpfloat (get_loss (play (desk), 1), ==, first);
  g_assert_nonnull (strstr (desk->told->str, "extra"));

  ts_recipe_editor_set_weights (desk->editor, NULL);
  g_assert_cmpfloat (get_loss (play (desk), 1), !=, first);
  g_assert_cmpuint (ts_run_list_get_runs (desk->document->runs)->len, ==, 3);
}

static bool
has_autosaved (Desk *desk, const char *text)
{
  g_autofree char *session = ts_project_dup_text (ts_draft_get_project (desk->document->draft),
                                                  TS_TEXT_SESSION, "Main", NULL);

  return session && strstr (session, text) && is_settled ();
}

static void
test_recovers_setting (Desk *desk)
{
  g_autofree char *folder = ts_draft_dup_folder ();

  set_up (desk, 5);
  play (desk);
  desk_save (desk, "p.tscope");
  set (desk, "lr", "0.0625", 5);
  wait_until (has_autosaved (desk, "0.0625"));
  desk_load (desk, NULL, TS_OPEN_PROJECT);

  g_autoptr (GPtrArray) drafts = ts_project_list_drafts (folder);
  g_assert_cmpuint (drafts->len, ==, 1);
  desk_load (desk, ((TsDraftInfo *) drafts->pdata[0])->path, TS_OPEN_DRAFT);
  g_assert_cmpfloat (ts_run_get_settings (play (desk), 6).lr, ==, 0.0625);
}

/* Takes one more step of the run, as the command line would. */
static void
resume_elsewhere (const char *key, const char *value)
{
  g_autoptr (TsProject) project = ts_project_open ("p.tscope", TS_PROJECT_WRITE, NULL);
  g_autoptr (TsRun) run = ts_project_dup_run (project, "run-1", NULL);
  TsSettings settings = ts_run_get_settings (run, G_MAXINT64);

  g_assert_true (ts_settings_set_text (&settings, key, value, NULL));
  ts_run_change_settings (run, &settings);
  g_assert_true (ts_project_put_run (project, run, NULL, NULL));
}

static void
test_run_ahead_of_session (Desk *desk)
{
  set_up (desk, 5);
  play (desk);
  desk_save (desk, "p.tscope");
  resume_elsewhere ("lr", "0.125");
  desk_load (desk, "p.tscope", TS_OPEN_PROJECT);
  g_assert_cmpfloat (get_recipe (desk)->settings.lr, ==, 0.125);
}

static void
assert_plays_on (Desk *desk, const char *name)
{
  TsDevice *shown = ts_device_choice_get_device (desk->document->devices);

  g_assert_cmpstr (ts_device_get_info (shown)->name, ==, name);
  g_assert_cmpstr (ts_run_get_settings (play (desk), G_MAXINT64).device, ==, name);
}

static void
test_one_device (Desk *desk)
{
  set_up (desk, 2);
  set (desk, "device", "vulkan:0", 2);
  settle ();
  assert_plays_on (desk, "vulkan:0");
  desk_save (desk, "p.tscope");
  desk_load (desk, "p.tscope", TS_OPEN_PROJECT);
  assert_plays_on (desk, "vulkan:0");
  ts_device_choice_request (desk->document->devices, "cpu");
  settle ();
  assert_plays_on (desk, "cpu");

  desk_save (desk, "p.tscope");
  resume_elsewhere ("device", "vulkan:9");
  desk_load (desk, "p.tscope", TS_OPEN_PROJECT);
  g_assert_nonnull (strstr (desk->told->str, "The CPU is used instead"));
  assert_plays_on (desk, "cpu");
  ts_device_choice_request (desk->document->devices, "vulkan:0");
  settle ();
  assert_plays_on (desk, "vulkan:0");
}

/* Data of over 16 MiB is linked, and not stored. */
static void
test_located_data (Desk *desk)
{
  g_assert_no_errno (g_mkdir ("old", 0700));
  write_files ("save('old/data.npz', x=ones(1100000, 4), y=zeros(1100000, dtype=uint8))");
  desk_open (desk, "old/data.npz");
  ts_recipe_editor_set_script (desk->editor, "m.tscript", MODEL (""));
  ts_recipe_editor_set_split (desk->editor, 0);
  set (desk, "batch", "16", 2);
  play (desk);
  desk_save (desk, "p.tscope");
  g_assert_no_errno (g_rename ("old", "new"));

  desk_load (desk, "p.tscope", TS_OPEN_PROJECT);
  g_assert_nonnull (ts_transport_get_problem (desk->transport));
  ts_file_list_relocate (desk->document->files,
                         ts_file_list_find (desk->document->files, "file:data.npz"),
                         path_of ("new/data.npz"));
  settle ();
  g_assert_nonnull (ts_transport_get_step (desk->transport));
  desk_save (desk, "p.tscope");
  desk_load (desk, "p.tscope", TS_OPEN_PROJECT);
  g_assert_nonnull (ts_transport_get_step (desk->transport));
}

static void
test_runs_trade_names (Desk *desk)
{
  set_up (desk, 2);
  TsRun *first = play (desk);
  ts_transport_reset (desk->transport);
  TsRun *second = play (desk);
  desk_save (desk, "p.tscope");

  ts_run_list_rename (desk->document->runs, second, "other");
  ts_run_list_rename (desk->document->runs, first, "run-2");
  ts_run_list_rename (desk->document->runs, second, "run-1");
  desk_save (desk, "p.tscope");
  desk_load (desk, "p.tscope", TS_OPEN_PROJECT);
  g_assert_true (ts_run_list_get_runs (desk->document->runs)->pdata[0]
                 == ts_run_list_find (desk->document->runs, "run-2"));
}

int
main (int argc, char **argv)
{
  ts_device_list (); /* while the drivers' folders are still in sight */
  desk_init (&argc, &argv);
  desk_add ("/transport/states", test_states);
  desk_add ("/transport/export-is-not-displaced", test_export_is_not_displaced);
  desk_add ("/transport/branch-after-edit", test_branch_after_edit);
  desk_add ("/transport/edit-keeps-starting-weights", test_edit_keeps_starting_weights);
  desk_add ("/transport/recovers-setting", test_recovers_setting);
  desk_add ("/transport/run-ahead-of-session", test_run_ahead_of_session);
  desk_add ("/transport/one-device", test_one_device);
  desk_add ("/transport/located-data", test_located_data);
  desk_add ("/transport/runs-trade-names", test_runs_trade_names);
  return g_test_run ();
}
