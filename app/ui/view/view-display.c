/* What a tensor view shows of its model: the title, the type, and the parts that apply. */
#include "document/attributes.h"
#include "ui/common/actions.h"
#include "ui/view/inspector.h"
#include "ui/view/tensor-view-private.h"
#include "ui/view/view-state.h"

#include <glib/gi18n.h>

char *
ts_describe_shape (TsInts shape)
{
  GString *text = g_string_new (shape.n == 0 ? _ ("scalar") : NULL);

  for (int axis = 0; axis < shape.n; axis++)
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT, axis > 0 ? " × " : "", shape.v[axis]);
  return g_string_free (text, FALSE);
}

/* The controls are many, and a compact view seldom shows them, so they are made when needed. */
void
ts_tensor_view_fill_slots (TsTensorView *self, AdwBin *bar_slot, AdwBin *panel_slot)
{
  if (adw_bin_get_child (bar_slot) == NULL) {
    TsViewBar *bar = g_object_new (TS_TYPE_VIEW_BAR, NULL);

    ts_view_bar_set_model (bar, self->model);
    adw_bin_set_child (bar_slot, GTK_WIDGET (bar));
  }
  if (panel_slot != NULL && adw_bin_get_child (panel_slot) == NULL)
    adw_bin_set_child (panel_slot, ts_inspector_new (self->model));
}

/* The panel has a page for the values and one for the attributes, where there are any. */
static void
arrange_panel (TsTensorView *self, bool has_values)
{
  TsLabels *labels = self->model->labels;
  TsFile *file = labels != NULL ? labels->file : NULL;
  bool has_attributes = file != NULL && ts_has_attributes (file, labels);

  ts_attribute_list_show (self->attributes, file, file != NULL ? labels : NULL);
  gtk_widget_set_visible (self->panel,
                          !self->compact && self->wants_panel && (has_values || has_attributes));
  gtk_widget_set_visible (self->panel_switcher, has_values && has_attributes);
  ts_enable_action (self->actions, "attributes", has_attributes);
  ts_enable_action (self->actions, "raw",
                    file != NULL && ts_file_get_raw (file, labels->member) != NULL);
  ts_set_action_state (self->actions, "raw", g_variant_new_boolean (self->is_raw));

  /* The page that the user chose comes back after a tensor that lacks it. */
  self->is_arranging = true;
  gtk_stack_set_visible_child (self->panel_pages,
                               has_attributes && (self->wants_attributes || !has_values)
                                   ? GTK_WIDGET (self->attributes)
                                   : self->values_page);
  self->is_arranging = false;
}

void
ts_tensor_view_arrange (TsTensorView *self)
{
  TsViewModel *model = self->model;
  int64_t count = model->array != NULL ? ts_array_get_numel (model->base) : 0;
  bool full = !self->compact && count > 0, is_table = model->spec.kind->is_table;
  bool many_numbers = ts_view_model_has_numbers (model) && count > 1;

  if (full)
    ts_tensor_view_fill_slots (
        self, self->bar_slot,
        many_numbers && self->wants_panel && self->has_drawn ? self->panel_slot : NULL);
  gtk_widget_set_visible (self->toolbar, full && count > 1);
  gtk_widget_set_visible (self->tools, full);
  gtk_widget_set_visible (GTK_WIDGET (self->type_label), !self->compact || !self->is_linked);
  gtk_widget_set_hexpand (GTK_WIDGET (self->title_label), self->compact && self->is_linked);
  gtk_widget_set_visible (self->zoom_box, !is_table && !model->spec.kind->is_histogram);
  gtk_widget_set_visible (self->header_tools, full);
  gtk_widget_set_visible (self->options_button, self->compact && count > 1);
  arrange_panel (self, many_numbers);

  bool has_slider = false;
  for (int axis = 0; count > 0 && axis < model->array->rank; axis++)
    has_slider |= model->array->shape[axis] > 1 && ts_view_spec_has_slider (&model->spec, axis);
  ts_enable_action (self->actions, "export-movie", has_slider && !is_table);
  gtk_widget_set_visible (self->footer, count > 1);
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (self->sliders)), !self->is_linked);
  if (count > 0)
    gtk_stack_set_visible_child (self->stack,
                                 is_table ? GTK_WIDGET (self->table) : GTK_WIDGET (self->canvas));
}

