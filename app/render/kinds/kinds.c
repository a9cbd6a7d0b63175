/* The table of the kinds of view. */
#include "render/array/view-kind.h"

extern const TsViewKind ts_composite_kind, ts_histogram_kind, ts_scatter_kind, ts_slices_kind;

const TsViewKind *const ts_view_kinds[] = {
  &ts_heatmap_kind, &ts_image_kind,   &ts_composite_kind, &ts_slices_kind, &ts_grid_kind,
  &ts_line_kind,    &ts_scatter_kind, &ts_histogram_kind, &ts_table_kind,  NULL,
};
