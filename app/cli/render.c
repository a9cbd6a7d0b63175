/* tensorscope-cli render: a picture or a movie of a tensor. */
#include "cli/render-options.h"
#include "cli/report.h"
#include "render/scene/prepare.h"

#include <math.h>

#define DEFAULT_WIDTH 900
#define DEFAULT_HEIGHT 700
#define MAX_DEFAULT_BARE_SIDE 2048

typedef struct {
  TsCli *cli;
  const TsRenderOptions *options;
  TsExport *export;
  TsLabels *named; /* with the user's names */
  int animated;    /* an axis, or -1 */
  char *name;      /* for the title */
} Render;

/* The lines of a text file are labels as they stand, where a table's reader would split them. */
static bool
open_lines (const char *path, TsPartner *partner, GError **error)
{
  g_autofree char *text = NULL;

  if (!g_file_get_contents (path, &text, NULL, error))
    return false;

  g_autofree char *valid =
      g_utf8_make_valid (text + (g_str_has_prefix (text, "\ufeff") ? 3 : 0), -1);
  g_auto (GStrv) lines = g_regex_split_simple ("\r?\n", valid, 0, 0);
  guint count = g_strv_length (lines);

  count -= count > 0 && *lines[count - 1] == '\0';
  *partner = (TsPartner){ ts_array_new_text ((const char *const *) lines, count, error),
                          g_filename_display_basename (path) };
  return partner->array != NULL;
}

static bool
open_partner (const char *source, TsPartner *partner, gpointer data, const TsMonitor *monitor,
              GError **error)
{
  const Render *r = data;
  g_autofree char *name = NULL, *path = ts_source_split (source, &name);
  const TsMember *member;

  /* Without an error, the scene says which columns there are. */
  if (strpbrk (source, "./") == NULL && !g_file_test (path, G_FILE_TEST_EXISTS))
    return false;
  if (name == NULL && g_str_has_suffix (path, ".txt")
      && strstr (r->export->spec.settings[TS_SET_COORDS] ?: "", source) != NULL) {
    g_autoptr (TsArray) numbers = ts_source_read (source, monitor, NULL);
    TsStatistics s;

    if (numbers == NULL || ts_array_get_column_axis (numbers) >= 0
        || !ts_array_get_statistics (numbers, TS_PART_REAL, &s, monitor, NULL)
        || s.finite < s.count)
      return open_lines (path, partner, error);
  }

  g_autoptr (TsFile) file = ts_cli_open_source (r->cli, source, &member, error);
  if (file != NULL && member == NULL)
    member = ts_file_find_member (file, NULL, error);
  return member != NULL && ts_partner_open_member (partner, file, member, monitor, error);
}

/* The view that the flags call for, where none is named. */
static const TsViewKind *
imply_kind (const TsRenderOptions *o, const TsViewSpec *given, const TsViewKind *usual)
{
  const char *const *settings = given->settings;
  bool needs_cells = o->bare || o->colormap != NULL || settings[TS_SET_OVERLAY] != NULL
                     || o->row_labels != NULL || o->column_labels != NULL;

  if (settings[TS_SET_COLOUR_BY] != NULL)
    return ts_view_kind_find ("scatter");
  if (settings[TS_SET_X] != NULL)
    return &ts_line_kind;
  if (settings[TS_SET_CHANNEL_COLOURS] != NULL || settings[TS_SET_CHANNEL_RANGES] != NULL)
    return ts_view_kind_find ("composite");
  return usual->is_table || (!ts_view_kind_has_colours (usual) && needs_cells) ? &ts_heatmap_kind
                                                                               : NULL;
}

/* An axis that is projected or animated counts as short, and so gets no role. */
static TsArray *
stand_in (const Render *r)
{
  const TsViewSpec *spec = &r->export->spec;
  TsArray *array = ts_array_ref (r->export->array);
  bool keeps_depth = spec->kind != NULL && spec->kind->has_crosshair;

  for (int axis = 0; axis < array->rank; axis++)
    if ((axis == r->animated && !keeps_depth)
        || ts_axes_get_projection (spec->settings[TS_SET_REDUCE], axis) != TS_PROJECTION_NONE) {
      g_autoptr (TsArray) deeper = array;

      array = ts_array_slice (deeper, axis, 0, MIN (deeper->shape[axis], 1), 1);
    }
  return array;
}

