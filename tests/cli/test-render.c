/* What render draws for coordinates, overlays, volumes, points and tables, and its figures. */
#include "formats/fixtures.h"

#include <glib/gstdio.h>

static char *program;

/* Returns standard error. */
static char *
run (const char *arguments, int status)
{
  g_autofree char *line = g_strdup_printf ("'%s' render %s", program, arguments);
  g_autofree char *out = NULL;
  char *err = NULL;
  int wait_status;

  g_assert_no_errno (g_chdir (scratch_path ("")));
  g_assert_true (g_spawn_command_line_sync (line, &out, &err, &wait_status, NULL));
  if (!WIFEXITED (wait_status) || WEXITSTATUS (wait_status) != status)
    g_error ("%s ended with %#x, and printed:\n%s", arguments, wait_status, err);
  return err;
}

static void
assert_refuses (const char *arguments, int status, const char *part)
{
  g_autofree char *line = g_strconcat (arguments, " -o refused.png", NULL),
                  *err = run (line, status);

  assert_contains (err, part);
  g_assert_false (g_file_test ("refused.png", G_FILE_TEST_EXISTS));
}

static TsArray *
draw (const char *arguments)
{
  g_autofree char *line = g_strconcat (arguments, " -o out.png", NULL);

  g_free (run (line, 0));
  return read_source ("out.png", NULL);
}

static uint32_t
get_pixel (const TsArray *image, int64_t x, int64_t y)
{
  double rgb[3];

  ts_array_read_line (image, (int64_t[]){ 0, y, x }, 0, 3, TS_PART_REAL, rgb);
  return (uint32_t) rgb[0] << 16 | (uint32_t) rgb[1] << 8 | (uint32_t) rgb[2];
}

static int
count_pixels (const TsArray *image, uint32_t colour)
{
  int count = 0;

  for (int64_t i = 0; i < image->shape[1] * image->shape[2]; i++)
    count += get_pixel (image, i % image->shape[2], i / image->shape[2]) == colour;
  return count;
}

