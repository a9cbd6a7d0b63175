/* An open file and its list of members. */
#include "formats/member.h"
#include "formats/stack/pattern.h"

#define NAMES_IN_ERROR 8

struct TsFile {
  char *display_path;
  char *listed_name;
  const TsFormat *format;
  GPtrArray *paths, *members, *extras;
  GPtrArray *raw_members; /* which only their names reach */
  TsFileMember *newest;
  GArray *attributes;
  GHashTable *by_name;
  GStringChunk *strings;
  GString *warning;
  GArray *stamps; /* of the paths, from before they were read */
  bool single, gzipped;
};

G_DEFINE_BOXED_TYPE (TsFile, ts_file, ts_file_ref, ts_file_unref)

static void
free_member (gpointer data)
{
  TsFileMember *member = data;

  if (member->destroy != NULL)
    member->destroy (member->data);
  g_free ((void *) member->header.shape.v);
  g_free (member->rescaling);
  g_clear_pointer (&member->attributes, g_array_unref);
  g_free (member->axes);
  g_free (member);
}

static void
clear_file (gpointer data)
{
  TsFile *file = data;

  g_free (file->display_path);
  g_free (file->listed_name);
  g_ptr_array_unref (file->paths);
  g_ptr_array_unref (file->members);
  g_ptr_array_unref (file->extras);
  g_ptr_array_unref (file->raw_members);
  g_clear_pointer (&file->attributes, g_array_unref);
  g_hash_table_unref (file->by_name);
  g_string_chunk_free (file->strings);
  g_string_free (file->warning, TRUE);
  g_array_unref (file->stamps);
}

void
ts_file_set_format (TsFile *file, const char *name, const TsFormat *format)
{
  g_free (file->listed_name);
  file->listed_name = g_strdup (name);
  file->format = format;
}

TsFile *
ts_file_new (const char *path)
{
  TsFile *file = g_atomic_rc_box_new0 (TsFile);

  file->display_path = ts_path_dup_display (path);
  file->paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  file->members = g_ptr_array_new_with_free_func (free_member);
  file->extras = g_ptr_array_new_with_free_func (free_member);
  file->raw_members = g_ptr_array_new_with_free_func (free_member);
  file->by_name = g_hash_table_new (g_str_hash, g_str_equal);
  file->strings = g_string_chunk_new (1024);
  file->warning = g_string_new (NULL);
  file->stamps = g_array_new (FALSE, FALSE, sizeof (TsStamp));
  ts_file_add_path (file, path);
  return file;
}

TsFile *
ts_file_ref (TsFile *file)
{
  return g_atomic_rc_box_acquire (file);
}

void
ts_file_unref (TsFile *file)
{
  g_atomic_rc_box_release_full (file, clear_file);
}

const char *
ts_file_keep_text (TsFile *file, const char *text)
{
  g_autofree char *valid = text != NULL ? g_utf8_make_valid (text, -1) : NULL;

  return valid != NULL ? g_string_chunk_insert_const (file->strings, valid) : NULL;
}

void
ts_file_add_member (TsFile *file, const TsMember *member, TsReadFunc read, gpointer data,
                    GDestroyNotify destroy)
{
  TsFileMember *entry = g_new (TsFileMember, 1);
  g_autofree char *stem = NULL;

  if (member->name == NULL) {
    stem = g_filename_display_basename (file->listed_name);

    char *dot = strrchr (stem, '.');
    if (dot != NULL && dot != stem)
      *dot = '\0';
    file->single = true;
  }

  /* An archive can hold one name twice, and nothing may be out of reach. */
  const char *name = ts_file_keep_text (file, stem != NULL ? stem : member->name);
  while (g_hash_table_contains (file->by_name, name)) {
    g_autofree char *numbered = g_strdup_printf ("%s~%u", name, file->members->len);

    name = ts_file_keep_text (file, numbered);
  }

  *entry = (TsFileMember){ *member, read, data, destroy };
  entry->header.name = name;
  entry->header.type_name = member->type_name != NULL ? ts_file_keep_text (file, member->type_name)
                                                      : ts_dtype_get_name (member->dtype);
  entry->header.problem = ts_file_keep_text (file, member->problem);
  entry->header.note = ts_file_keep_text (file, member->note);
  entry->header.shape.v = g_memdup2 (member->shape.v, member->shape.n * sizeof (int64_t));
  g_ptr_array_add (file->members, entry);
  g_hash_table_insert (file->by_name, (char *) name, entry);
  file->newest = entry;
}

