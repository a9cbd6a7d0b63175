#include "ui/train/train-actions.h"

#include "ui/common/actions.h"
#include "ui/common/dialogs.h"
#include "ui/train/experiments.h"

#include <glib/gi18n.h>

typedef struct {
  TsTrainPage *page;
  TsTraining *training;
} Context;

static void
play_or_pause (TsTransport *transport)
{
  (ts_transport_is_playing (transport) ? ts_transport_pause : ts_transport_play) (transport);
}

static void
step_forwards (TsTransport *transport)
{
  ts_transport_step_operation (transport, false);
}

static void
step_backwards (TsTransport *transport)
{
  ts_transport_step_operation (transport, true);
}

static void
go_to_latest (TsTransport *transport)
{
  ts_transport_rewind (transport, G_MAXINT64);
}

static const struct {
  const char *name;
  void (*run) (TsTransport *transport);
  bool needs_run;
} commands[] = {
  { "train-toggle", play_or_pause },
  { "train-play", ts_transport_play },
  { "train-pause", ts_transport_pause },
  { "train-reset", ts_transport_reset, true },
  { "train-step-operation", step_forwards },
  { "train-step-back", step_backwards, true },
  { "train-step-batch", ts_transport_step_batch },
  { "train-step-epoch", ts_transport_step_epoch },
  { "train-latest", go_to_latest, true },
  { "train-branch", ts_transport_branch, true },
  { "train-clear-breakpoints", ts_transport_clear_breakpoints },
};

static void
on_command (GAction *action, GVariant *parameter, TsTransport *transport)
{
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_str_equal (commands[i].name, g_action_get_name (action)))
      commands[i].run (transport);
}

static void
on_embed_data (GSimpleAction *action, GVariant *parameter, gpointer context)
{
  TsTraining *training = ((Context *) context)->training;

  ts_run_list_embed_data (training->runs, ts_transport_get_run (training->transport));
}

static void
on_undo_delete (GSimpleAction *action, GVariant *parameter, gpointer context)
{
  ts_run_list_undo_delete (((Context *) context)->training->runs);
}

static void
on_rewind (GSimpleAction *action, GVariant *step, gpointer context)
{
  ts_transport_rewind (((Context *) context)->training->transport, g_variant_get_int64 (step));
}

static void
on_strict (GSimpleAction *action, GVariant *state, gpointer context)
{
  g_simple_action_set_state (action, state);
  ts_transport_set_strict (((Context *) context)->training->transport,
                           g_variant_get_boolean (state));
}

static void
on_preset (GSimpleAction *action, GVariant *name, gpointer context)
{
  for (TsPreset preset = 0; preset < TS_N_PRESETS; preset++)
    if (g_str_equal (ts_preset_get_name (preset), g_variant_get_string (name, NULL)))
      ts_recipe_editor_use_preset (((Context *) context)->training->editor, preset);
}

static void
on_forget_weights (GSimpleAction *action, GVariant *parameter, gpointer context)
{
  ts_recipe_editor_set_weights (((Context *) context)->training->editor, NULL);
}

static TsRun *
find_run (Context *context, GVariant *name)
{
  return ts_run_list_find (context->training->runs, g_variant_get_string (name, NULL));
}

static void
on_show_run (GSimpleAction *action, GVariant *name, gpointer data)
{
  Context *context = data;

  if (find_run (context, name)) {
    ts_transport_select_run (context->training->transport, find_run (context, name), G_MAXINT64);
    g_signal_emit_by_name (context->page, "present");
  }
}

static void
on_toggle_run (GSimpleAction *action, GVariant *name, gpointer data)
{
  Context *context = data;
  TsRun *run = find_run (context, name);

  if (run)
    ts_run_list_set_shown (context->training->runs, run,
                           !ts_run_list_is_shown (context->training->runs, run));
}

static void
rename_run (GtkWidget *page, const char *name, gpointer run)
{
  ts_run_list_rename (((Context *) g_object_get_data (G_OBJECT (page), "actions"))->training->runs,
                      run, name);
}

