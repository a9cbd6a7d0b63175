/* Tables that take judgement: each must read as a person would read it, and say what it decided. */
#include "formats/fixtures.h"

typedef struct {
  const char *text;
  const char *rows;   /* "NAME,NAME|VALUE,WORD=CODE|…", with _ for no name and for NaN */
  const char *notice; /* part of the warning; NULL if there must be none */
} Case;

static char *
spell (TsArray *table)
{
  GString *text = g_string_new (NULL);

  for (int64_t row = -1; row < table->shape[0]; row++)
    for (int64_t column = 0; column < table->shape[1]; column++) {
      int64_t index[] = { MAX (row, 0), column };
      const char *label = ts_array_get_label (table, index);
      double value;

      ts_array_read_line (table, index, 0, 1, TS_PART_REAL, &value);
      g_string_append (text, column > 0 ? "," : row >= 0 ? "|" : "");
      if (row < 0 || isnan (value))
        g_string_append (text, (row < 0 ? ts_array_get_column_name (table, column) : NULL) ?: "_");
      else
        g_string_append_printf (text, "%s%s%.16g", label ?: "", label ? "=" : "", value);
    }
  return g_string_free (text, FALSE);
}

static void
test_cases (gconstpointer cases)
{
  for (const Case *c = cases; c->text != NULL; c++) {
    const char *path = write_file ("table.csv", c->text, strlen (c->text));
    g_autoptr (GError) error = NULL;
    g_autoptr (TsFile) file = ts_file_open (path, NULL, &error);
    g_autoptr (TsArray) table = file != NULL ? read_source (path, NULL) : NULL;
    g_autofree char *rows = file != NULL ? spell (table) : g_strdup ("refused");
    const char *notice = file != NULL ? ts_file_get_warning (file) : error->message;

    if (strcmp (rows, c->rows) != 0
        || (c->notice != NULL ? strstr (notice ?: "", c->notice) == NULL : notice != NULL)) {
      g_test_message ("%s gives %s (%s)", c->text, rows, notice ?: "no notice");
      g_test_fail ();
    }
  }
}

#define AS_NAMES "are read as column names"

