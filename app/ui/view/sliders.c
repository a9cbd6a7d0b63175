#include "ui/view/sliders.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_HEIGHT 140
#define SAMPLED_POSITIONS 7
#define MAX_POSITION_CHARACTERS 20
#define MAX_NAME_CHARACTERS 12

typedef struct {
  GtkAdjustment *adjustment; /* NULL if the axis has no slider */
  GtkButton *play;
  GtkLabel *position;
} Row;

struct _TsSliders {
  AdwBin parent_instance;

  TsViewModel *model;
  Row rows[TS_MAX_RANK];
  bool compact, is_updating;
};

G_DEFINE_FINAL_TYPE (TsSliders, ts_sliders, ADW_TYPE_BIN)

static const char *const projection_labels[] = { N_ ("One Slice"), N_ ("Maximum"),
                                                 N_ ("Minimum"),   N_ ("Mean"),
                                                 N_ ("Sum"),       N_ ("Standard Deviation") };

static void
on_moved (TsSliders *self, GtkAdjustment *adjustment)
{
  for (int axis = 0; !self->is_updating && axis < TS_MAX_RANK; axis++)
    if (self->rows[axis].adjustment == adjustment)
      ts_view_model_set_index (self->model, axis, llround (gtk_adjustment_get_value (adjustment)));
}

static void
on_play (TsSliders *self, GtkButton *button)
{
  for (int axis = 0; axis < TS_MAX_RANK; axis++)
    if (self->rows[axis].play == button)
      ts_view_model_play (self->model, self->model->playing == axis ? -1 : axis);
}

/* As wide as it will need to be, or the slider would move under the pointer. */
static GtkWidget *
new_position_label (TsSliders *self, int axis)
{
  int64_t last = self->model->array->shape[axis] - 1;
  int width = 0;

  for (int i = 0; i <= SAMPLED_POSITIONS; i++) {
    g_autofree char *text =
        ts_labels_dup_position (ts_view_model_get_labels (self->model), axis,
                                last / SAMPLED_POSITIONS * i + MIN (i, last % SAMPLED_POSITIONS));

    width = MAX (width, text != NULL ? (int) g_utf8_strlen (text, -1) + 1 : 0);
  }
  width = MIN (width, MAX_POSITION_CHARACTERS);
  return g_object_new (GTK_TYPE_LABEL, "visible", width > 0 && !self->compact, "width-chars", width,
                       "max-width-chars", width, "ellipsize", PANGO_ELLIPSIZE_END, "xalign", 1.0,
                       "margin-start", 6, "css-classes", (const char *[]){ "numeric", NULL }, NULL);
}

static void
on_projection (GSimpleAction *action, GVariant *name, gpointer data)
{
  TsViewModel *model = data;
  const char *how = g_variant_get_string (name, NULL);
  int axis = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (action), "axis"));

  ts_view_model_set_setting (model, TS_SET_REDUCE,
                             ts_axes_set_value (model->spec.settings[TS_SET_REDUCE], axis,
                                                g_str_equal (how, "none") ? NULL : how),
                             NULL);
}