static bool
choose_view (const Render *r, GError **error)
{
  g_autoptr (TsArray) array = stand_in (r);
  TsViewSpec *spec = &r->export->spec;
  TsViewSpec chosen = ts_view_spec_choose_labelled (array, r->named);
  const TsViewKind *kind = spec->kind ?: imply_kind (r->options, spec, chosen.kind);

  if ((array->element != TS_ELEMENT_NUMBER && kind != &ts_table_kind)
      || ts_array_get_numel (array) == 0) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "there is nothing to draw: it %s",
                 array->element != TS_ELEMENT_NUMBER ? "holds no numbers" : "is empty");
    return false;
  }
  if (kind != NULL && !ts_view_kind_suits (kind, array)) {
    g_autofree char *shape = ts_ints_to_string (ts_array_get_shape (array));

    g_set_error (
        error, TS_ERROR, TS_ERROR_ARGUMENT,
        "an array of rank %d has too few axes for that view%s; its shape is %s", array->rank,
        kind->composes && !kind->has_crosshair ? ", or none of 2 to 8 channels" : "", shape);
    return false;
  }
  ts_view_spec_set_kind (&chosen, array, kind);
  spec->kind = chosen.kind;
  memcpy (spec->axes, chosen.axes, sizeof chosen.axes);
  memcpy (spec->index, chosen.index, sizeof chosen.index);
  spec->upward = chosen.upward;
  spec->sheet = chosen.sheet;
  spec->percentile = chosen.percentile;

  /* Rather than give a role to such an axis, a view does without. */
  for (int role = 0; role < TS_N_ROLES; role++)
    if (spec->axes[role] >= 0
        && array->shape[spec->axes[role]] != r->export->array->shape[spec->axes[role]]) {
      spec->axes[role] = -1;
      if (spec->kind->is_cloud && role == TS_ROLE_ROWS)
        spec->axes[role] = array->rank > 1 ? 1 : -1;
    }
  return true;
}

static bool
assign_roles (const Render *r, GError **error)
{
  TsViewSpec *spec = &r->export->spec;
  const TsArray *array = r->export->array;

  for (int role = 0; role < TS_N_ROLES; role++) {
    const char *text = r->options->roles[role];
    bool is_none = text == NULL || g_str_equal (text, "none");
    int axis = is_none ? -1 : ts_parse_axis (text, r->named, array->rank, error);

    if (text == NULL)
      continue;
    if (axis < 0 && !is_none)
      return false;
    if (!ts_view_spec_can_assign (spec, array, role, axis)) {
      g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                   "the %s view cannot take axis %d, of size %" G_GINT64_FORMAT ", as its %s",
                   spec->kind->name, axis, array->shape[axis], ts_role_names[role]);
      return false;
    }
    ts_view_spec_assign (spec, array, role, axis);
  }

  const char *labels[] = { r->options->row_labels, r->options->column_labels };
  for (int role = TS_ROLE_ROWS; role <= TS_ROLE_COLUMNS; role++)
    if (labels[role] != NULL && spec->axes[role] >= 0)
      spec->settings[TS_SET_COORDS] =
          ts_axes_set_value (spec->settings[TS_SET_COORDS], spec->axes[role], labels[role]);
  return true;
}

static bool
place_sliders (const Render *r, GError **error)
{
  const TsArray *array = r->export->array;
  g_auto (GStrv) items = g_strsplit (r->options->at ?: "", ",", -1);

  if (r->options->at != NULL && (int) g_strv_length (items) != array->rank)
    return ts_cli_usage_error (error,
                               "--at takes an index, or nothing, for each of the %d axes, not “%s”",
                               array->rank, r->options->at);
  for (int axis = 0; r->options->at != NULL && axis < array->rank; axis++) {
    int64_t size = array->shape[axis], *index = &r->export->spec.index[axis];

    if (*g_strstrip (items[axis]) != '\0'
        && !g_ascii_string_to_signed (items[axis], 10, -size, size - 1, index, NULL)) {
      g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT,
                   "the index %s is out of range for an axis of size %" G_GINT64_FORMAT,
                   items[axis], size);
      return false;
    }
    *index = (*index + size) % size;
  }
  return true;
}

/* A flag that the view would pass over is more likely a slip than meant. */
static bool
check_settings (const TsViewSpec *spec, GError **error)
{
  for (TsViewSetting setting = 0; setting < TS_N_VIEW_SETTINGS; setting++)
    if (spec->settings[setting] != NULL && !ts_view_setting_applies (setting, spec))
      return ts_cli_usage_error (error, "--%s does not apply to the %s view",
                                 ts_view_settings[setting].name, spec->kind->name);
  return true;
}

static bool
set_view (Render *r, GError **error)
{
  TsExport *export = r->export;
  const char **settings = export->spec.settings;
  int rank = export->array->rank;

  if (r->options->animate != NULL
      && (r->animated = ts_parse_axis (r->options->animate, r->named, rank, error)) < 0)
    return false;
  return ts_resolve_axes (&settings[TS_SET_REDUCE], r->named, rank, error)
         && ts_resolve_axes (&settings[TS_SET_COORDS], r->named, rank, error)
         && choose_view (r, error) && assign_roles (r, error) && place_sliders (r, error)
         && check_settings (&export->spec, error);
}

