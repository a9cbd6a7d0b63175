/* Writing pictures as a movie. Any thread may call. */
#pragma once

#include "array/monitor.h"

#include <stdint.h>

/* Fills `pixels` with a frame, row by row, as 0xRRGGBB in the low bytes. */
typedef bool (*TsDrawFrameFunc) (int64_t frame, uint32_t *pixels, gpointer data, GError **error);

typedef struct {
  int width, height;
  int64_t n_frames;
  double rate; /* frames a second, at most 1000 */
  TsDrawFrameFunc draw;
  gpointer data;
} TsMovie;

/* As VP9 in a WebM file, which is replaced only once it is whole. Needs libvpx. */
bool ts_movie_save (const TsMovie *movie, const char *path, const TsMonitor *monitor,
                    GError **error);
