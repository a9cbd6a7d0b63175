/* The first view of an array whose file says what its axes are. */
#include "render/array/view-kind.h"

static int
find_long_axis (const TsArray *array, const TsLabels *labels, const char *names)
{
  int axis = ts_labels_find_axis (labels, names);

  return axis >= 0 && array->shape[axis] > 1 ? axis : -1;
}

/* A microscope's fourth channel is a stain like the others, and not opacity. */
static int
find_colours (const TsArray *array, const TsLabels *labels)
{
  int samples = find_long_axis (array, labels, "s rgb rgba");
  int axis = samples >= 0 ? samples : find_long_axis (array, labels, "c channel channels");
  bool is_photo = samples >= 0 || (array->rank == 3 && array->dtype == TS_UINT8);

  if (axis < 0 || ts_dtype_is_complex (array->dtype))
    return -1;
  return array->shape[axis] == 3 || (array->shape[axis] == 4 && is_photo) ? axis : -1;
}

TsViewSpec
ts_view_spec_choose_labelled (const TsArray *array, const TsLabels *labels)
{
  TsViewSpec spec = ts_view_spec_choose (array);

  if (labels == NULL || labels->rank != array->rank || array->element != TS_ELEMENT_NUMBER)
    return spec;
  for (int axis = 0; axis < array->rank; axis++)
    spec.upward |= (uint32_t) labels->axes[axis].upward << axis;

  int x = find_long_axis (array, labels, "x lon longitude");
  int y = find_long_axis (array, labels, "y lat latitude");
  if (x < 0 || y < 0)
    return spec;

  int z = find_long_axis (array, labels, "z"), colours = find_colours (array, labels);
  bool is_series = z >= 0 || find_long_axis (array, labels, "t time lev level depth") >= 0;
  bool is_scan = labels->axes[x].positions == NULL && ts_labels_find_axis (labels, "x") == x
                 && (z >= 0 || array->dtype == TS_UINT8 || array->dtype == TS_UINT16);

  spec.sheet =
      (TsSheet){ true, y,      x, colours, find_long_axis (array, labels, "c channel channels s"),
                 z,    is_scan };
  if (spec.kind != &ts_grid_kind || is_series)
    spec.kind = colours >= 0 || is_scan ? &ts_image_kind : &ts_heatmap_kind;
  ts_view_spec_place_axes (&spec, array, false);

  /* The edge of a scanned volume is mostly empty. */
  if (z >= 0 && is_scan)
    spec.index[z] = array->shape[z] / 2;
  return spec;
}
