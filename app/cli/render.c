/* tensorscope-cli render: a picture of a tensor. */
#include "cli/report.h"
#include "render/array/export.h"

#include <inttypes.h>
#include <math.h>

#define DEFAULT_WIDTH 900
#define DEFAULT_HEIGHT 700
#define MAX_DEFAULT_BARE_SIDE 2048

static bool
parse_integer (char *text, int64_t *value)
{
  return g_ascii_string_to_signed (g_strstrip (text), 10, -G_MAXINT64, G_MAXINT64, value, NULL);
}

/* One item of an index, by Python's rules. It moves `axis` on if the axis remains. */
static TsArray *
apply_item (TsArray *array, int *axis, const char *item, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (item, ":", -1);
  guint n_parts = g_strv_length (parts);
  int64_t size = array->shape[*axis], numbers[3] = { 0, 0, 1 };
  bool given[3] = { false }, valid = n_parts >= 1 && n_parts <= 3;

  for (guint i = 0; valid && i < n_parts; i++) {
    given[i] = *g_strstrip (parts[i]) != '\0';
    valid = given[i] ? parse_integer (parts[i], &numbers[i]) : n_parts > 1;
  }
  if (!valid || numbers[2] == 0) {
    ts_cli_usage_error (error, "--index takes integers and slices, such as '3,:,10:20', not “%s”",
                        item);
    return NULL;
  }
  if (n_parts == 1) {
    if (numbers[0] >= -size && numbers[0] < size)
      return ts_array_select (array, *axis, (numbers[0] + size) % size);
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 "the index %" PRId64 " is out of range for an axis of size %" PRId64, numbers[0],
                 size);
    return NULL;
  }

  int64_t step = numbers[2], low = step > 0 ? 0 : -1, high = size + low, ends[2];
  for (int i = 0; i < 2; i++)
    ends[i] = given[i]                 ? CLAMP (numbers[i] + (numbers[i] < 0 ? size : 0), low, high)
              : (i == 0) == (step > 0) ? low
                                       : high;

  int64_t span = step > 0 ? ends[1] - ends[0] : ends[0] - ends[1];
  return ts_array_slice (array, (*axis)++, MAX (ends[0], 0),
                         span > 0 ? (span - 1) / llabs (step) + 1 : 0, step);
}

/* `kept` gets the axes of `whole` that remain. */
static TsArray *
apply_index (TsArray *whole, const char *index, int *kept, GError **error)
{
  g_autofree char *text = g_strstrip (g_strdelimit (g_strdup (index), "[]", ' '));
  g_auto (GStrv) items = g_strsplit (text, ",", -1);
  g_autoptr (TsArray) array = ts_array_ref (whole);
  int count = (int) g_strv_length (items), n_used = 0, axis = 0;

  count -= count > 1 && *g_strstrip (items[count - 1]) == '\0';
  for (int i = 0; i < count; i++)
    n_used += strcmp (g_strstrip (items[i]), "...") != 0;
  if (count - n_used > 1) {
    ts_cli_usage_error (error, "--index takes at most one “...”");
    return NULL;
  }
  if (n_used > whole->rank) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 "the index has %d items, but the array has %d axes", n_used, whole->rank);
    return NULL;
  }

  for (int i = 0; i < whole->rank; i++)
    kept[i] = i;
  for (int i = 0; array != NULL && i < count; i++) {
    if (strcmp (items[i], "...") == 0) {
      axis += whole->rank - n_used;
      continue;
    }

    g_autoptr (TsArray) wider = g_steal_pointer (&array);
    array = apply_item (wider, &axis, items[i], error);
    if (array != NULL && array->rank < wider->rank)
      memmove (kept + axis, kept + axis + 1, (array->rank - axis) * sizeof *kept);
  }
  return g_steal_pointer (&array);
}

static bool
parse_size (const char *text, int size[2], GError **error)
{
  g_auto (GStrv) parts = g_regex_split_simple ("[xX×]", text, 0, 0);
  int64_t side;

  for (int i = 0; i < 2; i++) {
    if (g_strv_length (parts) != 2 || !parse_integer (parts[i], &side) || side < 1
        || side > TS_MAX_EXPORT_SIDE)
      return ts_cli_usage_error (error, "--size takes WxH, each from 1 to %d, not “%s”",
                                 TS_MAX_EXPORT_SIDE, text);
    size[i] = (int) side;
  }
  return true;
}

