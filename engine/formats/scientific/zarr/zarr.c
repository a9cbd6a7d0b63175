/* Zarr, versions 2 and 3: going through a store's groups, and making members of its arrays. The
 * metadata is read where each node has it, since a consolidated copy may be out of date. */
#include "formats/archive/zip.h"
#include "formats/scientific/conventions.h"
#include "formats/scientific/zarr/chunks.h"
#include "formats/scientific/zarr/labels.h"

#define MAX_DEPTH 32
#define MAX_METADATA_SIZE (64 << 20)
#define MAX_WATCHED 64

typedef struct {
  TsFile *file;
  TsZarrStore *store;
  const TsMonitor *monitor;
  int n_nodes;
} Walk;

typedef struct {
  TsZarrArray *array;
  guint field;
} Member;

/* A member whose coordinates are looked for once all of its group is listed. */
typedef struct {
  const TsMember *member;
  GPtrArray *axis_names;
} Named;

static void
clear_named (gpointer named)
{
  g_ptr_array_unref (((Named *) named)->axis_names);
}

/* `json` is set to NULL if the node has no such file. */
static bool
read_json (Walk *walk, const char *node, const char *name, TsLiteral **json, GError **error)
{
  g_autofree char *key = g_strconcat (node, name, NULL);
  g_autofree char *path = ts_zarr_store_dup_path (walk->store, key);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GBytes) bytes = ts_zarr_store_read (walk->store, key, &cause);
  size_t size = 0;
  const char *text = bytes != NULL ? g_bytes_get_data (bytes, &size) : NULL;

  if (size > MAX_METADATA_SIZE)
    return ts_format_error (error, "%s is above the limit of 64 MiB", name);
  if (bytes != NULL && path != NULL && walk->n_nodes < MAX_WATCHED)
    ts_file_add_path (walk->file, path);
  *json = bytes != NULL ? ts_literal_parse (size > 0 ? text : "", size, &cause) : NULL;
  return cause == NULL || ts_format_error (error, "%s cannot be read: %s", name, cause->message);
}

static TsArray *
read_member (gpointer data, const TsMonitor *monitor, GError **error)
{
  const Member *member = data;

  return ts_zarr_array_open (member->array, member->field, monitor, error);
}

static void
free_member (gpointer member)
{
  ts_zarr_array_unref (((Member *) member)->array);
  g_free (member);
}

/* NULL for the root. */
static char *
dup_name (const char *node)
{
  return *node != '\0' ? g_strndup (node, strlen (node) - 1) : NULL;
}

static const TsMember *
add_field (TsFile *file, TsZarrArray *array, guint position, const GError *problem)
{
  const TsZarrEncoding *encoding = &array->encoding;
  const TsNpyField *field = &g_array_index (encoding->fields, TsNpyField, position);
  g_autofree char *own_name = dup_name (array->node);
  g_autofree char *name =
      own_name != NULL ? g_strjoin (".", own_name, field->name, NULL) : g_strdup (field->name);
  int64_t shape[2 * TS_MAX_RANK];
  TsMember header = {
    name,           field->type_name,
    field->dtype,   { shape, MIN (encoding->grid.rank + field->layout.rank, TS_MAX_RANK) },
    field->problem, field->note
  };

  memcpy (shape, encoding->grid.shape, sizeof encoding->grid.shape);
  memcpy (shape + encoding->grid.rank, field->layout.shape, sizeof field->layout.shape);
  if (encoding->is_text && problem == NULL) {
    header.type_name = "str";
    header.problem = NULL;
  }
  if (problem != NULL)
    header.problem = problem->message;
  if (header.problem != NULL) {
    if (header.type_name == NULL)
      header.type_name =
          header.dtype != TS_DTYPE_AUTO ? ts_dtype_get_name (header.dtype) : "unknown";
    header.dtype = TS_DTYPE_AUTO;
  }

  Member member = { ts_zarr_array_ref (array), position };
  ts_file_add_member (file, &header, read_member, g_memdup2 (&member, sizeof member), free_member);
  return ts_file_get_newest (file);
}

static bool
add_array (Walk *walk, const char *node, const char *metadata_name, const TsLiteral *metadata,
           const TsLiteral *attributes, GArray *named, GError **error)
{
  g_autofree char *key = g_strconcat (node, metadata_name, NULL);
  g_autoptr (TsZarrArray) array = ts_zarr_array_new (walk->store, node, key);
  g_autoptr (GError) problem = NULL;

  if (!ts_zarr_encoding_parse (&array->encoding, metadata, &problem)
      && array->encoding.fields->len == 0)
    return ts_format_error (error, "%s", problem->message);
  walk->n_nodes += (int) array->encoding.fields->len;
  for (guint i = 0; i < array->encoding.fields->len && walk->n_nodes <= TS_MAX_MEMBERS; i++) {
    Named entry = { add_field (walk->file, array, i, problem),
                    ts_zarr_list_axis_names (metadata, attributes, array->encoding.grid.rank) };

    if (i == 0)
      ts_zarr_label_values (walk->file, entry.member, metadata, attributes);
    g_array_append_val (named, entry);
  }
  return true;
}

