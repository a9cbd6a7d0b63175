#include "app/desk.h"

#include "app/home.h"

void
desk_init (int *argc, char ***argv)
{
  g_setenv ("GSETTINGS_BACKEND", "memory", TRUE);
  g_setenv ("GIO_USE_VFS", "local", TRUE);
  home_init ();
  g_test_init (argc, argv, NULL);
}

const char *
path_of (const char *name)
{
  g_autofree char *path = g_canonicalize_filename (name, NULL);

  return g_intern_string (path);
}

static void
note (GString *told, const char *text)
{
  g_test_message ("told: %s", text);
  g_string_append_printf (told, "%s\n", text);
}

void
desk_load (Desk *desk, const char *name, TsOpenMode mode)
{
  g_clear_object (&desk->document);
  g_string_truncate (desk->told, 0);
  desk->document = ts_document_new ();
  desk->editor = ts_training_get (desk->document)->editor;
  desk->transport = ts_training_get (desk->document)->transport;
  g_signal_connect_swapped (desk->document->messages, "problem", G_CALLBACK (note), desk->told);
  g_signal_connect_swapped (desk->document->messages, "toast", G_CALLBACK (note), desk->told);
  ts_transport_set_watched (desk->transport, false, true);
  ts_recipe_editor_set_guessing (desk->editor, true);
  ts_document_load (desk->document, name ? path_of (name) : NULL, mode);
  settle ();
}

static void
run_case (gconstpointer test)
{
  g_autoptr (GString) told = g_string_new (NULL);
  Desk desk = { .told = told };

  home_enter ();
  desk_load (&desk, NULL, TS_OPEN_PROJECT);
  ((void (*) (Desk *)) test) (&desk);
  settle ();
  ts_document_close (desk.document);
  g_assert_finalize_object (desk.document);
  home_leave ();
}

void
desk_add (const char *path, void (*test) (Desk *desk))
{
  g_test_add_data_func (path, (gconstpointer) test, run_case);
}

void
desk_open (Desk *desk, const char *name)
{
  ts_file_list_open (desk->document->files, name, desk->document, NULL, NULL, NULL);
  settle ();
}

static void
assert_saved (gpointer owner, const GError *error)
{
  g_assert_no_error (error);
}

void
desk_save (Desk *desk, const char *name)
{
  ts_document_save (desk->document, path_of (name), false, desk->document, assert_saved);
  settle ();
  g_assert_false (ts_draft_is_modified (desk->document->draft));
}

static void
keep_reply (gpointer owner, const TsInterpreterReply *reply, const GError *error)
{
  g_object_set_data_full (owner, "reply", g_strdup (error ? error->message : reply->text), g_free);
}

void
desk_assert_prints (Desk *desk, const char *command, const char *text)
{
  g_autoptr (GObject) asker = g_object_new (G_TYPE_OBJECT, NULL);

  ts_document_run_command (desk->document, command, asker, keep_reply);
  settle ();
  g_assert_cmpstr (g_object_get_data (asker, "reply"), ==, text);
}

void
write_files (const char *script)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (TsScript) interpreter = ts_script_new (s, TS_SCRIPT_FILES);
  g_autoptr (GError) error = NULL;
  g_autoptr (TsValue) value = ts_script_run (interpreter, "test", script, &error);

  g_assert_no_error (error);
  g_assert_nonnull (value);
}