static const Case headers[] = {
  { "sample,400,410\na,0.5,0.25\nb,1.5,2\n", "sample,400,410|a=0,0.5,0.25|b=1,1.5,2", AS_NAMES },
  { "probe,400.5,410.5\na,0.5,1\nb,1.5,2\n", "probe,400.5,410.5|a=0,0.5,1|b=1,1.5,2", AS_NAMES },
  { "gene,0,6,24\nabc,50,7,30\nxy,9,1,2\n", "gene,0,6,24|abc=0,50,7,30|xy=1,9,1,2", AS_NAMES },
  { "Land;1990;2005\nPeru;7;9\nMali;8;3\n", "Land,1990,2005|Peru=1,7,9|Mali=0,8,3", AS_NAMES },
  { "Scan,,\nsample,410,400\na,1,2\nb,3,4\n", "sample,410,400|a=0,1,2|b=1,3,4", AS_NAMES },
  { "name,2019,2020,total\na,1,2,3\nb,3,4,7\n", "name,2019,2020,total|a=0,1,2,3|b=1,3,4,7",
    AS_NAMES },
  { "400,410,class\n0.5,1,a\n1.5,2,b\n", "400,410,class|0.5,1,a=0|1.5,2,b=1", AS_NAMES },
  { "400,410,420\n0.5,1.5,2.5\n0.5,1.5,3.5\n", "400,410,420|0.5,1.5,2.5|0.5,1.5,3.5", AS_NAMES },
  { ",400,410\n0,0.5,1\n1,1.5,2\n", "_,400,410|0,0.5,1|1,1.5,2", AS_NAMES },
  { ",0\n0,0.5\n1,1.5\n", "_,0|0,0.5|1,1.5", AS_NAMES },
  { ",pet\n7,dog\n2,cat\n", "_,pet|7,dog=1|2,cat=0", NULL },
  { ",cat\n7,dog\n2,cat\n", "_,_|_,cat=0|7,dog=1|2,cat=0", NULL },
  { "0,1\n5,cat\n7,dog\n", "0,1|5,cat=0|7,dog=1", AS_NAMES },
  { "0\ncat\ndog\ncat\n", "0|cat=0|dog=1|cat=0", NULL },
  { "0\n1.5\n0.5\n", "_|0|1.5|0.5", "line 1 is read as data" },
  { ",x1\n0,2025-12-20\n", "_,x1|0,2025-12-20=0", NULL },
  { "k\nother\n7\nother\n", "k|other=1|7=0|other=1", "becomes a code too" },
  { "k\nlost\n7\n8\n", "lost|7|8", "line 2 is taken for the column's name" },
  { "a,1,2\nb,3,4\nc,2,5\n", "_,_,_|a=0,1,2|b=1,3,4|c=2,2,5", NULL },
  { "S1,400,410\nS2,0.5,1\nS3,1.5,2\n", "_,_,_|S1=0,400,410|S2=1,0.5,1|S3=2,1.5,2", NULL },
  { "cat,40,41\ndog,0.5,1\ncat,1.5,2\n", "_,_,_|cat=0,40,41|dog=1,0.5,1|cat=0,1.5,2", NULL },
  { "a,1,2\nb,1.5,2.5\n", "_,_,_|a=0,1,2|b=1,1.5,2.5", "line 1 is read as data" },
  { "# a,1,2\nb,1.5,2.5\n", "a,1,2|b=0,1.5,2.5", NULL },
  { "label\ndog\ncat\ncat\n", "label|dog=1|cat=0|cat=0", NULL },
  { "pet\ndog\ncat\n", "pet|dog=1|cat=0", "the words on line 1 " AS_NAMES },
  { "dog\ncat\ndog\n", "_|dog=1|cat=0|dog=1", NULL },
  { "b2.png\na1.png\n", "_|b2.png=1|a1.png=0", NULL },
  { "Pets\n\nlabel\ndog\ncat\n", "label|dog=1|cat=0", NULL },
  { "label,\ndog,\ncat,\n", "label|dog=1|cat=0", NULL },
  { "５.５,２\n1,3\n", "_,_|5.5,2|1,3", NULL },
  { "name,v\na,\nb,2\n", "name,v|a=0,_|b=1,2", NULL },
  { "t,x\ns,m\n1,2\n", "t,x|1,2", "line 2, under the column names, is taken for units" },
  { "name,mass\n,[kg]\na,2\nb,3\n", "name,mass|a=0,2|b=1,3", "taken for units" },
  { "name,mass\n-,kg\na,2\nb,3\n", "name,mass|a=0,2|b=1,3", "taken for units" },
  { "s,a,b\n,-,-\nx,2,3\n", "s,a,b|x=0,2,3", "taken for units" },
  { "sample,400,410\n,AU,AU\na,1,2\nb,3,4\n", "sample,400,410|a=0,1,2|b=1,3,4", "taken for units" },
  { "dose,0.1,1,50\nA,5,6,7\nB,4,5,6\n", "_,_,_,_|dose=2,0.1,1,50|A=0,5,6,7|B=1,4,5,6",
    "line 1 is read as data" },
  { "t,ratio\ns,1\n2,3\n4,5\n", "t,ratio|2,3|4,5", "taken for units" },
  { "area,flux\nm2,W/m^2\n2,3\n", "area,flux|2,3", "taken for units" },
  { "a,b\n1,2\na,b\n3,4\n", "a,b|1,2|3,4", "comes again on line 3" },
  { NULL },
};

static const Case gaps[] = {
  { "v\n\"\"\n1.5\n\"\"\n2.5\n\"\"\n", "v|_|1.5|_|2.5|_", NULL },
  { "\"a\",\"b\"\n\"1\",\"2\"\n\"\",\"\"\n", "a,b|1,2|_,_", NULL },
  { "a,b\n1,2\n,\n3,4\n,\n", "a,b|1,2|3,4", "empty rows are left out, the first on line 3" },
  { "v\n1\n\n2\n", "v|1|2", "empty rows are left out" },
  { "a,b\n1,2\n\n3,4\n,\n", "a,b|1,2|3,4", NULL },
  { "element,y\nNa,1\nK,2\nNa,3\n", "element,y|Na=1,1|K=0,2|Na=1,3", NULL },
  { "element,y\nNa,1\nNa,3\n", "element,y|Na=0,1|Na=0,3", NULL },
  { "strand,y\n-,1\n+,2\n-,3\n", "strand,y|-=1,1|+=0,2|-=1,3", NULL },
  { "k,y\nNone,1\n?,2\nlow,3\n,4\nNaN,5\n", "k,y|None=1,1|?=0,2|low=2,3|_,4|_,5", NULL },
  { "k,y\nEU,1\nNA,2\n\"NA\",3\n", "k,y|EU=0,1|_,2|NA=1,3", "“NA” among the words on line 3" },
  { "k,y\nNY,1\nND,2\n", "k,y|NY=1,1|ND=0,2", NULL },
  { "a,b\n1,2\n3,ND\n5,6\n", "a,b|1,2|3,_|5,6", "“ND” on line 3, column “b”, is no number" },
  { "s,b\nx,ND\ny,<0.5\nz,6\n", "s,b|x=0,_|y=1,_|z=2,6", "with 1 more such cell" },
  { "b\nn.d.\n2\n", "b|_|2", "“n.d.” on line 2" },
  { "1,x,3\n4,5,6\n7,8,9\n", "_,_,_|1,_,3|4,5,6|7,8,9", "“x” on line 1, column 2" },
  { "a,b\n1,2\n2,4\n3,more\n4,2\n5,more\n", "refused", "line 4, column 2: “more”" },
  { "a,b\n1,cat\n2,dog\n3,7\n", "a,b|1,cat=1|2,dog=2|3,7=0", "“7” on line 4 becomes a code" },
  { "id\n9007199254740993\n5\n", "id|9007199254740992|5",
    "“9007199254740993” on line 2 is rounded" },
  { "id\n9007199254740994\n6.02e23\n", "id|9007199254740994|6.02e+23", NULL },
  { "v\n1e999\n", "v|inf", "“1e999” on line 2 is rounded" },
  { NULL },
};