/* A pixel for each cell, however the cells are spaced, unless an aspect is asked for. */
static void
size_bare_picture (TsExport *export)
{
  TsViewSpec *spec = &export->spec;

  if (spec->settings[TS_SET_SIZE] != NULL || (spec->kind->options & TS_OPTION_SHRINK) == 0
      || spec->kind->has_crosshair)
    return;

  TsPlane plane = ts_plane_make_in (export->scene, spec);
  double aspect = spec->settings[TS_SET_ASPECT] != NULL ? ts_plane_get_aspect (&plane) : 1;
  double sides[2] = { (double) plane.size[0] * MAX (1 / aspect, 1),
                      (double) plane.size[1] * MAX (aspect, 1) };
  double shrink = MAX (MAX (sides[0], sides[1]) / MAX_DEFAULT_BARE_SIDE, 1);

  for (int d = 0; d < 2; d++)
    export->size[d] = MAX (round (sides[d] / shrink), 1);
  if (spec->settings[TS_SET_ASPECT] == NULL
      && (plane.rulers[0].is_uneven || plane.rulers[1].is_uneven))
    spec->settings[TS_SET_INDICES] = g_intern_static_string ("on");
}

/* "salt, time = 2020-01-01" if the index only picks places that have such names, else "x[3, 2:8]".
 */
static char *
name_part (const char *name, const char *index, const TsCut *cut, const TsLabels *labels)
{
  g_autoptr (GString) text = g_string_new (name);

  for (int axis = 0; index != NULL && axis < cut->rank; axis++) {
    const struct TsCutAxis *a = &cut->axes[axis];
    g_autofree char *position =
        a->count > 0 ? ts_labels_dup_position (labels, axis, a->start) : NULL;

    if (a->count != a->size && (position == NULL || ts_labels_get_name (labels, axis) == NULL))
      return *index == '[' ? g_strconcat (name, index, NULL)
                           : g_strdup_printf ("%s[%s]", name, index);
    if (a->is_dropped && a->size > 1)
      g_string_append_printf (text, ", %s = %s", ts_labels_get_name (labels, axis), position);
  }
  return g_strdup (text->str);
}

static bool
prepare (Render *r, TsFile *file, const TsMember *member, TsArray *whole, const TsMonitor *monitor,
         GError **error)
{
  const TsRenderOptions *o = r->options;
  TsExport *export = r->export;
  g_autoptr (TsLabels) read = ts_labels_read (file, member, r->cli->cancellable);
  TsLabels *all = ts_labels_fit (read, whole) && o->read_as == NULL ? read : NULL;
  TsCut cut;

  if (!ts_cut_parse (&cut, o->index ?: "", ts_array_get_shape (whole), error))
    return false;

  g_autoptr (TsArray) array = export->array = ts_cut_apply (&cut, whole);
  g_autoptr (TsLabels) labels =
      o->index != NULL ? ts_cut_apply_to_labels (&cut, all) : ts_labels_ref (all);
  g_autoptr (TsLabels) named = r->named =
      ts_labels_follow_spec (labels, ts_array_get_shape (array), &export->spec, error);
  if (named == NULL || !set_view (r, error))
    return false;

  TsSceneOrder order = {
    array,        labels, export->spec,       file, o->index != NULL ? &cut : NULL,
    open_partner, r,      .uncut_labels = all
  };
  export->scene = ts_scene_prepare (&order, monitor, error);
  if (export->scene != NULL && export->scene->notice != NULL)
    ts_cli_print_message (TS_MESSAGE_NOTICE, export->scene->notice, NULL);
  r->name = name_part (member->name, o->index, &cut, all);
  if (export->scene != NULL && o->bare)
    size_bare_picture (export);
  return export->scene != NULL;
}

bool
ts_cli_render (TsCli *cli, GError **error)
{
  g_auto (TsRenderOptions) o = { 0 };
  TsExport export = { .size = { DEFAULT_WIDTH, DEFAULT_HEIGHT } };
  TsMonitor monitor = ts_cli_make_monitor (cli, "Drawing");
  Render r = { cli, &o, &export, .animated = -1 };
  const TsMember *member;

  if (!ts_render_options_read (&o, cli, &export, error))
    return false;

  g_autoptr (TsFile) file = ts_cli_open_source (cli, cli->args[0], &member, error);
  if (file != NULL && member == NULL)
    member = ts_file_find_member (file, NULL, error);

  g_autoptr (TsArray) stored =
      member != NULL ? ts_file_open_member (file, member, TS_ACCESS_RANDOM, &monitor, error) : NULL;
  if (stored == NULL)
    return false;

  g_autoptr (TsArray) whole =
      o.read_as != NULL ? ts_array_reinterpret (stored, ts_dtype_from_name (o.read_as), error)
                        : ts_array_ref (stored);
  bool is_ready = whole != NULL && prepare (&r, file, member, whole, &monitor, error);
  g_autoptr (TsScene) scene = export.scene;
  g_autofree char *name = r.name;
  if (!is_ready) {
    ts_file_prefix_error (file, member, error);
    return false;
  }
  export.name = name;
  return r.animated >= 0 ? ts_export_animate (o.output, &export, r.animated, &monitor, error)
                         : ts_export_save (o.output, &export, &monitor, error);
}
