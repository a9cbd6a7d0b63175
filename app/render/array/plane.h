/* The flat sheet of cells that a view makes of an array: one slice, or a grid of them with a cell's
 * gap between. A plain value that borrows the array and the scene. A gap reads as absent. */
#pragma once

#include "render/array/ruler.h"
#include "render/scene/scene.h"

/* Of a plane of points, in cells. */
#define TS_CLOUD_SIDE (INT64_C (1) << 24)

typedef struct {
  TsArray *array;
  TsViewSpec spec;
  /* Pairs are x, then y. */
  int64_t size[2], tile_size[2], tiles[2];
  int64_t n_tiles;
  int n_channels;
  TsRuler rulers[2]; /* of a tile */
  TsScene *scene;    /* may be NULL */
  double resolution; /* device pixels to a unit, for dots and outlines in a picture */
} TsPlane;

/* A rectangle of cells. */
typedef struct {
  int64_t start[2], count[2];
} TsCells;

TsPlane ts_plane_make (TsArray *array, const TsViewSpec *spec);

/* The same for a scene's array, with its coordinates and all that goes with it. */
TsPlane ts_plane_make_in (TsScene *scene, const TsViewSpec *spec);

/* For a copy that must outlive what it borrows. */
void ts_plane_hold (TsPlane *plane);
void ts_plane_release (TsPlane *plane);

/* The name of a row or a column of a tile, by its index; or NULL. */
const char *ts_plane_get_name (const TsPlane *plane, int direction, int64_t index);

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
