/* The tree of members, stacks and attributes, with no window. */
#include "app/desk.h"
#include "document/attributes.h"
#include "document/export.h"
#include "document/locations.h"
#include "document/tree.h"

#include <glib/gstdio.h>

static void
save_named (const char *path, const char *const *names)
{
  g_autoptr (TsTensor) tensor = ts_tensor_new_from_data (TS_UINT8, TS_INTS (2), "ab", NULL);
  guint count = g_strv_length ((char **) names);
  g_autofree TsTensor **tensors = g_new (TsTensor *, count);

  for (guint i = 0; i < count; i++)
    tensors[i] = tensor;
  g_assert_true (ts_save (path, names, tensors, count, NULL, NULL));
}

/* A row is its depth in dots, its label, and "+" or "-" if it is shut or open. */
static void
assert_tree (Desk *desk, const char *query, const char *revealed, const char *expected)
{
  g_autoptr (GHashTable) toggled = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) rows = ts_tree_list_rows (&(TsTreeOptions){
      desk->document, query, toggled, ts_document_find_entry (desk->document, revealed) });
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 2; i < rows->len; i++) {
    const TsRow *row = rows->pdata[i];

    g_string_append_printf (text, "%s%.*s%s%s", i > 2 ? " " : "", row->depth - 1, "........",
                            row->label,
                            !row->can_expand   ? ""
                            : row->is_expanded ? "-"
                                               : "+");
  }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_small_tree (Desk *desk)
{
  save_named ("a.safetensors",
              (const char *[]){ "entry/t=0.5/x", "entry/t=0.5/table.id", "entry/t=0.5/table.v",
                                "net.0.bias", "net.0.weight", "net.1.weight", "lone/deep", NULL });
  desk_open (desk, "a.safetensors");
  assert_tree (desk, "", NULL,
               "entry/t=0.5- .table- ..id ..v .x lone/deep net- .0- ..bias ..weight .1.weight");
  assert_tree (desk, "WEIGHT net", NULL, "net.0.weight net.1.weight");
}

static void
test_large_tree (Desk *desk)
{
  g_auto (GStrv) names = g_new0 (char *, 20001);

  for (int i = 0; i < 20000; i++)
    names[i] = g_strdup_printf ("model.%c.%d.%d", 'a' + i / 10000, i / 2 % 5000, i % 2);
  save_named ("a.safetensors", (const char *const *) names);
  desk_open (desk, "a.safetensors");
  assert_tree (desk, "", NULL, "model- .a+ .b+");

  g_autoptr (GHashTable) toggled = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  TsEntry *last = ts_document_find_entry (desk->document, "file:a.safetensors/model.b.4999.1");
  g_autoptr (GPtrArray) rows =
      ts_tree_list_rows (&(TsTreeOptions){ desk->document, "", toggled, last });
  g_autoptr (GPtrArray) found =
      ts_tree_list_rows (&(TsTreeOptions){ desk->document, "model", toggled });
  g_assert_cmpuint (rows->len, ==, 5 + 5 + 1000 + 2);
  g_assert_cmpstr (((TsRow *) rows->pdata[9])->label, ==, "4000 – 4999");
  g_assert_true (((TsRow *) rows->pdata[rows->len - 1])->entry == last);
  g_assert_cmpstr (((TsRow *) found->pdata[found->len - 1])->label, ==, "19000 more");
  assert_tree (desk, "b.4999.", NULL, "model.b.4999.0 model.b.4999.1");
}

static void
write_frames (const char *folder, int count)
{
  g_autofree char *script = g_strdup_printf (
      "for i in range(%d):\n    save(f'%s/step_{i * 5}.npy', full((2,), i))", count, folder);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  write_files (script);
}

static void
assert_sorts (const char *const *names, bool as_stack, guint n_sources, const char *stack)
{
  g_auto (GStrv) paths = g_strdupv ((char **) names);
  TsLocations sorted;

  for (int i = 0; paths[i]; i++) {
    g_free (paths[i]);
    paths[i] = g_strdup (path_of (names[i]));
  }
  ts_locations_init (&sorted);
  g_assert_true (
      (as_stack ? ts_locations_stack : ts_locations_sort) (&sorted, (const char **) paths, NULL));
  g_assert_cmpuint (sorted.sources->len, ==, n_sources);
  g_assert_cmpstr (sorted.stack, ==, stack ? path_of (stack) : NULL);
  ts_locations_clear (&sorted);
}

