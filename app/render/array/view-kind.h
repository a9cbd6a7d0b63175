/* What a kind of view implements. Each is a constant in render/kinds/, and a row of the table
 * there. Menus, sessions, exports and the command line know a kind only by this. */
#pragma once

#include "render/array/figure.h"

/* How well a kind suits an array. The best is shown first; of equals, the first in the table. */
typedef enum {
  TS_FIT_NOT,      /* it is not offered */
  TS_FIT_POSSIBLE, /* it is offered */
  TS_FIT_PLAIN,    /* it will do if no other is made for such data */
  TS_FIT_GOOD,     /* it is made for such data */
  TS_FIT_BETTER,   /* it is made for a special case of another kind's data */
  TS_FIT_BEST,     /* any other would hide what the data means */
} TsFit;

/* What a kind does with the axis in one role. It lacks the role if there is no label. */
typedef struct {
  const char *label;   /* marked for translation */
  bool optional;       /* the menu offers "None" */
  int64_t least, most; /* of the axis's size; `most` is 0 for no limit */
} TsRoleUse;

/* The settings of a TsViewSpec that a kind obeys, and so the controls that are shown for it. */
typedef enum {
  TS_OPTION_RANGE = 1 << 0,   /* the range and the scale */
  TS_OPTION_COLOURS = 1 << 1, /* values are shown as colours: the colormap */
  TS_OPTION_SHRINK = 1 << 2,
} TsViewOptions;

struct TsViewKind {
  const char *name;  /* for sessions, the action "kind" and --view; it never changes */
  const char *label; /* marked for translation */

  /* By the shape and type alone. Unless `is_table` is set, it is only asked about numbers. */
  TsFit (*fit) (const TsArray *array);

  TsRoleUse roles[TS_N_ROLES];
  TsViewOptions options;

  /* Gives axes to the roles, which start with none. `asked`: the user chose this kind. NULL
   * if it has no roles. */
  void (*place_axes) (int axes[TS_N_ROLES], const TsArray *array, bool asked);

  bool is_matrix;     /* a change to another such kind keeps the rows and columns */
  bool is_chart;      /* values run up the plot, so only columns are zoomed and selected */
  bool is_histogram;  /* it draws the figure's histogram of all the array: no sliders, no cursor */
  bool is_table;      /* the table widget shows it, and it has none of the functions below */
  bool shows_photos;  /* values are brightness: grey, from black to white */
  bool composes;      /* its channels each have a colour and a range */
  bool has_crosshair; /* the spec's index is a point, through which it also looks from the sides */
  bool is_cloud;      /* it draws the scene's points: the plane's cells stand for no elements */

  /* As ts_frame_make(). */
  TsFrame (*lay_out) (const TsPlane *plane, TsViewport *viewport, const TsFrameRoom *room);

  /* Reads all that `draw` needs into a picture, whose cells are set and whose bins are one to a
   * pixel at most. It runs on a worker, and may stop once cancelled. NULL if nothing is read. */
  void (*load) (TsPicture *picture, const TsPictureOrder *order);

  /* The rest read no element, since the main loop calls them. The figure may lack its picture. */
  void (*draw) (TsPen *pen, const TsFigure *figure);

  /* The element at a point. False if there is none. May be NULL. */
  bool (*find) (const TsFigure *figure, const double point[2], int64_t *index);

  /* Marks the selected cells and the cursor's index, either of which may be NULL. May be NULL. */
  void (*draw_selection) (TsPen *pen, const TsFigure *figure, const TsCells *region,
                          const int64_t *cursor);
};

/* In the order of the menu. Ends with NULL. */
extern const TsViewKind *const ts_view_kinds[];

/* What other kinds fall back on, and named axes and points lead to. */
extern const TsViewKind ts_grid_kind, ts_heatmap_kind, ts_image_kind, ts_line_kind, ts_table_kind;

/* NULL if none has that name, or if `name` is NULL. */
const TsViewKind *ts_view_kind_find (const char *name);

/* The one that fits best. */
const TsViewKind *ts_view_kind_choose (const TsArray *array);

bool ts_view_kind_suits (const TsViewKind *kind, const TsArray *array);

static inline bool
ts_view_kind_has_role (const TsViewKind *kind, TsRole role)
{
  return kind->roles[role].label != NULL;
}

static inline bool
ts_view_kind_has_colours (const TsViewKind *kind)
{
  return (kind->options & TS_OPTION_COLOURS) != 0;
}
