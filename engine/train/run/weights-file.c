/* The file of starting weights that an exported script names. */
#include "script/origin.h"
#include "train/model/model.h"
#include "train/run/trainer.h"

char *
ts_script_dup_weights_path (const char *text, const char *script_path)
{
  g_autoptr (TsValue) name = ts_script_dup_declared (text, TS_STARTING_WEIGHTS);

  /* Somebody else's script must not reach further than its own folder. */
  if (!name || name->kind != TS_VALUE_STRING || strchr (name->string, G_DIR_SEPARATOR)
      || !strstr (text, TS_STATE_DICT))
    return NULL;

  g_autofree char *folder = g_path_get_dirname (script_path);
  return g_build_filename (folder, name->string, NULL);
}

TsTensorMap *
ts_starting_weights_load (const char *source, const char *own_path, GCancellable *cancellable,
                          GError **error)
{
  g_autoptr (TsTensorMap) weights = ts_tensor_map_load (source ?: own_path, cancellable, error);
  g_autofree char *group = own_path ? g_strconcat (own_path, ":constants", NULL) : NULL;
  g_autoptr (TsTensorMap) constants =
      weights && source && group ? ts_tensor_map_load (group, cancellable, NULL) : NULL;

  for (guint i = 0; constants && i < ts_tensor_map_get_size (constants); i++) {
    g_autofree char *name =
        g_strconcat (TS_CONSTANTS, ts_tensor_map_get_names (constants)[i], NULL);

    ts_tensor_map_add (weights, name, ts_tensor_map_get_tensors (constants)[i]);
  }
  return g_steal_pointer (&weights);
}
