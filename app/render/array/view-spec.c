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

  if (!sheet->is_known || spec->kind->is_chart || MAX (sheet->rows, sheet->columns) >= array->rank)
    return;
  ts_view_spec_assign (spec, array, TS_ROLE_ROWS, sheet->rows);
  ts_view_spec_assign (spec, array, TS_ROLE_COLUMNS, sheet->columns);
  ts_view_spec_assign (spec, array, TS_ROLE_CHANNELS, sheet->channels);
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
  return !spec->kind->is_histogram;
}

TsArray *
ts_view_spec_slice (const TsViewSpec *spec, TsArray *array)
{
  TsArray *slice = ts_array_ref (array);

  for (int axis = 0; axis < array->rank; axis++)
    if (ts_view_spec_has_slider (spec, axis) && array->shape[axis] > 1) {
      g_autoptr (TsArray) wider = slice;

      slice = ts_array_slice (wider, axis, spec->index[axis], 1, 1);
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