const TsMember *
ts_file_get_newest (TsFile *file)
{
  return &file->newest->header;
}

void
ts_file_rescale_member (TsFile *file, const TsMember *member, const TsRescaling *rescaling)
{
  TsFileMember *own = (TsFileMember *) member, *newest = file->newest;
  TsMember raw = *member;

  if (member->problem != NULL || !ts_rescaling_applies (rescaling, member->dtype))
    return;

  g_autofree char *name = ts_file_stands_for (file, member)
                              ? g_strdup ("raw")
                              : g_strconcat (member->name, "@raw", NULL);
  raw.name = name;
  ts_file_add_member (file, &raw, own->read, own->data, NULL);
  file->newest->open = own->open;
  own->raw = &file->newest->header;
  g_ptr_array_add (file->raw_members,
                   g_ptr_array_steal_index (file->members, file->members->len - 1));

  own->rescaling = g_memdup2 (rescaling, sizeof *rescaling);
  own->header.dtype = ts_rescaling_get_dtype (rescaling, raw.dtype);
  own->header.type_name = ts_dtype_get_name (own->header.dtype);
  if (member->note == NULL && ts_dtype_is_integer (raw.dtype)
      && !ts_dtype_is_integer (member->dtype)) {
    g_autofree char *note =
        g_strdup_printf ("Unpacked from %s. The stored numbers are the member “%s”.", raw.type_name,
                         file->newest->header.name);

    own->header.note = ts_file_keep_text (file, note);
  }
  file->newest = newest;
}

GArray **
ts_file_get_own_attributes (TsFile *file)
{
  return &file->attributes;
}

void
ts_file_offer_blocks (TsFile *file, TsOpenFunc open)
{
  file->newest->open = open;
}

void
ts_file_add_extra (TsFile *file, const TsMember *member, TsReadFunc read, gpointer data,
                   GDestroyNotify destroy)
{
  ts_file_add_member (file, member, read, data, destroy);
  g_ptr_array_add (file->extras, g_ptr_array_steal_index (file->members, file->members->len - 1));
}

static TsArray *
read_at_hand (gpointer array, const TsMonitor *monitor, GError **error)
{
  return ts_array_ref (array);
}

void
ts_file_add_array (TsFile *file, const char *name, TsArray *array, const char *note)
{
  TsMember member = { .name = name,
                      .type_name = ts_array_get_type_name (array),
                      .dtype = array->dtype,
                      .shape = ts_array_get_shape (array),
                      .note = note };

  ts_file_add_member (file, &member, read_at_hand, ts_array_ref (array),
                      (GDestroyNotify) ts_array_unref);
}

void
ts_file_add_problem (TsFile *file, const char *name, const char *type_name, TsInts shape,
                     const char *problem)
{
  TsMember member = { name, type_name, TS_DTYPE_AUTO, shape, problem };

  ts_file_add_member (file, &member, NULL, NULL, NULL);
}

bool
ts_file_review_members (TsFile *file, GError **error)
{
  guint count = file->members->len, n_bad = 0;
  const TsMember *first = NULL;

  for (guint i = 0; i < count; i++) {
    const TsMember *member = file->members->pdata[i];

    if (member->problem != NULL && n_bad++ == 0)
      first = member;
  }
  if (first == NULL)
    return count > 0 || file->attributes != NULL
           || ts_format_error (error, "it holds no array%s%s", file->warning->len > 0 ? "; " : "",
                               file->warning->str);
  if (n_bad == count)
    return ts_format_error (error, "%s%s%s", file->single ? "" : first->name,
                            file->single ? "" : ": ", first->problem);
  ts_file_warn (file, "%u of %u members cannot be read, such as %s", n_bad, count, first->name);
  return true;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strverscmp ((*(TsMember *const *) a)->name, (*(TsMember *const *) b)->name);
}

