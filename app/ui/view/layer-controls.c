#include "ui/view/layer-controls.h"

#include "ui/view/setting-controls.h"

#include <glib/gi18n.h>

typedef struct {
  GtkDropDown *colour;
  GtkEntry *range;
} Channel;

struct _TsLayerControls {
  GtkBox parent_instance;

  TsViewModel *model;
  GtkWidget *overlay_box, *overlay_as, *colormap, *range;
  GtkLabel *overlay_name;
  GtkAdjustment *opacity;
  GtkGrid *channel_grid;
  Channel channels[TS_MAX_CHANNELS];
  int n_channels;
  bool is_updating;
};

G_DEFINE_FINAL_TYPE (TsLayerControls, ts_layer_controls, GTK_TYPE_BOX)

static void
on_opacity (TsLayerControls *self)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (!self->is_updating && self->model != NULL)
    ts_view_model_set_setting (
        self->model, TS_SET_OPACITY,
        g_ascii_formatd (text, sizeof text, "%.2f", gtk_adjustment_get_value (self->opacity)),
        NULL);
}

static void
on_colour (TsLayerControls *self, GParamSpec *pspec, GtkDropDown *list)
{
  guint selected = gtk_drop_down_get_selected (list);

  for (int i = 0;
       !self->is_updating && selected != GTK_INVALID_LIST_POSITION && i < self->n_channels; i++)
    if (self->channels[i].colour == list)
      ts_view_model_set_item (self->model, TS_SET_CHANNEL_COLOURS, i,
                              ts_channel_colour_names[selected]);
}

static void
add_channel (TsLayerControls *self, int i)
{
  const char *const colours[] = { _ ("Red"),     _ ("Green"),  _ ("Blue"),   _ ("Grey"), _ ("Cyan"),
                                  _ ("Magenta"), _ ("Yellow"), _ ("Orange"), _ ("Off"),  NULL };
  g_autofree char *number = g_strdup_printf ("%d", i);
  g_autofree char *colour_name = g_strdup_printf (_ ("Colour of Channel %d"), i);
  g_autofree char *range_name = g_strdup_printf (_ ("Range of Channel %d, as LOW:HIGH"), i);
  GtkWidget *label = gtk_label_new (number), *colour = gtk_drop_down_new_from_strings (colours);
  GtkWidget *range = g_object_new (GTK_TYPE_ENTRY, "width-chars", 6, "max-width-chars", 6,
                                   "hexpand", TRUE, "tooltip-text", range_name, NULL);

  gtk_widget_add_css_class (label, "dim-label");
  gtk_accessible_update_property (GTK_ACCESSIBLE (colour), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  colour_name, -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (range), GTK_ACCESSIBLE_PROPERTY_LABEL, range_name,
                                  -1);
  gtk_grid_attach (self->channel_grid, label, 0, i + 1, 1, 1);
  gtk_grid_attach (self->channel_grid, colour, 1, i + 1, 1, 1);
  gtk_grid_attach (self->channel_grid, range, 2, i + 1, 1, 1);
  ts_bind_setting_to_entry (self->model, TS_SET_CHANNEL_RANGES, i, range);
  g_signal_connect_swapped (colour, "notify::selected", G_CALLBACK (on_colour), self);
  self->channels[i] = (Channel){ GTK_DROP_DOWN (colour), GTK_ENTRY (range) };
}

/* An empty entry shows the range that is in use. */
static void
suggest_range (GtkEntry *entry, const TsValueScale *scale)
{
  char low[TS_NUMBER_TEXT_SIZE], high[TS_NUMBER_TEXT_SIZE];
  g_autofree char *text = g_strjoin (":", ts_print_number (low, scale->low, 3),
                                     ts_print_number (high, scale->high, 3), NULL);

  if (g_strcmp0 (text, gtk_entry_get_placeholder_text (entry)) != 0)
    gtk_entry_set_placeholder_text (entry, text);
}

