/* An export whose colours and layout are settled, so that any slice can be drawn with them. */
#pragma once

#include "render/array/export.h"

typedef struct {
  TsExport export; /* with its scene, and the size that it came to */
  TsMeasures measures;
  TsColouring colouring;
  TsViewHistogram histogram;
  TsMargins margins;
  bool has_margins;
  double above; /* how far the legend reaches over the plot */
  int animated; /* an axis, or -1 */
  const TsMonitor *monitor;
} TsDrawing;

/* `animated` is an axis whose slices all share the range, or -1. Clear it even if this fails. */
bool ts_drawing_init (TsDrawing *drawing, const TsExport *export, int animated,
                      const TsMonitor *monitor, GError **error);
void ts_drawing_clear (TsDrawing *drawing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsDrawing, ts_drawing_clear)

/* It draws the slice that the drawing's spec has at the time. */
TsPage ts_drawing_make_page (TsDrawing *drawing);
