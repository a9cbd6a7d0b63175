#include "config.h"

#include "document/tree.h"

#include <glib/gi18n.h>

/* Up to this many tensors are all in view at first: a file's in open groups, others with none. */
#define MAX_UNFOLDED 24
#define MAX_LOOSE_EXTRAS 8
#define MAX_DEPTH 8

/* More rows of one group are cut into ranges, and a search lists no more of one file. */
#define MAX_ROWS 1000

G_DEFINE_FINAL_TYPE (TsRow, ts_row, G_TYPE_OBJECT)

typedef struct {
  const TsTreeOptions *options;
  GStrv words; /* NULL unless searching */
  GPtrArray *rows;
  bool is_file, is_small; /* the list that is being grouped */
} Tree;

static TsRow *
add_row (Tree *tree, TsRowKind kind, int depth, const char *key, const char *label)
{
  TsRow *row = g_object_new (TS_TYPE_ROW, NULL);

  row->kind = kind;
  row->depth = depth;
  row->key = g_strdup (key);
  row->label = g_strdup (label);
  g_ptr_array_add (tree->rows, row);
  return row;
}

/* Makes a row one that opens, and says whether it is open. */
static bool
expand (Tree *tree, TsRow *row, bool begins_open, bool holds_revealed)
{
  if (holds_revealed && begins_open)
    g_hash_table_remove (tree->options->toggled, row->key);
  else if (holds_revealed)
    g_hash_table_add (tree->options->toggled, g_strdup (row->key));
  row->can_expand = !tree->words;
  row->is_expanded =
      tree->words || begins_open != g_hash_table_contains (tree->options->toggled, row->key);
  return row->is_expanded;
}

static char *
count_tensors (guint n)
{
  return g_strdup_printf (ngettext ("%'u tensor", "%'u tensors", n), n);
}

static TsRow *
add_tensor (Tree *tree, TsEntry *entry, int depth, const char *label)
{
  TsRow *row = add_row (tree, TS_ROW_TENSOR, depth, ts_entry_get_id (entry), label);
  const TsMember *member = ts_entry_get_member (entry);

  row->entry = g_object_ref (entry);
  row->warning = member ? g_strdup (member->problem) : NULL;
  row->detail = g_strdup (row->warning ?: ts_entry_get_summary (entry));
  return row;
}

static bool
holds_revealed (Tree *tree, GPtrArray *entries)
{
  return tree->options->revealed && g_ptr_array_find (entries, tree->options->revealed, NULL);
}

/* The length of a name's start up to its next separator after `skipped`, or 0 if there is none. In
 * a path, only the last name is cut at its dots. */
static size_t
measure_prefix (const char *name, size_t skipped)
{
  const char *rest = name + skipped + (name[skipped] != '\0');
  const char *end = strchr (rest, '/') ?: rest + strcspn (rest, ".[");

  return *end && end[1] ? (size_t) (end - name) : 0;
}

/* What is left of a name when its group's part is taken away. */
static const char *
shorten (const char *name, size_t skipped)
{
  return name + skipped + (skipped > 0 && name[skipped] != '[');
}

/* A group that holds only one other is shown as one with it. */
static size_t
extend_prefix (GPtrArray *group, size_t length)
{
  const char *first = ts_entry_get_name (group->pdata[0]);

  for (size_t longer; (longer = measure_prefix (first, length)) > 0; length = longer)
    for (guint i = 1; i < group->len; i++) {
      const char *name = ts_entry_get_name (group->pdata[i]);

      if (measure_prefix (name, length) != longer || strncmp (name, first, longer) != 0)
        return length;
    }
  return length;
}

static void add_grouped (Tree *tree, GPtrArray *entries, const char *key, size_t skipped,
                         int depth);

static void
add_group (Tree *tree, GPtrArray *group, const char *key, size_t skipped, int depth, bool is_alone)
{
  const char *name = ts_entry_get_name (group->pdata[0]);
  g_autofree char *prefix = g_strndup (name, extend_prefix (group, measure_prefix (name, skipped)));
  g_autofree char *group_key = g_strconcat (key, "//", prefix, NULL);
  TsRow *row = add_row (tree, TS_ROW_GROUP, depth, group_key, shorten (prefix, skipped));

  row->detail = count_tensors (group->len);
  if (expand (tree, row, is_alone || tree->is_small, holds_revealed (tree, group)))
    add_grouped (tree, group, key, strlen (prefix), depth + 1);
}

/* A row to be: a tensor, or the group that starts with it. */
typedef struct {
  TsEntry *first;
  GPtrArray *group; /* may be NULL */
} Child;

static void
clear_child (gpointer child)
{
  g_clear_pointer (&((Child *) child)->group, g_ptr_array_unref);
}

