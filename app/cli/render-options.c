#include "cli/render-options.h"

#include <math.h>

void
ts_render_options_clear (TsRenderOptions *o)
{
  char *strings[] = { o->output, o->index,      o->colormap,      o->range,   o->view,
                      o->scale,  o->part,       o->shrink,        o->read_as, o->at,
                      o->zoom,   o->row_labels, o->column_labels, o->animate };

  for (size_t i = 0; i < G_N_ELEMENTS (strings); i++)
    g_free (strings[i]);
  for (int role = 0; role < TS_N_ROLES; role++)
    g_free (o->roles[role]);
  for (int i = 0; i < TS_N_VIEW_SETTINGS; i++) {
    g_free (o->texts[i]);
    g_strfreev (o->lists[i]);
  }
}

static GStrv
list_views (void)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (const TsViewKind *const *kind = ts_view_kinds; *kind != NULL; kind++)
    g_strv_builder_add (names, (*kind)->name);
  return g_strv_builder_end (names);
}

static bool
parse (TsRenderOptions *o, TsCli *cli, GError **error)
{
  g_auto (GStrv) views = list_views ();
  g_autofree char *view_help = g_strjoinv (", ", views);
  const GOptionEntry own[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &o->output, "The picture to write",
      "OUT.png|svg|pdf|webm" },
    { "index", 0, 0, G_OPTION_ARG_STRING, &o->index, "The part to show, as in NumPy", "'3,:,:'" },
    { "view", 0, 0, G_OPTION_ARG_STRING, &o->view, view_help, "VIEW" },
    { "colormap", 0, 0, G_OPTION_ARG_STRING, &o->colormap, "viridis, gray, coolwarm and others",
      "NAME" },
    { "range", 0, 0, G_OPTION_ARG_STRING, &o->range, "The values at the colormap's ends", "LO:HI" },
    { "scale", 0, 0, G_OPTION_ARG_STRING, &o->scale, "linear, log or symlog", "SCALE" },
    { "part", 0, 0, G_OPTION_ARG_STRING, &o->part,
      "Of complex data: magnitude, phase, real or imaginary", "PART" },
    { "shrink", 0, 0, G_OPTION_ARG_STRING, &o->shrink,
      "What a pixel shows of many cells: auto, mean, max or min", "HOW" },
    { "read-as", 0, 0, G_OPTION_ARG_STRING, &o->read_as, "Read the bytes as another type",
      "DTYPE" },
    { "bare", 0, 0, G_OPTION_ARG_NONE, &o->bare, "Let the cells alone fill the picture", NULL },
    { "animate", 0, 0, G_OPTION_ARG_STRING, &o->animate,
      "Write a frame for each index, to OUT.webm or 'OUT-%03d.png'", "AXIS" },
    { "at", 0, 0, G_OPTION_ARG_STRING, &o->at, "The places of the sliders and the crosshair",
      "INDEX,INDEX..." },
    { "zoom", 0, 0, G_OPTION_ARG_STRING, &o->zoom,
      "Magnify, round a point that is so far off the middle", "TIMES[,X,Y]" },
    { "row-labels", 0, 0, G_OPTION_ARG_FILENAME, &o->row_labels,
      "Texts or coordinates for the rows", "SOURCE|A,B..." },
    { "column-labels", 0, 0, G_OPTION_ARG_FILENAME, &o->column_labels, "And for the columns",
      "SOURCE|A,B..." },
  };
  g_autoptr (GArray) entries = g_array_new (TRUE, TRUE, sizeof (GOptionEntry));

  g_array_append_vals (entries, own, G_N_ELEMENTS (own));
  for (int role = 0; role < TS_N_ROLES; role++) {
    GOptionEntry entry = { ts_role_names[role],
                           0,
                           0,
                           G_OPTION_ARG_STRING,
                           &o->roles[role],
                           "The axis in this role, or none",
                           "AXIS" };

    g_array_append_val (entries, entry);
  }
  for (int i = 0; i < TS_N_VIEW_SETTINGS; i++) {
    const TsViewSettingInfo *info = &ts_view_settings[i];
    GOptionEntry entry = { info->name,
                           0,
                           0,
                           info->names_tensor ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_STRING,
                           &o->texts[i],
                           info->help,
                           info->argument };

    if (info->argument == NULL || info->is_per_axis) {
      entry.arg = info->is_per_axis ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE;
      entry.arg_data = info->is_per_axis ? (gpointer) &o->lists[i] : &o->switches[i];
    }
    g_array_append_val (entries, entry);
  }
  return ts_cli_parse (cli, (const GOptionEntry *) entries->data, 1, 1, error);
}

