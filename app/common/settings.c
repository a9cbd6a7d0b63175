#include "config.h"

#include "common/settings.h"

/* The schema is found beside the program, in the build folder and under any prefix, so that neither
 * needs a variable in the environment. */
static GSettingsSchema *
find_schema (void)
{
  static const char *const places[] = { "../data", "../share/glib-2.0/schemas" };
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname (program ? program : ".");
  GSettingsSchemaSource *system = g_settings_schema_source_get_default ();

  for (size_t i = 0; i < G_N_ELEMENTS (places); i++) {
    g_autofree char *place = g_build_filename (folder, places[i], NULL);
    g_autoptr (GSettingsSchemaSource) source =
        g_settings_schema_source_new_from_directory (place, system, FALSE, NULL);

    if (source)
      return g_settings_schema_source_lookup (source, TS_APP_ID, TRUE);
  }
  return system ? g_settings_schema_source_lookup (system, TS_APP_ID, TRUE) : NULL;
}

GSettings *
ts_settings_get (void)
{
  static GSettings *settings;

  if (!settings) {
    g_autoptr (GSettingsSchema) schema = find_schema ();

    if (!schema)
      g_error ("The settings schema %s is not installed", TS_APP_ID);
    settings = g_settings_new_full (schema, NULL, NULL);
  }
  return settings;
}
