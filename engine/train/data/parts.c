/* How the parts of the data are numbered and named. */
#include "train/data/dataset.h"

TsDataPart
ts_data_part_for_input (int input, bool is_test)
{
  if (input > 0)
    return TS_N_DATA_PARTS + 2 * (input - 1) + is_test;
  return (is_test ? TS_DATA_TEST_X : TS_DATA_X) + (input < 0);
}

int
ts_data_part_get_input (TsDataPart part)
{
  return part < TS_N_DATA_PARTS ? -((int) part % 2) : ((int) part - TS_N_DATA_PARTS) / 2 + 1;
}

bool
ts_data_part_is_test (TsDataPart part)
{
  return part < TS_N_DATA_PARTS ? part >= TS_DATA_TEST_X : part % 2 == 1;
}

TsDataPart
ts_data_part_get_training (TsDataPart part)
{
  return ts_data_part_for_input (ts_data_part_get_input (part), false);
}

int
ts_data_count_parts (const char *const *names)
{
  int n_inputs = names ? (int) g_strv_length ((GStrv) names) : 1;

  return TS_N_DATA_PARTS + 2 * (CLAMP (n_inputs, 1, TS_MOST_INPUTS) - 1);
}

const char *
ts_data_part_get_name (TsDataPart part)
{
  if (part < TS_N_DATA_PARTS)
    return (const char *[]){ "x", "y", "test-x", "test-y" }[part];

  g_autofree char *name = g_strdup_printf ("%sx%d", ts_data_part_is_test (part) ? "test-" : "",
                                           ts_data_part_get_input (part) + 1);
  return g_intern_string (name);
}