static void
show_channels (TsLayerControls *self, int count)
{
  const TsViewModel *model = self->model;

  for (; self->n_channels > count; self->n_channels--)
    gtk_grid_remove_row (self->channel_grid, self->n_channels);
  for (; self->n_channels < count; self->n_channels++)
    add_channel (self, self->n_channels);
  gtk_widget_set_visible (GTK_WIDGET (self->channel_grid), count > 0);
  for (int i = 0; i < count; i++) {
    g_autofree char *name = NULL;

    ts_choose_channel_colour (model->spec.settings[TS_SET_CHANNEL_COLOURS], i, count, &name);
    for (guint at = 0; ts_channel_colour_names[at] != NULL; at++)
      if (g_str_equal (name, ts_channel_colour_names[at]))
        gtk_drop_down_set_selected (self->channels[i].colour, at);
    if (model->slice.is_set && i < model->colouring.n_channels)
      suggest_range (self->channels[i].range, &model->colouring.channels[i].scale);
  }
}

static void
on_model_changed (TsLayerControls *self, TsChange changes)
{
  const TsViewModel *model = self->model;

  if ((changes & (TS_CHANGE_SPEC | TS_CHANGE_FIGURES)) == 0 || model->scene == NULL)
    return;

  const TsOverlay *overlay =
      model->spec.kind->options & TS_OPTION_SHRINK ? model->scene->overlay : NULL;
  self->is_updating = true;
  show_channels (self, ts_view_spec_is_composed (&model->spec) ? model->plane.n_channels : 0);
  gtk_widget_set_visible (self->overlay_box, overlay != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self), overlay != NULL || self->n_channels > 0);
  if (overlay != NULL) {
    gtk_label_set_text (self->overlay_name, overlay->name ?: "");
    gtk_adjustment_set_value (self->opacity, ts_get_overlay_opacity (model->spec.settings));
    gtk_widget_set_visible (gtk_widget_get_parent (self->range), !overlay->has_labels);
  }
  if (overlay != NULL && !overlay->has_labels) {
    TsColouring laid = ts_plane_colour_overlay (&model->plane);

    suggest_range (GTK_ENTRY (self->range), &laid.scale);
  }
  self->is_updating = false;
}

GtkWidget *
ts_layer_controls_new (TsViewModel *model)
{
  static const char *const kinds[] = { "", "labels", "field", NULL };
  static const char *const colormaps[] = { "",     "viridis", "magma",    "plasma", "cividis",
                                           "gray", "gray_r",  "coolwarm", NULL };
  TsLayerControls *self = g_object_new (TS_TYPE_LAYER_CONTROLS, NULL);

  self->model = g_object_ref (model);
  ts_bind_setting_to_list (model, TS_SET_OVERLAY_AS, kinds, self->overlay_as);
  ts_bind_setting_to_list (model, TS_SET_OVERLAY_COLORMAP, colormaps, self->colormap);
  ts_bind_setting_to_entry (model, TS_SET_OVERLAY_RANGE, -1, self->range);
  ts_view_model_follow (model, G_CALLBACK (on_model_changed), self);
  on_model_changed (self, TS_CHANGE_ALL);
  return GTK_WIDGET (self);
}

static void
ts_layer_controls_dispose (GObject *object)
{
  TsLayerControls *self = TS_LAYER_CONTROLS (object);

  self->is_updating = true;
  g_clear_object (&self->model);
  G_OBJECT_CLASS (ts_layer_controls_parent_class)->dispose (object);
}

static void
ts_layer_controls_class_init (TsLayerControlsClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ts_layer_controls_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, TS_VIEW_RESOURCES "layer-controls.ui");
  gtk_widget_class_bind_template_child (widget_class, TsLayerControls, overlay_box);
  gtk_widget_class_bind_template_child (widget_class, TsLayerControls, overlay_name);
  gtk_widget_class_bind_template_child (widget_class, TsLayerControls, overlay_as);
  gtk_widget_class_bind_template_child (widget_class, TsLayerControls, colormap);
  gtk_widget_class_bind_template_child (widget_class, TsLayerControls, range);
  gtk_widget_class_bind_template_child (widget_class, TsLayerControls, opacity);
  gtk_widget_class_bind_template_child (widget_class, TsLayerControls, channel_grid);
  gtk_widget_class_bind_template_callback (widget_class, on_opacity);
}

static void
ts_layer_controls_init (TsLayerControls *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