static GArray *
list_children (GPtrArray *entries, size_t skipped, bool is_grouped)
{
  g_autoptr (GHashTable) groups = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) prefix = g_string_new (NULL);
  GArray *children = g_array_new (FALSE, FALSE, sizeof (Child));

  g_array_set_clear_func (children, clear_child);
  for (guint i = 0; i < entries->len; i++) {
    const char *name = ts_entry_get_name (entries->pdata[i]);
    size_t length = is_grouped ? measure_prefix (name, skipped) : 0;
    Child child = { entries->pdata[i] };

    g_string_append_len (g_string_truncate (prefix, 0), name, (gssize) length);

    GPtrArray *group = length > 0 ? g_hash_table_lookup (groups, prefix->str) : NULL;
    if (!group && length > 0)
      g_hash_table_insert (groups, g_strdup (prefix->str), child.group = g_ptr_array_new ());
    if (!group)
      g_array_append_val (children, child);
    if (length > 0)
      g_ptr_array_add (group ?: child.group, child.first);
  }
  return children;
}

static char *
name_child (const Child *child, size_t skipped)
{
  const char *name = ts_entry_get_name (child->first);
  g_autofree char *start = child->group ? g_strndup (name, measure_prefix (name, skipped)) : NULL;

  return g_strdup (shorten (start ?: name, skipped));
}

/* Adds the row of a range of children, and says whether it is open. */
static bool
add_range (Tree *tree, const Child *children, guint count, const char *key, size_t skipped,
           int depth)
{
  g_autofree char *first = name_child (children, skipped);
  g_autofree char *last = name_child (children + count - 1, skipped);
  g_autofree char *label = g_strjoin (" – ", first, last, NULL);
  g_autofree char *range_key = g_strconcat (key, "///", ts_entry_get_name (children->first), NULL);
  TsRow *row = add_row (tree, TS_ROW_GROUP, depth, range_key, label);
  bool is_revealed = false;
  guint n_tensors = 0;

  for (const Child *child = children; child < children + count; child++) {
    n_tensors += child->group ? child->group->len : 1;
    is_revealed |= child->group ? holds_revealed (tree, child->group)
                                : child->first == tree->options->revealed;
  }
  row->detail = count_tensors (n_tensors);
  return expand (tree, row, false, is_revealed);
}

/* The entries' names agree in their first `skipped` bytes. */
static void
add_grouped (Tree *tree, GPtrArray *entries, const char *key, size_t skipped, int depth)
{
  bool is_grouped =
      !tree->words && depth < MAX_DEPTH && (tree->is_file || entries->len > MAX_UNFOLDED);
  g_autoptr (GArray) children = list_children (entries, skipped, is_grouped);
  bool has_ranges = children->len > MAX_ROWS && !tree->words;

  for (guint start = 0; start < children->len && (start == 0 || has_ranges); start += MAX_ROWS) {
    const Child *first = &g_array_index (children, Child, start);
    guint count = MIN (MAX_ROWS, children->len - start);

    if (has_ranges && !add_range (tree, first, count, key, skipped, depth))
      continue;
    for (const Child *child = first; child < first + count; child++)
      if (child->group && child->group->len > 1)
        add_group (tree, child->group, key, skipped, depth + has_ranges, children->len == 1);
      else
        add_tensor (tree, child->first, depth + has_ranges,
                    shorten (ts_entry_get_name (child->first), skipped));
  }
  if (children->len > MAX_ROWS && tree->words) {
    g_autofree char *label = g_strdup_printf (_ ("%'u more"), children->len - MAX_ROWS);

    add_row (tree, TS_ROW_GROUP, depth, "", label)->detail = g_strdup (_ ("Narrow the search"));
  }
}

static void
add_list (Tree *tree, GPtrArray *entries, const char *key, bool is_file, int depth)
{
  tree->is_file = is_file;
  tree->is_small = entries->len <= MAX_UNFOLDED;
  add_grouped (tree, entries, key, 0, depth);
}

/* The members of a file beside the one that it stands for. */
static void
add_extras (Tree *tree, TsSource *source, GPtrArray *extras)
{
  bool are_columns = extras->len > 0 && ts_entry_is_column (extras->pdata[0]);
  bool is_folded = !tree->words && (extras->len > MAX_LOOSE_EXTRAS || are_columns);

  if (is_folded) {
    g_autofree char *key = g_strconcat (source->id, "//", NULL);
    TsRow *row =
        add_row (tree, TS_ROW_GROUP, 1, key, are_columns ? _ ("Columns") : _ ("Other Members"));

    row->detail = count_tensors (extras->len);
    if (!expand (tree, row, false, holds_revealed (tree, extras)))
      return;
  }
  add_list (tree, extras, source->id, false, 1 + is_folded);
}

static GPtrArray *
find_entries (Tree *tree, GListModel *list)
{
  GPtrArray *entries = g_ptr_array_new ();

  for (guint i = 0, n = g_list_model_get_n_items (list); i < n; i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (list, i);

    if (!tree->words || ts_entry_matches (entry, (const char *const *) tree->words))
      g_ptr_array_add (entries, entry);
  }
  return entries;
}

