/* A view drawn from start to finish in one call, with every cell read. Any thread may call. */
#pragma once

#include "render/array/view-kind.h"

#define TS_MAX_EXPORT_SIDE 16384

typedef struct {
  TsArray *array;
  TsViewSpec spec;
  TsViewport viewport;
  const TsColouring *colouring; /* NULL to choose one from the slice */
  const char *title;            /* may be NULL */
  TsFrameStyle style;
  int size[2];
  double resolution; /* a PNG's pixels to a unit of size, if more than 1 */
  bool dark;
  const TsLabels *labels; /* may be NULL */
} TsExport;

bool ts_export_draw (cairo_t *cr, const TsExport *export, const TsMonitor *monitor, GError **error);

/* On white, unless it is bare. */
cairo_surface_t *ts_export_image (const TsExport *export, const TsMonitor *monitor, GError **error);

/* PNG, SVG or PDF by the path's extension. The file is replaced only once it is whole. */
bool ts_export_save (const char *path, const TsExport *export, const TsMonitor *monitor,
                     GError **error);
