/* All that a view draws from: the array as its settings leave it, the labels of its axes, and the
 * other tensors that go with it. Immutable and counted. */
#pragma once

#include "render/array/colouring.h"

#define TS_MAX_LISTED_CLASSES 20

typedef struct {
  TsArray *array; /* of the scene's shape */
  char *name;
  bool has_labels;
  GHashTable *moved;   /* label → its place in the palette, where that is not its own */
  TsMeasures measures; /* of a field */
  char *unit, *title;  /* of a field; each may be NULL */
} TsOverlay;

/* Values that each stand for a class. */
typedef struct {
  TsArray *array;
  GPtrArray *names; /* NULL if they are measures after all */
  double *values;   /* of each class; NULL if they are 0, 1, 2... */
} TsClasses;

enum { TS_POINT_X, TS_POINT_Y, TS_POINT_COLOUR };

/* Points are numbered through all slices, and their values are read by flat position. An array that
 * has only `count` values serves every slice. */
typedef struct {
  int64_t count; /* in a slice */
  TsArray *values[3];
  TsAxisLabel labels[3];
  TsValueScale scales[2];
  TsClasses classes;   /* of the colours */
  TsMeasures measures; /* of colours that are no classes */

  int axes[TS_MAX_RANK], n_axes; /* of the array, that count the points: those on sliders first */
  int n_sliders;
  int64_t column; /* of the other axis, that a point leads to */

  double *directions; /* of the two principal components, or NULL */
  int64_t width;      /* of each */
  char *shares[2];    /* of the variance along each, in words */
} TsPoints;

typedef struct {
  double min, max, mean, std;
  int64_t n_missing;
  guint n_words;
  TsDType dtype; /* that the file gives the column by itself */
} TsColumnFigures;

typedef struct {
  TsViewSpec spec;    /* that it was made for */
  TsArray *given;     /* likewise */
  TsArray *projected; /* the same without its fill values, and with its projections */
  TsArray *array;     /* and then with its rows in order, and just the chosen columns */
  TsLabels *labels;   /* of `array`; may be NULL, as may the rest */
  TsOverlay *overlay;
  TsPoints *points;
  TsColumnFigures *columns; /* of a table */
  GBytes *order;            /* for each row of `array`, its int64 index in `given` */
  int order_axis;
  int lines_axis;     /* whose indices are the chosen lines, or -1 */
  const char *notice; /* static; what the user may not expect of the picture */
} TsScene;

/* The array as it is. `labels` may be NULL. */
TsScene *ts_scene_new (TsArray *array, TsLabels *labels, const TsViewSpec *spec);

TsScene *ts_scene_ref (TsScene *scene);
void ts_scene_unref (TsScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsScene, ts_scene_unref)

/* Gives the chosen lines their role. */
void ts_scene_adapt_spec (const TsScene *scene, TsViewSpec *spec);

/* As ts_colouring_choose(), but points are coloured by their own values. */
TsColouring ts_scene_choose_colouring (const TsScene *scene, const TsViewSpec *spec,
                                       const TsMeasures *slice, const TsMeasures *whole);

/* Fails if any of its arrays could not be read, as ts_array_verify() does. */
bool ts_scene_verify (const TsScene *scene, GError **error);

/* The index in `given` of an element of `array`, along one axis. */
int64_t ts_scene_trace_index (const TsScene *scene, int axis, int64_t index);

#define TS_N_LABEL_COLOURS 17

/* Labels that follow each other have different places, and so do those that touch. */
int ts_overlay_get_place (const TsOverlay *overlay, double label);
uint32_t ts_overlay_get_colour (const TsOverlay *overlay, double label);

/* -1 for a value that is in no class. */
int64_t ts_classes_find (const TsClasses *classes, double value);
void ts_classes_clear (TsClasses *classes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsClasses, ts_classes_clear)

/* Between a point's number and an index of the array. */
int64_t ts_points_find_number (const TsPoints *points, const TsArray *array, const int64_t *index);
void ts_points_find_index (const TsPoints *points, const TsArray *array, int64_t number,
                           int64_t *index);

/* Reads one of the three values of some points of one slice. Without an array, it is their row. */
void ts_points_read (const TsPoints *points, int which, int64_t first, int64_t count,
                     double *values);

/* Up to this many points in sight are dots. More are drawn as their density. */
#define TS_MAX_DOTS 70000

/* True if their colours are measures. */
bool ts_points_have_range (const TsPoints *points);

/* True if a legend or a colour bar stands beside them. */
bool ts_points_have_key (const TsPoints *points);
