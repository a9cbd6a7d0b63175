#include "formats/fixtures.h"

static const char *
write_text (const char *text)
{
  g_test_message ("%s", text);
  return write_file ("table.csv", text, strlen (text));
}

static void
test_spellings (void)
{
  static const char *const texts[] = {
    "1.5,-2,3000.25\n4,5.125,6e-3\n",
    "a,\"b, c\",d\n1.5,-2,\"3000.25\"\n4, 5.125, 6E-03",
    "\ufeffa,b,c\r\n1.5,-2,3000.25\r\n,,\r\n4,5.125,0.006\r\n\r\n",
    "a,b,c\r1.5,-2,3000.25\r4,5.125,.006\r",
    "Größe;b;c\n1,5;-2;3000,25\n4;5,125;0,006\n",
    "Gr\xf6\xdf;b;c\n1,5;−2;3.000,25\n4;5,125;0,6 %\n",
    "sep=;\na;b;c\n1,5;-2;3 000,25\n4;5,125;0,006\n",
    "\"1,5\",-2,\"3000,25\"\n4,\"5,125\",\"0,006\"\n",
    "1,5 -2 3000,25\n4,0 5,125 0,006\n",
    "Readings, March\n\na,b,c\n1.5,-2,3000.25\n4,5.125,0.006\n",
    "Readings,,\nExported 2024,,\n,,\na,b,c\nm,s,kg\n1.5,-2,3000.25\n4,5.125,0.006\n",
    "a,b,c\n$1.50,(2),\"$3,000.25\"\n+4,5.125,0.6%\n\nSource: the survey\n",
    "a,b,c\n1.5,-2,3000.25\na,b,c\n4,5.125,0.006\n",
    "a,b,c\n1.5,-2,3000.25,\n4,5.125,0.006,\n",
    ",,,\n,a,b,c\n,1.5,-2,3000.25\n,4,5.125,0.006\n",
    "a b\tc\td\n1.5\t-2\t3000.25\n4\t5.125\t0.006\n",
    "a,b,c\n-,-,-\n1.5,-2,3000.25\n4,5.125,0.006\n",
    "1.5|-2|3000.25\n4|5.125|0.006\n",
    "# a b c\n  1.5   -2 3000.25  \n# later\n  4.0 5.125 6.0D-03\n",
    "0,1,2\n1.5,-2,3000.25\n4,5.125,0.006\n",
    "\"two\nlines\",b,c\n1.5,-2,3000.25\n4,5.125,0.006\n",
  };

  for (size_t i = 0; i < G_N_ELEMENTS (texts); i++)
    assert_source (write_text (texts[i]), NULL, TS_FLOAT64, TS_INTS (2, 3),
                   VALUES (1.5, -2, 3000.25, 4, 5.125, 0.006));
}

static void
test_unicode_text (void)
{
  size_t size;
  g_autofree char *text = g_convert ("é\tb\r\n1\t2\r\n", -1, "UTF-16", "UTF-8", NULL, &size, NULL);

  assert_source (write_file ("sheet.txt", text, size), NULL, TS_FLOAT64, TS_INTS (1, 2),
                 VALUES (1, 2));
}

static void
test_gaps (void)
{
  assert_source (write_text ("1,,NaN\ninf,-Inf,2\n#N/A,TRUE,NA\n"), NULL, TS_FLOAT64,
                 TS_INTS (3, 3), VALUES (1, NAN, NAN, INFINITY, -INFINITY, 2, NAN, 1, NAN));
  assert_source (write_text ("nan,nan\n1,2\n"), NULL, TS_FLOAT64, TS_INTS (2, 2),
                 VALUES (NAN, NAN, 1, 2));
  assert_source (write_text ("nan\n1\n"), NULL, TS_FLOAT64, TS_INTS (2, 1), VALUES (NAN, 1));
  assert_source (write_text ("a,b\n1,\n2,\n"), NULL, TS_FLOAT64, TS_INTS (2, 2),
                 VALUES (1, NAN, 2, NAN));
}

