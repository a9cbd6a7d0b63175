#include "ui/view/view-scene.h"

#include "render/scene/prepare.h"

struct TsSceneRequest {
  TsSceneOrder order; /* with references */
  GPtrArray *entries;
};

TsEntry *
ts_view_model_find_entry (TsViewModel *self, const char *id)
{
  guint count = self->entries != NULL && id != NULL && strchr (id, ':') != NULL
                    ? g_list_model_get_n_items (self->entries)
                    : 0;

  for (guint i = 0; i < count; i++) {
    g_autoptr (TsEntry) entry = g_list_model_get_item (self->entries, i);

    if (g_str_equal (ts_entry_get_id (entry), id))
      return entry;
  }
  return NULL;
}

GPtrArray *
ts_view_model_list_partners (TsViewModel *self)
{
  GPtrArray *partners = g_ptr_array_new_with_free_func (g_object_unref);

  for (TsViewSetting setting = 0; setting < TS_N_SCENE_SETTINGS; setting++) {
    const TsViewSettingInfo *info = &ts_view_settings[setting];
    const char *value = self->spec.settings[setting];

    for (int axis = 0;
         info->names_tensor && value != NULL && axis < (info->is_per_axis ? TS_MAX_RANK : 1);
         axis++) {
      g_autofree char *id = info->is_per_axis ? ts_axes_dup_value (value, axis) : g_strdup (value);
      TsEntry *entry = ts_view_model_find_entry (self, id);

      if (entry != NULL)
        g_ptr_array_add (partners, g_object_ref (entry));
    }
  }
  return partners;
}

bool
ts_view_model_has_current_partners (TsViewModel *self)
{
  g_autoptr (GPtrArray) now = ts_view_model_list_partners (self);
  guint count = self->partners != NULL ? self->partners->len : 0;

  return now->len == count
         && (count == 0
             || memcmp (now->pdata, self->partners->pdata, count * sizeof (gpointer)) == 0);
}

static bool
open_entry (const char *id, TsPartner *partner, gpointer data, const TsMonitor *monitor,
            GError **error)
{
  const GPtrArray *entries = data;

  for (guint i = 0; i < entries->len; i++) {
    TsEntry *entry = entries->pdata[i];

    if (!g_str_equal (ts_entry_get_id (entry), id))
      continue;
    if (ts_entry_get_file (entry) != NULL)
      return ts_partner_open_member (partner, ts_entry_get_file (entry),
                                     ts_entry_get_member (entry), monitor, error);
    *partner = (TsPartner){ ts_entry_read_array (entry, monitor, error),
                            g_strdup (ts_entry_get_name (entry)) };
    return partner->array != NULL;
  }
  return false;
}

static TsSceneOrder
make_order (TsViewModel *self)
{
  TsLabels *labels = self->read_as == TS_DTYPE_AUTO ? self->labels : NULL;

  return (TsSceneOrder){ self->base, labels, self->spec, labels != NULL ? labels->file : NULL };
}

bool
ts_view_model_wants_plain_scene (TsViewModel *self)
{
  TsSceneOrder order = make_order (self);

  return self->slice_only || ts_scene_is_plain (&order);
}

TsSceneRequest *
ts_scene_request_new (TsViewModel *model)
{
  TsSceneRequest request = { make_order (model), ts_view_model_list_partners (model) };

  ts_array_ref (request.order.array);
  ts_labels_ref (request.order.labels);
  request.order.previous = ts_scene_ref (model->scene);
  request.order.open = open_entry;
  request.order.data = request.entries;
  return g_memdup2 (&request, sizeof request);
}

TsScene *
ts_scene_request_run (TsSceneRequest *request, const TsMonitor *monitor, GError **error)
{
  return ts_scene_prepare (&request->order, monitor, error);
}

void
ts_scene_request_free (TsSceneRequest *request)
{
  ts_array_unref (request->order.array);
  ts_labels_unref (request->order.labels);
  ts_scene_unref ((TsScene *) request->order.previous);
  g_ptr_array_unref (request->entries);
  g_free (request);
}