void
ts_tensor_view_show_status (TsTensorView *self, const char *heading, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text != NULL ? text : "", -1);

  adw_status_page_set_title (self->status, heading);
  adw_status_page_set_description (self->status, markup);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->status));
}

static void
show_type (TsTensorView *self)
{
  const TsViewModel *model = self->model;
  g_autofree char *shape =
      model->array != NULL ? ts_describe_shape (ts_array_get_shape (model->base)) : NULL;
  g_autofree char *text =
      model->array == NULL ? g_strdup ("")
      : model->read_as != TS_DTYPE_AUTO
          ? g_strdup_printf (_ ("%s read as %s · %s"), ts_array_get_type_name (model->stored),
                             ts_array_get_type_name (model->base), shape)
          : g_strjoin (" · ", ts_array_get_type_name (model->base), shape,
                       model->labels != NULL ? model->labels->unit : NULL, NULL);

  if (strcmp (text, gtk_label_get_text (self->type_label)) != 0)
    gtk_label_set_text (self->type_label, text);
  if (model->array != NULL && ts_array_get_numel (model->array) == 0)
    ts_tensor_view_show_status (self, _ ("Empty Tensor"), _ ("One of its axes has no elements"));
}

void
ts_tensor_view_follow_model (TsTensorView *self, TsChange changes)
{
  if (changes & TS_CHANGE_DATA)
    show_type (self);
  if (changes & (TS_CHANGE_LAYOUT | TS_CHANGE_DATA))
    ts_tensor_view_arrange (self);

  const TsViewModel *model = self->model;
  int64_t point =
      model->spec.kind->is_cloud && model->cursor.is_set && model->spec.axes[TS_ROLE_ROWS] == 0
          ? model->cursor.index[0]
          : -1;
  if (point != self->chosen_point)
    g_signal_emit_by_name (self, "point-chosen", self->chosen_point = point);
}

static void
set_title (TsTensorView *self, const char *title)
{
  if (strcmp (title, gtk_label_get_text (self->title_label)) == 0)
    return;
  gtk_label_set_text (self->title_label, title);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->title_label), title);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->canvas), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  title, -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->table), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  title, -1);
}

static void
set_note (TsTensorView *self, const char *note)
{
  gtk_widget_set_visible (self->note_box, note != NULL && !self->compact);
  if (note == NULL)
    return;
  gtk_label_set_text (self->note, note);
  if (gtk_menu_button_get_menu_model (self->read_as_button) == NULL)
    gtk_menu_button_set_menu_model (self->read_as_button, G_MENU_MODEL (self->dtype_menu));
}

void
ts_tensor_view_show (TsTensorView *self, TsArray *array, TsLabels *labels, const char *title,
                     const char *note)
{
  g_autofree char *old_title = g_steal_pointer (&self->title);
  g_autofree char *state = g_steal_pointer (&self->next_state);
  TsSpot cursor = self->next_cursor;

  self->title = g_strdup (title != NULL ? title : "");
  self->model->title = g_intern_string (self->title);
  self->next_cursor.is_set = false;
  set_title (self, self->title);
  set_note (self, note);
  gtk_widget_set_visible (GTK_WIDGET (self->read_as_button),
                          array != NULL && array->data != NULL && !self->is_raw);
  ts_view_model_set_array (self->model, array, labels, g_strcmp0 (old_title, self->title) == 0);
  if (array == NULL) {
    ts_tensor_view_show_status (self, "", NULL);
    return;
  }
  if (gtk_stack_get_visible_child (self->stack) != GTK_WIDGET (self->canvas))
    ts_tensor_view_arrange (self);
  if (state != NULL)
    ts_view_state_restore (self->model, state);
  if (cursor.is_set)
    ts_view_model_reveal (self->model, cursor.index);
}
