/* Sums up a plane's cells into as many bins as there are pixels to show them. Any thread. */
#pragma once

#include "render/array/plane.h"

enum { TS_BIN_NAN = 1, TS_BIN_POSINF = 2, TS_BIN_NEGINF = 4 };

typedef struct {
  double min, max, mean, rms; /* of the finite cells, if there are any */
  bool has_finite;
  uint8_t flags;
} TsBin;

/* Along each direction, cell c of n falls in bin floor (c * n_bins / n), and no bin is empty.
 * Where cells differ in size, `starts` lists the first of each bin and of the next instead. */
typedef struct {
  TsCells cells;
  int64_t n_bins[2];
  int64_t *starts[2]; /* each may be NULL */
} TsBinning;

/* The first cell of a bin, on the plane. */
int64_t ts_binning_get_start (const TsBinning *binning, int direction, int64_t bin);

/* The bin at a place on the plane, or -1; and the place where a bin is drawn, which may be its
 * middle, such as 2.5. */
int64_t ts_binning_find (const TsBinning *binning, int direction, double place);
double ts_binning_get_place (const TsBinning *binning, int direction, double bin);

/* Fills `bins` with the rows of bins from `first_row` on. With `sampled`, one cell stands for each
 * bin. If it is cancelled, the bins are left unset. */
void ts_plane_fill_bins (const TsPlane *plane, int channel, const TsBinning *binning,
                         int64_t first_row, int64_t n_rows, bool sampled, TsBin *bins,
                         GCancellable *cancellable);

/* How a bin shows cells whose mean would hide them. */
typedef enum {
  TS_SIGNS_ALIKE,  /* the colours are for one sign, and the mean will do */
  TS_SIGNS_MIXED,  /* where they cancel, their root mean square with the sign of the mean */
  TS_SIGNS_RANDOM, /* as in weights: everywhere the largest cell on the side of the mean */
} TsSigns;

/* Tells the last two apart by a few patches of the whole plane, so panning changes nothing. */
TsSigns ts_plane_probe_signs (const TsPlane *plane, GCancellable *cancellable);

#define TS_BIN_BLOCK 32

/* Chooses the value that each bin shows, and flags the few that the eye would miss although they
 * matter. A bin of gaps gives a gap. The rows must start at a multiple of TS_BIN_BLOCK. */
void ts_bins_choose_values (const TsBin *bins, int64_t width, int64_t height, TsShrink shrink,
                            TsSigns signs, double *values, bool *lonely);
