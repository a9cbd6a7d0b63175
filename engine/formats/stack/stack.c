/* Listing a stack: the first file gives the members, and the others must agree with it. */
#include "formats/stack/frames.h"
#include "formats/stack/pattern.h"

#define NUMBERS_MEMBER "file_number"

static const TsFormat stack_format = { "stack", "" };

typedef struct {
  TsFrames *frames;
  const char *const *paths;
  guint n_files, n_members;
  TsFile *first;
  bool is_single;         /* each file has one array, whatever it is called */
  GPtrArray *problems;    /* for each member, why it does not stack, or NULL */
  GHashTable *attributes; /* those of the first file that the others have too */
} Listing;

typedef struct {
  TsFrames *frames;
  char *name;
  TsDType dtype;
  int rank;
  int64_t shape[TS_MAX_RANK + 1];
} Stacked;

static TsArray *
read_stacked (gpointer data, const TsMonitor *monitor, GError **error)
{
  const Stacked *stacked = data;

  return ts_frames_stack (stacked->frames, stacked->name, stacked->dtype,
                          (TsInts){ stacked->shape, stacked->rank }, error);
}

static void
free_stacked (gpointer data)
{
  ts_frames_unref (((Stacked *) data)->frames);
  g_free (((Stacked *) data)->name);
  g_free (data);
}

/* Its name, with as many folders as tell it from the others. */
static char *
name_file (const Listing *listing, guint number, size_t common)
{
  const char *path = listing->paths[number], *slash = memrchr (path, '/', common);

  return g_filename_display_name (slash != NULL ? slash + 1 : path);
}

static char *
find_problem (const Listing *listing, const TsMember *member, TsFile *other)
{
  const TsMember *twin =
      ts_file_find_member (other, listing->is_single ? NULL : member->name, NULL);

  if (twin != NULL && twin->problem == NULL && twin->dtype != TS_DTYPE_AUTO
      && twin->dtype == member->dtype && ts_ints_equal (twin->shape, member->shape))
    return member->shape.n < TS_MAX_RANK ? NULL : g_strdup ("it has no room for another axis");

  g_autofree char *name = g_filename_display_name (ts_file_get_path (other));
  if (twin == NULL && listing->is_single)
    return g_strdup_printf ("%s holds %u arrays, not one", name, ts_file_get_n_members (other));
  if (twin == NULL)
    return g_strdup_printf ("%s lacks it", name);
  if (twin->problem != NULL || twin->dtype == TS_DTYPE_AUTO)
    return g_strdup_printf ("%s: %s", name, twin->problem ?: "only numbers can be stacked");

  g_autofree char *first = g_filename_display_name (listing->paths[0]);
  g_autofree char *shape = ts_ints_to_string (twin->shape);
  g_autofree char *wanted = ts_ints_to_string (member->shape);
  return g_strdup_printf ("the files are not alike: %s is %s %s, but %s is %s %s", name,
                          twin->type_name, shape, first, member->type_name, wanted);
}

static GHashTable *
index_attributes (TsFile *file)
{
  g_autoptr (GVariant) attributes = ts_file_dup_attributes (file, NULL);
  GHashTable *table =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_variant_unref);
  GVariantIter iter;
  GVariant *value;
  char *name;

  g_variant_iter_init (&iter, attributes);
  while (g_variant_iter_next (&iter, "{sv}", &name, &value))
    g_hash_table_replace (table, name, value);
  return table;
}

static gboolean
differs_in (gpointer name, gpointer value, gpointer table)
{
  GVariant *other = g_hash_table_lookup (table, name);

  return other == NULL || !g_variant_equal (value, other);
}

/* Fails once no member is left that stacks. */
static bool
compare_files (Listing *listing, const TsMonitor *monitor, GError **error)
{
  guint n_left = listing->n_members;

  for (guint i = 0; i < listing->n_files && n_left > 0; i++) {
    const TsMonitor *quiet = TS_MONITOR (ts_monitor_get_cancellable (monitor));
    g_autoptr (TsFile) other =
        i > 0 ? ts_frames_open (listing->frames, i, quiet, error) : ts_file_ref (listing->first);

    if (other == NULL || !ts_monitor_update (monitor, (double) i / listing->n_files, error))
      return false;
    for (guint k = 0; k < listing->n_members; k++)
      if (listing->problems->pdata[k] == NULL
          && (listing->problems->pdata[k] =
                  find_problem (listing, ts_file_get_member (listing->first, k), other)))
        n_left--;

    g_autoptr (GHashTable) attributes = index_attributes (other);
    g_hash_table_foreach_remove (listing->attributes, differs_in, attributes);
  }
  if (listing->n_members == 0)
    return ts_format_error (error, "its first file holds no array");
  if (n_left == 0 && !listing->is_single)
    return ts_format_error (error, "no member is alike in all files, such as “%s”: %s",
                            ts_file_get_member (listing->first, 0)->name,
                            (char *) listing->problems->pdata[0]);
  return n_left > 0 || ts_format_error (error, "%s", (char *) listing->problems->pdata[0]);
}

/* With `only`, just those that it has. */
static void
copy_attributes (TsFile *to, const TsMember *stacked, TsFile *from, const TsMember *member,
                 GHashTable *only)
{
  g_autoptr (GVariant) attributes = ts_file_dup_attributes (from, member);
  const char *name;
  GVariantIter iter;
  GVariant *value;

  g_variant_iter_init (&iter, attributes);
  while (g_variant_iter_loop (&iter, "{&sv}", &name, &value))
    if (only == NULL || g_hash_table_contains (only, name))
      ts_file_set_attribute (to, stacked, name, value);
}

