#include "cli/cli.h"

#include <stdio.h>

bool
ts_cli_devices (TsCli *cli, GError **error)
{
  if (!ts_cli_parse (cli, NULL, 0, 0, error))
    return false;

  TsDevice *automatic = ts_device_find ("auto", NULL);
  for (TsDevice *const *device = ts_device_list (); *device; device++) {
    const TsDeviceInfo *info = ts_device_get_info (*device);

    printf ("%-9s %s, %.1f GiB", info->name, info->description, (double) info->memory / (1 << 30));
    if (*device == ts_device_get_cpu ())
      printf (", %d thread%s", info->threads, info->threads == 1 ? "" : "s");
    printf ("%s%s\n", info->is_software ? ", software" : "", *device == automatic ? " (auto)" : "");
  }
  if (!ts_device_list ()[1])
    fputs ("No Vulkan 1.2 driver was found.\n", stderr);
  return true;
}
