/* NIfTI and MRC. */
#include "formats/imaging.h"

static void
test_nifti (void)
{
  static const struct {
    const char *name;
    TsDType dtype;
  } cases[] = { { "brain.nii", TS_INT16 },
                { "wide.nii.gz", TS_FLOAT32 },
                { "pair.hdr", TS_UINT8 },
                { "pair.img", TS_UINT8 } };
  g_autoptr (TsFile) file = open_imaging_sample ("brain.nii");

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_ramp (imaging_sample (cases[i].name), NULL, cases[i].dtype, TS_INTS (2, 3, 4));
  assert_axis (file, NULL, 1, (TsAxis){ "y", "mm", .step = 3 });
  assert_axis (file, NULL, 2, (TsAxis){ "z", "mm", .step = 4, .upward = true });
}

static const char *
scale_brain (float slope, float intercept)
{
  return alter_sample ("brain.nii", 0, 112, (const float[]){ slope, intercept }, 8);
}

static void
test_nifti_scaling (void)
{
  const char *path = scale_brain (0.5F, 3);
  g_autoptr (TsArray) scaled = read_source (path, NULL);

  assert_element (scaled, TS_INTS (0, 0, 1), "6.5");
  assert_ramp (path, "raw", TS_INT16, TS_INTS (2, 3, 4));
  assert_ramp (scale_brain (0, 3), NULL, TS_INT16, TS_INTS (2, 3, 4));
  assert_ramp (scale_brain (NAN, NAN), NULL, TS_INT16, TS_INTS (2, 3, 4));
  assert_refused (scale_brain (2, NAN), NULL, "shifted");
}

static void
test_nifti_colours (void)
{
  const int16_t fields[16] = { 1, 2, [15] = 128 }; /* from dim to datatype */
  const char *path = alter_sample ("brain.nii", 0, 40, fields, sizeof fields);

  assert_source (path, NULL, TS_UINT8, TS_INTS (2, 3), VALUES (0, 0, 84, 0, 28, 0));
  assert_source (path, "G", TS_UINT8, TS_INTS (2), VALUES (0, 28));
}

static void
test_mrc (void)
{
  g_autoptr (TsFile) file = open_imaging_sample ("density.mrc");

  assert_ramp (imaging_sample ("density.mrc"), NULL, TS_FLOAT32, TS_INTS (2, 3, 4));
  assert_axis (file, NULL, 0, (TsAxis){ "z", "Å", .step = 1.5 });
  assert_ramp (imaging_sample ("image.mrc"), NULL, TS_INT8, TS_INTS (3, 4));
  assert_ramp (alter_sample ("image.mrc", 0, 152, BYTES ("IMOD\0")), NULL, TS_UINT8,
               TS_INTS (3, 4));
  assert_ramp (alter_sample ("image.mrc", 0, 152, BYTES ("IMOD\1")), NULL, TS_INT8, TS_INTS (3, 4));
  assert_ramp (alter_sample ("density.mrc", 0, 208, BYTES ("\0\0\0\0\0\0")), NULL, TS_FLOAT32,
               TS_INTS (2, 3, 4));
}

/* The stored bytes are 0, 7, 14, 21, 28, 35 and so on. */
static const char *
recast_image (int32_t columns, int32_t rows, int32_t mode)
{
  return alter_sample ("image.mrc", 0, 0, (const int32_t[]){ columns, rows, 1, mode }, 16);
}

static void
test_mrc_rare_modes (void)
{
  assert_source (recast_image (3, 2, 101), NULL, TS_UINT8, TS_INTS (2, 3),
                 VALUES (0, 0, 7, 14, 0, 5));
  assert_source (recast_image (2, 1, 16), NULL, TS_UINT8, TS_INTS (3, 1, 2),
                 VALUES (0, 21, 7, 28, 14, 35));
  assert_source (recast_image (1, 2, 3), NULL, TS_COMPLEX64, TS_INTS (2, 1),
                 VALUES (7 * 256, 35 * 256 + 28));
  assert_refused (recast_image (1, 1, 9), NULL, "mode 9");
}

static void
test_damage (void)
{
  assert_refused (alter_sample ("brain.nii", 360, 0, "", 0), NULL, "truncated");
  assert_refused (alter_sample ("brain.nii", 100, 0, "", 0), NULL, "truncated");
  assert_refused (alter_sample ("pair.hdr", 0, 0, "", 0), NULL, "no .img");
  assert_refused (alter_sample ("density.mrc", 1030, 0, "", 0), NULL, "truncated");
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  g_test_add_func ("/formats/volumes/nifti", test_nifti);
  g_test_add_func ("/formats/volumes/nifti-scaling", test_nifti_scaling);
  g_test_add_func ("/formats/volumes/nifti-colours", test_nifti_colours);
  g_test_add_func ("/formats/volumes/mrc", test_mrc);
  g_test_add_func ("/formats/volumes/mrc-rare-modes", test_mrc_rare_modes);
  g_test_add_func ("/formats/volumes/damage", test_damage);
  return g_test_run ();
}
