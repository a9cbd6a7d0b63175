/* The flags of tensorscope-cli render. */
#pragma once

#include "cli/cli.h"
#include "render/array/export.h"

typedef struct {
  char *output, *index, *colormap, *range, *view, *scale, *part, *shrink, *read_as;
  char *roles[TS_N_ROLES], *at, *zoom, *row_labels, *column_labels, *animate;
  gboolean bare;

  /* Of each setting, by its kind. */
  char *texts[TS_N_VIEW_SETTINGS];
  GStrv lists[TS_N_VIEW_SETTINGS];
  gboolean switches[TS_N_VIEW_SETTINGS];
} TsRenderOptions;

void ts_render_options_clear (TsRenderOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsRenderOptions, ts_render_options_clear)

/* Parses the command line, and fills in all of the export that does not depend on the array. The
 * spec's kind is NULL unless one is asked for. */
bool ts_render_options_read (TsRenderOptions *options, TsCli *cli, TsExport *export,
                             GError **error);