static void
fill_projections (GtkMenuButton *button, gpointer unused)
{
  g_autoptr (GMenu) menu = g_menu_new ();

  for (TsProjection how = 0; ts_projection_names[how] != NULL; how++) {
    g_autofree char *action = g_strconcat ("slider.project::", ts_projection_names[how], NULL);

    g_menu_append (menu, _ (projection_labels[how]), action);
  }
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

/* The axis's name, which opens a menu of projections where there can be any. */
static GtkWidget *
new_name (TsSliders *self, int axis, const char *name, TsProjection how)
{
  const TsViewModel *model = self->model;
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", name, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END,
                    "max-width-chars", MAX_NAME_CHARACTERS, NULL);

  if (self->compact || model->array->element != TS_ELEMENT_NUMBER
      || axis == ts_view_spec_get_depth (&model->spec, model->array))
    return label;

  g_autoptr (GSimpleActionGroup) group = g_simple_action_group_new ();
  g_autoptr (GSimpleAction) action = g_simple_action_new_stateful (
      "project", G_VARIANT_TYPE_STRING, g_variant_new_string (ts_projection_names[how]));
  g_autofree char *tooltip = g_strdup_printf (_ ("One Slice or a Projection Along %s"), name);
  GtkWidget *button =
      g_object_new (GTK_TYPE_MENU_BUTTON, "child", label, "always-show-arrow", TRUE, "has-frame",
                    FALSE, "direction", GTK_ARROW_UP, "tooltip-text", tooltip, NULL);

  g_object_set_data (G_OBJECT (action), "axis", GINT_TO_POINTER (axis));
  g_signal_connect_object (action, "change-state", G_CALLBACK (on_projection), self->model, 0);
  g_action_map_add_action (G_ACTION_MAP (group), G_ACTION (action));
  gtk_widget_insert_action_group (button, "slider", G_ACTION_GROUP (group));
  gtk_widget_add_css_class (button, "slider-name");
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, tooltip,
                                  -1);
  gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (button), fill_projections, NULL, NULL);
  return button;
}

static void
add_projected_row (TsSliders *self, GtkGrid *grid, int axis, TsProjection how)
{
  g_autofree char *name = ts_labels_dup_title (ts_view_model_get_labels (self->model), axis);
  g_autofree char *text =
      g_strdup_printf (_ ("%s of %'" G_GINT64_FORMAT " slices"), _ (projection_labels[how]),
                       self->model->base->shape[axis]);
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "hexpand", TRUE,
                                   "margin-start", 12, "ellipsize", PANGO_ELLIPSIZE_END, NULL);

  gtk_widget_add_css_class (label, "dim-label");
  gtk_grid_attach (grid, new_name (self, axis, name, how), 1, axis, 1, 1);
  gtk_grid_attach (grid, label, 2, axis, 4, 1);
}

