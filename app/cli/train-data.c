/* The data of tensorscope-cli train: --x, --y, --test-x and --test-y. */
#include "cli/report.h"

TsDataset *
ts_cli_load_data (TsCli *cli, char *const sources[TS_N_DATA_PARTS], double split, GError **error)
{
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func ((GDestroyNotify) ts_array_unref);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  TsDataChoice choices[TS_N_DATA_PARTS] = { 0 };

  for (int i = 0; i < TS_N_DATA_PARTS; i++) {
    if (!sources[i])
      continue;

    TsArray *array = ts_cli_read_source (cli, sources[i], error);
    if (!array)
      return NULL;
    choices[i] =
        (TsDataChoice){ { NULL, sources[i], ts_source_make_absolute (sources[i]) }, array };
    g_ptr_array_add (arrays, array);
    g_ptr_array_add (paths, (char *) choices[i].input.source);
  }

  TsDataset *data = ts_dataset_new_from_tables (choices, split, cli->cancellable, error);
  if (data && ts_dataset_get_notice (data))
    ts_cli_print_message (TS_MESSAGE_NOTICE, ts_dataset_get_notice (data), NULL);
  return data;
}
