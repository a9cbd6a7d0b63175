#include "ui/view/inspector.h"
#include "ui/view/tensor-view-private.h"
#include "ui/view/view-actions.h"
#include "ui/view/view-state.h"

#include <glib/gi18n.h>

G_DEFINE_FINAL_TYPE (TsTensorView, ts_tensor_view, GTK_TYPE_WIDGET)

enum { PROP_COMPACT = 1 };
enum { SIGNAL_KEEP_REGION, SIGNAL_MESSAGE, N_SIGNALS };
static guint signals[N_SIGNALS];

GtkWidget *
ts_tensor_view_new (void)
{
  return g_object_new (TS_TYPE_TENSOR_VIEW, NULL);
}

char *
ts_describe_shape (TsInts shape)
{
  GString *text = g_string_new (shape.n == 0 ? _ ("scalar") : NULL);

  for (int axis = 0; axis < shape.n; axis++)
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT, axis > 0 ? " × " : "", shape.v[axis]);
  return g_string_free (text, FALSE);
}

/* The controls are many, and a compact view seldom shows them, so they are made when needed. */
static void
fill_slots (TsTensorView *self, AdwBin *bar_slot, AdwBin *panel_slot)
{
  if (adw_bin_get_child (bar_slot) == NULL) {
    TsViewBar *bar = g_object_new (TS_TYPE_VIEW_BAR, NULL);

    ts_view_bar_set_model (bar, self->model);
    adw_bin_set_child (bar_slot, GTK_WIDGET (bar));
  }
  if (panel_slot != NULL && adw_bin_get_child (panel_slot) == NULL)
    adw_bin_set_child (panel_slot, ts_inspector_new (self->model));
}

static void
on_options_shown (GtkMenuButton *button, gpointer data)
{
  TsTensorView *self = data;

  fill_slots (self, self->popover_bar_slot, self->popover_panel_slot);
  gtk_widget_set_visible (GTK_WIDGET (self->popover_panel_slot),
                          ts_view_model_has_numbers (self->model));
}

static void
on_menu_shown (GtkMenuButton *button, gpointer self)
{
  if (gtk_menu_button_get_menu_model (button) == NULL)
    gtk_menu_button_set_menu_model (button, TS_TENSOR_VIEW (self)->menu);
}

void
ts_tensor_view_arrange (TsTensorView *self)
{
  TsViewModel *model = self->model;
  int64_t count = model->array != NULL ? ts_array_get_numel (model->array) : 0;
  bool full = !self->compact && count > 0, is_table = model->spec.kind == TS_VIEW_TABLE;
  bool many_numbers = ts_view_model_has_numbers (model) && count > 1;

  if (full)
    fill_slots (self, self->bar_slot, many_numbers && self->wants_panel ? self->panel_slot : NULL);
  gtk_widget_set_visible (self->toolbar, full && count > 1);
  gtk_widget_set_visible (self->tools, full);
  gtk_widget_set_visible (GTK_WIDGET (self->type_label), !self->compact || !self->is_linked);
  gtk_widget_set_hexpand (GTK_WIDGET (self->title_label), self->compact && self->is_linked);
  gtk_widget_set_visible (self->zoom_box, !is_table && model->spec.kind != TS_VIEW_HISTOGRAM);
  gtk_widget_set_visible (self->header_tools, full);
  gtk_widget_set_visible (self->options_button, self->compact && count > 1);
  gtk_widget_set_visible (self->panel, full && many_numbers && self->wants_panel);
  gtk_widget_set_visible (self->footer, count > 1);
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (self->sliders)), !self->is_linked);
  if (count > 0)
    gtk_stack_set_visible_child (self->stack,
                                 is_table ? GTK_WIDGET (self->table) : GTK_WIDGET (self->canvas));
}

