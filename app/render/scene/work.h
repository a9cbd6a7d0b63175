/* The steps of preparing a scene. Each adds its part to the scene, which nothing else sees yet. */
#pragma once

#include "render/array/view-kind.h"
#include "render/scene/prepare.h"

typedef struct {
  const TsSceneOrder *order;
  const TsViewSpec *spec;
  const char *const *settings;
  TsScene *scene; /* its labels are its own */
  const TsMonitor *monitor;
} TsSceneWork;

/* In partners.c. The first two set an error and return false. */
bool ts_refuse (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* "labels, of shape (3, 4), does not fit the shape (5, 6): `reason`" */
bool ts_refuse_partner (const TsSceneWork *work, const TsPartner *partner, GError **error,
                        const char *format, ...) G_GNUC_PRINTF (4, 5);

/* The column of the scene's array along `axis` that has a name or a number; or -1. */
int64_t ts_find_column (const TsSceneWork *work, int axis, const char *text);

/* One of those. A table's times are read in their own type, not as the matrix's codes. */
bool ts_open_column (const TsSceneWork *work, int axis, int64_t column, TsPartner *partner,
                     GError **error);

/* A column along `axis`, which may be -1; else a member of the same file; else any tensor. `column`
 * gets the first, or -1. */
bool ts_open_partner (const TsSceneWork *work, const char *text, int axis, TsPartner *partner,
                      int64_t *column, GError **error);

/* A view without the axes of size 1, but with at least that rank. */
TsArray *ts_drop_single_axes (TsArray *array, int least_rank);

/* Makes it a vector with a value for each index along an axis. */
bool ts_fit_vector (const TsSceneWork *work, TsPartner *partner, int axis, GError **error);

/* The view's fill values are absent in it too. A column has that done already. */
bool ts_mark_partner (const TsSceneWork *work, TsPartner *partner, GError **error);

/* Starts a label with the partner's name and unit. */
void ts_describe_partner (const TsPartner *partner, TsAxisLabel *label);

bool ts_is_time_member (const TsMember *member);

/* In align.c. A bit for each axis of the given array. */
typedef struct {
  uint32_t lacking;   /* the partner has no axis of its name */
  uint32_t differing; /* it has one, with other coordinates */
} TsAxisMatch;

/* Gives the axes that both files name the order and the directions of the given array's. */
TsAxisMatch ts_orient_partner (const TsSceneWork *work, TsPartner *partner);

/* A view of it with the given array's axes, of which those that it lacks have the size 1; or NULL.
 * Where the sizes leave a choice, it lacks those that have a bit in `lacking`. */
TsArray *ts_align_partner (const TsSceneWork *work, const TsPartner *partner, uint32_t lacking);

/* In classes.c. Words are classes, and with `few_numbers` so are a few whole numbers. */
bool ts_read_classes (TsArray *array, bool few_numbers, TsClasses *classes,
                      const TsMonitor *monitor, GError **error);

/* In axes.c. */
bool ts_add_coordinates (const TsSceneWork *work, GError **error);

/* In rows.c: a line's x, the order of the rows, the chosen columns, and a table's figures. */
bool ts_arrange_rows (const TsSceneWork *work, GError **error);
bool ts_wants_column_figures (const TsArray *array, const TsViewSpec *spec);

/* In overlay.c. */
bool ts_add_overlay (const TsSceneWork *work, GError **error);

/* Applies the spec's projections. With `as_labels`, each is the maximum. */
TsArray *ts_project (TsArray *array, const TsViewSpec *spec, bool as_labels);

/* In points.c. */
bool ts_add_points (const TsSceneWork *work, GError **error);

/* In components.c. Fills in the x and y of points that are the rows, `width` long, of an array in
 * row-major order. Only the `n_used` places of a row that `used` lists count. */
bool ts_find_components (const TsSceneWork *work, TsArray *rows, int64_t width, const int64_t *used,
                         int64_t n_used, GError **error);
