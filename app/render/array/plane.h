/* The flat sheet of cells that a view makes of an array: one slice, or a grid of them with a cell's
 * gap between. A plain value that borrows the array. */
#pragma once

#include "render/array/view-spec.h"

/* What a cell between the tiles of a grid reads as: a NaN that arithmetic does not produce. */
#define TS_GAP_BITS UINT64_C (0x7FFC47415047A950)

typedef struct {
  TsArray *array;
  TsViewSpec spec;
  /* Pairs are x, then y. */
  int64_t size[2], tile_size[2], tiles[2];
  int64_t n_tiles;
  int n_channels;
  bool is_upward; /* each tile has its first row at the bottom */
} TsPlane;

/* A rectangle of cells. */
typedef struct {
  int64_t start[2], count[2];
} TsCells;

TsPlane ts_plane_make (TsArray *array, const TsViewSpec *spec);

/* The index of a cell's first channel. False for a gap, or off the plane. */
bool ts_plane_get_index (const TsPlane *plane, const int64_t cell[2], int64_t *index);
void ts_plane_get_cell (const TsPlane *plane, const int64_t *index, int64_t cell[2]);

/* Reads `count` cells from `cell` on, along x (0) or y (1). */
void ts_plane_read (const TsPlane *plane, int channel, const int64_t cell[2], int direction,
                    int64_t count, double *values);

/* How many bytes apart neighbouring cells are stored. */
int64_t ts_plane_get_stride (const TsPlane *plane, int direction);

/* The smallest block of the array that holds the cells; NULL if they are all gaps. `description`
 * is set to its index, such as "[3, 0:8, 2:5]". */
TsArray *ts_plane_cut (const TsPlane *plane, const TsCells *cells, char **description);

static inline bool
ts_is_gap (double value)
{
  uint64_t bits;

  memcpy (&bits, &value, sizeof bits);
  return bits == TS_GAP_BITS;
}

static inline double
ts_gap (void)
{
  uint64_t bits = TS_GAP_BITS;
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}