static void
show_status (TsTensorView *self, const char *heading, const char *text)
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
      model->array != NULL ? ts_describe_shape (ts_array_get_shape (model->array)) : NULL;
  g_autofree char *text =
      model->array == NULL ? g_strdup ("")
      : model->read_as != TS_DTYPE_AUTO
          ? g_strdup_printf (_ ("%s read as %s · %s"), ts_array_get_type_name (model->stored),
                             ts_array_get_type_name (model->array), shape)
          : g_strdup_printf ("%s · %s", ts_array_get_type_name (model->array), shape);

  if (strcmp (text, gtk_label_get_text (self->type_label)) != 0)
    gtk_label_set_text (self->type_label, text);
  if (model->array != NULL && ts_array_get_numel (model->array) == 0)
    show_status (self, _ ("Empty Tensor"), _ ("One of its axes has no elements"));
}

static void
on_model_changed (TsTensorView *self, TsChange changes)
{
  if (changes & TS_CHANGE_DATA)
    show_type (self);
  if (changes & TS_CHANGE_LAYOUT)
    ts_tensor_view_arrange (self);
}

static void
on_message (TsTensorView *self, const char *text)
{
  g_signal_emit (self, signals[SIGNAL_MESSAGE], 0, text);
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
ts_tensor_view_show (TsTensorView *self, TsArray *array, const char *title, const char *note)
{
  g_autofree char *old_title = g_steal_pointer (&self->title);
  g_autofree char *state = g_steal_pointer (&self->next_state);
  TsSpot cursor = self->next_cursor;

  self->title = g_strdup (title != NULL ? title : "");
  self->next_cursor.is_set = false;
  set_title (self, self->title);
  set_note (self, note);
  ts_view_model_set_array (self->model, array, g_strcmp0 (old_title, self->title) == 0);
  if (array == NULL) {
    show_status (self, "", NULL);
    return;
  }
  if (gtk_stack_get_visible_child (self->stack) != GTK_WIDGET (self->canvas))
    ts_tensor_view_arrange (self);
  if (state != NULL)
    ts_view_state_restore (self->model, state);
  if (cursor.is_set)
    ts_view_model_reveal (self->model, cursor.index);
}

void
ts_tensor_view_prepare (TsTensorView *self, const char *title)
{
  ts_tensor_view_stop_loading (self);
  if (g_strcmp0 (title != NULL ? title : "", self->title) == 0)
    return;
  g_clear_pointer (&self->next_state, g_free);
  self->next_cursor.is_set = false;
}

void
ts_tensor_view_set_array (TsTensorView *self, TsArray *array, const char *title)
{
  ts_tensor_view_prepare (self, title);
  ts_tensor_view_show (self, array, title, NULL);
}

void
ts_tensor_view_set_message (TsTensorView *self, const char *title, const char *text)
{
  /* A file that is broken for a moment comes back to the same place. */
  g_autofree char *state =
      g_strcmp0 (title, self->title) == 0 ? ts_tensor_view_dup_state (self) : NULL;

  ts_tensor_view_set_array (self, NULL, title);
  self->next_state = g_steal_pointer (&state);
  show_status (self, "", text);
}

TsArray *
ts_tensor_view_get_array (TsTensorView *self)
{
  return self->model->array;
}

void
ts_tensor_view_set_compact (TsTensorView *self, gboolean compact)
{
  if (self->compact == (bool) compact)
    return;
  self->compact = compact;
  self->model->no_profile = compact;
  (compact ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (GTK_WIDGET (self), "compact");
  ts_view_canvas_set_style (self->canvas, compact ? TS_FRAME_COMPACT : TS_FRAME_FULL);
  ts_sliders_set_compact (self->sliders, compact);
  ts_readout_set_compact (self->readout, compact);
  ts_tensor_view_arrange (self);
  ts_view_model_emit (self->model, TS_CHANGE_SELECTION);
  g_object_notify (G_OBJECT (self), "compact");
}

char *
ts_tensor_view_dup_state (TsTensorView *self)
{
  if (self->next_state != NULL)
    return g_strdup (self->next_state);
  return self->model->array != NULL ? ts_view_state_save (self->model) : NULL;
}

void
ts_tensor_view_restore_state (TsTensorView *self, const char *json)
{
  g_clear_pointer (&self->next_state, g_free);
  if (ts_worker_is_busy (&self->loader) || self->model->array == NULL)
    self->next_state = g_strdup (json);
  else if (json != NULL)
    ts_view_state_restore (self->model, json);
}

void
ts_tensor_view_reveal (TsTensorView *self, TsInts index)
{
  TsSpot spot = { true };

  for (int axis = 0; axis < MIN (index.n, TS_MAX_RANK); axis++)
    spot.index[axis] = index.v[axis];
  if (ts_worker_is_busy (&self->loader))
    self->next_cursor = spot;
  else
    ts_view_model_reveal (self->model, spot.index);
}

GActionGroup *
ts_tensor_view_get_actions (TsTensorView *self)
{
  return G_ACTION_GROUP (self->actions);
}

static void
on_go (TsTensorView *self)
{
  g_autoptr (GError) error = NULL;
  int64_t index[TS_MAX_RANK];

  if (self->model->array == NULL)
    return;
  if (ts_parse_index (gtk_editable_get_text (self->go_entry), self->model->array, index, &error)) {
    gtk_popover_popdown (self->go_popover);
    ts_tensor_view_focus_values (self);
    ts_view_model_reveal (self->model, index);
  } else {
    gtk_label_set_text (self->go_error, error->message);
  }
  gtk_widget_set_visible (GTK_WIDGET (self->go_error), error != NULL);
}

static void
on_context_click (TsTensorView *self, int n_presses, double x, double y)
{
  graphene_point_t point;

  if (self->model->array == NULL
      || !gtk_widget_compute_point (GTK_WIDGET (self->stack), GTK_WIDGET (self),
                                    &GRAPHENE_POINT_INIT (x, y), &point))
    return;
  if (self->context_menu == NULL) {
    self->context_menu = gtk_popover_menu_new_from_model (self->menu);
    gtk_popover_set_has_arrow (GTK_POPOVER (self->context_menu), FALSE);
    gtk_widget_set_halign (self->context_menu, GTK_ALIGN_START);
    gtk_widget_set_parent (self->context_menu, GTK_WIDGET (self));
  }
  gtk_popover_set_pointing_to (GTK_POPOVER (self->context_menu),
                               &(GdkRectangle){ (int) point.x, (int) point.y, 1, 1 });
  gtk_popover_popup (GTK_POPOVER (self->context_menu));
}

void
ts_tensor_view_focus_values (TsTensorView *self)
{
  gtk_widget_grab_focus (gtk_stack_get_visible_child (self->stack));
}

static void
ts_tensor_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_boolean (value, TS_TENSOR_VIEW (object)->compact);
}

static void
ts_tensor_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  ts_tensor_view_set_compact (TS_TENSOR_VIEW (object), g_value_get_boolean (value));
}

