/* Arrays that are stored in chunks, and rescaled ones. */
#include "array/chunked.h"
#include "array/rescale.h"
#include "formats/fixtures.h"

#define CACHE_LIMIT (2 << 20)

typedef struct {
  TsChunkGrid grid;
  int n_reads;
  int64_t bad_row;
} Store;

static double
value_at (int64_t position)
{
  return position % 400009 == 7 ? NAN : (double) (position * 7919 % 1000003);
}

static bool
read_chunk (gpointer data, const int64_t *start, void *items, int64_t size, GError **error)
{
  Store *store = data;
  const int64_t *shape = store->grid.shape, *chunk = store->grid.chunk;

  g_atomic_int_inc (&store->n_reads);
  for (int64_t i = 0; i < size / 4; i++) {
    int64_t z = start[0] + i / chunk[2] / chunk[1], y = start[1] + i / chunk[2] % chunk[1];

    ((float *) items)[i] =
        (float) value_at ((z * shape[1] + y) * shape[2] + start[2] + i % chunk[2]);
  }
  return store->bad_row == 0 || start[1] != store->bad_row || ts_format_error (error, "it is bad");
}

static TsArray *
open_store (Store *store)
{
  return ts_array_new_chunked (store->grid, TS_FLOAT32, false, NULL, read_chunk, store, NULL, NULL);
}

static TsArray *
make_plain (const Store *store)
{
  return generate_array (TS_FLOAT32, (TsInts){ store->grid.shape, 3 }, value_at);
}

static void
assert_same (TsArray *array, TsArray *plain)
{
  int64_t count = ts_array_get_numel (plain), start = count / 7;
  g_autofree double *got = g_new (double, count), *want = g_new (double, count);
  TsDifference difference;
  TsStatistics a, b;

  ts_array_copy_flat (array, start, count - start - 1, got);
  ts_array_copy_flat (plain, start, count - start - 1, want);
  g_assert_true (memcmp (got, want, (count - start - 1) * plain->item_size) == 0);
  ts_array_read_flat (array, 0, count, TS_PART_REAL, got);
  ts_array_read_flat (plain, 0, count, TS_PART_REAL, want);
  g_assert_true (memcmp (got, want, count * sizeof *got) == 0);

  g_assert_true (ts_array_get_statistics (array, TS_PART_REAL, &a, NULL, NULL));
  g_assert_true (ts_array_get_statistics (plain, TS_PART_REAL, &b, NULL, NULL));
  g_assert_true (a.nan == b.nan && a.min == b.min && a.max == b.max);
  g_assert_cmpfloat_with_epsilon (a.mean, b.mean, 1e-6);
  ts_array_read_line (plain, a.max_index, 0, 1, TS_PART_REAL, got);
  g_assert_cmpfloat (got[0], ==, b.max);

  g_assert_true (ts_compare_arrays (plain, array, (TsTolerance){ 0 }, &difference, NULL, NULL));
  g_assert_cmpint (difference.mismatched, ==, 0);
}

static TsArray *
take_view (TsArray *array, int which)
{
  switch (which) {
  case 0:
    return ts_array_ref (array);
  case 1:
    return ts_array_permute (array, (int[]){ 2, 0, 1 });
  case 2:
    return ts_array_slice (array, 2, 125, 40, -3);
  case 3:
    return ts_array_slice (array, 1, 5, 40, 2);
  case 4:
    return ts_array_select (array, 2, 77);
  default:
    return ts_array_new_rescaled (array, &(TsRescaling){ 2, 1 });
  }
}

static void
test_views (void)
{
  static const int64_t chunks[][3] = {
    { 8, 50, 60 }, { 19, 90, 1 }, { 1, 1, 7 }, { 19, 4, 4 }, { 32, 128, 256 },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (chunks); i++) {
    Store store = { { 3, 4, { 19, 90, 131 }, { chunks[i][0], chunks[i][1], chunks[i][2] } } };
    g_autoptr (TsArray) array = open_store (&store);
    g_autoptr (TsArray) plain = make_plain (&store);

    for (int which = 0; which < 6; which++) {
      g_autoptr (TsArray) view = take_view (array, which);
      g_autoptr (TsArray) plain_view = take_view (plain, which);
      g_autoptr (TsArray) unpacked = ts_array_unpack (view, NULL, NULL);

      assert_same (view, plain_view);
      g_assert_nonnull (unpacked->data);
      assert_same (unpacked, plain_view);
    }
  }
}

/* Each plane has a part in every chunk, and together they are twice the cache. */
static void
test_pass_decodes_once (void)
{
  Store store = { { 3, 4, { 64, 128, 128 }, { 64, 16, 16 } } };
  g_autoptr (TsArray) stored = open_store (&store);
  g_autoptr (TsArray) array = ts_array_new_rescaled (stored, &(TsRescaling){ 2, 1 });
  TsStatistics statistics;

  g_assert_true (ts_array_get_statistics (array, TS_PART_REAL, &statistics, NULL, NULL));
  g_assert_cmpint (store.n_reads, ==, 64);
  g_assert_cmpint (ts_block_cache_get_size (), <=, CACHE_LIMIT);
}