static void
add_member (TsFile *file, const Listing *listing, guint position, TsAxis first_axis)
{
  const TsMember *member = ts_file_get_member (listing->first, position);
  const char *name = listing->is_single ? NULL : member->name;

  if (listing->problems->pdata[position] != NULL) {
    ts_file_add_problem (file, name, member->type_name, member->shape,
                         listing->problems->pdata[position]);
    return;
  }

  Stacked stacked = { ts_frames_ref (listing->frames),
                      g_strdup (name),
                      member->dtype,
                      member->shape.n + 1,
                      { listing->n_files } };
  for (int axis = 0; axis < member->shape.n; axis++)
    stacked.shape[axis + 1] = member->shape.v[axis];
  ts_file_add_member (
      file, &(TsMember){ name, member->type_name, member->dtype, { stacked.shape, stacked.rank } },
      read_stacked, g_memdup2 (&stacked, sizeof stacked), free_stacked);

  const TsMember *added = ts_file_get_newest (file);
  ts_file_set_axis (file, added, 0, first_axis);
  for (int axis = 0; axis < member->shape.n; axis++)
    if (ts_file_get_axis (listing->first, member, axis) != NULL)
      ts_file_set_axis (file, added, axis + 1, *ts_file_get_axis (listing->first, member, axis));
  copy_attributes (file, added, listing->first, member, NULL);
}

/* The numbers in which the names differ, or NULL if they differ in more. */
static TsArray *
read_numbers (const Listing *listing, size_t start, size_t end)
{
  int64_t *numbers;
  g_autoptr (TsArray) array =
      ts_array_allocate (TS_INT64, TS_INTS (listing->n_files), (void **) &numbers, NULL);

  for (guint i = 0; array != NULL && i < listing->n_files; i++) {
    const char *path = listing->paths[i];
    g_autofree char *middle = g_strndup (path + start, strlen (path) - start - end);

    if (!g_ascii_string_to_signed (middle, 10, 0, G_MAXINT32 * INT64_C (1000000), &numbers[i],
                                   NULL))
      return NULL;
  }
  return g_steal_pointer (&array);
}

static TsAxis
describe_first_axis (const TsArray *numbers)
{
  const int64_t *values = numbers != NULL ? (const int64_t *) numbers->data : NULL;

  if (values == NULL || numbers->shape[0] < 2)
    return (TsAxis){ "file" };
  for (int64_t i = 1; i < numbers->shape[0]; i++)
    if (values[i] - values[i - 1] != values[1] - values[0])
      return (TsAxis){ "file", .coordinates = NUMBERS_MEMBER };
  return (TsAxis){ "file", .start = (double) values[0], .step = (double) (values[1] - values[0]) };
}

static TsArray *
read_at_hand (gpointer array, const TsMonitor *monitor, GError **error)
{
  return ts_array_ref (array);
}

static void
add_contents (TsFile *file, const Listing *listing)
{
  g_auto (GStrv) names = g_new0 (char *, listing->n_files + 1);
  size_t start, end;

  ts_find_common_ends (listing->paths, &start, &end);

  g_autoptr (TsArray) numbers = ts_file_find_member (listing->first, NUMBERS_MEMBER, NULL) == NULL
                                    ? read_numbers (listing, start, end)
                                    : NULL;
  TsAxis first_axis = describe_first_axis (numbers);
  for (guint i = 0; i < listing->n_members; i++)
    add_member (file, listing, i, first_axis);
  if (numbers != NULL && first_axis.coordinates != NULL)
    ts_file_add_extra (file,
                       &(TsMember){ NUMBERS_MEMBER, NULL, TS_INT64, ts_array_get_shape (numbers) },
                       read_at_hand, ts_array_ref (numbers), (GDestroyNotify) ts_array_unref);

  for (guint i = 0; i < listing->n_files; i++)
    names[i] = name_file (listing, i, start);
  ts_file_set_attribute (file, NULL, "files", g_variant_new_strv ((const char **) names, -1));
  copy_attributes (file, NULL, listing->first, NULL, listing->attributes);
}

static bool
check_paths (const char *const *paths, GError **error)
{
  for (const char *const *path = paths; *path != NULL; path++)
    if (g_file_test (*path, G_FILE_TEST_IS_DIR) && !ts_is_array_folder (*path)) {
      g_autofree char *name = g_filename_display_name (*path);

      return ts_format_error (error, "%s is a folder, not a file", name);
    }
  if (paths[0] == NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "no file has such a name");
  return paths[0] != NULL;
}

bool
ts_stack_list (TsFile *file, const char *pattern, GStrv paths, TsOpenFileFunc open,
               const TsMonitor *monitor, GError **error)
{
  g_autoptr (TsFrames) frames = ts_frames_new (paths, open);
  g_autoptr (TsFile) first = check_paths ((const char *const *) paths, error)
                                 ? ts_frames_open (frames, 0, monitor, error)
                                 : NULL;

  if (first == NULL)
    return false;

  g_autoptr (GPtrArray) problems = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) attributes = index_attributes (first);
  Listing listing = { frames,
                      (const char *const *) paths,
                      g_strv_length (paths),
                      ts_file_get_n_members (first),
                      first,
                      ts_file_is_single (first),
                      problems,
                      attributes };
  g_ptr_array_set_size (problems, (int) listing.n_members);
  if (!compare_files (&listing, monitor, error))
    return false;

  g_autofree char *stem = ts_pattern_dup_stem (pattern);
  g_autofree char *name = g_strconcat (stem, ".stack", NULL);
  ts_file_set_format (file, name, &stack_format);
  add_contents (file, &listing);
  return true;
}