static void
ts_tensor_view_dispose (GObject *object)
{
  TsTensorView *self = TS_TENSOR_VIEW (object);

  if (self->model != NULL) {
    ts_tensor_view_stop_loading (self);
    ts_tensor_view_remove_commands (self);
    ts_view_model_set_array (self->model, NULL, false);
    g_signal_handlers_disconnect_by_data (self->model, self);
  }
  g_clear_pointer (&self->context_menu, gtk_widget_unparent);
  gtk_widget_dispose_template (GTK_WIDGET (self), TS_TYPE_TENSOR_VIEW);
  g_clear_object (&self->actions);
  g_clear_object (&self->model);
  g_clear_pointer (&self->title, g_free);
  g_clear_pointer (&self->next_state, g_free);
  G_OBJECT_CLASS (ts_tensor_view_parent_class)->dispose (object);
}

static void
ts_tensor_view_class_init (TsTensorViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  GType type = TS_TYPE_TENSOR_VIEW;

  object_class->dispose = ts_tensor_view_dispose;
  object_class->get_property = ts_tensor_view_get_property;
  object_class->set_property = ts_tensor_view_set_property;

  g_object_class_install_property (
      object_class, PROP_COMPACT,
      g_param_spec_boolean ("compact", NULL, NULL, FALSE,
                            G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS));
  signals[SIGNAL_KEEP_REGION] = g_signal_new ("keep-region", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                              NULL, G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_STRING);
  signals[SIGNAL_MESSAGE] = g_signal_new ("message", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                          G_TYPE_NONE, 1, G_TYPE_STRING);

  g_type_ensure (TS_TYPE_PROFILE);
  g_type_ensure (TS_TYPE_READOUT);
  g_type_ensure (TS_TYPE_SLIDERS);
  g_type_ensure (TS_TYPE_TABLE_VIEW);
  g_type_ensure (TS_TYPE_VIEW_CANVAS);
  gtk_widget_class_set_css_name (widget_class, "tensorview");
  gtk_widget_class_set_layout_manager_type (widget_class, GTK_TYPE_BIN_LAYOUT);
  gtk_widget_class_set_template_from_resource (widget_class, TS_VIEW_RESOURCES "tensor-view.ui");
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, root);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, toolbar);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, tools);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, header_tools);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, panel);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, footer);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, options_button);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, zoom_box);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, note_box);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, title_label);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, type_label);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, note);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, read_as_button);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, stack);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, status);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, bar_slot);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, panel_slot);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, popover_bar_slot);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, popover_panel_slot);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, loading_bar);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, go_popover);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, dtype_menu);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, menu);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, menu_button);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, go_entry);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, go_error);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, canvas);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, table);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, profile);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, sliders);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, readout);
  gtk_widget_class_bind_template_callback (widget_class, on_go);
  gtk_widget_class_bind_template_callback (widget_class, on_context_click);
}

