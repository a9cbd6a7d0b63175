#include "render/array/view-spec.h"

#include <inttypes.h>

#define MAX_KERNEL_SIDE 11
#define MAX_TILE_SIDE 64
#define MAX_PHOTO_TILE_SIDE 512
#define MIN_PHOTO_SIDE 8

const char *const ts_view_kind_names[] = { "heatmap",   "image", "grid", "line",
                                           "histogram", "table", NULL };
const char *const ts_role_names[] = { "rows", "columns", "channels", "grid", "grid-columns", NULL };
const char *const ts_part_names[] = { "magnitude", "phase", "real", "imaginary", NULL };
const char *const ts_scaling_names[] = { "linear", "log", "symlog", NULL };
const char *const ts_range_names[] = { "auto", "slice", "whole", "percentile", "fixed", NULL };
const char *const ts_shrink_names[] = { "auto", "mean", "max", "min", NULL };

/* The axes that a view can make use of, last first: those longer than 1, then the others. */
typedef struct {
  int axes[TS_MAX_RANK + TS_N_ROLES];
  int64_t sizes[TS_MAX_RANK + TS_N_ROLES];
  int n_long;
} Candidates;

static Candidates
list_candidates (const TsArray *array)
{
  Candidates c = { 0 };
  int count = 0;

  for (int axis = array->rank - 1; axis >= 0; axis--)
    if (array->shape[axis] != 1)
      c.axes[count++] = axis;
  c.n_long = count;
  for (int axis = array->rank - 1; axis >= 0; axis--)
    if (array->shape[axis] == 1)
      c.axes[count++] = axis;
  for (int i = 0; i < (int) G_N_ELEMENTS (c.axes); i++) {
    c.axes[i] = i < count ? c.axes[i] : -1;
    c.sizes[i] = i < count ? array->shape[c.axes[i]] : 1;
  }
  return c;
}

/* Which candidate holds colours: 0 if they come last, 2 if first, else -1. Floats in threes are as
 * often something else, so unless the user asked for an image they must be shaped like one. */
static int
find_channels (const TsArray *array, const Candidates *c, bool asked)
{
  bool pixels = array->dtype == TS_UINT8 || array->dtype == TS_UINT16;

  if (c->n_long < 3 || ts_dtype_is_complex (array->dtype))
    return -1;
  for (int i = 2; i >= 0; i -= 2) {
    int64_t size = c->sizes[i], side = MIN (c->sizes[1], c->sizes[2 - i]);
    bool filters = c->n_long == 4 && i == 2 && side > 3 && c->sizes[0] == c->sizes[1];

    if ((size == 3 || (size == 4 && (pixels || asked)))
        && (asked || filters || side >= (array->dtype == TS_UINT8 ? 2 : MIN_PHOTO_SIDE)))
      return i;
  }
  return -1;
}

static void
place_axes (TsViewSpec *spec, const TsArray *array, bool asked)
{
  Candidates c = list_candidates (array);
  bool pictures = spec->kind == TS_VIEW_IMAGE || spec->kind == TS_VIEW_GRID;
  int channels = pictures ? find_channels (array, &c, asked && spec->kind == TS_VIEW_IMAGE) : -1;
  int *axes = spec->axes, first = channels == 0, next = channels < 0 ? 2 : 3;

  if (spec->kind == TS_VIEW_GRID && c.n_long <= next && channels >= 0) {
    channels = -1;
    first = 0;
    next = 2;
  }
  for (int role = 0; role < TS_N_ROLES; role++)
    axes[role] = -1;
  if (spec->kind == TS_VIEW_HISTOGRAM)
    return;

  axes[TS_ROLE_COLUMNS] = MAX (c.axes[first], c.axes[first + 1]);
  axes[TS_ROLE_ROWS] = MIN (c.axes[first], c.axes[first + 1]);
  axes[TS_ROLE_CHANNELS] = channels >= 0 ? c.axes[channels] : -1;
  if (spec->kind == TS_VIEW_TABLE && array->rank == 1) {
    axes[TS_ROLE_ROWS] = 0;
    axes[TS_ROLE_COLUMNS] = -1;
  } else if (spec->kind == TS_VIEW_LINE) {
    int along = c.sizes[0] <= TS_MAX_SERIES && c.sizes[1] > c.sizes[0];

    axes[TS_ROLE_COLUMNS] = c.axes[along];
    axes[TS_ROLE_ROWS] = c.n_long > 1 && c.sizes[!along] <= TS_MAX_SERIES ? c.axes[!along] : -1;
  } else if (spec->kind == TS_VIEW_GRID) {
    bool kernels = channels < 0 && c.n_long == 4 && MAX (c.sizes[0], c.sizes[1]) <= MAX_KERNEL_SIDE;

    axes[TS_ROLE_GRID] = c.axes[next + kernels];
    axes[TS_ROLE_GRID_COLUMNS] = kernels ? c.axes[next] : -1;
  }
}

