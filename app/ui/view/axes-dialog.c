#include "ui/view/partner-menu.h"
#include "ui/view/setting-controls.h"
#include "ui/view/tensor-view-private.h"
#include "ui/view/view-dialogs.h"

#include <glib/gi18n.h>

static int
get_axis (gpointer widget)
{
  return GPOINTER_TO_INT (g_object_get_data (widget, "axis"));
}

static void
fill_menu (GtkMenuButton *button, gpointer model)
{
  g_autoptr (GMenuModel) menu = ts_partner_menu_new (model, TS_SET_COORDS, get_axis (button));

  gtk_menu_button_set_menu_model (button, menu);
}

static void
show_source (GtkMenuButton *button, TsChange changes, TsViewModel *model)
{
  g_autofree char *source =
      ts_axes_dup_value (model->spec.settings[TS_SET_COORDS], get_axis (button));
  const char *name = ts_partner_get_name (model, source) ?: "–";

  if (g_strcmp0 (gtk_menu_button_get_label (button), name) != 0)
    gtk_menu_button_set_label (button, strlen (name) > 20 ? "…" : name);
}

/* What the file says shows faintly until the user says otherwise. */
static char *
dup_hint (const TsAxisLabel *label, TsViewSetting setting)
{
  char number[TS_NUMBER_TEXT_SIZE];

  if (setting == TS_SET_NAMES || setting == TS_SET_UNITS)
    return g_strdup (setting == TS_SET_NAMES ? label->name : label->unit);
  if (label->step == 0 && label->positions != NULL)
    return g_strdup (setting == TS_SET_SPACING ? _ ("uneven")
                                               : ts_print_number (number, label->start, 6));
  return g_strdup (ts_print_number (number, setting == TS_SET_START ? label->start : label->step ?: 1, 6));
}

static void
add_axis (TsViewModel *model, GtkGrid *grid, int axis)
{
  const char *titles[] = { _ ("Name"), _ ("Unit"), _ ("Spacing"), _ ("Start"), _ ("From") };
  g_autofree char *text =
      g_strdup_printf ("%d (%'" G_GINT64_FORMAT ")", axis, model->base->shape[axis]);
  GtkWidget *number = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, NULL);

  gtk_widget_add_css_class (number, "numeric");
  gtk_grid_attach (grid, number, 0, axis + 1, 1, 1);
  for (int i = 0; i < (int) G_N_ELEMENTS (titles); i++) {
    TsViewSetting setting = TS_SET_NAMES + i;
    g_autofree char *name = g_strdup_printf (_ ("%s, Axis %d"), titles[i], axis);
    g_autofree char *hint = dup_hint (ts_labels_get_axis (model->labels, axis), setting);
    GtkWidget *control;

    if (setting != TS_SET_COORDS) {
      control = g_object_new (GTK_TYPE_ENTRY, "width-chars", 6, "max-width-chars", 7, "hexpand",
                              TRUE, "placeholder-text", hint, NULL);
      ts_bind_setting_to_entry (model, setting, axis, control);
    } else if (ts_partner_menu_has_choices (model, setting, axis)
               || model->spec.settings[setting] != NULL) {
      control =
          g_object_new (GTK_TYPE_MENU_BUTTON, "tooltip-text",
                        _ ("Take Coordinates or Text Labels From a Column or a Tensor"), NULL);
      g_object_set_data (G_OBJECT (control), "axis", GINT_TO_POINTER (axis));
      gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (control), fill_menu,
                                             g_object_ref (model), g_object_unref);
      ts_view_model_follow (model, G_CALLBACK (show_source), control);
      show_source (GTK_MENU_BUTTON (control), TS_CHANGE_ALL, model);
    } else {
      continue;
    }
    gtk_accessible_update_property (GTK_ACCESSIBLE (control), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                    -1);
    gtk_grid_attach (grid, control, i + 1, axis + 1, 1, 1);
    if (gtk_grid_get_child_at (grid, i + 1, 0) == NULL)
      gtk_grid_attach (grid,
                       g_object_new (GTK_TYPE_LABEL, "label", titles[i], "xalign", 0.0,
                                     "css-classes", (const char *[]){ "caption-heading", NULL },
                                     NULL),
                       i + 1, 0, 1, 1);
  }
}

void
ts_axes_dialog_show (TsTensorView *view)
{
  static const char *const aspects[] = { "", "equal", "square", "fill", NULL };
  static const char *const origins[] = { "", "upper", "lower", NULL };
  static const char *const scales[] = { "", "log", "symlog", NULL };
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource (TS_VIEW_RESOURCES "axes-dialog.ui");
  TsViewModel *model = view->model;
  const TsViewKind *kind = model->spec.kind;

  for (int axis = 0; axis < model->base->rank; axis++)
    if (model->base->shape[axis] > 1)
      add_axis (model, GTK_GRID (gtk_builder_get_object (builder, "grid")), axis);
  ts_bind_setting_to_list (model, TS_SET_ASPECT, aspects,
                           gtk_builder_get_object (builder, "aspect"));
  ts_bind_setting_to_list (model, TS_SET_ORIGIN, origins,
                           gtk_builder_get_object (builder, "origin"));
  ts_bind_setting_to_list (model, TS_SET_X_SCALE, scales,
                           gtk_builder_get_object (builder, "x-scale"));
  ts_bind_setting_to_list (model, TS_SET_Y_SCALE, scales,
                           gtk_builder_get_object (builder, "y-scale"));
  g_object_set (gtk_builder_get_object (builder, "axes"), "visible", !kind->is_cloud, NULL);
  g_object_set (gtk_builder_get_object (builder, "picture"), "visible",
                (kind->options & TS_OPTION_SHRINK) != 0, NULL);
  g_object_set (gtk_builder_get_object (builder, "points"), "visible", kind->is_cloud, NULL);
  ts_view_dialog_present (view, builder);
}
