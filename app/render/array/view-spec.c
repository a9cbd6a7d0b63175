#include "render/array/view-spec.h"

#include "render/array/view-kind.h"

#include <inttypes.h>

const char *const ts_role_names[] = { "rows", "columns", "channels", "grid", "grid-columns", NULL };
const char *const ts_part_names[] = { "magnitude", "phase", "real", "imaginary", NULL };
const char *const ts_scaling_names[] = { "linear", "log", "symlog", NULL };
const char *const ts_range_names[] = { "auto", "slice", "whole", "percentile", "fixed", NULL };
const char *const ts_shrink_names[] = { "auto", "mean", "max", "min", NULL };

const TsViewChoice ts_view_choices[] = {
  { "part", ts_part_names, offsetof (TsViewSpec, part) },
  { "colormap", ts_colormap_names, offsetof (TsViewSpec, colormap) },
  { "scale", ts_scaling_names, offsetof (TsViewSpec, scaling) },
  { "range", ts_range_names, offsetof (TsViewSpec, range) },
  { "shrink", ts_shrink_names, offsetof (TsViewSpec, shrink) },
  { NULL },
};

static void
follow_sheet (TsViewSpec *spec, const TsArray *array)
{
  const TsSheet *sheet = &spec->sheet;

  if (!sheet->is_known || spec->kind->is_chart || spec->kind->is_cloud
      || MAX (sheet->rows, sheet->columns) >= array->rank)
    return;
  ts_view_spec_assign (spec, array, TS_ROLE_ROWS, sheet->rows);
  ts_view_spec_assign (spec, array, TS_ROLE_COLUMNS, sheet->columns);

  bool needs_channels = !spec->kind->roles[TS_ROLE_CHANNELS].optional;
  if (!needs_channels || sheet->stains >= 0)
    ts_view_spec_assign (spec, array, TS_ROLE_CHANNELS,
                         needs_channels ? sheet->stains : sheet->channels);
}

void
ts_view_spec_place_axes (TsViewSpec *spec, const TsArray *array, bool asked)
{
  for (int role = 0; role < TS_N_ROLES; role++)
    spec->axes[role] = -1;
  if (spec->kind->place_axes != NULL)
    spec->kind->place_axes (spec->axes, array, asked);
  follow_sheet (spec, array);
}

TsViewSpec
ts_view_spec_choose (const TsArray *array)
{
  TsViewSpec spec = { .kind = ts_view_kind_choose (array), .percentile = 1, .high = 1 };

  ts_view_spec_place_axes (&spec, array, false);
  return spec;
}

void
ts_view_spec_set_kind (TsViewSpec *spec, const TsArray *array, const TsViewKind *kind)
{
  if (kind == NULL || kind == spec->kind || !ts_view_kind_suits (kind, array))
    return;

  bool keeps_axes = spec->kind->is_matrix && kind->is_matrix && array->rank >= 2;
  spec->kind = kind;
  if (!keeps_axes)
    ts_view_spec_place_axes (spec, array, true);

  /* The crosshair starts in the middle. */
  int depth = ts_view_spec_get_depth (spec, array);
  for (int axis = 0; depth >= 0 && axis < array->rank; axis++)
    if (axis == depth ? spec->index[axis] == 0 : !ts_view_spec_has_slider (spec, axis))
      spec->index[axis] = array->shape[axis] / 2;
}

bool
ts_view_spec_can_assign (const TsViewSpec *spec, const TsArray *array, TsRole role, int axis)
{
  const TsRoleUse *use = &spec->kind->roles[role];

  if (axis < 0 || axis >= array->rank || !ts_view_kind_has_role (spec->kind, role))
    return axis == -1;
  return array->shape[axis] >= use->least && (use->most == 0 || array->shape[axis] <= use->most);
}

void
ts_view_spec_assign (TsViewSpec *spec, const TsArray *array, TsRole role, int axis)
{
  int old = spec->axes[role];

  if (!ts_view_spec_can_assign (spec, array, role, axis))
    return;
  for (int other = 0; axis >= 0 && other < TS_N_ROLES; other++)
    if (spec->axes[other] == axis)
      spec->axes[other] = ts_view_spec_can_assign (spec, array, other, old) ? old : -1;
  spec->axes[role] = axis;
}