/* The texts of the figure as SVG, each between bars. */
static char *
read_texts (const char *arguments)
{
  g_autofree char *line = g_strconcat (arguments, " -o out.svg", NULL), *svg = NULL;
  g_autoptr (GRegex) element = g_regex_new ("<text [^>]*>([^<]*)</text>", 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  GString *texts = g_string_new ("|");

  g_free (run (line, 0));
  g_assert_true (g_file_get_contents ("out.svg", &svg, NULL, NULL));
  for (g_regex_match (element, svg, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL)) {
    g_autofree char *text = g_match_info_fetch (match, 1);

    g_string_append_printf (texts, "%s|", text);
  }
  return g_string_free (texts, FALSE);
}

static void
assert_says (const char *arguments, const char *part)
{
  g_autofree char *texts = read_texts (arguments);

  assert_contains (texts, part);
}

static void
save (const char *name, TsDType dtype, TsInts shape, const double *values)
{
  g_autoptr (TsArray) array = make_array (dtype, shape, values);

  save_array (name, array);
}

static void
generate (const char *name, TsDType dtype, TsInts shape, double (*value) (int64_t))
{
  g_autoptr (TsArray) array = generate_array (dtype, shape, value);

  save_array (name, array);
}

static double
position (int64_t i)
{
  return (double) i;
}

#define GREY " --bare --colormap gray --range 0:255"

static void
test_uneven_coordinates (void)
{
  save ("a.npy", TS_FLOAT32, TS_INTS (2, 3), VALUES (10, 20, 30, 10, 20, 30));

  /* The cells meet at 5 and 40, and end at -5 and 100. */
  g_autoptr (TsArray) image = draw ("a.npy --coords 1:0,10,70 --size 105x1" GREY);
  g_assert_cmpint (count_pixels (image, 0x0A0A0A), ==, 10);
  g_assert_cmpint (count_pixels (image, 0x141414), ==, 35);
  g_assert_cmpint (count_pixels (image, 0x1E1E1E), ==, 60);
}

static void
test_falling_coordinates (void)
{
  save ("a.npy", TS_FLOAT32, TS_INTS (2, 3), VALUES (1, 2, 3, 4, 5, 6));
  save ("b.npy", TS_FLOAT32, TS_INTS (2, 3), VALUES (6, 5, 4, 3, 2, 1));

  g_autoptr (TsArray) rising =
      draw ("a.npy --coords 0:5,9 --coords 1:0,10,70 --title '' --size 200x150");
  g_autoptr (TsArray) falling =
      draw ("b.npy --coords 0:9,5 --coords 1:70,10,0 --title '' --size 200x150");
  g_autoptr (TsArray) gaps = ts_array_new_difference (rising, falling, NULL);
  g_autoptr (TsArray) lower = draw ("a.npy --origin lower" GREY);
  TsStatistics s;

  g_assert_true (ts_array_get_statistics (gaps, TS_PART_REAL, &s, NULL, NULL));
  g_assert_cmpint (s.zeros, ==, s.count);
  g_assert_cmphex (get_pixel (lower, 0, 0), ==, 0x040404);
}

static void
test_own_axes (void)
{
  generate ("a.npy", TS_FLOAT32, TS_INTS (4, 100, 200), position);
  assert_says ("a.npy --names z,y,x --units um --spacing 2,0.5,0.5 --scale-bar --at 3,,",
               "|a, z = 6 µm|10 µm|");
  assert_says ("a.npy --names z,y,x --units um --start 0,0,-7000 --reduce z:std", "|−6900|");
  assert_says ("a.npy --index 0 --units 'm,days since 2020-01-01'", "|2020-03|");
  assert_refuses ("a.npy --spacing 1,2", 1, "2 items, but the shape (4, 100, 200) has 3 axes");
  assert_refuses ("a.npy --coords 1:1,2,3", 1, "3 items, but axis 1");
  assert_refuses ("a.npy --reduce time:max", 1, "there is no axis “time”");
  assert_refuses ("a.npy --reduce 0:median", 2, "--reduce takes AXIS:max");

  g_autoptr (TsArray) tall = draw ("a.npy --index 0 --spacing 3,1 --aspect equal --bare");
  g_assert_true (tall->shape[1] == 300 && tall->shape[2] == 200);
}

static void
test_missing_values (void)
{
  save ("a.npy", TS_FLOAT32, TS_INTS (2, 2), VALUES (0, 1, -9999, NAN));

  g_autoptr (TsArray) filled = draw ("a.npy --missing -9999 --bare");
  g_autoptr (TsArray) quiet = draw ("a.npy --missing -9999 --quiet-nan --bare");
  g_assert_cmphex (get_pixel (filled, 0, 0), ==, 0x440154);
  g_assert_cmphex (get_pixel (filled, 1, 1), ==, 0xFF00FF);
  g_assert_cmphex (get_pixel (filled, 0, 1), ==, 0xCFCFCB);
  g_assert_cmphex (get_pixel (quiet, 1, 1), ==, 0xCFCFCB);
  assert_says ("a.npy --index 1,1 --quiet-nan", "|–|");
}

/* Stripes whose labels would all have one colour by their numbers alone. */
static double
stripe (int64_t i)
{
  int64_t number = i % 60 / 10;

  return number == 0 ? 0 : 1.0 + 17.0 * (double) number;
}

static void
test_overlays (void)
{
  generate ("a.npy", TS_FLOAT32, TS_INTS (3, 40, 60), noise);
  generate ("labels.npy", TS_INT32, TS_INTS (40, 60), stripe);
  generate ("turned.npy", TS_INT32, TS_INTS (60, 40), stripe);

  g_autoptr (TsArray) plain = draw ("a.npy --index 1 --bare");
  g_autoptr (TsArray) filled = draw ("a.npy --index 1 --bare --overlay labels.npy --opacity 1");
  g_autoptr (TsArray) outlined = draw ("a.npy --index 1 --bare --overlay labels.npy --outline");
  g_assert_cmphex (get_pixel (filled, 5, 9), ==, get_pixel (plain, 5, 9));
  for (int x = 15; x < 55; x += 10) {
    g_assert_cmphex (get_pixel (filled, x, 9), !=, get_pixel (filled, x + 10, 9));
    g_assert_cmphex (get_pixel (outlined, x, 9), ==, get_pixel (plain, x, 9));
    g_assert_cmphex (get_pixel (outlined, x + 4, 9), ==, get_pixel (filled, x, 9));
  }

  g_autoptr (TsArray) field = draw ("a.npy --index 1 --bare --overlay a.npy --opacity 1 "
                                    "--overlay-colormap gray --overlay-range -2:2");
  g_autoptr (TsArray) itself = draw ("a.npy --index 1 --bare --colormap gray --range -2:2");
  g_assert_cmphex (get_pixel (field, 7, 8), ==, get_pixel (itself, 7, 8));
  assert_refuses ("a.npy --overlay turned.npy", 1,
                  "of shape (60, 40), does not go with the shape (3, 40, 60)");
  assert_refuses ("labels.npy --overlay a.npy", 1,
                  "of shape (3, 40, 60), does not go with the shape (40, 60)");
  assert_refuses ("a.npy --view heatmap --overlay a.npy --overlay-as labels", 1,
                  "(3, 40, 60): labels must be integers");
  assert_refuses ("a.npy --overlay labels.npy --view histogram", 2, "--overlay does not apply");
}

static void
assert_same_picture (const char *first, const char *second)
{
  g_autoptr (TsArray) a = draw (first), b = draw (second);
  g_autoptr (TsArray) gaps = ts_array_new_difference (a, b, NULL);
  TsStatistics s;

  g_assert_true (ts_array_get_statistics (gaps, TS_PART_REAL, &s, NULL, NULL));
  g_assert_cmpint (s.zeros, ==, s.count);
}

/* Of three 8 × 8 masks, each marks the column of its own number. */
static double
own_column (int64_t i)
{
  return i % 8 == i / 64;
}

static double
black (int64_t i)
{
  return 0;
}

static void
test_masks_of_colour_pictures (void)
{
  generate ("batch.npy", TS_UINT8, TS_INTS (3, 3, 8, 8), black);
  generate ("masks.npy", TS_INT32, TS_INTS (3, 8, 8), own_column);
  generate ("colours.png", TS_UINT8, TS_INTS (3, 8, 8), own_column);
  generate ("colours.npy", TS_UINT8, TS_INTS (3, 8, 8), own_column);
  generate ("photo.npy", TS_UINT8, TS_INTS (3, 8, 8), black);

  g_autoptr (TsArray) third = draw ("batch.npy --index 2 --view image --overlay masks.npy --bare");
  g_assert_cmphex (get_pixel (third, 0, 4), ==, 0);
  g_assert_cmphex (get_pixel (third, 2, 4), !=, 0);
  assert_same_picture ("batch.npy --index 2 --view image --overlay masks.npy --bare",
                       "batch.npy --at 2,,, --view image --overlay masks.npy --bare");

  g_autoptr (TsArray) coded = draw ("photo.npy --view image --overlay colours.npy --bare");
  g_assert_cmpint (count_pixels (coded, 0), ==, 40);
  g_assert_cmphex (get_pixel (coded, 1, 4), !=, get_pixel (coded, 2, 4));
  assert_same_picture ("photo.npy --view image --overlay colours.npy --bare",
                       "photo.npy --index 0 --overlay colours.png" GREY);
  assert_refuses ("photo.npy --view image --overlay masks.npy", 1,
                  "one value for all the channels");

  g_autofree char *palette = g_canonicalize_filename (
      g_test_get_filename (G_TEST_DIST, "formats/samples/palette.png", NULL), NULL);
  g_autofree char *plain = g_strdup_printf ("'%s:indices' --bare --overlay '%s'", palette, palette);
  g_autofree char *named = g_strdup_printf ("'%s:indices' --bare --overlay indices", palette);
  assert_same_picture (plain, named);
}

/* A Zarr array of float64 in one chunk. */
static void
write_variable (const char *folder, const char *shape, const char *axes, const double *values,
                int count)
{
  g_autofree char *name = g_build_filename (folder, ".zarray", NULL);
  g_autofree char *attributes = g_build_filename (folder, ".zattrs", NULL);
  g_autofree char *chunk = g_build_filename (folder, strchr (shape, ',') ? "0.0" : "0", NULL);
  g_autofree char *names = g_strdup_printf ("{\"_ARRAY_DIMENSIONS\": [%s]}", axes);
  g_autofree char *header = g_strdup_printf (
      "{\"zarr_format\": 2, \"shape\": [%s], \"chunks\": [%s], \"dtype\": \"<f8\", "
      "\"order\": \"C\", \"compressor\": null, \"filters\": null, \"fill_value\": null}",
      shape, shape);

  g_assert_no_errno (g_mkdir_with_parents (scratch_path (folder), 0700));
  write_file (name, header, strlen (header));
  write_file (attributes, names, strlen (names));
  write_file (chunk, values, count * sizeof *values);
}

static void
test_overlays_follow_named_axes (void)
{
  write_variable ("a.zarr/lat", "2", "\"lat\"", (double[]){ -10, 10 }, 2);
  write_variable ("a.zarr/map", "2, 2", "\"lat\", \"lon\"", (double[]){ 1, 2, 3, 4 }, 4);
  write_variable ("b.zarr/latitude", "2", "\"latitude\"", (double[]){ 10, -10 }, 2);
  write_variable ("b.zarr/map", "2, 2", "\"lon\", \"latitude\"", (double[]){ 3, 1, 4, 2 }, 4);
  write_variable ("c.zarr/lat", "2", "\"lat\"", (double[]){ 40, 60 }, 2);
  write_variable ("c.zarr/map", "2, 2", "\"lat\", \"lon\"", (double[]){ 1, 2, 3, 4 }, 4);
  write_file ("a.zarr/.zgroup", BYTES ("{\"zarr_format\": 2}"));
  write_file ("b.zarr/.zgroup", BYTES ("{\"zarr_format\": 2}"));
  write_file ("c.zarr/.zgroup", BYTES ("{\"zarr_format\": 2}"));
  assert_same_picture ("a.zarr:map --bare --overlay map", "a.zarr:map --bare --overlay b.zarr:map");
  assert_same_picture ("a.zarr:map --index 1: --bare --overlay map",
                       "a.zarr:map --index 1: --bare --overlay b.zarr:map");
  assert_refuses ("a.zarr:map --overlay c.zarr:map", 1, "other coordinates along lat");
}

static void
test_partners_have_fill_values (void)
{
  save ("a.npy", TS_FLOAT32, TS_INTS (2, 2), VALUES (1, 2, 3, 4));
  save ("filled.npy", TS_INT16, TS_INTS (2, 2), VALUES (1, -9999, 2, 0));
  save ("clear.npy", TS_INT16, TS_INTS (2, 2), VALUES (1, 0, 2, 0));
  save ("y.npy", TS_FLOAT32, TS_INTS (4), VALUES (1, 2, 3, 4));
  save ("x.npy", TS_INT16, TS_INTS (4), VALUES (7, -9999, 9, 7));
  assert_same_picture ("a.npy --bare --overlay filled.npy --missing -9999",
                       "a.npy --bare --overlay clear.npy");
  assert_says ("y.npy --view scatter --x x.npy --missing -9999", "|1 without a place|");
  assert_says ("y.npy --color-by x.npy --missing -9999", "|x|7|9|");
}

static void
test_order_of_projections (void)
{
  save ("a.npy", TS_FLOAT32, TS_INTS (2, 2, 1, 2), VALUES (100, 0, 0, 0, 0, 0, 100, 0));

  g_autoptr (TsArray) max_first = draw ("a.npy --reduce 1:max --reduce 0:mean" GREY);
  g_autoptr (TsArray) mean_first = draw ("a.npy --reduce 0:mean --reduce 1:max" GREY);
  g_assert_cmphex (get_pixel (max_first, 0, 0), ==, 0x646464);
  g_assert_cmphex (get_pixel (mean_first, 0, 0), ==, 0x323232);
  assert_says ("a.npy --reduce 1:max,0:mean", "max over axis 1, mean over axis 0|");
}

static void
test_composite (void)
{
  save ("a.npy", TS_FLOAT32, TS_INTS (2, 2, 2), VALUES (10, 0, 10, 5, 0, 100, 100, 0));

  g_autoptr (TsArray) image =
      draw ("a.npy --bare --channel-colors red,cyan --channel-ranges 0:10,0:200");
  g_assert_cmphex (get_pixel (image, 0, 0), ==, 0xFF0000);
  g_assert_cmphex (get_pixel (image, 1, 0), ==, 0x008080);
  g_assert_cmphex (get_pixel (image, 0, 1), ==, 0xFF8080);
}

/* One bright cell, at [2, 3, 4]. */
static double
speck (int64_t i)
{
  return i == (2 * 10 + 3) * 10 + 4 ? 255 : 0;
}

static void
test_volumes (void)
{
  generate ("a.npy", TS_FLOAT32, TS_INTS (10, 10, 10), speck);

  g_autoptr (TsArray) through = draw ("a.npy --view slices --at 2,3,4 --size 208x208" GREY);
  g_autoptr (TsArray) beside = draw ("a.npy --view slices --at 2,3,5 --size 208x208" GREY);
  g_autoptr (TsArray) projected = draw ("a.npy --reduce 2:max" GREY);
  g_assert_cmphex (get_pixel (through, 45, 35), ==, 0xFFFFFF);
  g_assert_cmphex (get_pixel (through, 108 + 25, 35), ==, 0xFFFFFF);
  g_assert_cmphex (get_pixel (through, 45, 108 + 25), ==, 0xFFFFFF);
  g_assert_cmphex (get_pixel (beside, 108 + 25, 35), ==, 0);
  g_assert_cmphex (get_pixel (projected, 3, 2), ==, 0xFFFFFF);
  g_assert_cmpint (count_pixels (projected, 0xFFFFFF), ==, 1);
}

/* Along three directions that no column lies in, the variances are 16, 4 and 1. */
static double
ellipsoid (int64_t i)
{
  static const double directions[3][4] = { { 1, 1, 1, 1 }, { 1, -1, 1, -1 }, { 1, 1, -1, -1 } };
  double value = 100;

  for (int k = 0; k < 3; k++)
    value += (i / 4 >> k & 1 ? 0.5 : -0.5) * (4 >> k) * directions[k][i % 4];
  return value;
}

static void
test_scatter (void)
{
  generate ("rows.npy", TS_FLOAT64, TS_INTS (64, 4), ellipsoid);
  generate ("many.npy", TS_FLOAT32, TS_INTS (100000, 2), noise);
  generate ("short.npy", TS_INT64, TS_INTS (7), position);
  write_file ("t.csv", BYTES ("mass,size,kind\n1,2,cat\n2,,dog\n3,5,cat\n4,1,dog\n"));
  assert_says ("rows.npy --view scatter", "|PC 1 (76.2% of the variance)|");
  assert_says ("rows.npy --view scatter", "|PC 2 (19.0% of the variance)|");
  assert_says ("many.npy --view scatter", "|points in a bin|");
  assert_says ("t.csv --view scatter --x size --y mass", "|mass|kind|cat|dog|");
  assert_says ("t.csv:mass --x size --color-by kind", "|1 without a place|");
  assert_refuses ("rows.npy --color-by short.npy", 1,
                  "of shape (7,), does not go with the shape (64, 4)");
  assert_refuses ("t.csv --view scatter --x mas", 1, "the columns are mass, size, kind");
}

static void
test_columns_of_points (void)
{
  write_file ("pandas.csv", BYTES (",a,b\n0,1.5,2\n1,2.5,7\n2,0.5,3\n"));
  write_file ("plain.csv", BYTES ("a,b\n1.5,2\n2.5,7\n0.5,3\n"));
  write_file ("day.csv", BYTES ("day,kind,n\n2024-01-01,apple,1\n2024-06-30,lime,2\n,lime,3\n"));
  save ("holed.npy", TS_FLOAT32, TS_INTS (2, 4), VALUES (1, NAN, 2, 3, 4, NAN, 6, 9));
  save ("torn.npy", TS_FLOAT32, TS_INTS (2, 3), VALUES (1, NAN, 2, NAN, 5, 6));
  assert_same_picture ("pandas.csv --view scatter --title ''",
                       "plain.csv --view scatter --title ''");
  assert_says ("day.csv --view scatter --x kind --y n", "|apple|lime|kind|");
  assert_says ("day.csv --x n --y n --color-by day", "|2024-03|2024-04|");
  assert_says ("holed.npy --view scatter", "|PC 1 (100.0% of the variance)|");
  assert_refuses ("torn.npy --view scatter", 1, "every row has a value that is missing");

  g_autofree char *said = run ("plain.csv --view line --x a -o out.png", 0);
  assert_contains (said, "joined in the order of x");
}

static void
test_tables (void)
{
  write_file ("t.csv",
              BYTES ("day,rain,wind\n2024-03-20,3,1.5\n2024-01-01,7,\n2024-06-30,5,0.5\n"));
  write_file ("words.txt", BYTES ("a,b\r\n<i>\r\n\"\r\n"));
  generate ("a.npy", TS_FLOAT32, TS_INTS (3, 3), noise);
  assert_says ("t.csv --view line", "|2024-02|2024-03|");
  assert_says ("t.csv:rain", "|2024-02|2024-03|");
  assert_says ("t.csv --view table --sort wind --descending", "|0|2|1|");
  assert_says ("t.csv --view table", "|Mean|3 distinct|5|1|");
  assert_says ("a.npy --row-labels words.txt --column-labels x,y,z",
               "|x|y|z|a,b|&lt;i&gt;|&quot;|");
  generate ("a.npy", TS_FLOAT32, TS_INTS (12, 2), noise);
  write_file ("words.txt", BYTES ("1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\ntwelve\n"));
  assert_says ("a.npy --row-labels words.txt", "|11|twelve|");
}

static void
test_figures (void)
{
  g_autofree char *png = NULL, *svg = NULL;

  generate ("a.npy", TS_FLOAT32, TS_INTS (30, 40), noise);
  assert_says (
      "a.npy --title 'A & <B>' --x-label across --y-label down --bar-label volts --size 127x50.8mm",
      "|A &amp; &lt;B&gt;|");
  g_assert_true (g_file_get_contents ("out.svg", &svg, NULL, NULL));
  assert_contains (svg, "width=\"360pt\" height=\"144pt\"");
  assert_contains (svg, ">volts</text>");

  g_autoptr (TsArray) image = draw ("a.npy --size 2x1in --dpi 254");
  g_assert_true (image->shape[1] == 254 && image->shape[2] == 508);
  g_assert_true (g_file_get_contents ("out.png", &png, NULL, NULL));
  g_assert_cmpmem (png + 37, 8, "pHYs\0\0\x27\x10", 8);
  assert_refuses ("a.npy --size 9000x10mm", 2, "1 to 16384");
  assert_refuses ("a.npy --dpi 0", 2, "--dpi takes");
}

static void
test_animation (void)
{
  g_autofree char *movie = NULL;

  save ("a.npy", TS_FLOAT32, TS_INTS (3, 2, 2), VALUES (0, 0, 0, 0, 1, 1, 1, 1, 4, 4, 4, 4));
  g_free (run ("a.npy --animate 0 --bare --colormap gray -o 'f%02d.png'", 0));
  g_free (run ("a.npy --animate 0 --size 201x151 -o a.webm", 0));

  g_autoptr (TsArray) middle = read_source ("f01.png", NULL), last = read_source ("f02.png", NULL);
  g_assert_cmphex (get_pixel (middle, 0, 0), ==, 0x404040);
  g_assert_cmphex (get_pixel (last, 0, 0), ==, 0xFFFFFF);
  g_assert_false (g_file_test ("f03.png", G_FILE_TEST_EXISTS));
  g_assert_true (g_file_get_contents ("a.webm", &movie, NULL, NULL));
  g_assert_true (g_str_has_prefix (movie, "\x1A\x45\xDF\xA3"));

  g_autofree char *svg = NULL;
  g_free (run ("a.npy --animate 0 --names t,y,x --title Waves -o 'f%d.svg'", 0));
  g_assert_true (g_file_get_contents ("f2.svg", &svg, NULL, NULL));
  assert_contains (svg, ">Waves, t = 2<");
  assert_refuses ("a.npy --animate 0 --view histogram", 1, "axis 0 cannot be animated");
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);

  g_autofree char *built = g_test_build_filename (G_TEST_BUILT, "../app/cli/tensorscope-cli", NULL);
  program = g_canonicalize_filename (built, NULL);
  g_test_add_func ("/render/uneven-coordinates", test_uneven_coordinates);
  g_test_add_func ("/render/falling-coordinates", test_falling_coordinates);
  g_test_add_func ("/render/own-axes", test_own_axes);
  g_test_add_func ("/render/missing-values", test_missing_values);
  g_test_add_func ("/render/overlays", test_overlays);
  g_test_add_func ("/render/masks-of-colour-pictures", test_masks_of_colour_pictures);
  g_test_add_func ("/render/overlays-follow-named-axes", test_overlays_follow_named_axes);
  g_test_add_func ("/render/partners-have-fill-values", test_partners_have_fill_values);
  g_test_add_func ("/render/order-of-projections", test_order_of_projections);
  g_test_add_func ("/render/columns-of-points", test_columns_of_points);
  g_test_add_func ("/render/composite", test_composite);
  g_test_add_func ("/render/volumes", test_volumes);
  g_test_add_func ("/render/scatter", test_scatter);
  g_test_add_func ("/render/tables", test_tables);
  g_test_add_func ("/render/figures", test_figures);
  g_test_add_func ("/render/animation", test_animation);
  return g_test_run ();
}
