/* PyTorch, pickle, GGUF and ONNX. write_checkpoints.py made the samples and their expected values.
 */
#include "fixtures.h"

static const char *
sample (const char *name)
{
  return g_test_get_filename (G_TEST_DIST, "formats", "checkpoints", name, NULL);
}

static TsFile *
open_file (const char *path)
{
  g_autoptr (GError) error = NULL;
  TsFile *file = ts_file_open (path, NULL, &error);

  g_assert_no_error (error);
  return file;
}

/* Along every axis in turn, since a source may read each differently. */
static void
assert_same_values (TsArray *got, TsArray *want)
{
  int64_t count = ts_array_get_numel (want), origin[TS_MAX_RANK] = { 0 };
  g_autofree double *a = g_new (double, count + 1), *b = g_new (double, count + 1);

  g_assert_true (ts_ints_equal (ts_array_get_shape (got), ts_array_get_shape (want)));
  for (int axis = -1; count > 0 && axis < want->rank; axis++)
    for (TsPart part = TS_PART_REAL;
         part <= (ts_dtype_is_complex (got->dtype) ? TS_PART_IMAGINARY : TS_PART_REAL); part++) {
      int64_t length = axis < 0 ? count : want->shape[axis];

      if (axis < 0) {
        ts_array_read_flat (got, 0, count, part, a);
        ts_array_read_flat (want, 0, count, part, b);
      } else {
        g_autoptr (TsArray) backwards = ts_array_slice (got, axis, length - 1, length, -1);
        g_autoptr (TsArray) wanted = ts_array_slice (want, axis, length - 1, length, -1);

        ts_array_read_line (backwards, origin, axis, length, part, a);
        ts_array_read_line (wanted, origin, axis, length, part, b);
      }
      for (int64_t i = 0; i < length; i++)
        if (a[i] != b[i]) {
          g_test_fail_printf ("element %d is %.17g, not %.17g", (int) i, a[i], b[i]);
          return;
        }
    }
}

static void
test_sample (gconstpointer name)
{
  g_autoptr (TsFile) expected = open_file (sample ("expected.npz"));
  g_autoptr (TsFile) file = open_file (sample (name));
  g_autofree char *prefix = g_strconcat (name, ":", NULL);
  guint count = 0;

  g_assert_cmpstr (ts_file_get_warning (file), ==, NULL);
  for (guint i = 0; i < ts_file_get_n_members (expected) && !g_test_failed (); i++) {
    const TsMember *wanted = ts_file_get_member (expected, i);
    g_autoptr (GError) error = NULL;

    if (!g_str_has_prefix (wanted->name, prefix))
      continue;
    g_test_message ("%s", wanted->name);
    count++;

    const TsMember *member = ts_file_find_member (file, wanted->name + strlen (prefix), &error);
    g_assert_no_error (error);
    g_autoptr (TsArray) want = ts_file_read (expected, wanted, NULL, NULL);
    g_autoptr (TsArray) whole = ts_file_read (file, member, NULL, &error);
    g_assert_no_error (error);
    g_autoptr (TsArray) lazy = ts_file_open_member (file, member, TS_ACCESS_RANDOM, NULL, NULL);
    g_assert_cmpint (member->dtype, ==, whole->dtype);
    g_assert_true (ts_ints_equal (member->shape, wanted->shape));
    assert_same_values (whole, want);
    assert_same_values (lazy, want);
  }
  if (!g_test_failed ())
    g_assert_cmpuint (ts_file_get_n_members (file), ==, count);
}

static void
assert_attribute (const char *path, const char *name, const char *text)
{
  g_autoptr (TsFile) file = open_file (path);
  GVariant *value = ts_file_get_attribute (file, NULL, name);
  g_autofree char *got = value != NULL ? ts_attribute_to_text (value) : NULL;

  g_assert_cmpstr (got, ==, text);
}

