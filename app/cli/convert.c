/* tensorscope-cli convert: a file's arrays in another format, with the same values. */
#include "cli/report.h"

#include <stdio.h>

#define NAMES_IN_NOTICE 5

static bool
holds_numbers (const TsMember *member)
{
  return member->problem == NULL && member->dtype != TS_DTYPE_AUTO;
}

/* A table's columns are in its matrix, but a picture's further series are not in its first. */
static void
tell_of_extras (TsFile *file)
{
  g_autoptr (GString) names = g_string_new (NULL);
  const TsMember *extra;

  for (guint i = 0; i < NAMES_IN_NOTICE && (extra = ts_file_get_extra (file, i)) != NULL; i++)
    g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", extra->name);
  if (names->len > 0 && !g_str_equal (ts_file_get_format_name (file), "CSV"))
    fprintf (stderr, "note: not converted, unless named as FILE:MEMBER: %s%s\n", names->str,
             ts_file_get_extra (file, NAMES_IN_NOTICE) != NULL ? "…" : "");
}

static GPtrArray *
choose_members (TsFile *file, bool skips, GError **error)
{
  g_autoptr (GPtrArray) members = g_ptr_array_new ();
  guint count = ts_file_get_n_members (file);

  for (guint i = 0; i < count; i++) {
    const TsMember *member = ts_file_get_member (file, i);

    if (skips && !holds_numbers (member)) {
      fprintf (stderr, "left out: %s: %s\n", member->name,
               member->problem ?: "it holds no numbers");
    } else if (member->problem != NULL) {
      g_set_error (error, TS_ERROR, TS_ERROR_FORMAT, "%s%s", member->problem,
                   count > 1 ? "; --skip converts the rest" : "");
      ts_file_prefix_error (file, member, error);
      return NULL;
    } else {
      g_ptr_array_add (members, (gpointer) member);
    }
  }
  if (members->len > 0)
    return g_steal_pointer (&members);

  g_autofree char *name = g_filename_display_name (ts_file_get_path (file));
  g_set_error (error, TS_ERROR, TS_ERROR_FORMAT, "%s: it holds no array to convert", name);
  return NULL;
}

bool
ts_cli_convert (TsCli *cli, GError **error)
{
  gboolean skips = FALSE;
  const GOptionEntry options[] = {
    { "skip", 0, 0, G_OPTION_ARG_NONE, &skips,
      "Leave out members that cannot be read or hold no numbers", NULL },
    G_OPTION_ENTRY_NULL,
  };
  TsMonitor monitor = ts_cli_make_monitor (cli, "Converting");
  const TsMember *only;

  if (!ts_cli_parse (cli, options, 2, 2, error))
    return false;

  g_autoptr (TsFile) file = ts_cli_open_source (cli, cli->args[0], &only, error);
  if (file == NULL)
    return false;
  if (only != NULL)
    return ts_save_members (cli->args[1], TS_SAVE_EXACT, file, &only, 1, &monitor, error);

  g_autoptr (GPtrArray) members = choose_members (file, skips, error);
  if (members == NULL
      || !ts_save_members (cli->args[1], TS_SAVE_EXACT, file, (const TsMember **) members->pdata,
                           members->len, &monitor, error))
    return false;
  ts_cli_clear_progress ();
  tell_of_extras (file);
  return true;
}