static const Case marks[] = {
  { "s,y\n#1,1.5\n#2,2.5\nctrl,3\n", "s,y|#1=0,1.5|#2=1,2.5|ctrl=2,3",
    "“#1” on line 2 is read as a name" },
  { "s,y\n#1,1.5\n#2,2.5\n", "s,y|#1=0,1.5|#2=1,2.5", NULL },
  { "#1,1.5\n#2,2.5\n", "_,_|#1=0,1.5|#2=1,2.5", NULL },
  { "colour\n#ff0000\n#00ff00\n#ff0000\n", "colour|#ff0000=1|#00ff00=0|#ff0000=1", NULL },
  { "s,y\ncat,1\n#cat,2\n# dog,3\n#see the notes\ndog,4\n", "s,y|cat=0,1|dog=1,4", "left out (2)" },
  { "#seed,42\ns,y\na,1\nb,2\n", "s,y|a=0,1|b=1,2", NULL },
  { "x,y\n#1,2\n#3,4\n5,6\n", "x,y|5,6", "left out (2)" },
  { "#x y\n1 2\n", "x,y|1,2", NULL },
  { NULL },
};

#define LEFT_OUT "sums up others, and is left out"

static const Case totals[] = {
  { "s,a,b\nx,1,2.5\ny,3,4\nTotal,4,6.5\n", "s,a,b|x=0,1,2.5|y=1,3,4",
    "“Total” on line 4 " LEFT_OUT },
  { "year,n\n2020,5\n2021,7\n\nTOTAL:,99\n", "year,n|2020,5|2021,7", LEFT_OUT },
  { "s,a\nTotal,4\nx,1\ny,3\n", "s,a|x=0,1|y=1,3", LEFT_OUT },
  { "s,a\nx,1\ny,2\nz,4\nMin,1\nMean,2.33\nSD,1.5\n", "s,a|x=0,1|y=1,2|z=2,4", "2 more like it" },
  { "s,a\nx,1\ny,2\nNorth total,3\nz,4\nSubtotal,4\nTotal,7\n", "s,a|x=0,1|y=1,2|z=2,4",
    "2 more like it" },
  { "s,a\nAnn,1\nBo,2\nMax,4\nTotal,7\n", "s,a|Ann=0,1|Bo=1,2|Max=2,4", LEFT_OUT },
  { "s,a\nBP,5\nEni,7\nTotal,9\n", "s,a|BP=0,5|Eni=1,7|Total=2,9", "is not the sum of the others" },
  { "s,a\nx,5\ny,7\nTotal,20\n", "s,a|x=0,5|y=1,7", LEFT_OUT },
  { "s,a\nknn,0.9\nzero,0.5\nmean,0.8\n", "s,a|knn=0,0.9|zero=2,0.5|mean=1,0.8", NULL },
  { ",a\ncount,3\nmean,2\nstd,1\n", "_,a|count=0,3|mean=1,2|std=2,1", NULL },
  { "s,a,b\nx,1,2\ny,3,4\n,,\nSource,,\n", "s,a,b|x=0,1,2|y=1,3,4", "from line 5 on is left out" },
  { "s,a\nx,1\nTotal,1\nSource: us,\n", "s,a|x=0,1", "from line 4 on is left out" },
  { "s,a\nx,1\ny,\n", "s,a|x=0,1|y=1,_", NULL },
  { NULL },
};

