#include "document/source.h"

G_DEFINE_FINAL_TYPE (TsSource, ts_source, G_TYPE_OBJECT)

TsSource *
ts_source_new (const char *name, const char *path)
{
  TsSource *self = g_object_new (TS_TYPE_SOURCE, NULL);

  self->name = g_utf8_make_valid (name, -1);
  self->id = g_strconcat ("file:", self->name, NULL);
  self->path = g_strdup (path);
  return self;
}

void
ts_source_set_file (TsSource *self, TsFile *file)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_object_unref);

  ts_file_ref (file);
  g_clear_pointer (&self->file, ts_file_unref);
  self->file = file;
  g_free (self->path);
  self->path = g_strdup (ts_file_get_path (file));
  ts_source_set_problem (self, NULL);
  for (guint i = 0; i < ts_file_get_n_members (file); i++)
    g_ptr_array_add (entries, ts_entry_new_member (self->name, file, ts_file_get_member (file, i)));
  for (guint i = 0; ts_file_get_extra (file, i); i++)
    g_ptr_array_add (entries, ts_entry_new_member (self->name, file, ts_file_get_extra (file, i)));
  g_list_store_splice (self->entries, 0, g_list_model_get_n_items (G_LIST_MODEL (self->entries)),
                       entries->pdata, entries->len);
}

bool
ts_source_is_stack (TsSource *self)
{
  return self->file ? g_str_equal (ts_file_get_format_name (self->file), "stack")
                    : strchr (self->name, '*') != NULL;
}

bool
ts_source_is_folder (TsSource *self)
{
  return g_str_has_suffix (self->path, ".zarr");
}

static bool
is_main (TsFile *file, const TsMember *member)
{
  const TsAxis *axis = ts_file_get_axis (file, member, 0);

  if (member->problem || member->dtype == TS_DTYPE_AUTO || member->shape.n == 0)
    return false;
  return !axis
         || (g_strcmp0 (axis->coordinates, member->name) != 0
             && g_strcmp0 (axis->name, member->name) != 0
             && !g_regex_match_simple ("_(bnds|bounds)$", member->name, 0, 0));
}

TsEntry *
ts_source_get_main_entry (TsSource *self)
{
  guint count = self->file ? ts_file_get_n_members (self->file) : 0, position = 0;

  while (position < count && !is_main (self->file, ts_file_get_member (self->file, position)))
    position++;

  g_autoptr (TsEntry) entry =
      g_list_model_get_item (G_LIST_MODEL (self->entries), position < count ? position : 0);
  return entry;
}

void
ts_source_set_problem (TsSource *self, const char *problem)
{
  g_free (self->problem);
  self->problem = problem ? g_utf8_make_valid (problem, -1) : NULL;
}

static void
ts_source_finalize (GObject *object)
{
  TsSource *self = TS_SOURCE (object);

  g_clear_object (&self->watcher);
  g_object_unref (self->entries);
  g_clear_pointer (&self->file, ts_file_unref);
  g_free (self->name);
  g_free (self->id);
  g_free (self->path);
  g_free (self->problem);
  G_OBJECT_CLASS (ts_source_parent_class)->finalize (object);
}

static void
ts_source_class_init (TsSourceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_source_finalize;
}

static void
ts_source_init (TsSource *self)
{
  self->entries = g_list_store_new (TS_TYPE_ENTRY);
}