static void
test_offers (Desk *desk)
{
  write_frames ("few", 4);
  write_frames ("many", 201);
  write_files ("save('many/log.csv', ones(2))");
  assert_sorts ((const char *[]){ "few", NULL }, false, 4, "few/step_*.npy");
  assert_sorts ((const char *[]){ "few/step_5.npy", NULL }, false, 1, "few/step_*.npy");
  assert_sorts ((const char *[]){ "few/step_5.npy", "few/step_10.npy", NULL }, false, 2, NULL);
  assert_sorts ((const char *[]){ "few/step_10.npy", "few/step_5.npy", NULL }, true, 1,
                "few/step_{5,10}.npy");
  assert_sorts ((const char *[]){ "many", NULL }, false, 2, "many/step_*.npy");
  assert_sorts ((const char *[]){ "many/log.csv", NULL }, false, 1, NULL);
}

static int64_t
count_frames (Desk *desk)
{
  return ts_entry_get_shape (ts_document_find_entry (desk->document, "file:step_*.npy/")).v[0];
}

static void
test_stack_in_project (Desk *desk)
{
  write_frames ("old/frames", 3);
  desk_open (desk, "old/frames/step_*.npy");
  desk_open (desk, "old/frames/step_{10,0}.npy");
  write_files ("save('old/frames/step_15.npy', full((2,), 3))");
  wait_until (count_frames (desk) == 4);
  desk_save (desk, "old/p.tscope");

  g_assert_no_errno (g_rename ("old", "new"));
  desk_load (desk, "new/p.tscope", TS_OPEN_PROJECT);
  desk_assert_prints (desk, "step[:, 0].tolist(), step_frames_step[:, 1].tolist()",
                      "([0, 1, 2, 3], [2, 0])");

  g_assert_no_errno (g_rename ("new/frames", "elsewhere"));
  desk_load (desk, "new/p.tscope", TS_OPEN_PROJECT);

  TsSource *source = ts_file_list_find (desk->document->files, "file:step_*.npy");
  g_assert_nonnull (strstr (source->problem, "no file has such a name"));
  g_assert_true (ts_source_is_stack (source));
  ts_file_list_relocate (desk->document->files, source, path_of ("elsewhere"));
  settle ();
  g_assert_cmpint (count_frames (desk), ==, 4);

  ts_saved_list_keep (desk->document->saved, G_LIST_MODEL (source->entries));
  ts_document_export (desk->document, G_LIST_MODEL (source->entries), "all.tif");
  settle ();
  desk_assert_prints (desk, "saved_step.sum().item(), load('all.tif').sum().item()", "(12, 12)");
}

static void
test_long_attributes (Desk *desk)
{
  g_autofree char *long_text = g_strnfill (5000, 'x');
  g_autofree char *header =
      g_strdup_printf ("{\"__metadata__\":{\"note\":\"two\\nlines\",\"config\":\"%sé\"},"
                       "\"w\":{\"dtype\":\"U8\",\"shape\":[0],\"data_offsets\":[0,0]}}",
                       long_text);
  uint64_t length = strlen (header);
  g_autoptr (GString) bytes = g_string_append (g_string_new_len ((char *) &length, 8), header);

  g_assert_true (g_file_set_contents ("a.safetensors", bytes->str, (gssize) bytes->len, NULL));

  g_autoptr (TsFile) file = ts_file_open ("a.safetensors", NULL, NULL);
  g_autoptr (GPtrArray) all = ts_list_attributes (file, NULL, "");
  g_autoptr (GPtrArray) found = ts_list_attributes (file, NULL, "XÉ");
  g_assert_cmpuint (all->len, ==, 2);
  g_assert_cmpuint (found->len, ==, 1);

  g_autofree char *summary = ts_attribute_dup_summary (found->pdata[0]);
  g_autofree char *whole = ts_attribute_dup_text (found->pdata[0]);
  g_assert_cmpint (g_utf8_strlen (summary, -1), ==, 201);
  g_assert_cmpint (g_utf8_strlen (whole, -1), ==, 5001);
}

int
main (int argc, char **argv)
{
  desk_init (&argc, &argv);
  desk_add ("/files/small-tree", test_small_tree);
  desk_add ("/files/large-tree", test_large_tree);
  desk_add ("/files/offers", test_offers);
  desk_add ("/files/stack-in-project", test_stack_in_project);
  desk_add ("/files/long-attributes", test_long_attributes);
  return g_test_run ();
}