static void
add_row (TsSliders *self, GtkGrid *grid, int axis)
{
  double last = (double) self->model->array->shape[axis] - 1;
  GtkAdjustment *adjustment = gtk_adjustment_new (0, 0, last, 1, MAX (round (last / 10), 1), 0);
  g_autofree char *name = ts_labels_dup_title (ts_view_model_get_labels (self->model), axis);
  g_autofree char *limit = g_strdup_printf ("/ %.0f", last);
  GtkWidget *scale = gtk_scale_new (GTK_ORIENTATION_HORIZONTAL, adjustment);
  GtkWidget *number = gtk_spin_button_new (adjustment, 1, 0);
  GtkWidget *widgets[] = { gtk_button_new (),
                           new_name (self, axis, name, TS_PROJECTION_NONE),
                           scale,
                           number,
                           gtk_label_new (limit),
                           new_position_label (self, axis) };

  gtk_widget_add_css_class (widgets[0], "flat");
  gtk_widget_add_css_class (widgets[0], "circular");
  gtk_widget_set_visible (widgets[1], !self->compact);
  gtk_widget_set_hexpand (scale, TRUE);
  gtk_widget_set_tooltip_text (scale, self->compact ? name : NULL);
  gtk_range_set_round_digits (GTK_RANGE (scale), 0);
  gtk_scale_set_digits (GTK_SCALE (scale), 0);
  gtk_scale_set_draw_value (GTK_SCALE (scale), self->compact);
  gtk_scale_set_value_pos (GTK_SCALE (scale), GTK_POS_RIGHT);
  gtk_widget_set_visible (number, !self->compact);
  gtk_widget_add_css_class (number, "numeric");
  gtk_widget_set_visible (widgets[4], !self->compact);
  gtk_widget_add_css_class (widgets[4], "dim-label");
  gtk_widget_add_css_class (widgets[4], "numeric");
  gtk_label_set_xalign (GTK_LABEL (widgets[4]), 0);
  gtk_accessible_update_property (GTK_ACCESSIBLE (scale), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (number), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  for (int i = 0; i < (int) G_N_ELEMENTS (widgets); i++) {
    gtk_widget_set_valign (widgets[i], GTK_ALIGN_CENTER);
    gtk_grid_attach (grid, widgets[i], i, axis, 1, 1);
  }

  self->rows[axis] = (Row){ adjustment, GTK_BUTTON (widgets[0]), GTK_LABEL (widgets[5]) };
  g_signal_connect_object (adjustment, "value-changed", G_CALLBACK (on_moved), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (widgets[0], "clicked", G_CALLBACK (on_play), self);
}

static void
rebuild (TsSliders *self)
{
  const TsArray *array = self->model->array;
  GtkWidget *grid =
      g_object_new (GTK_TYPE_GRID, "column-spacing", 6, "margin-start", 6, "margin-end", 12, NULL);
  GtkWidget *child = grid;
  int count = 0;

  memset (self->rows, 0, sizeof self->rows);
  for (int axis = 0; array != NULL && axis < array->rank; axis++) {
    TsProjection how =
        ts_axes_get_projection (self->model->scene->spec.settings[TS_SET_REDUCE], axis);

    if (!ts_view_spec_has_slider (&self->model->spec, axis)
        || (array->shape[axis] <= 1 && how == TS_PROJECTION_NONE))
      continue;
    if (how != TS_PROJECTION_NONE)
      add_projected_row (self, GTK_GRID (grid), axis, how);
    else
      add_row (self, GTK_GRID (grid), axis);
    count++;
  }
  if (count > 4)
    child = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", grid, "hscrollbar-policy",
                          GTK_POLICY_NEVER, "min-content-height", MAX_HEIGHT, NULL);
  adw_bin_set_child (ADW_BIN (self), child);
  gtk_widget_set_visible (GTK_WIDGET (self), count > 0);
}

static void
on_model_changed (TsSliders *self, TsChange changes)
{
  if (changes & TS_CHANGE_LAYOUT)
    rebuild (self);
  if ((changes & (TS_CHANGE_SPEC | TS_CHANGE_ACTIVITY)) == 0)
    return;

  self->is_updating = true;
  for (int axis = 0; axis < TS_MAX_RANK; axis++) {
    const Row *row = &self->rows[axis];
    bool playing = self->model->playing == axis;
    const char *icon = playing ? "media-playback-pause-symbolic" : "media-playback-start-symbolic";

    if (row->adjustment == NULL)
      continue;
    gtk_adjustment_set_value (row->adjustment, (double) self->model->plane.spec.index[axis]);

    g_autofree char *position = ts_labels_dup_position (ts_view_model_get_labels (self->model),
                                                        axis, self->model->plane.spec.index[axis]);
    gtk_label_set_text (row->position, position ?: "");
    if (g_strcmp0 (gtk_button_get_icon_name (row->play), icon) == 0)
      continue;

    g_autofree char *label =
        g_strdup_printf (playing ? _ ("Pause Axis %d") : _ ("Play Axis %d"), axis);
    gtk_button_set_icon_name (row->play, icon);
    gtk_widget_set_tooltip_text (GTK_WIDGET (row->play), label);
    gtk_accessible_update_property (GTK_ACCESSIBLE (row->play), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                    label, -1);
  }
  self->is_updating = false;
}

void
ts_sliders_set_model (TsSliders *self, TsViewModel *model)
{
  self->model = g_object_ref (model);
  ts_view_model_follow (model, G_CALLBACK (on_model_changed), self);
  on_model_changed (self, TS_CHANGE_ALL);
}

void
ts_sliders_set_compact (TsSliders *self, bool compact)
{
  self->compact = compact;
  on_model_changed (self, TS_CHANGE_ALL);
}

static void
ts_sliders_dispose (GObject *object)
{
  memset (TS_SLIDERS (object)->rows, 0, sizeof TS_SLIDERS (object)->rows);
  g_clear_object (&TS_SLIDERS (object)->model);
  G_OBJECT_CLASS (ts_sliders_parent_class)->dispose (object);
}

static void
ts_sliders_class_init (TsSlidersClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ts_sliders_dispose;
}

static void
ts_sliders_init (TsSliders *self)
{
}
