#include "ui/view/profile.h"

#include "ui/view/canvas-input.h"
#include "ui/view/view-bar.h"

#include <glib/gi18n.h>

struct _TsProfile {
  AdwBin parent_instance;

  TsViewModel *model, *line;
  TsViewCanvas *canvas;
  GtkMenuButton *axis_button;
  GtkLabel *label;
  bool is_following;
};

G_DEFINE_FINAL_TYPE (TsProfile, ts_profile, ADW_TYPE_BIN)

static void
show_line (TsProfile *self, int axis)
{
  const TsViewModel *model = self->model;
  TsViewSpec spec = { &ts_line_kind,
                      { -1, axis, -1, -1, -1 },
                      .part = model->spec.part,
                      .scaling = model->spec.scaling };
  g_autofree char *title = ts_labels_dup_title (ts_view_model_get_labels (model), axis);
  g_autofree char *name = g_strdup_printf (_ ("Along %s"), title);

  memcpy (spec.index, model->cursor.index, sizeof spec.index);
  spec.index[axis] = 0;
  self->is_following = true;
  if (self->line->array != model->array || self->line->labels != ts_view_model_get_labels (model))
    ts_view_model_set_array (self->line, model->array, ts_view_model_get_labels (model), true);
  ts_view_model_set_spec (self->line, &spec);
  ts_view_model_set_cursor (self->line, model->cursor.index);
  self->is_following = false;

  g_autofree char *slice = ts_view_spec_describe_slice (&spec, model->array);
  gtk_label_set_text (self->label, slice);
  if (g_strcmp0 (gtk_menu_button_get_label (self->axis_button), name) != 0)
    gtk_menu_button_set_label (self->axis_button, name);
}

static void
on_model_changed (TsProfile *self, TsChange changes)
{
  int axis = ts_view_model_get_profile_axis (self->model);

  if ((changes & (TS_CHANGE_DATA | TS_CHANGE_SPEC | TS_CHANGE_SELECTION)) == 0)
    return;
  gtk_widget_set_visible (GTK_WIDGET (self), axis >= 0);
  if (axis >= 0)
    show_line (self, axis);
  else if (self->line->array != NULL)
    ts_view_model_set_array (self->line, NULL, NULL, false);
}

static void
fill_menu (GtkMenuButton *button, gpointer self)
{
  g_autoptr (GMenuModel) menu = ts_axis_menu_new (TS_PROFILE (self)->model, TS_N_ROLES);

  gtk_menu_button_set_menu_model (button, menu);
}

/* Pointing at the line names the element, and a click on it goes there. */
static void
on_line_changed (TsProfile *self, TsChange changes)
{
  const TsViewModel *line = self->line;
  TsSpot spot = line->cursor;

  if (self->is_following || line->array == NULL)
    return;
  if (changes == TS_CHANGE_POINTER)
    ts_view_model_point_anywhere (self->model, &line->pointer);
  if (changes == TS_CHANGE_SELECTION && spot.is_set
      && memcmp (spot.index, self->model->cursor.index, line->array->rank * sizeof *spot.index)
             != 0) {
    int axis = line->spec.axes[TS_ROLE_COLUMNS];

    if (ts_view_spec_has_slider (&self->model->spec, axis))
      ts_view_model_set_index (self->model, axis, spot.index[axis]);
    ts_view_model_set_cursor (self->model, spot.index);
  }
}

void
ts_profile_set_model (TsProfile *self, TsViewModel *model)
{
  self->model = g_object_ref (model);
  ts_view_model_follow (model, G_CALLBACK (on_model_changed), self);
}

TsViewModel *
ts_profile_get_line (TsProfile *self)
{
  return self->line;
}

static void
ts_profile_dispose (GObject *object)
{
  TsProfile *self = TS_PROFILE (object);

  g_clear_object (&self->model);
  g_clear_object (&self->line);
  G_OBJECT_CLASS (ts_profile_parent_class)->dispose (object);
}

static void
ts_profile_class_init (TsProfileClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ts_profile_dispose;
  g_type_ensure (TS_TYPE_VIEW_CANVAS);
  gtk_widget_class_set_template_from_resource (widget_class, TS_VIEW_RESOURCES "profile.ui");
  gtk_widget_class_bind_template_child (widget_class, TsProfile, canvas);
  gtk_widget_class_bind_template_child (widget_class, TsProfile, axis_button);
  gtk_widget_class_bind_template_child (widget_class, TsProfile, label);
}

static void
ts_profile_init (TsProfile *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->line = ts_view_model_new ();
  self->line->slice_only = true;
  gtk_menu_button_set_create_popup_func (self->axis_button, fill_menu, self, NULL);
  ts_view_canvas_set_model (self->canvas, self->line);
  ts_view_canvas_add_input (self->canvas);
  ts_view_canvas_set_style (self->canvas, TS_FRAME_COMPACT);
  ts_view_model_follow (self->line, G_CALLBACK (on_line_changed), self);
}
