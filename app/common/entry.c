#include "config.h"

#include "common/entry.h"

#include <glib/gi18n.h>
#include <inttypes.h>

struct _TsEntry {
  GObject parent;
  TsEntryKind kind;
  char *id, *name, *title, *summary, *search_key;
  TsInts shape;

  char *source_name;
  TsFile *file;
  const TsMember *member;

  TsTensor *variable, *values;
  uint64_t version;

  TsProject *project;
};

G_DEFINE_FINAL_TYPE (TsEntry, ts_entry, G_TYPE_OBJECT)

enum { PROP_TITLE = 1, PROP_SUMMARY };

static TsEntry *
new_entry (TsEntryKind kind, const char *name, const char *type_name, TsInts shape)
{
  TsEntry *self = g_object_new (TS_TYPE_ENTRY, NULL);
  GString *summary = g_string_new (type_name);

  for (int i = 0; i < shape.n; i++)
    g_string_append_printf (summary, "%s%" PRId64, i == 0 ? "  " : "×", shape.v[i]);
  if (shape.n == 0)
    g_string_append_printf (summary, "  %s", _ ("scalar"));

  g_autofree char *searched = g_strjoin (" ", name, summary->str, NULL);
  self->kind = kind;
  self->name = g_strdup (name);
  self->summary = g_string_free (summary, FALSE);
  self->search_key = g_utf8_casefold (searched, -1);

  self->shape = (TsInts){ g_memdup2 (shape.v, shape.n * sizeof *shape.v), shape.n };
  return self;
}

TsEntry *
ts_entry_new_member (const char *source_name, TsFile *file, const TsMember *member)
{
  TsEntry *self = new_entry (TS_ENTRY_MEMBER, member->name, member->type_name, member->shape);
  bool is_single = ts_file_stands_for (file, member);

  self->id = g_strconcat ("file:", source_name, "/", is_single ? "" : member->name, NULL);
  self->title =
      is_single ? g_strdup (source_name) : g_strjoin (" › ", source_name, member->name, NULL);
  self->source_name = g_strdup (source_name);
  self->file = ts_file_ref (file);
  self->member = member;
  return self;
}

TsEntry *
ts_entry_new_variable (const char *name, TsTensor *variable, TsTensor *values)
{
  TsEntry *self = new_entry (TS_ENTRY_VARIABLE, name, ts_dtype_get_name (variable->dtype),
                             ts_tensor_get_shape (variable));

  self->id = g_strconcat ("variable:", name, NULL);
  self->title = g_strdup (name);
  self->variable = ts_tensor_ref (variable);
  self->values = ts_tensor_ref (values);
  self->version = ts_tensor_get_version (variable);
  return self;
}

TsEntry *
ts_entry_new_saved (TsProject *project, const TsStoredInfo *info)
{
  g_autofree char *name = g_utf8_make_valid (info->name, -1);
  TsEntry *self = new_entry (TS_ENTRY_SAVED, name, ts_dtype_get_name (info->dtype),
                             (TsInts){ info->shape, info->rank });

  self->id = g_strconcat ("saved:", name, NULL);
  self->title = g_strjoin (" › ", _ ("Saved"), name, NULL);
  self->project = ts_project_ref (project);
  return self;
}

TsEntryKind
ts_entry_get_kind (TsEntry *self)
{
  return self->kind;
}

const char *
ts_entry_get_id (TsEntry *self)
{
  return self->id;
}

const char *
ts_entry_get_name (TsEntry *self)
{
  return self->name;
}

const char *
ts_entry_get_title (TsEntry *self)
{
  return self->title;
}

const char *
ts_entry_get_summary (TsEntry *self)
{
  return self->summary;
}

const char *
ts_entry_get_path (TsEntry *self)
{
  return self->file ? ts_file_get_path (self->file) : NULL;
}

TsInts
ts_entry_get_shape (TsEntry *self)
{
  return self->shape;
}

TsTensor *
ts_entry_get_variable (TsEntry *self)
{
  return self->variable;
}

TsFile *
ts_entry_get_file (TsEntry *self)
{
  return self->file;
}

const TsMember *
ts_entry_get_member (TsEntry *self)
{
  return self->member;
}

const char *
ts_entry_get_source_name (TsEntry *self)
{
  return self->source_name;
}

bool
ts_entry_is_column (TsEntry *self)
{
  return self->file && g_str_equal (ts_file_get_format_name (self->file), "CSV")
         && !ts_file_stands_for (self->file, self->member);
}

double
ts_entry_get_size (TsEntry *self)
{
  double size = 1;

  for (int i = 0; i < self->shape.n; i++)
    size *= (double) self->shape.v[i];
  return size;
}

bool
ts_entry_matches (TsEntry *self, const char *const *words)
{
  for (; *words; words++)
    if (!strstr (self->search_key, *words))
      return false;
  return true;
}

bool
ts_entry_is_current (TsEntry *self, TsTensor *variable)
{
  return self->variable == variable && self->version == ts_tensor_get_version (variable)
         && ts_ints_equal (self->shape, ts_tensor_get_shape (variable));
}

TsTensor *
ts_entry_read_tensor (TsEntry *self, GCancellable *cancellable, GError **error)
{
  if (self->values)
    return ts_tensor_ref (self->values);
  if (self->project)
    return ts_project_dup_tensor (self->project, TS_SHELF_SAVED, self->name, cancellable, error);

  g_autoptr (TsArray) array = ts_entry_read_array (self, TS_MONITOR (cancellable), error);
  TsTensor *tensor =
      array ? ts_array_to_lazy_tensor (array, TS_MONITOR (cancellable), error) : NULL;
  if (array && !tensor)
    g_prefix_error (error, "%s: ", self->title);
  return tensor;
}

TsArray *
ts_entry_read_array (TsEntry *self, const TsMonitor *monitor, GError **error)
{
  if (self->file)
    return ts_file_open_member (self->file, self->member, TS_ACCESS_RANDOM, monitor, error);
  if (self->project)
    return ts_project_dup_array (self->project, TS_SHELF_SAVED, self->name, monitor->cancellable,
                                 error);
  return ts_array_new_sharing_tensor (self->values, error);
}

static void
ts_entry_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  TsEntry *self = TS_ENTRY (object);

  g_value_set_string (value, id == PROP_TITLE ? self->title : self->summary);
}

static void
ts_entry_finalize (GObject *object)
{
  TsEntry *self = TS_ENTRY (object);

  g_free (self->id);
  g_free (self->name);
  g_free (self->title);
  g_free (self->summary);
  g_free (self->search_key);
  g_free ((gpointer) self->shape.v);
  g_free (self->source_name);
  g_clear_pointer (&self->file, ts_file_unref);
  g_clear_pointer (&self->variable, ts_tensor_unref);
  g_clear_pointer (&self->values, ts_tensor_unref);
  g_clear_pointer (&self->project, ts_project_unref);
  G_OBJECT_CLASS (ts_entry_parent_class)->finalize (object);
}

static void
ts_entry_class_init (TsEntryClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = ts_entry_get_property;
  object_class->finalize = ts_entry_finalize;
  g_object_class_install_property (
      object_class, PROP_TITLE, g_param_spec_string ("title", NULL, NULL, NULL, G_PARAM_READABLE));
  g_object_class_install_property (
      object_class, PROP_SUMMARY,
      g_param_spec_string ("summary", NULL, NULL, NULL, G_PARAM_READABLE));
}

static void
ts_entry_init (TsEntry *self)
{
}