static void
name_axes (TsFile *file, const char *group, const GArray *named)
{
  for (guint i = 0; i < named->len; i++) {
    const Named *entry = &g_array_index (named, Named, i);

    for (guint axis = 0; axis < entry->axis_names->len; axis++) {
      const char *name = entry->axis_names->pdata[axis];
      g_autofree char *path = g_strconcat (group, name, NULL);

      if (name != NULL)
        ts_cf_set_axis (file, entry->member, (int) axis, name,
                        ts_file_find_member (file, path, NULL));
    }
  }
}

static bool add_node (Walk *walk, const char *node, int depth, GArray *named, GError **error);

static bool
add_group (Walk *walk, const char *group, int depth, const TsLiteral *attributes, GError **error)
{
  g_autoptr (GPtrArray) nodes = ts_zarr_store_list (walk->store, group, error);
  g_autoptr (GArray) named = g_array_new (FALSE, FALSE, sizeof (Named));

  if (nodes == NULL)
    return false;
  if (depth == MAX_DEPTH)
    return ts_format_error (error, "its groups nest more than %d deep, the limit", MAX_DEPTH);
  g_array_set_clear_func (named, clear_named);
  ts_zarr_set_attributes (walk->file, NULL, group, attributes);
  for (guint i = 0; i < nodes->len && ++walk->n_nodes <= TS_MAX_MEMBERS
                    && !ts_monitor_is_cancelled (walk->monitor);
       i++) {
    g_autofree char *name = dup_name (nodes->pdata[i]);
    g_autoptr (GError) problem = NULL;

    if (!add_node (walk, nodes->pdata[i], depth + 1, named, &problem))
      ts_file_add_problem (walk->file, name, "unknown", TS_NO_INTS, problem->message);
  }
  name_axes (walk->file, group, named);
  ts_zarr_label_images (walk->file, group, attributes);
  return true;
}

static bool
add_node (Walk *walk, const char *node, int depth, GArray *named, GError **error)
{
  g_autoptr (TsLiteral) current = NULL;
  g_autoptr (TsLiteral) old = NULL;
  g_autoptr (TsLiteral) old_attributes = NULL;

  if (!read_json (walk, node, "zarr.json", &current, error)
      || (current == NULL
          && !(read_json (walk, node, ".zarray", &old, error)
               && read_json (walk, node, ".zattrs", &old_attributes, error))))
    return false;
  if (old != NULL)
    return add_array (walk, node, ".zarray", old, old_attributes, named, error);

  const TsLiteral *attributes =
      current != NULL ? ts_zarr_get (current, "attributes") : old_attributes;
  if (current == NULL || strcmp (ts_zarr_get_text (current, "node_type"), "group") == 0)
    return add_group (walk, node, depth, attributes, error);
  return add_array (walk, node, "zarr.json", current, attributes, named, error);
}

static bool
list_store (TsFile *file, TsZarrStore *store, const TsMonitor *monitor, GError **error)
{
  g_autoptr (GArray) named = g_array_new (FALSE, FALSE, sizeof (Named));
  Walk walk = { file, store, monitor };

  g_array_set_clear_func (named, clear_named);
  if (!add_node (&walk, "", 0, named, error) || !ts_monitor_update (monitor, 1, error))
    return false;
  if (walk.n_nodes > TS_MAX_MEMBERS)
    return ts_format_error (error, "it has more than %d members, the limit", TS_MAX_MEMBERS);
  name_axes (file, "", named);
  return ts_file_review_members (file, error);
}

static bool
list_folder (TsFile *file, const char *path, const TsMonitor *monitor, GError **error)
{
  g_autoptr (TsZarrStore) store = ts_zarr_store_new_folder (path);

  return list_store (file, store, monitor, error);
}

static bool
is_metadata (const uint8_t *bytes, size_t size)
{
  static const char key[] = "\"zarr_format\"";

  return size > 0 && size <= MAX_METADATA_SIZE && bytes[0] == '{'
         && memmem (bytes, size, key, strlen (key)) != NULL;
}

static bool
recognise (const uint8_t *bytes, size_t size)
{
  return is_metadata (bytes, size) || ts_zip_has_entry (bytes, size, "zarr.json")
         || ts_zip_has_entry (bytes, size, ".zarray");
}

extern const TsFormat ts_zarr_format;

/* A node's metadata stands for its folder, which a dialog for files cannot choose. */
static bool
list (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error)
{
  g_autofree char *path = g_canonicalize_filename (ts_file_get_path (file), NULL);
  g_autofree char *folder = g_path_get_dirname (path);

  if (is_metadata (g_bytes_get_data (contents, NULL), g_bytes_get_size (contents))) {
    if (!ts_zarr_is_node (folder))
      return ts_format_error (error, "it is Zarr's metadata, but its folder is no Zarr store");
    ts_file_set_format (file, folder, &ts_zarr_format);
    return list_folder (file, folder, monitor, error);
  }

  g_autoptr (TsZarrStore) store = ts_zarr_store_new_zip (contents, error);
  return store != NULL && list_store (file, store, monitor, error);
}

const TsFormat ts_zarr_format = { "zarr", "zarr", recognise, list };
const TsFormatHooks ts_zarr_hooks = { .recognise_folder = ts_zarr_is_node,
                                      .list_folder = list_folder };
