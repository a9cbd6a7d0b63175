/* Convolutions under TS_SCOPE_FAST_CONVOLUTION against the direct ones. */
#include <tensorscope.h>

typedef struct {
  int batch, channels, height, width, filters, padding;
} Case;

/* Partial tiles, vectors, panels and bands; few images and many; every kind of border. */
static const Case cases[] = {
  { 9, 32, 14, 14, 64, 1 }, { 17, 19, 9, 7, 70, 1 },  { 2, 70, 23, 27, 17, 0 },
  { 8, 16, 19, 35, 24, 2 }, { 64, 130, 4, 4, 16, 1 }, { 8, 16, 9, 9, 16, 3 },
  { 16, 83, 4, 4, 150, 1 }, { 5, 21, 7, 9, 37, 1 },   { 17, 17, 8, 8, 290, 1 },
};

/* The result and both gradients, for a result's gradient of which `share` is not zero. */
static TsValue *
convolve (const Case *c, const char *numbers, double share, TsScopeFlags flags)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (TsScript) script = ts_script_new (s, 0);
  g_autofree char *text =
      g_strdup_printf ("def make(*shape):\n"
                       "    return %s\n"
                       "x, k = param(make(%d, %d, %d, %d)), param(make(%d, %d, 3, 3))\n"
                       "y = conv2d(x, k, make(len(k)), padding=%d)\n"
                       "(y,) + grad(y, [x, k], make(*y.shape) * (rand_like(y) < %g))",
                       numbers, c->batch, c->channels, c->height, c->width, c->filters, c->channels,
                       c->padding, share);

  ts_scope_set_flags (s, flags);

  TsValue *results = ts_script_run (script, "test", text, &error);
  g_assert_no_error (error);
  return results;
}

/* The largest difference of result i, as a share of its largest value. */
static double
compare (const TsValue *a, const TsValue *b, int i)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  TsTensor *got = ts_value_get_item (a, i)->tensor, *want = ts_value_get_item (b, i)->tensor;
  double error = ts_item (s, ts_amax (s, ts_abs (s, ts_sub (s, got, want)), TS_NO_INTS, false))
                 / ts_item (s, ts_amax (s, ts_abs (s, want), TS_NO_INTS, false));

  g_assert_false (ts_scope_failed (s));
  return error;
}

/* Sums of small whole numbers, their halves and their quarters are exact. */
static void
test_exact (void)
{
  for (const Case *c = cases; c < cases + G_N_ELEMENTS (cases); c++)
    for (int sparse = 0; sparse < 2; sparse++) {
      const char *whole = "randint(-3, 4, shape).float()";
      g_autoptr (TsValue) got = convolve (c, whole, sparse ? 0.1 : 1, TS_SCOPE_FAST_CONVOLUTION);
      g_autoptr (TsValue) want = convolve (c, whole, sparse ? 0.1 : 1, 0);

      for (int i = 0; i < 3; i++)
        if (compare (got, want, i) != 0)
          g_error ("case %d, sparse %d: result %d differs", (int) (c - cases), sparse, i);
    }
}

/* That they differ at all shows that a fast way was taken. */
static void
test_rounding (void)
{
  for (int sparse = 0; sparse < 2; sparse++) {
    g_autoptr (TsValue) got =
        convolve (cases, "randn(shape)", sparse ? 0.1 : 1, TS_SCOPE_FAST_CONVOLUTION);
    g_autoptr (TsValue) want = convolve (cases, "randn(shape)", sparse ? 0.1 : 1, 0);

    for (int i = 0; i < 3; i++) {
      g_assert_cmpfloat (compare (got, want, i), >, 0);
      g_assert_cmpfloat (compare (got, want, i), <, 3e-6);
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/fast-convolution/exact", test_exact);
  g_test_add_func ("/fast-convolution/rounding", test_rounding);
  return g_test_run ();
}
