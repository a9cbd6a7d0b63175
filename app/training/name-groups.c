#include "training/name-groups.h"

#include <string.h>

gboolean
ts_name_matches (const char *name, const char *search)
{
  g_autofree char *folded = g_utf8_casefold (name, -1);
  g_autofree char *wanted = g_utf8_casefold (search, -1);
  g_auto (GStrv) words = g_strsplit (wanted, " ", -1);

  for (char **word = words; *word; word++) {
    const char *found = strstr (folded, *word);
    gboolean is_whole = word == words && word[1] && !*word[1];

    if (!found || (is_whole && g_ascii_isalnum (found[strlen (*word)])))
      return FALSE;
  }
  return TRUE;
}

/* The bytes of the whole parts, up to `length`, that both start with. */
static size_t
measure_shared (const char *a, const char *b, size_t length)
{
  size_t shared = 0;

  for (size_t i = 0; i <= length; i++) {
    if ((i == length || a[i] == '.') && (!b[i] || b[i] == '.'))
      shared = i;
    if (i == length || a[i] != b[i])
      break;
  }
  return shared;
}

static void
free_group (gpointer data)
{
  TsNameGroup *group = data;

  g_free (group->label);
  g_ptr_array_unref (group->names);
  g_free (group);
}

static void
add_name (GPtrArray *groups, TsNameGroup **group, const char *name)
{
  if (!*group) {
    *group = g_memdup2 (&(TsNameGroup){ g_strdup (name), g_ptr_array_new () }, sizeof **group);
    g_ptr_array_add (groups, *group);
  }
  (*group)->label[measure_shared ((*group)->label, name, strlen ((*group)->label))] = '\0';
  g_ptr_array_add ((*group)->names, (char *) name);
}

/* Adds the group to `groups`: whole, or by the part that follows its label. */
static void
add_group (GPtrArray *groups, const TsNameGroup *whole, gboolean splits)
{
  g_autoptr (GHashTable) by_part = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < whole->names->len; i++) {
    const char *name = whole->names->pdata[i], *rest = name + strlen (whole->label);
    char *part = g_strndup (rest, splits && *rest ? 1 + strcspn (rest + 1, ".") : 0);
    TsNameGroup *group = g_hash_table_lookup (by_part, part);

    add_name (groups, &group, name);
    g_hash_table_insert (by_part, part, group);
  }
}

/* The large groups split together, so that like layers stay alike. */
static GPtrArray *
refine (const GPtrArray *groups)
{
  GPtrArray *finer = g_ptr_array_new_with_free_func (free_group);
  guint largest = 0;

  for (guint i = 0; i < groups->len; i++)
    largest = MAX (largest, ((TsNameGroup *) groups->pdata[i])->names->len);
  for (guint i = 0; i < groups->len; i++)
    add_group (finer, groups->pdata[i],
               3 * ((TsNameGroup *) groups->pdata[i])->names->len > largest);
  return finer;
}

GPtrArray *
ts_group_names (const char *const *names, const char *search, guint most)
{
  GPtrArray *groups = g_ptr_array_new_with_free_func (free_group);
  TsNameGroup *all = NULL;

  for (; *names; names++)
    if (ts_name_matches (*names, search))
      add_name (groups, &all, *names);
  while (TRUE) {
    g_autoptr (GPtrArray) finer = refine (groups);

    if (finer->len == groups->len || (finer->len > most && groups->len > 1))
      return groups;
    g_ptr_array_unref (groups);
    groups = g_steal_pointer (&finer);
  }
}

size_t
ts_name_groups_measure_stem (const GPtrArray *groups)
{
  const char *first = groups->len > 1 ? ((TsNameGroup *) groups->pdata[0])->label : "";
  size_t length = strlen (first);

  for (guint i = 0; i < groups->len && length > 0; i++) {
    const char *label = ((TsNameGroup *) groups->pdata[i])->label, *dot = strrchr (label, '.');
    g_autofree char *module = g_strndup (label, dot ? dot - label : 0);

    length = measure_shared (first, module, length);
  }
  for (guint i = 0; i < groups->len && length > 0; i++)
    while (length > 0 && g_ascii_isdigit (((TsNameGroup *) groups->pdata[i])->label[length + 1]))
      while (length > 0 && first[--length] != '.')
        continue;
  return length > 0 ? length + 1 : 0;
}
