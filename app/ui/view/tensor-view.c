#include "jobs/later.h"
#include "ui/common/actions.h"
#include "ui/common/gtk-workarounds.h"
#include "ui/view/canvas-input.h"
#include "ui/view/tensor-view-private.h"
#include "ui/view/view-actions.h"

#include <glib/gi18n.h>

#define PANEL_FROM_WIDTH 840

G_DEFINE_FINAL_TYPE (TsTensorView, ts_tensor_view, GTK_TYPE_WIDGET)

enum { PROP_COMPACT = 1 };
enum { SIGNAL_KEEP_REGION, SIGNAL_MESSAGE, SIGNAL_POINT_CHOSEN, N_SIGNALS };
static guint signals[N_SIGNALS];

GtkWidget *
ts_tensor_view_new (void)
{
  return g_object_new (TS_TYPE_TENSOR_VIEW, NULL);
}

static void
on_options_shown (GtkMenuButton *button, gpointer data)
{
  TsTensorView *self = data;

  ts_tensor_view_fill_slots (self, self->popover_bar_slot, self->popover_panel_slot);
  gtk_widget_set_visible (GTK_WIDGET (self->popover_panel_slot),
                          ts_view_model_has_numbers (self->model));
}

static void
on_message (TsTensorView *self, const char *text)
{
  g_signal_emit (self, signals[SIGNAL_MESSAGE], 0, text);
}

static void
on_panel_page (TsTensorView *self)
{
  if (!self->is_arranging && self->attributes != NULL)
    self->wants_attributes =
        gtk_stack_get_visible_child (self->panel_pages) == GTK_WIDGET (self->attributes);
}

static void
on_failed (TsTensorView *self, const char *cause)
{
  g_autofree char *title = g_strdup (self->title);

  ts_tensor_view_set_message (self, title, cause);
}

TsArray *
ts_tensor_view_get_array (TsTensorView *self)
{
  return self->model->array;
}

void
ts_tensor_view_set_entries (TsTensorView *self, GListModel *entries)
{
  ts_view_model_set_entries (self->model, entries);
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
ts_tensor_view_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                        int *natural, int *minimum_baseline, int *natural_baseline)
{
  gtk_widget_measure (TS_TENSOR_VIEW (widget)->root, orientation, for_size, minimum, natural, NULL,
                      NULL);
}

static bool
has_room_for_panel (TsTensorView *self)
{
  return gtk_widget_get_width (GTK_WIDGET (self)) >= PANEL_FROM_WIDTH;
}

static void
fit_panel (gpointer data)
{
  TsTensorView *self = data;

  if (self->chose_panel || self->model == NULL)
    return;
  self->wants_panel = has_room_for_panel (self);
  ts_set_action_state (self->actions, "panel", g_variant_new_boolean (self->wants_panel));
  ts_tensor_view_arrange (self);
}

/* The panel is filled after the first frame, which it would hold up. */
static void
fill_panel (gpointer self)
{
  TS_TENSOR_VIEW (self)->has_drawn = true;
  ts_tensor_view_arrange (self);
}

static void
ts_tensor_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  TsTensorView *self = TS_TENSOR_VIEW (widget);

  gtk_widget_allocate (self->root, width, height, baseline, NULL);
  if (self->context_menu != NULL)
    gtk_popover_present (GTK_POPOVER (self->context_menu));
  if (!self->chose_panel && !self->compact && self->wants_panel != has_room_for_panel (self))
    ts_call_later (self, fit_panel, 0);
  if (!self->has_drawn)
    ts_call_later (self, fill_panel, 0);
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
    ts_view_model_set_array (self->model, NULL, NULL, false);
    ts_tensor_view_remove_commands (self);
    self->is_arranging = true;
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
  signals[SIGNAL_POINT_CHOSEN] = g_signal_new ("point-chosen", type, G_SIGNAL_RUN_LAST, 0, NULL,
                                               NULL, NULL, G_TYPE_NONE, 1, G_TYPE_INT64);

  g_type_ensure (TS_TYPE_ATTRIBUTE_LIST);
  g_type_ensure (TS_TYPE_PROFILE);
  g_type_ensure (TS_TYPE_READOUT);
  g_type_ensure (TS_TYPE_SLIDERS);
  g_type_ensure (TS_TYPE_TABLE_VIEW);
  g_type_ensure (TS_TYPE_VIEW_CANVAS);
  gtk_widget_class_set_css_name (widget_class, "tensorview");
  widget_class->measure = ts_tensor_view_measure;
  widget_class->size_allocate = ts_tensor_view_size_allocate;
  gtk_widget_class_set_template_from_resource (widget_class, TS_VIEW_RESOURCES "tensor-view.ui");
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, root);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, toolbar);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, tools);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, header_tools);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, panel);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, panel_pages);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, panel_switcher);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, values_page);
  gtk_widget_class_bind_template_child (widget_class, TsTensorView, attributes);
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
  gtk_widget_class_bind_template_callback (widget_class, on_message);
  gtk_widget_class_bind_template_callback (widget_class, on_panel_page);
  gtk_widget_class_bind_template_callback (widget_class, on_context_click);
}

static void
ts_tensor_view_init (TsTensorView *self)
{
  ts_view_style_ensure ();
  self->model = ts_view_model_new ();
  self->actions = g_simple_action_group_new ();
  self->wants_panel = true;
  self->chosen_point = -1;
  gtk_widget_init_template (GTK_WIDGET (self));

  g_menu_append (self->dtype_menu, _ ("As Stored"), "view.read-as::stored");
  for (TsDType dtype = 0; dtype < TS_N_DTYPES; dtype++) {
    g_autofree char *action = g_strconcat ("view.read-as::", ts_dtype_get_name (dtype), NULL);
    g_autoptr (GString) label = g_string_new (ts_dtype_get_name (dtype));

    g_string_replace (label, "_", "__", 0);
    g_menu_append (self->dtype_menu, label->str, action);
  }

  ts_view_model_follow (self->model, G_CALLBACK (ts_tensor_view_follow_model), self);
  g_signal_connect_swapped (self->model, "failed", G_CALLBACK (on_failed), self);
  g_signal_connect_swapped (self->model, "message", G_CALLBACK (on_message), self);
  ts_view_canvas_set_model (self->canvas, self->model);
  ts_view_canvas_add_input (self->canvas);
  ts_table_view_set_model (self->table, self->model);
  ts_profile_set_model (self->profile, self->model);
  ts_sliders_set_model (self->sliders, self->model);
  ts_readout_set_model (self->readout, self->model);
  ts_view_actions_add (self->actions, self->model);
  ts_tensor_view_add_commands (self);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "view", G_ACTION_GROUP (self->actions));
  ts_set_late_menu (self->menu_button, self->menu);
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
