/* A view drawn from start to finish in one call, with every cell read. Any thread may call. */
#pragma once

#include "render/array/page.h"
#include "render/array/view-kind.h"

#define TS_MAX_EXPORT_SIDE 16384

typedef struct {
  TsArray *array;
  TsViewSpec spec;
  TsViewport viewport;
  const TsColouring *colouring; /* NULL to choose one from the slice */
  const char *title;            /* may be NULL; the spec's own comes before it */
  TsFrameStyle style;
  double size[2];    /* in units, of which a letter is 11; a height of 0 follows from the width */
  double resolution; /* a PNG's pixels to a unit, or 0 for 1 */
  bool dark;
  TsLabels *labels; /* may be NULL */

  TsScene *scene;   /* if it is not NULL, it stands for the array and the labels */
  const char *name; /* without a title, this makes one with the slice; may be NULL */
  double dpi;       /* 0 if the page has no size on paper */
} TsExport;

/* Sets the size, the resolution and the dpi to those of the spec, where it has any. */
bool ts_export_follow_size (TsExport *export, GError **error);

bool ts_export_draw (cairo_t *cr, const TsExport *export, const TsMonitor *monitor, GError **error);

/* On white, unless it is bare. */
cairo_surface_t *ts_export_image (const TsExport *export, const TsMonitor *monitor, GError **error);

/* PNG, SVG or PDF by the path's extension. The file is replaced only once it is whole. */
bool ts_export_save (const char *path, const TsExport *export, const TsMonitor *monitor,
                     GError **error);

/* A frame for each index of a slider, all with one range. The path ends in .webm, or names numbered
 * pictures, as "frame-%03d.png" does; without such a mark they are numbered before the extension.
 */
bool ts_export_animate (const char *path, const TsExport *export, int axis,
                        const TsMonitor *monitor, GError **error);

/* "salt, time = 2020-01-01" or "x[3, :, :]" */
char *ts_describe_view (const char *name, const TsScene *scene, const TsViewSpec *spec);
