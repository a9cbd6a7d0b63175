/* What the console calls the tensors of files and the saved ones. */
#include "document-private.h"

static void
add_name (GHashTable *names, const char *text, TsEntry *entry)
{
  g_autofree char *name = ts_kernel_make_name (text);

  if (!g_hash_table_contains (names, name))
    g_hash_table_insert (names, g_steal_pointer (&name), g_object_ref (entry));
}

/* "port_conv1" or "saved_conv1". */
static char *
qualify (TsEntry *entry)
{
  const char *source = ts_entry_get_source_name (entry);
  g_autoptr (GString) text = g_string_new (source ? source : "saved");
  const char *dot = strrchr (text->str, '.');

  if (dot)
    g_string_erase (text, dot - text->str, (gssize) strcspn (dot, " "));
  g_string_append_printf (text, " %s", ts_entry_get_name (entry));
  return ts_kernel_make_name (text->str);
}

GHashTable *
ts_document_get_names (TsDocument *self)
{
  if (self->by_name)
    return self->by_name;

  self->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->entries)); i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (G_LIST_MODEL (self->entries), i);

    if (ts_entry_get_kind (entry) != TS_ENTRY_VARIABLE) {
      g_autofree char *qualified = qualify (entry);

      add_name (self->by_name, ts_entry_get_name (entry), entry);
      add_name (self->by_name, qualified, entry);
    }
  }
  return self->by_name;
}

const char *
ts_document_get_name_of (TsDocument *self, TsEntry *entry)
{
  if (ts_entry_get_kind (entry) == TS_ENTRY_VARIABLE)
    return ts_entry_get_name (entry);

  g_autofree char *plain = ts_kernel_make_name (ts_entry_get_name (entry));
  g_autofree char *qualified = qualify (entry);
  const char *const choices[] = { plain, qualified };
  for (size_t i = 0; i < G_N_ELEMENTS (choices); i++) {
    gpointer name, found;

    if (g_hash_table_lookup_extended (ts_document_get_names (self), choices[i], &name, &found)
        && found == entry && !g_strv_contains ((const char *const *) self->captured->names, name)
        && ts_syntax_is_name (name))
      return name;
  }
  return NULL;
}

GPtrArray *
ts_document_list_names (TsDocument *self)
{
  GPtrArray *names = g_ptr_array_new ();

  for (char **name = self->captured->names; *name; name++)
    g_ptr_array_add (names, *name);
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