static void
add_source (Tree *tree, TsSource *source)
{
  g_autoptr (GPtrArray) entries = find_entries (tree, G_LIST_MODEL (source->entries));
  bool is_single = source->file && entries->len > 0
                   && ts_file_stands_for (source->file, ts_entry_get_member (entries->pdata[0]));

  if (tree->words && entries->len == 0)
    return;

  TsRow *row = is_single ? add_tensor (tree, entries->pdata[0], 0, source->name)
                         : add_row (tree, TS_ROW_FILE, 0, source->id, source->name);
  row->source = g_object_ref (source);
  if (source->problem || source->has_changed) {
    g_free (row->warning);
    row->warning =
        g_strdup (source->problem ? source->problem
                                  : _ ("This file has changed since the project was saved"));
  }
  if (is_single) {
    g_ptr_array_remove_index (entries, 0);
    add_extras (tree, source, entries);
    return;
  }
  row->detail = entries->len > 0  ? count_tensors (entries->len)
                : source->file    ? g_strdup (_ ("Attributes only"))
                : source->problem ? g_strdup (_ ("Cannot be opened"))
                                  : g_strdup (_ ("Opening…"));
  if (entries->len > 0 && expand (tree, row, true, holds_revealed (tree, entries)))
    add_list (tree, entries, source->id, true, 1);
}

static void
add_files (Tree *tree)
{
  GListModel *sources = ts_file_list_get_sources (tree->options->document->files);
  TsEntry *revealed = tree->options->revealed;

  if (g_list_model_get_n_items (sources) == 0
      || !expand (tree, add_row (tree, TS_ROW_SECTION, 0, "files", _ ("Files")), true,
                  revealed && ts_entry_get_kind (revealed) == TS_ENTRY_MEMBER))
    return;
  for (guint i = 0; i < g_list_model_get_n_items (sources); i++) {
    g_autoptr (TsSource) source = g_list_model_get_item (sources, i);

    add_source (tree, source);
  }
  if (tree->rows->len == 1)
    g_ptr_array_set_size (tree->rows, 0);
}

static void
add_section (Tree *tree, const char *key, const char *label, GListModel *list)
{
  g_autoptr (GPtrArray) entries = find_entries (tree, list);

  if (entries->len > 0
      && expand (tree, add_row (tree, TS_ROW_SECTION, 0, key, label), true,
                 holds_revealed (tree, entries)))
    add_list (tree, entries, key, false, 0);
}

static void
add_runs (Tree *tree)
{
  GPtrArray *runs = ts_run_list_get_runs (tree->options->document->runs);
  bool has_heading = false;

  for (guint i = 0; i < runs->len; i++) {
    g_autofree char *name = ts_run_dup_name (runs->pdata[i]);

    if (tree->words && !g_str_match_string (tree->options->query, name, FALSE))
      continue;
    if (!has_heading
        && !expand (tree, add_row (tree, TS_ROW_SECTION, 0, "runs", _ ("Runs")), true, false))
      return;
    has_heading = true;

    TsRow *row = add_row (tree, TS_ROW_RUN, 0, "", name);
    row->warning = ts_run_dup_failure (runs->pdata[i]);
    if (row->warning)
      row->detail = g_strdup_printf (_ ("Failed at step %ld"),
                                     (long) ts_run_get_n_steps (runs->pdata[i]) + 1);
  }
}

GPtrArray *
ts_tree_list_rows (const TsTreeOptions *options)
{
  g_autofree char *query = g_strstrip (g_utf8_casefold (options->query, -1));
  g_auto (GStrv) words = *query ? g_strsplit (query, " ", -1) : NULL;
  Tree tree = { options, words, g_ptr_array_new_with_free_func (g_object_unref) };

  add_files (&tree);
  add_section (&tree, "variables", _ ("Variables"),
               ts_workspace_get_entries (options->document->workspace));
  add_section (&tree, "saved", _ ("Saved"), ts_saved_list_get_entries (options->document->saved));
  add_runs (&tree);
  return tree.rows;
}

gboolean
ts_row_equal (gconstpointer a, gconstpointer b)
{
  const TsRow *x = a, *y = b;

  return x->entry == y->entry && x->source == y->source && x->depth == y->depth
         && x->can_expand == y->can_expand && x->is_expanded == y->is_expanded
         && g_str_equal (x->key, y->key) && g_str_equal (x->label, y->label)
         && g_strcmp0 (x->detail, y->detail) == 0 && g_strcmp0 (x->warning, y->warning) == 0;
}

static void
ts_row_finalize (GObject *object)
{
  TsRow *self = TS_ROW (object);

  g_free (self->key);
  g_free (self->label);
  g_free (self->detail);
  g_free (self->warning);
  g_clear_object (&self->entry);
  g_clear_object (&self->source);
  G_OBJECT_CLASS (ts_row_parent_class)->finalize (object);
}

static void
ts_row_class_init (TsRowClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_row_finalize;
}

static void
ts_row_init (TsRow *self)
{
}
