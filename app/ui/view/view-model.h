/* What the parts of a tensor view share: the array, how it is shown, and what is known of it. The
 * parts read its fields, change it through its functions, and follow its signals:
 *
 *   "changed" (guint TsChange)
 *   "message" (char *text)
 *   "failed" (char *cause): the array cannot be read after all
 *
 * Main thread only. */
#pragma once

#include "common/entry.h"
#include "jobs/worker.h"
#include "render/array/view-kind.h"

#define TS_VIEW_RESOURCES "/io/github/tensorscope/Tensorscope/view/"

typedef enum {
  TS_CHANGE_DATA = 1 << 0,
  TS_CHANGE_LAYOUT = 1 << 1, /* the kind, the axes or the shape */
  TS_CHANGE_SPEC = 1 << 2,
  TS_CHANGE_VIEWPORT = 1 << 3,
  TS_CHANGE_PICTURE = 1 << 4, /* a picture made before is out of date, and a new one can be made */
  TS_CHANGE_FIGURES = 1 << 5,
  TS_CHANGE_SELECTION = 1 << 6,
  TS_CHANGE_POINTER = 1 << 7,
  TS_CHANGE_ACTIVITY = 1 << 8, /* playing, or long work */
  TS_CHANGE_ENTRIES = 1 << 9,
  TS_CHANGE_REVEAL = 1 << 10, /* the cursor should be brought into sight */
  TS_CHANGE_ALL = TS_CHANGE_REVEAL - 1,
} TsChange;

typedef struct {
  bool is_set;
  int64_t index[TS_MAX_RANK];
} TsSpot;

typedef struct {
  bool is_set;
  TsMeasures measures;
} TsKnown;

#define TS_TYPE_VIEW_MODEL (ts_view_model_get_type ())
G_DECLARE_FINAL_TYPE (TsViewModel, ts_view_model, TS, VIEW_MODEL, GObject)

struct _TsViewModel {
  GObject parent_instance;

  TsArray *stored; /* NULL if nothing is shown */
  TsArray *base;   /* the same, or its bytes as `read_as` */
  TsScene *scene;  /* made from that; the last one stays until the next is ready */
  TsArray *array;  /* the scene's */
  TsDType read_as;
  TsLabels *labels; /* of `stored`, or NULL; see ts_view_model_get_labels() */
  TsViewSpec spec;
  TsPlane plane;
  TsViewport viewport;
  TsSpot cursor, pointer;
  TsCells region;   /* none if its counts are zero */
  int profile_axis; /* that the user picked, or -1 */
  int playing;      /* an axis, or -1 */

  TsKnown whole, slice, selected;
  TsColouring colouring;      /* set if `slice` is */
  TsViewHistogram histogram;  /* of the slice; no bins until it is counted */
  TsValueScale counted_scale; /* that it was asked to span */

  /* Set by the parts. */
  bool slice_only;         /* nothing needs the whole array measured */
  bool no_profile;         /* a click plots no line */
  bool selecting;          /* a drag selects, however far it is zoomed in */
  bool is_drawing;         /* playing waits for the picture */
  TsWorker command_worker; /* a copy or an export, which goes on when the data changes */
  TsViewModel *peer;       /* shares its colours; not owned */
  const char *title;       /* interned */

  /*< private >*/
  TsWorker slice_worker, whole_worker, region_worker, histogram_worker, search_worker, scene_worker;
  GListModel *entries;   /* that the settings may name; or NULL */
  TsViewSpec ordered;    /* what the newest scene was asked for */
  GPtrArray *partners;   /* and with which entries */
  const char *complaint; /* the last reason that there was no scene, interned */
  bool slice_is_slow;
  guint play_source;
};

TsViewModel *ts_view_model_new (void);

/* With `keep_place`, all that still fits the array stays as it is. */
void ts_view_model_set_array (TsViewModel *self, TsArray *array, TsLabels *labels, bool keep_place);
bool ts_view_model_set_read_as (TsViewModel *self, TsDType dtype, GError **error);
void ts_view_model_set_spec (TsViewModel *self, const TsViewSpec *spec);

/* An axis may go by its name. False, and nothing changes, if the text is no value. */
bool ts_view_model_set_setting (TsViewModel *self, TsViewSetting setting, const char *text,
                                GError **error);

void ts_view_model_set_entries (TsViewModel *self, GListModel *entries);
void ts_view_model_set_index (TsViewModel *self, int axis, int64_t position);
void ts_view_model_set_viewport (TsViewModel *self, TsViewport viewport);

/* Each takes NULL for none. */
void ts_view_model_set_pointer (TsViewModel *self, const int64_t *index);
void ts_view_model_set_cursor (TsViewModel *self, const int64_t *index);
void ts_view_model_set_region (TsViewModel *self, const TsCells *region);

/* Puts the pointer on an element that need not be in the slice. */
void ts_view_model_point_anywhere (TsViewModel *self, const TsSpot *spot);

/* Along which the line through the cursor is plotted; -1 if there is no such line. */
int ts_view_model_get_profile_axis (TsViewModel *self);

/* Selects the cells between two, given in any order. */
void ts_view_model_select_between (TsViewModel *self, const int64_t from[2], const int64_t to[2]);

/* Moves the sliders and the cursor to an element. */
void ts_view_model_reveal (TsViewModel *self, const int64_t *index);

/* Reveals the next element with a value, or the first if the cursor is on no such element. */
void ts_view_model_find (TsViewModel *self, double value);

/* Starts to measure all of the array, which a huge one in chunks waits to be asked for. */
void ts_view_model_measure_all (TsViewModel *self);
bool ts_view_model_can_measure_all (TsViewModel *self);

/* Plays along an axis, or stops if it is -1. */
void ts_view_model_play (TsViewModel *self, int axis);

/* The scene's, of `array`; or NULL. */
TsLabels *ts_view_model_get_labels (const TsViewModel *self);

bool ts_view_model_has_numbers (TsViewModel *self);
bool ts_view_model_has_region (TsViewModel *self);
bool ts_view_model_shows_all (TsViewModel *self);

/* How far the long work is, or -1 if there is none. */
double ts_view_model_get_progress (TsViewModel *self);
void ts_view_model_cancel (TsViewModel *self);

void ts_view_model_say (TsViewModel *self, const char *text);

/* For after a job has read the array, since a damaged block reads as zeros. If it is false,
 * "failed" has been emitted, and the job's result is to be dropped. */
bool ts_view_model_verify (TsViewModel *self);

/* Calls `callback (part, changes)` for as long as `part` lives. */
void ts_view_model_follow (TsViewModel *self, GCallback callback, gpointer part);

void ts_view_model_emit (TsViewModel *self, TsChange changes);

/* Abandons all measuring and searching, but not the making of a scene. */
void ts_view_model_stop_work (TsViewModel *self);