static bool
read_settings (const TsRenderOptions *o, TsViewSpec *spec, GError **error)
{
  for (int i = 0; i < TS_N_VIEW_SETTINGS; i++) {
    g_autofree char *lines = o->lists[i] != NULL ? g_strjoinv ("\n", o->lists[i]) : NULL;
    const char *text = o->switches[i] ? "on" : lines ?: o->texts[i];

    if (i == TS_SET_REDUCE && lines != NULL)
      g_strdelimit (lines, ",", '\n');

    /* An empty title is none, where no title at all is the usual one. */
    if (!ts_view_setting_parse (i, text != NULL && *text == '\0' ? " " : text, &spec->settings[i],
                                error)) {
      g_prefix_error (error, "--");
      return false;
    }
  }
  return true;
}

static bool
read_choice (const char *option, const char *text, const char *const *names, guint *choice,
             GError **error)
{
  if (text == NULL)
    return true;
  for (*choice = 0; names[*choice] != NULL; ++*choice)
    if (g_ascii_strcasecmp (text, names[*choice]) == 0)
      return true;

  g_autofree char *list = g_strjoinv (", ", (char **) names);
  return ts_cli_usage_error (error, "%s takes one of %s, not “%s”", option, list, text);
}

static bool
read_zoom (const char *text, TsViewport *viewport, GError **error)
{
  double numbers[3];

  for (int i = 0; i < 3; i++) {
    g_autofree char *item = ts_list_dup_item (text, i);

    numbers[i] = item != NULL ? ts_view_setting_get_number (item, NAN) : i == 0;
  }
  *viewport = (TsViewport){ log2 (numbers[0]), { numbers[1], numbers[2] } };
  return (numbers[0] >= 1 && numbers[0] < 1e30 && fabs (numbers[1]) <= 1 && fabs (numbers[2]) <= 1)
         || ts_cli_usage_error (
             error, "--zoom takes TIMES or TIMES,X,Y, such as 4,0.25,-0.1, not “%s”", text);
}

static bool
check_output (const TsRenderOptions *o, GError **error)
{
  if (o->output == NULL)
    return ts_cli_usage_error (error, "name the picture with -o OUT.png, OUT.svg or OUT.pdf");
  if (g_regex_match_simple ("\\.webm$", o->output, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return o->animate != NULL
           || ts_cli_usage_error (error, "%s: a movie needs --animate AXIS", o->output);
  return g_regex_match_simple ("\\.(png|svg|pdf)$", o->output, G_REGEX_CASELESS | G_REGEX_RAW, 0)
         || ts_cli_usage_error (error, "%s: the name must end in .png, .svg or .pdf%s", o->output,
                                o->animate != NULL ? ", or in .webm" : "");
}

bool
ts_render_options_read (TsRenderOptions *o, TsCli *cli, TsExport *export, GError **error)
{
  g_auto (GStrv) views = list_views ();
  TsViewSpec *spec = &export->spec;
  double range[2] = { 0, 1 };
  guint view = 0, unused;

  if (!parse (o, cli, error) || !check_output (o, error) || !read_settings (o, spec, error))
    return false;
  if (o->colormap != NULL && !ts_colormap_parse (o->colormap, &spec->colormap, &spec->reversed))
    return read_choice ("--colormap", o->colormap, ts_colormap_names, &unused, error);
  if (o->range != NULL && !ts_parse_range (o->range, range))
    return ts_cli_usage_error (
        error, "--range takes LO:HI with LO below HI, such as -1:1, not “%s”", o->range);
  if (o->read_as != NULL && ts_dtype_from_name (o->read_as) == TS_DTYPE_AUTO)
    return ts_cli_usage_error (error, "--read-as takes a dtype, such as float32, not “%s”",
                               o->read_as);
  if (!read_choice ("--view", o->view, (const char *const *) views, &view, error)
      || !read_choice ("--scale", o->scale, ts_scaling_names, &spec->scaling, error)
      || !read_choice ("--part", o->part, ts_part_names, &spec->part, error)
      || !read_choice ("--shrink", o->shrink, ts_shrink_names, &spec->shrink, error)
      || !read_zoom (o->zoom, &export->viewport, error))
    return false;

  spec->kind = o->view != NULL ? ts_view_kinds[view] : NULL;
  spec->range = o->range != NULL ? TS_RANGE_FIXED : TS_RANGE_AUTO;
  spec->low = range[0];
  spec->high = range[1];
  spec->as_stored = o->bare;
  export->style = o->bare ? TS_FRAME_BARE : TS_FRAME_FULL;
  if (ts_export_follow_size (export, error))
    return true;
  g_prefix_error (error, "--");
  return false;
}