static void
test_narrow_tables (void)
{
  assert_source (write_text ("1,e\u0301\n2,\u00e9\n"), NULL, TS_FLOAT64, TS_INTS (2, 2),
                 VALUES (1, 0, 2, 0));
  assert_source (write_text ("7"), NULL, TS_FLOAT64, TS_INTS (1, 1), VALUES (7));
  assert_source (write_text ("loss\n0.5\n0.25\n"), NULL, TS_FLOAT64, TS_INTS (2, 1),
                 VALUES (0.5, 0.25));
  assert_source (write_text ("1 2\n3 4\n"), NULL, TS_FLOAT64, TS_INTS (2, 2), VALUES (1, 2, 3, 4));
  assert_source (write_text ("100 200\n300 400\n"), NULL, TS_FLOAT64, TS_INTS (2, 2),
                 VALUES (100, 200, 300, 400));
  assert_source (write_text ("0,1,2\n3,4,5\n"), NULL, TS_FLOAT64, TS_INTS (2, 3),
                 VALUES (0, 1, 2, 3, 4, 5));
  assert_source (write_text ("1,5;2,5\n3,5;4,5\n"), NULL, TS_FLOAT64, TS_INTS (2, 2),
                 VALUES (1.5, 2.5, 3.5, 4.5));
  assert_source (write_text ("kind\nbig cat\ndog\nbig cat\n"), NULL, TS_FLOAT64, TS_INTS (3, 1),
                 VALUES (0, 1, 0));
}

static void
test_names_and_labels (void)
{
  const char *path =
      write_text ("\"length, \"\"cm\"\"\",species\n5.5,virginica\n4.5,setosa\n6,\n5,virginica\n");
  g_autoptr (TsArray) table = read_source (path, NULL);
  g_autoptr (TsArray) column = ts_array_select (table, 1, 1);
  g_autoptr (TsArray) turned = ts_array_permute (table, (const int[]){ 1, 0 });

  assert_array (table, TS_FLOAT64, TS_INTS (4, 2), VALUES (5.5, 1, 4.5, 0, 6, NAN, 5, 1));
  g_assert_cmpstr (ts_array_get_column_name (table, 0), ==, "length, \"cm\"");
  g_assert_cmpstr (ts_array_get_label (table, (const int64_t[]){ 1, 1 }), ==, "setosa");
  g_assert_null (ts_array_get_label (table, (const int64_t[]){ 1, 0 }));
  g_assert_cmpstr (ts_array_get_label (column, (const int64_t[]){ 3 }), ==, "virginica");
  g_assert_cmpint (ts_array_get_column_axis (turned), ==, 0);
}

static void
test_names_are_found (void)
{
  static const char *const texts[] = { "# x y\n1 2\n", "Title\nx,y\nm,s\n1,2\n",
                                       "\"y\"\n\"a\" 2\n\"b\" 3\n", "x,y\n# note\n1,2\n" };

  for (size_t i = 0; i < G_N_ELEMENTS (texts); i++) {
    g_autoptr (TsArray) table = read_source (write_text (texts[i]), NULL);

    g_assert_cmpint (table->shape[1], ==, 2);
    g_assert_cmpstr (ts_array_get_column_name (table, 1), ==, "y");
  }
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { "1,2,3\n4,5,6\n7,8\n9,1,2\n", "line 3 has 2 columns" },
    { "1,2\n3,4,5\n6,7,8\n", "line 1 has 2 columns" },
    { "a,b\n1,2\n3,4,5\n6,7\n", "line 3 has 3 columns" },
    { "a,b\n1,2\n3,4x\n5,6\n", "line 3, column 2: “4x”" },
    { "1,2x,3\n4,5,6\n7,8,9\n", "line 1, column 2: “2x”" },
    { "1,2\n3,4\nSecond table\n5,6\n", "line 3 is text" },
    { "a;b\n1,5;2\n1.5;2\n", "line 3, column 1" },
    { "a\tb\n1,234\t2\n", "“1,234” could mark decimals or thousands" },
    { "Wert\n1,5\n2,25\n", "decimal comma" },
    { "a,b,c\nabout 1,2,3\n4,5,6\n7,8,9\n", "line 2, column 1" },
    { "a,b,c\n", "no rows of numbers" },
    { "Dear reader,\nthis is a letter.\n", "no rows of numbers" },
    { "\n\n", "no rows of numbers" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (write_text (cases[i][0]), NULL, cases[i][1]);
  assert_refused (write_file ("binary.csv", BYTES ("1,2\0\0\0")), NULL, "not UTF-8 text");
}

static void
test_what_is_left_out_is_told (void)
{
  static const char *const cases[][2] = {
    { "0,1\n0.5,2\n", "line 1 are read as column names" },
    { "nm,400,410\n1,2,3\n4,5,6\n", "line 1 are read as column names" },
    { "1,cat\n2,Cat.\n", "“Cat.” and “cat” get different codes" },
    { "1,2\n#3,4\n", "left out (1)" },
    { "1,2\n3,4\nThe end\n", "from line 3 on" },
    { "1.234;5\n", "read as a decimal point" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TsFile) file = ts_file_open (write_text (cases[i][0]), NULL, NULL);

    assert_contains (ts_file_get_warning (file), cases[i][1]);
  }
}

static void
test_writing (void)
{
  g_autoptr (TsArray) table =
      read_source (write_text ("\"a,b\",=SUM(A1)\n0.1,-dash\n,plain\n"), NULL);
  g_autoptr (TsArray) again = read_source (save_array ("out.csv", table), NULL);
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (scratch_path ("out.csv"), &text, NULL, NULL));
  g_assert_cmpstr (text, ==, "\"a,b\",'=SUM(A1)\n0.1,'-dash\nnan,plain\n");
  g_assert_cmpstr (ts_array_get_column_name (again, 1), ==, "=SUM(A1)");
  assert_array (again, TS_FLOAT64, TS_INTS (2, 2), VALUES (0.1, 0, NAN, 1));
}

