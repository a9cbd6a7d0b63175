/* Asking for the scene of a view model: its array, its settings and the entries that they name. */
#pragma once

#include "ui/view/view-model.h"

/* All that preparing the model's scene takes, for another thread. */
typedef struct TsSceneRequest TsSceneRequest;

TsSceneRequest *ts_scene_request_new (TsViewModel *model);
TsScene *ts_scene_request_run (TsSceneRequest *request, const TsMonitor *monitor, GError **error);
void ts_scene_request_free (TsSceneRequest *request);

/* True if the array as it is will do for the model's spec. */
bool ts_view_model_wants_plain_scene (TsViewModel *self);

/* True if the entries that the settings name are still those that the scene was asked for with. */
bool ts_view_model_has_current_partners (TsViewModel *self);

/* The entry with an id, or NULL. */
TsEntry *ts_view_model_find_entry (TsViewModel *self, const char *id);

/* The entries that the settings name. */
GPtrArray *ts_view_model_list_partners (TsViewModel *self);
