/* The console's commands, and what they call the tensors of files and the saved ones. */
#include "document/document.h"

static void
add_name (GHashTable *names, const char *text, TsEntry *entry)
{
  g_autofree char *name = ts_interpreter_make_name (text);

  if (!g_hash_table_contains (names, name))
    g_hash_table_insert (names, g_steal_pointer (&name), g_object_ref (entry));
}

static GString *
new_stem (TsEntry *entry)
{
  const char *source = ts_entry_get_source_name (entry);
  GString *text = g_string_new (source ? source : "saved");
  const char *dot = strrchr (text->str, '.');

  if (dot)
    g_string_erase (text, dot - text->str, (gssize) strcspn (dot, " "));
  return text;
}

/* "port_conv1" or "saved_conv1". */
static char *
qualify (TsEntry *entry)
{
  g_autoptr (GString) text = new_stem (entry);

  g_string_append_printf (text, " %s", ts_entry_get_name (entry));
  return ts_interpreter_make_name (text->str);
}

/* A whole file is "port", unless the language has that name, and "port_npz". */
static void
add_file_names (GHashTable *names, TsEntry *entry)
{
  g_autoptr (GString) stem = new_stem (entry);
  const char *const texts[] = { stem->str, ts_entry_get_source_name (entry) };

  for (size_t i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_autofree char *name = ts_interpreter_make_name (texts[i]);
    g_autofree char *key = g_strconcat (TS_WHOLE_FILE, name, NULL);

    if (!g_hash_table_contains (names, key) && !ts_script_is_builtin_name (name))
      g_hash_table_insert (names, g_steal_pointer (&key), g_object_ref (entry));
  }
}

/* Name → TsEntry, for all but variables. A tensor goes by its own name, unless an earlier one has
 * that, and also by its file's and its own. A table's columns take only the names left over. */
static GHashTable *
get_names (TsDocument *self)
{
  if (self->by_name)
    return self->by_name;

  const TsFile *file = NULL;
  self->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  g_autoptr (GPtrArray) columns = g_ptr_array_new ();
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->entries)); i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (G_LIST_MODEL (self->entries), i);

    if (ts_entry_is_column (entry)) {
      g_ptr_array_add (columns, entry);
    } else if (ts_entry_get_kind (entry) != TS_ENTRY_VARIABLE) {
      g_autofree char *qualified = qualify (entry);

      add_name (self->by_name, ts_entry_get_name (entry), entry);
      add_name (self->by_name, qualified, entry);
    }
    if (ts_entry_get_file (entry) && ts_entry_get_file (entry) != file)
      add_file_names (self->by_name, entry);
    file = ts_entry_get_file (entry);
  }
  for (guint i = 0; i < columns->len; i++) {
    g_autofree char *plain = ts_interpreter_make_name (ts_entry_get_name (columns->pdata[i]));
    g_autofree char *qualified = qualify (columns->pdata[i]);

    if (!ts_script_is_builtin_name (plain))
      add_name (self->by_name, plain, columns->pdata[i]);
    add_name (self->by_name, qualified, columns->pdata[i]);
  }
  return self->by_name;
}

static const char *const *
get_variable_names (TsDocument *self)
{
  return (const char *const *) ts_workspace_get_variables (self->workspace)->names;
}

const char *
ts_document_get_name_of (TsDocument *self, TsEntry *entry)
{
  if (ts_entry_get_kind (entry) == TS_ENTRY_VARIABLE)
    return ts_entry_get_name (entry);

  g_autofree char *plain = ts_interpreter_make_name (ts_entry_get_name (entry));
  g_autofree char *qualified = qualify (entry);
  const char *const choices[] = { plain, qualified };
  for (size_t i = 0; i < G_N_ELEMENTS (choices); i++) {
    gpointer name, found;

    if (g_hash_table_lookup_extended (get_names (self), choices[i], &name, &found) && found == entry
        && !g_strv_contains (get_variable_names (self), name) && ts_syntax_is_name (name))
      return name;
  }
  return NULL;
}

GPtrArray *
ts_document_list_names (TsDocument *self)
{
  GPtrArray *names = g_ptr_array_new ();

  for (const char *const *name = get_variable_names (self); *name; name++)
    g_ptr_array_add (names, (gpointer) *name);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->entries)); i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (G_LIST_MODEL (self->entries), i);
    const char *name = ts_entry_get_kind (entry) == TS_ENTRY_VARIABLE
                           ? NULL
                           : ts_document_get_name_of (self, entry);

    if (name)
      g_ptr_array_add (names, (gpointer) name);
  }
  return names;
}

typedef struct {
  TsDocument *document;
  char *text;
  GHashTable *names;
  TsReplyFunc answer;
  TsStepLink *link;
  TsInterpreterReply reply;
} Command;

static bool
run_command (TsInterpreter *interpreter, gpointer data, GError **error)
{
  Command *command = data;

  if (command->link)
    return ts_interpreter_ask (interpreter, command->text, command->names, command->link,
                               &command->reply, error);
  return ts_interpreter_run (interpreter, command->text, command->names, &command->reply, error);
}

static void
answer_command (gpointer owner, gpointer data, const GError *error)
{
  Command *command = data;
  TsDocument *self = command->document;
  const char *const *names = get_variable_names (self);

  /* The result of a passing question, in `_`, is not work that closing should ask about. */
  if (g_strv_length ((char **) names) > (guint) g_strv_contains (names, "_"))
    ts_draft_mark_modified (self->draft);
  else
    ts_draft_mark_touched (self->draft);
  ts_document_select_id (self, command->reply.shown_id);
  command->answer (owner, &command->reply, error);
}

static void
free_command (gpointer data)
{
  Command *command = data;

  g_free (command->text);
  g_hash_table_unref (command->names);
  g_free (command->reply.text);
  g_free (command->reply.shown_id);
  g_clear_pointer (&command->reply.answer, ts_tensor_unref);
  if (command->link)
    command->link->free (command->link);
  g_free (command);
}

void
ts_document_run_command (TsDocument *self, const char *text, gpointer owner, TsReplyFunc answer)
{
  ts_document_run_command_in (self, NULL, text, owner, answer);
}

void
ts_document_run_command_in (TsDocument *self, TsStepLink *link, const char *text, gpointer owner,
                            TsReplyFunc answer)
{
  static const TsWorkspaceJob job = { run_command, answer_command, free_command };
  Command command = { self, g_strdup (text), g_hash_table_ref (get_names (self)), answer, link };

  ts_workspace_start (self->workspace, &job, owner, g_memdup2 (&command, sizeof command), NULL);
}
