#include "ui/view/view-bar.h"

#include "ui/view/partner-menu.h"

#include <glib/gi18n.h>

#define MAX_NAME_LENGTH 14

static const struct {
  TsViewSetting setting;
  const char *label, *tooltip;
} pairings[] = {
  { TS_SET_X, N_ ("X"), N_ ("What Runs Across") },
  { TS_SET_Y, N_ ("Y"), N_ ("What Runs Upwards") },
  { TS_SET_COLOUR_BY, N_ ("Colour"), N_ ("What Colours the Points") },
  { TS_SET_OVERLAY, N_ ("Overlay"), N_ ("Labels or a Second Field to Lay Over the Picture") },
};

struct _TsViewBar {
  GtkBox parent_instance;

  TsViewModel *model;
  GtkMenuButton *kind, *part, *roles[TS_N_ROLES], *partners[G_N_ELEMENTS (pairings)];
};

G_DEFINE_FINAL_TYPE (TsViewBar, ts_view_bar, GTK_TYPE_BOX)

static const char *const part_labels[] = { N_ ("Magnitude"), N_ ("Phase"), N_ ("Real"),
                                           N_ ("Imaginary") };

GMenuModel *
ts_axis_menu_new (TsViewModel *model, TsRole role)
{
  GMenu *menu = g_menu_new ();
  bool is_profile = role == TS_N_ROLES;
  bool optional = !is_profile && model->spec.kind->roles[role].optional;

  for (int axis = optional ? -1 : 0; axis < model->base->rank; axis++) {
    if (!is_profile && !ts_view_spec_can_assign (&model->spec, model->base, role, axis))
      continue;

    g_autofree char *action =
        g_strdup_printf ("view.%s(%d)", is_profile ? "profile" : ts_role_names[role], axis);
    g_autofree char *title = ts_labels_dup_title (ts_view_model_get_labels (model), axis);
    g_autoptr (GString) label = g_string_new (axis < 0 ? C_ ("axis", "None") : title);

    if (axis >= 0)
      g_string_append_printf (label, " (%'lld)", (long long) model->base->shape[axis]);
    g_string_replace (label, "_", "__", 0);
    g_menu_append (menu, label->str, action);
  }
  return G_MENU_MODEL (menu);
}

static void
add_choice (GMenu *menu, const char *label, const char *action, const char *name)
{
  g_autofree char *detailed = g_strdup_printf ("view.%s::%s", action, name);

  g_menu_append (menu, _ (label), detailed);
}

static GMenuModel *
new_menu (TsViewBar *self, GtkMenuButton *button)
{
  for (int role = 0; role < TS_N_ROLES; role++)
    if (button == self->roles[role])
      return ts_axis_menu_new (self->model, role);
  for (size_t i = 0; i < G_N_ELEMENTS (pairings); i++)
    if (button == self->partners[i])
      return ts_partner_menu_new (self->model, pairings[i].setting, -1);

  GMenu *menu = g_menu_new ();
  for (const TsViewKind *const *kind = ts_view_kinds; button == self->kind && *kind != NULL; kind++)
    if (ts_view_kind_suits (*kind, self->model->base))
      add_choice (menu, (*kind)->label, "kind", (*kind)->name);
  for (int part = 0; button == self->part && ts_part_names[part] != NULL; part++)
    add_choice (menu, part_labels[part], "part", ts_part_names[part]);
  return G_MENU_MODEL (menu);
}

/* Menus are built when they open, since most never are. */
static void
fill_menu (GtkMenuButton *button, gpointer data)
{
  TsViewBar *self = data;
  g_autoptr (GMenuModel) menu = self->model->base != NULL ? new_menu (self, button) : NULL;

  if (menu != NULL)
    gtk_menu_button_set_menu_model (button, menu);
}

static bool
is_offered (const TsViewModel *model, TsRole role)
{
  if (!ts_view_kind_has_role (model->spec.kind, role) || model->base->rank < 2)
    return false;

  /* A table's columns are its columns, in any view but those that can turn it over. */
  if (ts_array_get_column_axis (model->base) >= 0
      && (model->spec.kind->is_cloud || model->spec.kind->is_chart)
      && model->spec.axes[model->spec.kind->is_cloud ? TS_ROLE_COLUMNS : TS_ROLE_ROWS]
             == ts_array_get_column_axis (model->base))
    return false;
  if (model->spec.kind->is_cloud)
    return role == TS_ROLE_ROWS || model->base->rank > 2;
  if (model->spec.axes[role] >= 0)
    return true;
  if (role == TS_ROLE_GRID_COLUMNS
      && model->base->rank < 4 + (model->spec.axes[TS_ROLE_CHANNELS] >= 0))
    return false;
  for (int axis = 0; axis < model->base->rank; axis++)
    if (ts_view_spec_can_assign (&model->spec, model->base, role, axis)
        && (role != TS_ROLE_GRID_COLUMNS
            || (ts_view_spec_has_slider (&model->spec, axis) && model->base->shape[axis] > 1))
        && (role != TS_ROLE_CHANNELS || model->base->rank > 2 + model->spec.kind->has_crosshair))
      return true;
  return false;
}