static TsViewKind
choose_kind (const TsArray *array)
{
  Candidates c = list_candidates (array);
  int channels = find_channels (array, &c, false), first = channels == 0;
  int64_t side = MAX (c.sizes[first], c.sizes[first + 1]);

  if (array->element != TS_ELEMENT_NUMBER || ts_array_get_column_axis (array) >= 0)
    return TS_VIEW_TABLE;
  if (c.n_long < 2)
    return c.n_long == 1 ? TS_VIEW_LINE : TS_VIEW_HEATMAP;
  if (channels >= 0)
    return c.n_long > 3 && side <= MAX_PHOTO_TILE_SIDE ? TS_VIEW_GRID : TS_VIEW_IMAGE;
  if (c.n_long > 2 && side <= MAX_TILE_SIDE)
    return TS_VIEW_GRID;
  if (c.n_long == 2 && array->rank == 3 && (array->dtype == TS_UINT8 || array->dtype == TS_UINT16))
    return TS_VIEW_IMAGE;
  if (c.n_long == 2 && MIN (c.sizes[0], c.sizes[1]) <= 4 && side >= 1000)
    return TS_VIEW_LINE;
  return TS_VIEW_HEATMAP;
}

TsViewSpec
ts_view_spec_choose (const TsArray *array)
{
  TsViewSpec spec = { .kind = choose_kind (array), .percentile = 1, .high = 1 };

  place_axes (&spec, array, false);
  return spec;
}

bool
ts_view_kind_suits (TsViewKind kind, const TsArray *array)
{
  static const int least_rank[] = {
    [TS_VIEW_IMAGE] = 2, [TS_VIEW_GRID] = 3, [TS_VIEW_LINE] = 1, [TS_VIEW_HISTOGRAM] = 1
  };

  return kind == TS_VIEW_TABLE
         || (array->element == TS_ELEMENT_NUMBER && array->rank >= least_rank[kind]);
}

bool
ts_view_kind_has_role (TsViewKind kind, TsRole role)
{
  if (role == TS_ROLE_ROWS || role == TS_ROLE_COLUMNS)
    return kind != TS_VIEW_HISTOGRAM;
  return kind == TS_VIEW_GRID || (kind == TS_VIEW_IMAGE && role == TS_ROLE_CHANNELS);
}

void
ts_view_spec_set_kind (TsViewSpec *spec, const TsArray *array, TsViewKind kind)
{
  bool was_flat = spec->kind == TS_VIEW_HEATMAP || spec->kind == TS_VIEW_TABLE;
  bool is_flat = kind == TS_VIEW_HEATMAP || kind == TS_VIEW_TABLE;

  if (kind == spec->kind || !ts_view_kind_suits (kind, array))
    return;
  spec->kind = kind;
  if (!was_flat || !is_flat || array->rank < 2)
    place_axes (spec, array, true);
}

bool
ts_view_spec_can_assign (const TsViewSpec *spec, const TsArray *array, TsRole role, int axis)
{
  if (axis < -1 || axis >= array->rank || !ts_view_kind_has_role (spec->kind, role))
    return axis == -1;
  if (axis == -1)
    return true;
  if (role == TS_ROLE_CHANNELS)
    return array->shape[axis] == 3 || array->shape[axis] == 4;
  return role != TS_ROLE_ROWS || spec->kind != TS_VIEW_LINE || array->shape[axis] <= TS_MAX_SERIES;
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
    spec->kind = choose_kind (array);
    place_axes (spec, array, false);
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
  return spec->kind != TS_VIEW_HISTOGRAM;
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