static const Case times[] = {
  { "t,y\n10:00,1\n9:59,2\n9:58:30,3\n", "t,y|10:00=2,1|9:59=1,2|9:58:30=0,3", NULL },
  { "t,y\n1:00 PM,1\n12:10 AM,2\n11am,3\n", "t,y|1:00 PM=2,1|12:10 AM=0,2|11am=1,3", NULL },
  { "d,y\n1/1/2026,1\n12/30/2025,2\n", "d,y|1/1/2026=1,1|12/30/2025=0,2", NULL },
  { "d,y\n1/2/26,1\n13/1/26,2\n-,3\n", "d,y|1/2/26=1,1|13/1/26=0,2|_,3", NULL },
  { "d;y\n01.02.2026;1\n02.01.2026;2\n", "d,y|01.02.2026=1,1|02.01.2026=0,2", NULL },
  { "d,y\n1/2/2026,1\n2/1/2026,2\n", "d,y|1/2/2026=0,1|2/1/2026=1,2",
    "ambiguous in column “d”, and are read with the month first" },
  { "d,y\n2/1/2026,1\n1/2/2026,2\n", "d,y|2/1/2026=0,1|1/2/2026=1,2", "with the day first" },
  { "d,y\n13/1/2026,1\n1/14/2026,2\n", "d,y|13/1/2026=1,1|1/14/2026=0,2", "not in time order" },
  { "d,y\n2026-1-10 9:00,1\n2026-1-9 10:00,2\n", "d,y|2026-1-10 9:00=1,1|2026-1-9 10:00=0,2",
    NULL },
  { "d,y\n2025-10-26T02:30:00+02:00,1\n2025-10-26T02:00:00+01:00,2\n",
    "d,y|2025-10-26T02:30:00+02:00=0,1|2025-10-26T02:00:00+01:00=1,2", NULL },
  { "d,y\n\"Feb 1, 2024\",1\n5 March 2023,2\n07-Jan-24,3\n",
    "d,y|Feb 1, 2024=2,1|5 March 2023=0,2|07-Jan-24=1,3", NULL },
  { "d,y\nDec-23,1\nApr-24,2\nJan-24,3\n", "d,y|Dec-23=0,1|Apr-24=2,2|Jan-24=1,3", NULL },
  { "t,y\n1:05:00,1\n59:30,2\n9:00,3\n", "t,y|1:05:00=2,1|59:30=1,2|9:00=0,3", NULL },
  { "d,y\nQ4 2023,1\nQ1 2024,2\n", "d,y|Q4 2023=0,1|Q1 2024=1,2", NULL },
  { "d,y\nMon,1\nFri,2\nlater,3\n", "d,y|Mon=0,1|Fri=1,2|later=2,3", NULL },
  { "d,y\nMay,1\nAda,2\nZoe,3\n", "d,y|May=1,1|Ada=0,2|Zoe=2,3", NULL },
  { "d,y\n1.2.10,1\n1.10.2,2\n", "d,y|1.2.10=1,1|1.10.2=0,2", NULL },
  { NULL },
};

static void
test_words_that_come_late (void)
{
  g_autoptr (GString) text = g_string_new ("a,remark,state\n");

  for (int i = 0; i < 600; i++)
    g_string_append (text, "1,,ND\n");
  g_string_append (text, "2,cracked,SD\n3,bent 2x,SD\n");

  g_autoptr (TsArray) table = read_source (write_file ("late.csv", text->str, text->len), NULL);
  g_autoptr (TsArray) end = ts_array_slice (table, 0, 599, 3, 1);
  g_autofree char *rows = spell (end);
  g_assert_cmpstr (rows, ==, "a,remark,state|1,_,ND=0|2,cracked=1,SD=1|3,bent 2x=0,SD=1");
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_data_func ("/formats/csv/headers", headers, test_cases);
  g_test_add_data_func ("/formats/csv/gaps-and-words", gaps, test_cases);
  g_test_add_data_func ("/formats/csv/comment-marks", marks, test_cases);
  g_test_add_data_func ("/formats/csv/totals", totals, test_cases);
  g_test_add_data_func ("/formats/csv/times", times, test_cases);
  g_test_add_func ("/formats/csv/words-that-come-late", test_words_that_come_late);
  return g_test_run ();
}