static void
set_label (GtkMenuButton *button, const char *text)
{
  if (g_strcmp0 (gtk_menu_button_get_label (button), text) != 0)
    gtk_menu_button_set_label (button, text);
}

static void
show_partners (TsViewBar *self)
{
  TsViewModel *model = self->model;

  for (size_t i = 0; i < G_N_ELEMENTS (pairings); i++) {
    TsViewSetting setting = pairings[i].setting;
    const char *value = model->spec.settings[setting];
    bool is_shown = ts_view_setting_applies (setting, &model->spec)
                    && (value != NULL
                        || (!(setting == TS_SET_Y && model->spec.kind->is_matrix)
                            && ts_partner_menu_has_choices (model, setting, -1)));
    g_autofree char *name =
        value != NULL ? g_utf8_make_valid (ts_partner_get_name (model, value), -1) : NULL;
    bool is_long = name != NULL && g_utf8_strlen (name, -1) > MAX_NAME_LENGTH;

    if (is_long)
      *g_utf8_offset_to_pointer (name, MAX_NAME_LENGTH - 1) = '\0';

    g_autofree char *label =
        name != NULL ? g_strdup_printf ("%s: %s%s", _ (pairings[i].label), name, is_long ? "…" : "")
                     : NULL;
    set_label (self->partners[i], label ?: _ (pairings[i].label));
    gtk_widget_set_visible (GTK_WIDGET (self->partners[i]), is_shown);
  }
}

static void
on_model_changed (TsViewBar *self, TsChange changes)
{
  const TsViewModel *model = self->model;

  if (changes & (TS_CHANGE_LAYOUT | TS_CHANGE_ENTRIES) && model->base != NULL)
    show_partners (self);
  if ((changes & TS_CHANGE_SPEC) == 0 || model->base == NULL)
    return;
  set_label (self->kind, _ (model->spec.kind->label));
  set_label (self->part, _ (part_labels[model->spec.part]));
  gtk_widget_set_visible (GTK_WIDGET (self->part), ts_dtype_is_complex (model->base->dtype));
  for (int role = 0; role < TS_N_ROLES; role++) {
    const char *name = ts_view_kind_has_role (model->spec.kind, role)
                           ? _ (model->spec.kind->roles[role].label)
                           : "";
    int axis = model->spec.axes[role];
    const char *own = ts_labels_get_name (ts_view_model_get_labels (model), axis);
    g_autofree char *label = own != NULL ? g_strdup_printf ("%s: %s", name, own)
                             : axis >= 0 ? g_strdup_printf ("%s %d", name, axis)
                                         : g_strconcat (name, " –", NULL);

    set_label (self->roles[role], label);
    gtk_widget_set_visible (GTK_WIDGET (self->roles[role]), is_offered (model, role));
  }
}

void
ts_view_bar_set_model (TsViewBar *self, TsViewModel *model)
{
  self->model = g_object_ref (model);
  ts_view_model_follow (model, G_CALLBACK (on_model_changed), self);
  on_model_changed (self, TS_CHANGE_ALL);
}

static GtkMenuButton *
add_button (TsViewBar *self, const char *tooltip)
{
  GtkMenuButton *button =
      g_object_new (GTK_TYPE_MENU_BUTTON, "has-frame", FALSE, "tooltip-text", tooltip, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, tooltip,
                                  -1);
  gtk_menu_button_set_create_popup_func (button, fill_menu, self, NULL);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (button));
  return button;
}

static void
ts_view_bar_dispose (GObject *object)
{
  g_clear_object (&TS_VIEW_BAR (object)->model);
  G_OBJECT_CLASS (ts_view_bar_parent_class)->dispose (object);
}

static void
ts_view_bar_class_init (TsViewBarClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ts_view_bar_dispose;
}

static void
ts_view_bar_init (TsViewBar *self)
{
  const char *tooltips[] = { _ ("The Axis That Runs Down"), _ ("The Axis That Runs Across"),
                             _ ("The Axis of Red, Green, Blue and Alpha"),
                             _ ("The Axis That Fills the Grid"),
                             _ ("A Second Axis for the Grid’s Columns") };

  self->kind = add_button (self, _ ("Kind of View"));
  self->part = add_button (self, _ ("Part of the Complex Numbers"));
  for (int role = 0; role < TS_N_ROLES; role++) {
    self->roles[role] = add_button (self, tooltips[role]);
    gtk_widget_add_css_class (GTK_WIDGET (self->roles[role]), "axis-role");
  }
  for (size_t i = 0; i < G_N_ELEMENTS (pairings); i++) {
    self->partners[i] = add_button (self, _ (pairings[i].tooltip));
    gtk_widget_add_css_class (GTK_WIDGET (self->partners[i]), "axis-role");
  }
}
