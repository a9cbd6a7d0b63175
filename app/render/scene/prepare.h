/* Makes the scene that a view's settings ask for. */
#pragma once

#include "render/array/cut.h"
#include "render/scene/scene.h"

/* Another tensor that a setting names. It starts as zeros, and owns its fields. */
typedef struct {
  TsArray *array;
  char *name;
  TsFile *file; /* NULL, with the member, if it lies in none */
  const TsMember *member;
} TsPartner;

bool ts_partner_open_member (TsPartner *partner, TsFile *file, const TsMember *member,
                             const TsMonitor *monitor, GError **error);
void ts_partner_clear (TsPartner *partner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsPartner, ts_partner_clear)

typedef struct {
  TsArray *array;
  TsLabels *labels; /* may be NULL, as may all after the spec */
  TsViewSpec spec;
  TsFile *file;     /* whose members a setting may name */
  const TsCut *cut; /* that made the array; a partner may match the whole instead */

  /* Opens what is neither a column nor such a member. */
  bool (*open) (const char *source, TsPartner *partner, gpointer data, const TsMonitor *monitor,
                GError **error);
  gpointer data;

  const TsScene *previous;      /* whose work may serve again, and whose points should not jump */
  const TsLabels *uncut_labels; /* of the whole, if there is a cut */
} TsSceneOrder;

/* True if the scene is just the array, so that ts_scene_new() will do. It reads nothing. */
bool ts_scene_is_plain (const TsSceneOrder *order);

/* True if the scene that was made for one spec will do for the other. */
bool ts_scene_suits (const TsViewSpec *made_for, const TsViewSpec *spec);

/* It may read all of the array and its partners, so it is not for the main thread. */
TsScene *ts_scene_prepare (const TsSceneOrder *order, const TsMonitor *monitor, GError **error);

/* The labels with the names, units and spacing that the spec gives. It reads no elements. */
TsLabels *ts_labels_follow_spec (TsLabels *labels, TsInts shape, const TsViewSpec *spec,
                                 GError **error);

/* An axis by its name or its number, which may count from the end; or -1. */
int ts_parse_axis (const char *text, const TsLabels *labels, int rank, GError **error);

/* A value of a per-axis setting, with numbers for all of its axes. */
bool ts_resolve_axes (const char **lines, const TsLabels *labels, int rank, GError **error);