static void
test_round_trip (void)
{
  static const char *const names[] = { "t.csv", "t.tsv", "t.txt" };
  const double values[] = { 0, 1, 2, 0.1, 1e-320, -1.7976931348623157e308, NAN, INFINITY, 1.0 / 3 };
  g_autoptr (TsArray) table = make_array (TS_FLOAT64, TS_INTS (3, 3), values);

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    assert_source (save_array (names[i], table), NULL, TS_FLOAT64, TS_INTS (3, 3), values);
}

/* Long enough to be read in pieces, with rows between that the quick way must leave alone. */
static void
test_long_table (void)
{
  enum { N_ROWS = 60000 };
  g_autoptr (GString) text = g_string_new ("n,half,late\n");
  g_autofree double *values = g_new (double, 3 * N_ROWS);
  g_autofree double *counts = g_new (double, N_ROWS), *late = g_new (double, N_ROWS);

  for (int i = 0; i < N_ROWS; i++) {
    double *row = values + (ptrdiff_t) 3 * i;

    row[0] = counts[i] = i;
    row[1] = i % 25013 == 25000 ? NAN : -i - 0.5;
    row[2] = late[i] = i == N_ROWS - 7 ? 0.25 : 7;
    g_string_append_printf (text, isnan (row[1]) ? "%d,," : "%d, -%d.5,", i, i);
    g_string_append (text, row[2] == 7 ? "7" : "25e-2");
    g_string_append (text, i == 40000 ? "\n# 1\n\n" : i % 3 ? "\n" : "\r\n");
  }
  assert_source (write_file ("long.csv", text->str, text->len), NULL, TS_FLOAT64,
                 TS_INTS (N_ROWS, 3), values);
  assert_source (write_file ("long.csv", text->str, text->len), "n", TS_INT64, TS_INTS (N_ROWS),
                 counts);
  assert_source (write_file ("long.csv", text->str, text->len), "late", TS_FLOAT64,
                 TS_INTS (N_ROWS), late);
  g_string_append (text, "1,2,3,4\n1,2,3\n");
  assert_refused (write_file ("long.csv", text->str, text->len), NULL, "line 60004 has 4 columns");
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/formats/csv/spellings", test_spellings);
  g_test_add_func ("/formats/csv/unicode-text", test_unicode_text);
  g_test_add_func ("/formats/csv/gaps", test_gaps);
  g_test_add_func ("/formats/csv/narrow-tables", test_narrow_tables);
  g_test_add_func ("/formats/csv/names-and-labels", test_names_and_labels);
  g_test_add_func ("/formats/csv/names-are-found", test_names_are_found);
  g_test_add_func ("/formats/csv/refusals", test_refusals);
  g_test_add_func ("/formats/csv/what-is-left-out-is-told", test_what_is_left_out_is_told);
  g_test_add_func ("/formats/csv/long-table", test_long_table);
  g_test_add_func ("/formats/csv/writing", test_writing);
  g_test_add_func ("/formats/csv/round-trip", test_round_trip);
  return g_test_run ();
}