static void
test_slice_reads_its_chunks (void)
{
  Store store = { { 3, 4, { 100000, 256, 256 }, { 1, 128, 128 } } };
  g_autoptr (TsArray) array = open_store (&store);
  g_autoptr (TsArray) slice = ts_array_select (array, 0, 4321);
  g_autoptr (TsTensor) tensor = ts_array_to_tensor (slice, NULL, NULL);

  g_assert_cmpint (store.n_reads, ==, 4);
  g_assert_cmpfloat (((float *) ts_tensor_get_data (tensor))[3], ==, value_at (4321 * 65536 + 3));

  g_autoptr (TsArray) sample = ts_array_sample (array, TS_PART_REAL, 1 << 18);
  g_assert_cmpint (store.n_reads, <, 600);
}

static void
test_search (void)
{
  Store store = { { 3, 4, { 40, 150, 150 }, { 40, 32, 32 } } };
  g_autoptr (TsArray) array = open_store (&store);
  int64_t index[3], sum = 0;

  for (int i = 0; i < 3; i++) {
    g_assert_true (ts_array_find_next (array, TS_PART_REAL, NAN, i == 0, index, NULL, NULL));
    sum += (index[0] * 150 + index[1]) * 150 + index[2];
  }
  g_assert_cmpint (sum, ==, 7 + 400016 + 800025);
}

static void
test_failure (void)
{
  Store store = { { 3, 4, { 2, 256, 256 }, { 1, 128, 128 } }, .bad_row = 128 };
  g_autoptr (TsArray) array = open_store (&store);
  g_autoptr (TsArray) top = ts_array_slice (array, 1, 0, 128, 1);
  g_autoptr (TsArray) scaled = ts_array_new_rescaled (array, &(TsRescaling){ 2, 0 });
  g_autoptr (GError) error = NULL;
  TsStatistics statistics;

  g_assert_true (ts_array_get_statistics (top, TS_PART_REAL, &statistics, NULL, NULL));
  g_assert_false (ts_array_get_statistics (scaled, TS_PART_REAL, &statistics, NULL, &error));
  g_assert_cmpstr (error->message, ==, "the chunk at [0, 128, 0]: it is bad");
  g_assert_null (ts_array_unpack (array, NULL, NULL));

  store.grid.chunk[0] = 1 << 20;
  g_assert_null (open_store (&store));
}

static void
assert_rescaled (TsDType stored, const double *numbers, TsRescaling rescaling, TsDType dtype,
                 const double *values)
{
  g_autoptr (TsArray) array = make_array (stored, TS_INTS (3), numbers);
  g_autoptr (TsArray) rescaled = ts_array_new_rescaled (array, &rescaling);

  assert_array (rescaled, dtype, TS_INTS (3), values);
}

static void
test_rescaling (void)
{
  assert_rescaled (TS_INT16, VALUES (-32767, 0, 4), (TsRescaling){ 0.5, 280, false, 1, { -32767 } },
                   TS_FLOAT64, VALUES (NAN, 280, 282));
  assert_rescaled (TS_INT16, VALUES (-32768, 0, 32767), (TsRescaling){ 1, 32768 }, TS_UINT16,
                   VALUES (0, 32768, 65535));
  assert_rescaled (TS_UINT8, VALUES (0, 128, 255), (TsRescaling){ 1, -128 }, TS_INT8,
                   VALUES (-128, 0, 127));
  assert_rescaled (TS_INT8, VALUES (-1, -2, 3), (TsRescaling){ 1, 0, true, 1, { -1 } }, TS_FLOAT32,
                   VALUES (NAN, 254, 3));
  assert_rescaled (TS_INT8, VALUES (-1, -2, 3), (TsRescaling){ 1, 0, true }, TS_UINT8,
                   VALUES (255, 254, 3));
  assert_rescaled (TS_FLOAT32, VALUES (1e20, 1, 2), (TsRescaling){ 1, 0, false, 1, { 1e20 } },
                   TS_FLOAT32, VALUES (NAN, 1, 2));

  /* No uint8 is -1 or 0.5. */
  assert_rescaled (TS_UINT8, VALUES (255, 0, 2), (TsRescaling){ 1, 0, false, 2, { -1, 0.5 } },
                   TS_UINT8, VALUES (255, 0, 2));
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  ts_block_cache_set_limit (CACHE_LIMIT);
  g_test_add_func ("/formats/chunks/views", test_views);
  g_test_add_func ("/formats/chunks/pass-decodes-once", test_pass_decodes_once);
  g_test_add_func ("/formats/chunks/slice-reads-its-chunks", test_slice_reads_its_chunks);
  g_test_add_func ("/formats/chunks/search", test_search);
  g_test_add_func ("/formats/chunks/failure", test_failure);
  g_test_add_func ("/formats/chunks/rescaling", test_rescaling);
  return g_test_run ();
}