static void
test_attributes (void)
{
  static const char *const cases[][3] = {
    { "training.ckpt", "epoch", "3" },
    { "training.ckpt", "note", "é" },
    { "training.ckpt", "args.lr", "0.25" },
    { "training.ckpt", "seed", "18446744073709551615" },
    { "training.ckpt", "optimizer.param_groups.0.betas", "[0.9, 0.999]" },
    { "training.ckpt", "model._metadata.0.version", NULL },
    { "module.pt", "0.in_features", "4" },
    { "protocol0.pkl", "name", "né" },
    { "protocol2.pkl", "loss", "0.5" },
    { "protocol5.pkl", "classes", "[cat, dog]" },
    { "python2-0", "name", "it's" },
    { "python2-0", "big", "1099511627776" },
    { "types.gguf", "llama.context_length", "2048" },
    { "big-endian.gguf", "llama.context_length", "2048" },
    { "types.gguf", "tokenizer.ggml.tokens", "[a, é]" },
    { "types.onnx", "producer_name", "test" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_attribute (sample (cases[i][0]), cases[i][1], cases[i][2]);
}

static GString *
read_sample (const char *name)
{
  g_autofree char *bytes = NULL;
  gsize size;

  g_assert_true (g_file_get_contents (sample (name), &bytes, &size, NULL));
  return g_string_new_len (bytes, (gssize) size);
}

static const char *
copy_sample (const char *name, const char *to, size_t n_lost)
{
  g_autoptr (GString) bytes = read_sample (name);

  return write_file (to, bytes->str, bytes->len - n_lost);
}

static const char *
patch_sample (const char *name, const char *old, const char *new)
{
  g_autoptr (GString) bytes = read_sample (name);
  char *place = memmem (bytes->str, bytes->len, old, strlen (old));

  g_assert_nonnull (place);
  memcpy (place, new, strlen (old));
  return write_file (name, bytes->str, bytes->len);
}

static void
assert_warning (const char *path, const char *part)
{
  g_autoptr (TsFile) file = open_file (path);

  assert_contains (ts_file_get_warning (file), part);
}

static void
test_told_by_content (void)
{
  static const char *const cases[][2] = {
    { "kinds.pt", "PyTorch" },     { "legacy.pth", "PyTorch" },   { "oldest.pth", "PyTorch" },
    { "protocol0.pkl", "pickle" }, { "protocol4.pkl", "pickle" }, { "types.gguf", "GGUF" },
    { "types.onnx", "ONNX" },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (TsFile) file = open_file (copy_sample (cases[i][0], "model.bin", 0));

    g_assert_cmpstr (ts_file_get_format_name (file), ==, cases[i][1]);
  }
}

static void
test_truncated (void)
{
  assert_refused (copy_sample ("kinds.pt", "a.pt", 100), NULL, "truncated");
  assert_refused (copy_sample ("protocol4.pkl", "a.pkl", 100), NULL, "truncated");
  assert_refused (copy_sample ("protocol0.pkl", "b.pkl", 100), NULL, "truncated");
  assert_refused (copy_sample ("protocol4.pth", "b.pth", 4), NULL, "truncated");
  assert_refused (copy_sample ("big-endian.gguf", "b.gguf", 1000), NULL, "truncated");
  assert_warning (copy_sample ("legacy-module.pt", "c.pt", 4), "1 of 7 members");
  assert_warning (copy_sample ("types.gguf", "a.gguf", 64), "1 of 31 members");
  assert_refused (scratch_path ("a.gguf"), "IQ4_XS", "truncated");
  assert_warning (copy_sample ("types.onnx", "a.onnx", 500), "truncated");
}

static void
test_bad_members (void)
{
  const char *path = patch_sample ("kinds.pt", "torch\nuint16", "torch\nuint17");
  g_autoptr (TsArray) neighbour = read_source (path, "turned");

  g_assert_cmpint (neighbour->rank, ==, 3);
  assert_refused (path, "uint16", "torch.uint17");
  assert_refused (patch_sample ("bare.pt", "K\x0cK\x04K\x01", "K\x0dK\x04K\x01"), NULL,
                  "element 24 of a storage of 24");
  assert_refused (patch_sample ("sparse.pt", "K\x03K\x02\x86", "K\x02K\x02\x86"), "twice",
                  "indices");
}

static void
test_other_files (void)
{
  assert_refused (copy_sample ("outside.onnx", "outside.onnx", 0), NULL, "outside.data");
  copy_sample ("outside.data", "outside.data", 4);
  assert_refused (scratch_path ("outside.onnx"), "constant", "truncated");
  assert_refused (patch_sample ("outside.onnx", "outside.data", "../side.data"), "inner",
                  "outside its folder");
  assert_warning (copy_sample ("split-00001-of-00002.gguf", "a-00001-of-00002.gguf", 0),
                  "1 of its 2 parts");
  copy_sample ("shard-1.bin", "shard-1.bin", 0);
  assert_refused (copy_sample ("shards.bin.index.json", "a.json", 0), "b", "shard-2.bin");
}

static const char *
write_pickle (const char *start, const char *repeated, int count, const char *end)
{
  g_autoptr (GString) text = g_string_new (start);

  for (int i = 0; i < count; i++)
    g_string_append (text, repeated);
  g_string_append (text, end);
  return write_file ("made.pkl", text->str, text->len);
}

#define ARRAY "cnumpy.core.numeric\n_frombuffer\n(C\1\7cnumpy\ndtype\n(Vu1\ntR(K\1tVC\ntR"

static void
test_nothing_runs (void)
{
  const char *mark = scratch_path ("mark");
  const char *path = write_pickle ("cos\nmkdir\n(V", mark, 1, "\n" ARRAY "tR.");

  assert_source (path, "1", TS_UINT8, TS_INTS (1), VALUES (7));
  assert_attribute (path, "0", mark);
  g_assert_false (g_file_test (mark, G_FILE_TEST_EXISTS));
}

static void
test_pickle_limits (void)
{
  /* A list that holds itself and an array. */
  assert_source (write_pickle ("]2a" ARRAY "a.", "", 0, ""), "1", TS_UINT8, TS_INTS (1),
                 VALUES (7));

  /* 2^100 ways to one array do not hide the one after them. */
  const char *path = write_pickle (ARRAY, "2\x86", 100, ARRAY "\x86.");
  assert_warning (path, "very many places");
  assert_source (path, "1", TS_UINT8, TS_INTS (1), VALUES (7));
  assert_warning (write_pickle ("K\1", "2\x86", 100, "."), "left out");

  assert_refused (write_pickle (ARRAY, "\x85", 100000, "."), NULL, "nested more than");
  assert_refused (write_pickle ("", "]", 4000000, "."), NULL, "the limit");
  assert_refused (write_pickle ("Nr\xff\xff\xff\x7f.", "", 0, ""), NULL, "damaged");
  assert_refused (write_pickle ("\x8e\xff\xff\xff\xff\xff\xff\xff\x7f.", "", 0, ""), NULL,
                  "truncated");
  assert_refused (write_pickle ("\x80\x06N.", "", 0, ""), NULL, "protocol");
  assert_refused (write_pickle ("}.", "", 0, ""), NULL, "no array");
  assert_refused (write_pickle ("BZh91AY", "", 0, ""), NULL, "bzip2");
}

static void
test_lists_of_numbers (void)
{
  assert_source (write_pickle ("((K\1F2.5\nl(K\3K\4ll.", "", 0, ""), NULL, TS_FLOAT64,
                 TS_INTS (2, 2), VALUES (1, 2.5, 3, 4));
  assert_attribute (write_pickle ("((K\1l(K\3K\4ll.", "", 0, ""), "1", "[3, 4]");
}

static void
test_write_pytorch (void)
{
  g_autoptr (TsFile) file = open_file (sample ("kinds.pt"));
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_array_unref);
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  const char *path = scratch_path ("again.pt");

  for (guint i = 0; i < ts_file_get_n_members (file); i++) {
    g_ptr_array_add (names, (char *) ts_file_get_member (file, i)->name);
    g_ptr_array_add (arrays, read_source (sample ("kinds.pt"), names->pdata[i]));
  }
  g_assert_true (ts_save_arrays (path, (const char **) names->pdata, (TsArray **) arrays->pdata,
                                 names->len, NULL, NULL));
  for (guint i = 0; i < names->len; i++) {
    g_autoptr (TsArray) again = read_source (path, names->pdata[i]);

    g_assert_cmpint (again->dtype, ==, ((TsArray *) arrays->pdata[i])->dtype);
    assert_same_values (again, arrays->pdata[i]);
  }

  g_autoptr (TsFile) bare = open_file (save_array ("one.pt", arrays->pdata[0]));
  g_assert_true (ts_file_is_single (bare));
}

static void
add_samples (void)
{
  g_autofree char *list =
      g_test_build_filename (G_TEST_DIST, "formats/checkpoints/expected.npz", NULL);
  g_autoptr (TsFile) expected = open_file (list);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < ts_file_get_n_members (expected); i++) {
    const char *key = ts_file_get_member (expected, i)->name;
    g_autofree char *name = g_strndup (key, strcspn (key, ":"));
    g_autofree char *path = g_strconcat ("/checkpoints/sample/", name, NULL);

    if (g_hash_table_add (seen, g_strdup (name)))
      g_test_add_data_func (path, g_intern_string (name), test_sample);
  }
}

int
main (int argc, char **argv)
{
  fixtures_init (&argc, &argv);
  add_samples ();
  g_test_add_func ("/checkpoints/attributes", test_attributes);
  g_test_add_func ("/checkpoints/told-by-content", test_told_by_content);
  g_test_add_func ("/checkpoints/truncated", test_truncated);
  g_test_add_func ("/checkpoints/bad-members", test_bad_members);
  g_test_add_func ("/checkpoints/other-files", test_other_files);
  g_test_add_func ("/checkpoints/nothing-runs", test_nothing_runs);
  g_test_add_func ("/checkpoints/pickle-limits", test_pickle_limits);
  g_test_add_func ("/checkpoints/lists-of-numbers", test_lists_of_numbers);
  g_test_add_func ("/checkpoints/write-pytorch", test_write_pytorch);
  return g_test_run ();
}
