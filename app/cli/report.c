#include "cli/report.h"

#include "core/json-text.h"
#include "render/array/value-scale.h"

#include <math.h>
#include <stdio.h>

#define MAX_COLUMNS 16

static void
show_progress (double fraction, gpointer label)
{
  ts_cli_show_progress (fraction, "%s", (const char *) label);
}

TsMonitor
ts_cli_make_monitor (TsCli *cli, const char *label)
{
  return (TsMonitor){ cli->cancellable, show_progress, (gpointer) label };
}

TsFile *
ts_cli_open_source (TsCli *cli, const char *source, const TsMember **member, GError **error)
{
  TsMonitor monitor = ts_cli_make_monitor (cli, "Opening");
  TsFile *file = ts_source_open (source, member, &monitor, error);

  ts_cli_clear_progress ();
  if (file != NULL && ts_file_get_warning (file) != NULL)
    fprintf (stderr, "%s: warning: %s\n", ts_file_get_path (file), ts_file_get_warning (file));
  return file;
}

TsArray *
ts_cli_read_source (TsCli *cli, const char *source, GError **error)
{
  const TsMember *member;
  g_autoptr (TsFile) file = ts_cli_open_source (cli, source, &member, error);

  if (file != NULL && member == NULL)
    member = ts_file_find_member (file, NULL, error);
  return member != NULL ? ts_cli_read_member (cli, source, file, member, error) : NULL;
}

TsArray *
ts_cli_read_member (TsCli *cli, const char *source, TsFile *file, const TsMember *member,
                    GError **error)
{
  g_autoptr (TsArray) array =
      ts_file_open_member (file, member, TS_ACCESS_ONE_PASS, TS_MONITOR (cli->cancellable), error);

  if (array == NULL || array->element == TS_ELEMENT_NUMBER)
    return g_steal_pointer (&array);
  g_set_error (error, TS_ERROR, TS_ERROR_FORMAT, "%s: it holds %s, not numbers", source,
               array->element == TS_ELEMENT_RAW ? "raw bytes" : "text");
  return NULL;
}

void
ts_json_set_ints (JsonObject *object, const char *key, TsInts ints)
{
  JsonArray *list = json_array_new ();

  for (int i = 0; i < ints.n; i++)
    json_array_add_int_element (list, ints.v[i]);
  json_object_set_array_member (object, key, list);
}

void
ts_cli_print_json_list (JsonArray *list)
{
  guint count = json_array_get_length (list);

  fputs ("[", stdout);
  for (guint i = 0; i < count; i++) {
    g_autofree char *text = ts_json_to_text (json_array_get_element (list, i));

    printf ("\n  %s%s", text, i + 1 < count ? "," : "\n");
  }
  fputs ("]\n", stdout);
}

typedef struct {
  char *cells[MAX_COLUMNS], *remark;
  int n_cells;
} Row;

struct TsTextTable {
  const char *alignments;
  GArray *rows; /* the last is being filled */
  long widths[MAX_COLUMNS];
};

static void
clear_row (gpointer data)
{
  Row *row = data;

  for (int i = 0; i < row->n_cells; i++)
    g_free (row->cells[i]);
  g_free (row->remark);
}

TsTextTable *
ts_text_table_new (const char *alignments)
{
  TsTextTable *table = g_new0 (TsTextTable, 1);

  table->alignments = alignments;
  table->rows = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Row)), 1);
  g_array_set_clear_func (table->rows, clear_row);
  return table;
}

void
ts_text_table_free (TsTextTable *table)
{
  g_array_unref (table->rows);
  g_free (table);
}

/* A name from a file must not be able to steer the terminal. */
static char *
escape (const char *text)
{
  GString *shown = g_string_new (NULL);

  for (const char *at = text; *at != '\0'; at = g_utf8_next_char (at)) {
    gunichar c = g_utf8_get_char (at);

    if (g_unichar_iscntrl (c))
      g_string_append_printf (shown, "\\x%02x", c);
    else
      g_string_append_unichar (shown, c);
  }
  return g_string_free (shown, FALSE);
}

void
ts_text_table_add (TsTextTable *table, const char *format, ...)
{
  Row *row = &g_array_index (table->rows, Row, table->rows->len - 1);
  int column = row->n_cells++;
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  row->cells[column] = escape (text);
  table->widths[column] = MAX (table->widths[column], g_utf8_strlen (row->cells[column], -1));
}

void
ts_text_table_add_number (TsTextTable *table, double value, int digits)
{
  char text[TS_NUMBER_TEXT_SIZE];

  ts_text_table_add (table, "%s", isnan (value) ? "-" : ts_print_number (text, value, digits));
}

void
ts_text_table_end_row (TsTextTable *table, const char *remark)
{
  g_array_index (table->rows, Row, table->rows->len - 1).remark =
      remark != NULL ? escape (remark) : NULL;
  g_array_set_size (table->rows, table->rows->len + 1);
}

void
ts_text_table_print (TsTextTable *table)
{
  for (guint r = 0; r + 1 < table->rows->len; r++) {
    const Row *row = &g_array_index (table->rows, Row, r);
    g_autoptr (GString) line = g_string_new (NULL);

    for (int i = 0; i < row->n_cells; i++) {
      int padding = (int) (table->widths[i] - g_utf8_strlen (row->cells[i], -1));
      bool right = table->alignments[i] == 'r';

      g_string_append_printf (line, "%*s%s%*s  ", right ? padding : 0, "", row->cells[i],
                              right ? 0 : padding, "");
    }
    g_string_append (line, row->remark != NULL ? row->remark : "");
    puts (g_strchomp (line->str));
  }
}