void
ts_file_sort_members (TsFile *file)
{
  g_ptr_array_sort (file->members, compare_names);
}

void
ts_file_add_path (TsFile *file, const char *path)
{
  TsStamp stamp;

  ts_path_take_stamp (path, &stamp);
  g_ptr_array_add (file->paths, g_strdup (path));
  g_array_append_val (file->stamps, stamp);
}

char *
ts_file_resolve (TsFile *file, const char *name, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (ts_file_get_path (file));

  return ts_path_resolve (folder, name, error);
}

bool
ts_file_is_current (TsFile *file)
{
  for (guint i = 0; i < file->paths->len; i++) {
    TsStamp now;

    ts_path_take_stamp (file->paths->pdata[i], &now);
    if (!ts_stamp_equal (&now, &g_array_index (file->stamps, TsStamp, i)))
      return false;
  }
  return true;
}

void
ts_file_warn (TsFile *file, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_string_append_printf (file->warning, "%s%s", file->warning->len > 0 ? "; " : "", valid);
}

const char *
ts_file_get_path (TsFile *file)
{
  return file->paths->pdata[0];
}

const char *
ts_file_get_listed_name (TsFile *file)
{
  return file->listed_name;
}

bool
ts_file_is_gzipped (TsFile *file)
{
  return file->gzipped;
}

void
ts_file_set_gzipped (TsFile *file)
{
  file->gzipped = true;
}

const char *
ts_file_get_format_name (TsFile *file)
{
  return file->format->name;
}

const char *
ts_file_get_warning (TsFile *file)
{
  return file->warning->len > 0 ? file->warning->str : NULL;
}

const char *const *
ts_file_get_sources (TsFile *file)
{
  return (const char *const *) file->paths->pdata;
}

bool
ts_file_is_single (TsFile *file)
{
  return file->single;
}

guint
ts_file_get_n_members (TsFile *file)
{
  return file->members->len;
}

const TsMember *
ts_file_get_member (TsFile *file, guint position)
{
  g_return_val_if_fail (position < file->members->len, NULL);
  return file->members->pdata[position];
}

const TsMember *
ts_file_get_extra (TsFile *file, guint position)
{
  return position < file->extras->len ? file->extras->pdata[position] : NULL;
}

const TsMember *
ts_file_get_raw (TsFile *file, const TsMember *member)
{
  return ((const TsFileMember *) member)->raw;
}

bool
ts_file_stands_for (TsFile *file, const TsMember *member)
{
  return file->single && member == file->members->pdata[0];
}

const TsMember *
ts_file_find_member (TsFile *file, const char *name, GError **error)
{
  guint count = file->members->len;
  const TsMember *member = name != NULL ? g_hash_table_lookup (file->by_name, name)
                           : count == 1 ? file->members->pdata[0]
                                        : NULL;

  if (member != NULL || error == NULL)
    return member;

  g_autoptr (GString) names = g_string_new (count == 0 ? "no arrays" : NULL);
  for (guint i = 0; i < MIN (count, NAMES_IN_ERROR); i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", ts_file_get_member (file, i)->name);
  if (count > NAMES_IN_ERROR)
    g_string_append_printf (names, " and %u more", count - NAMES_IN_ERROR);
  for (guint i = 0; i < MIN (file->extras->len, NAMES_IN_ERROR); i++)
    g_string_append_printf (names, ", %s", ts_file_get_extra (file, i)->name);

  if (name != NULL)
    ts_format_error (error, "%s: there is no member “%s”; it holds %s", file->display_path, name,
                     names->str);
  else
    ts_format_error (error, "%s: %sit holds %s", file->display_path,
                     count > 0 ? "name one member, as in FILE:MEMBER; " : "", names->str);
  return NULL;
}

char *
ts_file_dup_full_name (TsFile *file, const TsMember *member)
{
  return g_strjoin (":", file->display_path,
                    ts_file_stands_for (file, member) ? NULL : member->name, NULL);
}