void
ts_view_spec_mend (TsViewSpec *spec, const TsArray *array)
{
  uint64_t taken = 0;

  if (!ts_view_kind_suits (spec->kind, array)) {
    spec->kind = ts_view_kind_choose (array);
    ts_view_spec_place_axes (spec, array, false);
  }
  for (int role = 0; role < TS_N_ROLES; role++) {
    int axis = spec->axes[role];

    if (axis < 0 || !ts_view_spec_can_assign (spec, array, role, axis) || taken >> axis & 1)
      spec->axes[role] = -1;
    else
      taken |= UINT64_C (1) << axis;
  }
  for (int axis = 0; spec->settings[TS_SET_REDUCE] != NULL && axis < TS_MAX_RANK; axis++)
    if (axis >= array->rank || (taken >> axis & 1))
      spec->settings[TS_SET_REDUCE] = ts_axes_set_value (spec->settings[TS_SET_REDUCE], axis, NULL);
  for (int axis = 0; axis < TS_MAX_RANK; axis++)
    spec->index[axis] =
        axis < array->rank ? MAX (MIN (spec->index[axis], array->shape[axis] - 1), 0) : 0;
}

bool
ts_view_spec_has_slider (const TsViewSpec *spec, int axis)
{
  for (int role = 0; role < TS_N_ROLES; role++)
    if (spec->axes[role] == axis)
      return false;
  return !spec->kind->is_histogram
         && !(spec->kind->is_cloud && spec->axes[TS_ROLE_COLUMNS] < 0
              && axis > spec->axes[TS_ROLE_ROWS]);
}

int
ts_view_spec_get_depth (const TsViewSpec *spec, const TsArray *array)
{
  int depth = -1;

  for (int axis = 0; spec->kind->has_crosshair && axis < array->rank; axis++)
    if (array->shape[axis] > 1 && ts_view_spec_has_slider (spec, axis)
        && (depth < 0 || !spec->sheet.is_known
            || (depth != spec->sheet.depth && axis != spec->sheet.stains)))
      depth = axis;
  return depth;
}

bool
ts_view_spec_picks_one (const TsViewSpec *spec, const TsArray *array, int axis)
{
  return array->shape[axis] > 1 && ts_view_spec_has_slider (spec, axis)
         && axis != ts_view_spec_get_depth (spec, array);
}

bool
ts_view_setting_applies (TsViewSetting setting, const TsViewSpec *spec)
{
  const TsViewKind *kind = spec->kind;
  bool is_line = kind->is_chart && !kind->is_histogram;

  switch (setting) {
  case TS_SET_OVERLAY:
    return (kind->options & TS_OPTION_SHRINK) != 0;
  case TS_SET_X:
    return kind->is_cloud || is_line;
  case TS_SET_Y:
    return kind->is_cloud || is_line || kind->is_matrix;
  case TS_SET_COLOUR_BY:
  case TS_SET_X_SCALE:
  case TS_SET_Y_SCALE:
    return kind->is_cloud;
  case TS_SET_SORT:
    return kind->is_matrix;
  case TS_SET_CHANNEL_COLOURS:
  case TS_SET_CHANNEL_RANGES:
    return kind->composes && spec->axes[TS_ROLE_CHANNELS] >= 0;
  default:
    return true;
  }
}

bool
ts_view_spec_is_composed (const TsViewSpec *spec)
{
  return spec->kind != NULL && spec->kind->composes && spec->axes[TS_ROLE_CHANNELS] >= 0;
}

TsArray *
ts_view_spec_slice (const TsViewSpec *spec, TsArray *array)
{
  TsArray *slice = ts_array_ref (array);

  for (int axis = 0; axis < array->rank; axis++)
    if (ts_view_spec_picks_one (spec, array, axis)) {
      g_autoptr (TsArray) wider = slice;

      slice = ts_array_slice (wider, axis, MIN (spec->index[axis], array->shape[axis] - 1), 1, 1);
    }
  return slice;
}

char *
ts_view_spec_describe_slice (const TsViewSpec *spec, const TsArray *array)
{
  g_autoptr (GString) text = g_string_new (NULL);
  bool sliced = false;

  for (int axis = 0; axis < array->rank; axis++) {
    g_string_append (text, axis > 0 ? ", " : "[");
    if (ts_view_spec_has_slider (spec, axis) && array->shape[axis] > 1) {
      g_string_append_printf (text, "%" PRId64, spec->index[axis]);
      sliced = true;
    } else {
      g_string_append_c (text, ':');
    }
  }
  return sliced ? g_strconcat (text->str, "]", NULL) : g_strdup ("");
}
