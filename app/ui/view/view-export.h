/* What a tensor view shows, as a figure for another thread to draw, or as a command. */
#pragma once

#include "render/array/export.h"
#include "ui/view/tensor-view.h"
#include "ui/view/view-scene.h"

/* It starts as zeros, and must not move. */
typedef struct {
  TsExport export;
  TsSceneRequest *request; /* if the view's own scene is out of date */
  TsColouring colouring;
  char *name;
} TsViewExport;

/* The view must show an array. Fails if the size is too large. */
bool ts_view_export_init (TsViewExport *self, TsTensorView *view, GError **error);

/* Any thread. The export has its scene after this. */
bool ts_view_export_prepare (TsViewExport *self, const TsMonitor *monitor, GError **error);

void ts_view_export_clear (TsViewExport *self);

GdkTexture *ts_texture_new_from_image (cairo_surface_t *image);

/* The `render` command that draws the same. `unsaved` gets the name of a tensor that lies in no
 * file, for which the command names NAME.npy; or NULL. */
char *ts_tensor_view_dup_command (TsTensorView *view, char **unsaved);
