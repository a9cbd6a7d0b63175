#include "formats/imaging.h"

#define BLOCK 2880

static void
test_images (void)
{
  const char *path = imaging_sample ("units.fits.gz");

  assert_ramp (path, "0", TS_UINT16, TS_INTS (4, 5));
  assert_ramp (path, "SCI", TS_FLOAT32, TS_INTS (2, 4, 5));
  assert_ramp (path, "SCI.2", TS_INT64, TS_INTS (3));
  assert_source (path, "SCALED", TS_FLOAT32, TS_INTS (3), VALUES (11, NAN, 12));
  assert_source (path, "SCALED@raw", TS_INT16, TS_INTS (3), VALUES (2, -1, 4));
}

static void
test_header (void)
{
  g_autoptr (TsFile) file = open_imaging_sample ("units.fits.gz");
  g_autoptr (GString) object = g_string_new ("it's ");

  for (int i = 0; i < 20; i++)
    g_string_append (object, "long ");
  assert_attribute (file, "SCI", "OBJECT", g_string_append (object, "indeed")->str);
  assert_attribute (file, "SCI", "units", "Jy");
  assert_axis (file, "SCI", 0, (TsAxis){ "FREQ", "Hz", .start = 95, .step = 5 });
  assert_axis (file, "SCI", 1, (TsAxis){ .upward = true });
  assert_axis (file, "SCI", 2, (TsAxis){ "RA---TAN" });
}

static void
test_tables (void)
{
  const char *path = imaging_sample ("units.fits.gz");
  g_autoptr (TsArray) names = read_source (path, "STARS.name");

  assert_source (path, "STARS.flux", TS_FLOAT32, TS_INTS (2), VALUES (1.5, 2.5));
  assert_source (path, "STARS.good", TS_BOOL, TS_INTS (2), VALUES (1, 0));
  assert_element (names, TS_INTS (1), "cde");
  assert_ramp (path, "STARS.cell", TS_INT16, TS_INTS (2, 2, 3));
  assert_source (path, "STARS.bits", TS_BOOL, TS_INTS (2, 9),
                 VALUES (0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 0, 1, 0));
  assert_refused (path, "STARS.list", "lists");
  assert_source (path, "TEXT.n", TS_INT64, TS_INTS (2), VALUES (7, -8));
  assert_source (path, "TEXT.v", TS_FLOAT64, TS_INTS (2), VALUES (0.25, 1000));
}

static void
test_tiles (void)
{
  static const char *const codecs[] = { "RICE_1", "GZIP_1",      "GZIP_2",
                                        "PLIO_1", "HCOMPRESS_1", "NOCOMPRESS" };
  const char *path = imaging_sample ("tiles.fits.gz");
  g_autoptr (TsArray) dithered = read_source (imaging_sample ("dithered.npy"), NULL);
  double values[21 * 23];

  for (size_t i = 0; i < G_N_ELEMENTS (codecs); i++)
    assert_ramp (path, codecs[i], TS_INT16, TS_INTS (21, 23));
  assert_ramp (path, "7", TS_FLOAT64, TS_INTS (21, 23));
  ts_array_read_flat (dithered, 0, G_N_ELEMENTS (values), TS_PART_REAL, values);
  assert_source (path, "DITHERED", TS_FLOAT32, TS_INTS (21, 23), values);
}

static void
append_header (GString *file, const char *cards)
{
  g_auto (GStrv) lines = g_strsplit (cards, "|", -1);

  for (char **line = lines; *line != NULL; line++)
    g_string_append_printf (file, "%-80s", *line);
  while (file->len % BLOCK != 0)
    g_string_append_c (file, ' ');
}

static void
test_damage (void)
{
  g_autoptr (GString) file = g_string_new (NULL);

  append_header (file, "SIMPLE  = T|BITPIX  = 8|NAXIS   = 1|NAXIS1  = 2|END");
  assert_refused (write_file ("cut.fits", file->str, 320), NULL, "no END");
  append_header (file, "AB");
  append_header (file, "XTENSION= 'IMAGE'|BITPIX  = 16|NAXIS   = 1|NAXIS1  = 9000000000|END");

  const char *path = write_file ("short.fits", file->str, file->len);
  assert_source (path, "0", TS_UINT8, TS_INTS (2), VALUES ('A', 'B'));
  assert_refused (path, "1", "truncated");

  append_header (g_string_truncate (file, 0), "SIMPLE  = T|BITPIX  = 7|NAXIS   = 0|END");
  assert_refused (write_file ("odd.fits", file->str, file->len), NULL, "BITPIX");
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/formats/fits/images", test_images);
  g_test_add_func ("/formats/fits/header", test_header);
  g_test_add_func ("/formats/fits/tables", test_tables);
  g_test_add_func ("/formats/fits/tiles", test_tiles);
  g_test_add_func ("/formats/fits/damage", test_damage);
  return g_test_run ();
}