static bool
parse_range (const char *text, TsViewSpec *spec, GError **error)
{
  char *colon, *end = NULL;

  spec->range = TS_RANGE_FIXED;
  spec->low = g_ascii_strtod (text, &colon);
  if (colon != text && *colon == ':')
    spec->high = g_ascii_strtod (colon + 1, &end);
  return (end != NULL && end != colon + 1 && *end == '\0' && isfinite (spec->low)
          && isfinite (spec->high) && spec->low < spec->high)
         || ts_cli_usage_error (
             error, "--range takes LO:HI with LO below HI, such as -1:1, not “%s”", text);
}

static bool
parse_choice (const char *option, const char *text, const char *const *names, int *choice,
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

typedef struct {
  char *output, *index, *size, *colormap, *range, *view, *scale, *part;
  gboolean bare;
} Options;

static void
clear_options (Options *o)
{
  char *strings[] = { o->output, o->index, o->size,  o->colormap,
                      o->range,  o->view,  o->scale, o->part };

  for (size_t i = 0; i < G_N_ELEMENTS (strings); i++)
    g_free (strings[i]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, clear_options)

/* The names of the kinds of view that are drawn as figures. */
static GStrv
list_views (void)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (const TsViewKind *const *kind = ts_view_kinds; *kind != NULL; kind++)
    if ((*kind)->draw != NULL)
      g_strv_builder_add (names, (*kind)->name);
  return g_strv_builder_end (names);
}

/* Fills in all that does not depend on the array. `kind` is NULL unless one is asked for. */
static bool
read_options (const Options *o, TsExport *export, const TsViewKind **kind, GError **error)
{
  g_auto (GStrv) views = list_views ();
  TsViewSpec *spec = &export->spec;
  int scaling = 0, part = 0, view = -1, unused;

  if (o->output == NULL)
    return ts_cli_usage_error (error, "name the picture with -o OUT.png, OUT.svg or OUT.pdf");
  if (!g_regex_match_simple ("\\.(png|svg|pdf)$", o->output, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return ts_cli_usage_error (error, "%s: the name must end in .png, .svg or .pdf", o->output);
  if (o->colormap != NULL && !ts_colormap_parse (o->colormap, &spec->colormap, &spec->reversed))
    return parse_choice ("--colormap", o->colormap, ts_colormap_names, &unused, error);
  if ((o->size != NULL && !parse_size (o->size, export->size, error))
      || (o->range != NULL && !parse_range (o->range, spec, error))
      || !parse_choice ("--view", o->view, (const char *const *) views, &view, error)
      || !parse_choice ("--scale", o->scale, ts_scaling_names, &scaling, error)
      || !parse_choice ("--part", o->part, ts_part_names, &part, error))
    return false;
  *kind = view >= 0 ? ts_view_kind_find (views[view]) : NULL;
  spec->scaling = scaling;
  spec->part = part;
  export->style = o->bare ? TS_FRAME_BARE : TS_FRAME_FULL;
  return true;
}

static bool
choose_view (const Options *o, const TsViewKind *kind, TsExport *export, GError **error)
{
  TsArray *array = export->array;
  TsViewSpec chosen = ts_view_spec_choose_labelled (array, export->labels);

  /* A bare picture is made of cells, and a colormap needs some to colour. */
  if (kind == NULL
      && (chosen.kind->is_table
          || (!ts_view_kind_has_colours (chosen.kind) && (o->bare || o->colormap != NULL))))
    kind = &ts_heatmap_kind;
  if (kind != NULL && array->element == TS_ELEMENT_NUMBER && !ts_view_kind_suits (kind, array)) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                 "an array of rank %d has too few axes for that view", array->rank);
    return false;
  }
  ts_view_spec_set_kind (&chosen, array, kind);
  export->spec.kind = chosen.kind;
  memcpy (export->spec.axes, chosen.axes, sizeof chosen.axes);
  memcpy (export->spec.index, chosen.index, sizeof chosen.index);
  export->spec.upward = chosen.upward;

  if (o->bare && o->size == NULL && ts_view_kind_has_colours (chosen.kind)) {
    TsPlane plane = ts_plane_make (array, &chosen);
    double shrink = MAX ((double) MAX (plane.size[0], plane.size[1]) / MAX_DEFAULT_BARE_SIDE, 1);

    for (int d = 0; d < 2; d++)
      export->size[d] = (int) MAX (round (plane.size[d] / shrink), 1);
  }
  if (array->element == TS_ELEMENT_NUMBER && ts_array_get_numel (array) > 0)
    return true;
  g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "there is nothing to draw: it %s",
               array->element != TS_ELEMENT_NUMBER ? "holds no numbers" : "is empty");
  return false;
}