static void
ts_tensor_view_init (TsTensorView *self)
{
  ts_view_style_ensure ();
  self->model = ts_view_model_new ();
  self->actions = g_simple_action_group_new ();
  self->wants_panel = true;
  gtk_widget_init_template (GTK_WIDGET (self));

  g_menu_append (self->dtype_menu, _ ("As Stored"), "view.read-as::stored");
  for (TsDType dtype = 0; dtype < TS_N_DTYPES; dtype++) {
    g_autofree char *action = g_strconcat ("view.read-as::", ts_dtype_get_name (dtype), NULL);
    g_autoptr (GString) label = g_string_new (ts_dtype_get_name (dtype));

    g_string_replace (label, "_", "__", 0);
    g_menu_append (self->dtype_menu, label->str, action);
  }

  ts_view_model_follow (self->model, G_CALLBACK (on_model_changed), self);
  g_signal_connect_swapped (self->model, "message", G_CALLBACK (on_message), self);
  ts_view_canvas_set_model (self->canvas, self->model);
  ts_table_view_set_model (self->table, self->model);
  ts_profile_set_model (self->profile, self->model);
  ts_sliders_set_model (self->sliders, self->model);
  ts_readout_set_model (self->readout, self->model);
  ts_view_actions_add (self->actions, self->model);
  ts_tensor_view_add_commands (self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "view", G_ACTION_GROUP (self->actions));
  gtk_menu_button_set_create_popup_func (self->menu_button, on_menu_shown, self, NULL);
  gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (self->options_button), on_options_shown,
                                         self, NULL);
  ts_tensor_view_arrange (self);
}

void
ts_view_style_ensure (void)
{
  static GtkCssProvider *provider;

  if (provider != NULL)
    return;
  provider = gtk_css_provider_new ();
  gtk_css_provider_load_from_resource (provider, TS_VIEW_RESOURCES "view.css");
  gtk_style_context_add_provider_for_display (gdk_display_get_default (),
                                              GTK_STYLE_PROVIDER (provider),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}