static void
on_rename_run (GSimpleAction *action, GVariant *name, gpointer data)
{
  Context *context = data;
  TsRun *run = find_run (context, name);

  g_signal_emit_by_name (context->page, "present");
  if (run)
    ts_ask_name (GTK_WIDGET (context->page), _ ("Rename Run"), _ ("_Rename"),
                 g_variant_get_string (name, NULL), rename_run, ts_run_ref (run),
                 (GDestroyNotify) ts_run_unref);
}

static void
on_delete_run (GSimpleAction *action, GVariant *name, gpointer data)
{
  Context *context = data;
  TsRun *run = find_run (context, name);

  if (!run)
    return;

  g_autofree char *text =
      g_strdup_printf (_ ("Run “%s” deleted"), g_variant_get_string (name, NULL));
  ts_run_list_delete (context->training->runs, run);
  ts_messages_offer_undo (context->training->document->messages, text, "win.train-undo-delete");
}

static void
on_delete_group (GSimpleAction *action, GVariant *name, gpointer data)
{
  Context *context = data;
  GPtrArray *groups = ts_training_get_groups (context->training);
  TsRun *run = find_run (context, name);

  for (guint i = 0; i < groups->len; i++)
    if (g_ptr_array_find (groups->pdata[i], run, NULL)) {
      g_autoptr (GPtrArray) group = g_ptr_array_ref (groups->pdata[i]);
      g_autofree char *text =
          g_strdup_printf (ngettext ("%u run deleted", "%u runs deleted", group->len), group->len);

      ts_run_list_delete_all (context->training->runs, group);
      ts_messages_offer_undo (context->training->document->messages, text, "win.train-undo-delete");
      return;
    }
}

static void
on_group_seeds (GSimpleAction *action, GVariant *state, gpointer context)
{
  ts_training_set_grouped (((Context *) context)->training, g_variant_get_boolean (state));
}

static void
enable_commands (TsTraining *training, GActionMap *window)
{
  TsRun *run = ts_transport_get_run (training->transport);
  bool has_model = run && ts_run_get_script (run);

  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++)
    if (commands[i].needs_run)
      ts_enable_action (window, commands[i].name, has_model);
  ts_enable_action (window, "train-embed-data", has_model);
  g_simple_action_set_state (
      G_SIMPLE_ACTION (g_action_map_lookup_action (window, "train-group-seeds")),
      g_variant_new_boolean (!training->is_ungrouped));
}

void
ts_train_actions_add (TsTrainPage *page, TsCharts *charts, TsTraining *training, GActionMap *window)
{
  static const GActionEntry entries[] = {
    { "train-embed-data", on_embed_data },
    { "train-undo-delete", on_undo_delete },
    { "train-rewind", on_rewind, "x" },
    { "train-break-on-non-finite", .state = "false", .change_state = on_strict },
    { "train-preset", on_preset, "s" },
    { "train-forget-weights", on_forget_weights },
    { "train-show-run", on_show_run, "s" },
    { "train-toggle-run", on_toggle_run, "s" },
    { "train-rename-run", on_rename_run, "s" },
    { "train-delete-run", on_delete_run, "s" },
    { "train-delete-group", on_delete_group, "s" },
    { "train-group-seeds", .state = "true", .change_state = on_group_seeds },
  };
  Context *context = g_memdup2 (&(Context){ page, training }, sizeof (Context));

  g_object_set_data_full (G_OBJECT (page), "actions", context, g_free);
  g_action_map_add_action_entries (window, entries, G_N_ELEMENTS (entries), context);
  for (size_t i = 0; i < G_N_ELEMENTS (commands); i++) {
    g_autoptr (GSimpleAction) action = g_simple_action_new (commands[i].name, NULL);

    g_signal_connect_object (action, "activate", G_CALLBACK (on_command), training->transport, 0);
    g_action_map_add_action (window, G_ACTION (action));
  }
  g_signal_connect_object (training, "runs-changed", G_CALLBACK (enable_commands), window, 0);
  enable_commands (training, window);
  ts_train_files_add (page, charts, training, window);
  ts_sweep_action_add (GTK_WIDGET (page), training, window);
  ts_predict_action_add (GTK_WIDGET (page), training, window);
}
