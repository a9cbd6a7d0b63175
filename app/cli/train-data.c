/* The data of tensorscope-cli train: --x, --y, --test-x and --test-y. */
#include "cli/cli.h"

TsDataset *
ts_cli_load_data (TsCli *cli, char *const sources[TS_N_DATA_PARTS], double split, GError **error)
{
  g_autoptr (GPtrArray) tensors = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_tensor_unref);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  TsDataInput parts[TS_N_DATA_PARTS] = { 0 };

  for (int i = 0; i < TS_N_DATA_PARTS; i++) {
    if (!sources[i])
      continue;

    TsTensor *tensor = ts_source_load (sources[i], TS_MONITOR (cli->cancellable), error);
    if (!tensor)
      return NULL;
    parts[i] = (TsDataInput){ tensor, sources[i], ts_source_make_absolute (sources[i]) };
    g_ptr_array_add (tensors, tensor);
    g_ptr_array_add (paths, (char *) parts[i].source);
  }
  return ts_dataset_new (parts, split, error);
}
