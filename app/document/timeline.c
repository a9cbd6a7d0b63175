#include "document/timeline.h"

/* Two files are more likely meant to be compared. */
#define FEWEST_FILES 3

static bool
is_timeline (const char *pattern, guint fewest)
{
  g_auto (GStrv) paths = pattern ? ts_pattern_expand (pattern) : NULL;
  g_autoptr (TsFile) first =
      paths && g_strv_length (paths) >= fewest
              && g_regex_match_simple ("\\.(pth?|ckpt|bin|safetensors|gguf|npz|onnx|pkl)$",
                                       paths[0], G_REGEX_RAW, 0)
          ? ts_file_open (paths[0], NULL, NULL)
          : NULL;

  if (!first
      || (!ts_file_has_many_tensors (first)
          && !g_strv_contains ((const char *[]){ "PyTorch", "safetensors", NULL },
                               ts_file_get_format_name (first))))
    return false;

  g_autoptr (TsFile) stack = ts_file_open (pattern, NULL, NULL);
  guint n_alike = 0;
  for (guint i = 0; stack && i < ts_file_get_n_members (stack); i++)
    n_alike += !ts_file_get_member (stack, i)->problem;
  return n_alike > 1 && 2 * n_alike > ts_file_get_n_members (first);
}

/* Without "best.pt" and "last.pt", which have no place in the order. */
static char *
find_in (const char *folder, guint fewest)
{
  g_autofree char *all = ts_pattern_for_folder (folder);
  g_auto (GStrv) paths = all ? ts_pattern_expand (all) : NULL;
  guint count = paths ? g_strv_length (paths) : 0;
  g_autofree char *series = count ? ts_pattern_for_series (paths[count / 2]) : NULL;
  g_auto (GStrv) numbered = series ? ts_pattern_expand (series) : NULL;

  if (numbered && g_strv_length (numbered) + 2 >= count && is_timeline (series, fewest))
    return g_steal_pointer (&series);
  return is_timeline (all, fewest) ? g_steal_pointer (&all) : NULL;
}

/* As Transformers leaves them: checkpoint-500/model.safetensors. */
static char *
find_in_folders (const char *folder, const char *name)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  for (const char *inner; listing && (inner = g_dir_read_name (listing));) {
    g_autofree char *path = g_build_filename (folder, inner, name, NULL);

    if (strpbrk (inner, "0123456789") && g_file_test (path, G_FILE_TEST_IS_REGULAR))
      g_ptr_array_add (paths, g_steal_pointer (&path));
  }

  g_autofree char *pattern =
      paths->len > 1 ? ts_pattern_for_files ((const char *const *) paths->pdata) : NULL;
  return is_timeline (pattern, 2) ? g_steal_pointer (&pattern) : NULL;
}

char *
ts_find_timeline (const char *folder)
{
  static const char *const names[] = { "model.safetensors", "adapter_model.safetensors",
                                       "pytorch_model.bin", "model.pt" };
  g_autofree char *path = ts_path_dup_lasting (folder);
  g_autofree char *inner = g_build_filename (path, "checkpoints", NULL);
  char *pattern = find_in (path, FEWEST_FILES) ?: find_in (inner, 1);

  for (size_t i = 0; !pattern && i < G_N_ELEMENTS (names); i++)
    pattern = find_in_folders (path, names[i]);
  return pattern;
}