bool
ts_cli_render (TsCli *cli, GError **error)
{
  g_auto (Options) o = { 0 };
  g_auto (GStrv) views = list_views ();
  g_autofree char *view_help = g_strjoinv (", ", views);
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &o.output, "The picture to write",
      "OUT.png|svg|pdf" },
    { "index", 0, 0, G_OPTION_ARG_STRING, &o.index, "The part to show, as in NumPy", "'3,:,:'" },
    { "size", 0, 0, G_OPTION_ARG_STRING, &o.size, "The picture's size (900x700)", "WxH" },
    { "colormap", 0, 0, G_OPTION_ARG_STRING, &o.colormap, "viridis, gray, coolwarm and others",
      "NAME" },
    { "range", 0, 0, G_OPTION_ARG_STRING, &o.range, "The values at the colormap's ends", "LO:HI" },
    { "scale", 0, 0, G_OPTION_ARG_STRING, &o.scale, "linear, log or symlog", "SCALE" },
    { "view", 0, 0, G_OPTION_ARG_STRING, &o.view, view_help, "VIEW" },
    { "part", 0, 0, G_OPTION_ARG_STRING, &o.part,
      "Of complex data: magnitude, phase, real or imaginary", "PART" },
    { "bare", 0, 0, G_OPTION_ARG_NONE, &o.bare, "Let the cells alone fill the picture", NULL },
    { NULL },
  };
  TsExport export = { .size = { DEFAULT_WIDTH, DEFAULT_HEIGHT } };
  TsMonitor monitor = ts_cli_make_monitor (cli, "Drawing");
  const TsMember *member;
  const TsViewKind *kind = NULL;

  if (!ts_cli_parse (cli, entries, 1, 1, error) || !read_options (&o, &export, &kind, error))
    return false;

  g_autoptr (TsFile) file = ts_cli_open_source (cli, cli->args[0], &member, error);
  if (file != NULL && member == NULL)
    member = ts_file_find_member (file, NULL, error);

  g_autoptr (TsArray) whole =
      member != NULL ? ts_file_open_member (file, member, TS_ACCESS_RANDOM, &monitor, error) : NULL;
  if (whole == NULL)
    return false;

  int kept[TS_MAX_RANK];
  g_autoptr (TsArray) array = apply_index (whole, o.index != NULL ? o.index : "", kept, error);
  g_autoptr (TsLabels) all_labels = ts_labels_read (file, member, cli->cancellable);
  g_autoptr (TsLabels) labels = array == NULL || all_labels->rank != whole->rank ? NULL
                                : o.index == NULL
                                    ? ts_labels_ref (all_labels)
                                    : ts_labels_dup_names (all_labels, kept, array->rank);
  export.array = array;
  export.labels = labels;
  if (array == NULL || !choose_view (&o, kind, &export, error)) {
    ts_file_prefix_error (file, member, error);
    return false;
  }

  g_autofree char *slice = ts_view_spec_describe_slice (&export.spec, array);
  g_autofree char *title = o.index == NULL ? g_strconcat (member->name, slice, NULL)
                           : *o.index == '['
                               ? g_strconcat (member->name, o.index, slice, NULL)
                               : g_strdup_printf ("%s[%s]%s", member->name, o.index, slice);
  export.title = o.bare ? NULL : title;
  return ts_export_save (o.output, &export, &monitor, error);
}
