#include "ui/view/inspector.h"

#include "ui/view/layer-controls.h"
#include "ui/view/range-histogram.h"
#include "ui/view/statistics-list.h"

#include <math.h>

struct _TsInspector {
  GtkBox parent_instance;

  TsViewModel *model;
  TsStatisticsList *statistics;
  TsRangeHistogram *histogram;
  GtkDropDown *range, *scale, *colormap, *shrink;
  GtkEditable *low, *high;
  GtkAdjustment *percentile;
  GtkWidget *range_box, *percentile_spin, *colormap_box, *layers;
  bool is_updating;
};

G_DEFINE_FINAL_TYPE (TsInspector, ts_inspector, GTK_TYPE_BOX)

bool
ts_parse_typed_number (const char *text, double *value)
{
  g_autoptr (GString) plain = g_string_new (text);
  char *end;

  g_string_replace (plain, "−", "-", 0);
  g_string_replace (plain, ",", ".", 0);
  *value = g_ascii_strtod (g_strstrip (plain->str), &end);
  return end != plain->str && *end == '\0' && isfinite (*value);
}

static void
on_choice (TsInspector *self, GParamSpec *pspec, GtkDropDown *list)
{
  const char *action = list == self->range    ? "view.range"
                       : list == self->scale  ? "view.scale"
                       : list == self->shrink ? "view.shrink"
                                              : "view.colormap";
  const char *const *names = list == self->range    ? ts_range_names
                             : list == self->scale  ? ts_scaling_names
                             : list == self->shrink ? ts_shrink_names
                                                    : ts_colormap_names;

  if (!self->is_updating && self->model != NULL
      && gtk_drop_down_get_selected (list) != GTK_INVALID_LIST_POSITION)
    gtk_widget_activate_action (GTK_WIDGET (self), action, "s",
                                names[gtk_drop_down_get_selected (list)]);
}

static void
on_percentile (TsInspector *self)
{
  if (!self->is_updating && self->model != NULL)
    gtk_widget_activate_action (GTK_WIDGET (self), "view.set-percentile", "d",
                                gtk_adjustment_get_value (self->percentile));
}

/* Enough digits to tell the two ends apart. */
static char *
print_end (const TsValueScale *scale, bool high, char *text)
{
  double ratio = MAX (fabs (scale->low), fabs (scale->high)) / (scale->high - scale->low);

  return ts_print_number (text, high ? scale->high : scale->low,
                          4 + (int) CLAMP (log10 (ratio), 0, 13));
}

static void
on_range_typed (TsInspector *self)
{
  if (self->model == NULL || !self->model->slice.is_set)
    return;

  const TsValueScale *scale = &self->model->colouring.scale;
  GtkEditable *entries[] = { self->low, self->high };
  double range[2] = { scale->low, scale->high };
  bool edited[2], valid[2];
  char shown[TS_NUMBER_TEXT_SIZE];

  for (int end = 0; end < 2; end++) {
    const char *text = gtk_editable_get_text (entries[end]);

    edited[end] = g_object_get_data (G_OBJECT (entries[end]), "edited") != NULL
                  && strcmp (text, print_end (scale, end, shown)) != 0;
    valid[end] = !edited[end] || ts_parse_typed_number (text, &range[end]);
  }
  for (int end = 0; end < 2; end++) {
    bool wrong = edited[end] && (!valid[end] || (valid[!end] && range[0] >= range[1]));

    (wrong ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (GTK_WIDGET (entries[end]),
                                                                      "error");
  }
  if (!valid[0] || !valid[1] || range[0] >= range[1])
    return;
  for (int end = 0; end < 2; end++)
    g_object_set_data (G_OBJECT (entries[end]), "edited", NULL);
  if (edited[0] || edited[1])
    gtk_widget_activate_action (GTK_WIDGET (self), "view.set-range", "(dd)", range[0], range[1]);
}

static void
on_range_edited (TsInspector *self, GtkEditable *entry)
{
  if (!self->is_updating)
    g_object_set_data (G_OBJECT (entry), "edited", entry);
}

/* What the user is typing stays. */
static void
show_end (TsInspector *self, GtkEditable *entry, bool high)
{
  bool focused = gtk_widget_get_state_flags (GTK_WIDGET (entry)) & GTK_STATE_FLAG_FOCUS_WITHIN;
  char text[TS_NUMBER_TEXT_SIZE];

  if (focused && g_object_get_data (G_OBJECT (entry), "edited") != NULL)
    return;
  g_object_set_data (G_OBJECT (entry), "edited", NULL);
  gtk_widget_remove_css_class (GTK_WIDGET (entry), "error");
  if (strcmp (gtk_editable_get_text (entry), print_end (&self->model->colouring.scale, high, text))
      != 0)
    gtk_editable_set_text (entry, text);
}

static void
on_model_changed (TsInspector *self, TsChange changes)
{
  const TsViewSpec *spec = &self->model->spec;

  if ((changes & (TS_CHANGE_SPEC | TS_CHANGE_FIGURES)) == 0)
    return;
  self->is_updating = true;
  gtk_drop_down_set_selected (self->range, spec->range);
  gtk_drop_down_set_selected (self->scale, spec->scaling);
  gtk_drop_down_set_selected (self->colormap, spec->colormap);
  gtk_drop_down_set_selected (self->shrink, spec->shrink);
  gtk_adjustment_set_value (self->percentile, spec->percentile);
  if (self->model->slice.is_set) {
    show_end (self, self->low, false);
    show_end (self, self->high, true);
  }

  /* Channels have their own ranges, and points have one only if their colours are measures. */
  const TsScene *scene = self->model->scene;
  const TsPoints *points = spec->kind->is_cloud && scene != NULL ? scene->points : NULL;
  bool is_composed = ts_view_spec_is_composed (spec);
  bool has_range =
      !is_composed && (!spec->kind->is_cloud || (points != NULL && ts_points_have_range (points)));
  bool has_density =
      points != NULL && points->values[TS_POINT_COLOUR] == NULL && ts_points_have_key (points);

  gtk_widget_set_visible (self->range_box, (spec->kind->options & TS_OPTION_RANGE) != 0
                                               && (has_range || is_composed || has_density));
  gtk_widget_set_visible (GTK_WIDGET (self->histogram),
                          has_range && !spec->kind->is_histogram && !spec->kind->is_cloud);
  gtk_widget_set_visible (gtk_widget_get_parent (GTK_WIDGET (self->low)), has_range);
  gtk_widget_set_visible (GTK_WIDGET (self->range), has_range);
  gtk_widget_set_visible (GTK_WIDGET (self->scale), has_range || is_composed);

  /* The layers' controls are made when there first is one. */
  if (self->layers == NULL && scene != NULL && (is_composed || scene->overlay != NULL))
    gtk_box_prepend (GTK_BOX (self), self->layers = ts_layer_controls_new (self->model));
  gtk_widget_set_visible (self->percentile_spin, has_range && spec->range == TS_RANGE_PERCENTILE);
  gtk_widget_set_visible (self->colormap_box, ts_view_kind_has_colours (spec->kind)
                                                  && spec->axes[TS_ROLE_CHANNELS] < 0);
  gtk_widget_set_visible (GTK_WIDGET (self->shrink), (spec->kind->options & TS_OPTION_SHRINK) != 0);
  self->is_updating = false;
}

static void
draw_swatch (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer item)
{
  guint position = gtk_list_item_get_position (item);

  if (position > TS_COLORMAP_AUTO && position < TS_N_COLORMAPS)
    ts_draw_colour_strip (cr, &(TsColouring){ .colormap = position }, NULL,
                          &(cairo_rectangle_t){ 0, 0, width, height }, false);
}

/* A row is bound again when the pointer selects it, and must keep the widgets under that. */
static void
set_up_colormap (GtkSignalListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12);
  GtkWidget *swatch = g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", 72, "content-height",
                                    12, "valign", GTK_ALIGN_CENTER, NULL);

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (swatch), draw_swatch, item, NULL);
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "hexpand", TRUE, "xalign", 0.0, NULL));
  gtk_box_append (GTK_BOX (box), swatch);
  gtk_list_item_set_child (item, box);
}

static void
bind_colormap (GtkSignalListItemFactory *factory, GtkListItem *item)
{
  GtkWidget *box = gtk_list_item_get_child (item);

  gtk_label_set_text (GTK_LABEL (gtk_widget_get_first_child (box)),
                      gtk_string_object_get_string (gtk_list_item_get_item (item)));
  gtk_widget_queue_draw (gtk_widget_get_last_child (box));
}

GtkWidget *
ts_inspector_new (TsViewModel *model)
{
  TsInspector *self = g_object_new (TS_TYPE_INSPECTOR, NULL);

  self->model = g_object_ref (model);
  ts_statistics_list_set_model (self->statistics, model);
  ts_range_histogram_set_model (self->histogram, model);
  ts_view_model_follow (model, G_CALLBACK (on_model_changed), self);
  on_model_changed (self, TS_CHANGE_ALL);
  return GTK_WIDGET (self);
}

static void
ts_inspector_dispose (GObject *object)
{
  g_clear_object (&TS_INSPECTOR (object)->model);
  G_OBJECT_CLASS (ts_inspector_parent_class)->dispose (object);
}

static void
ts_inspector_class_init (TsInspectorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ts_inspector_dispose;
  g_type_ensure (TS_TYPE_RANGE_HISTOGRAM);
  g_type_ensure (TS_TYPE_STATISTICS_LIST);
  gtk_widget_class_set_template_from_resource (widget_class, TS_VIEW_RESOURCES "inspector.ui");
  gtk_widget_class_bind_template_child (widget_class, TsInspector, statistics);
  gtk_widget_class_bind_template_child (widget_class, TsInspector, histogram);
  gtk_widget_class_bind_template_child (widget_class, TsInspector, range);
  gtk_widget_class_bind_template_child (widget_class, TsInspector, scale);
  gtk_widget_class_bind_template_child (widget_class, TsInspector, colormap);
  gtk_widget_class_bind_template_child (widget_class, TsInspector, shrink);
  gtk_widget_class_bind_template_child (widget_class, TsInspector, low);
  gtk_widget_class_bind_template_child (widget_class, TsInspector, high);
  gtk_widget_class_bind_template_child (widget_class, TsInspector, percentile);
  gtk_widget_class_bind_template_child (widget_class, TsInspector, range_box);
  gtk_widget_class_bind_template_child (widget_class, TsInspector, percentile_spin);
  gtk_widget_class_bind_template_child (widget_class, TsInspector, colormap_box);
  gtk_widget_class_bind_template_callback (widget_class, on_choice);
  gtk_widget_class_bind_template_callback (widget_class, on_percentile);
  gtk_widget_class_bind_template_callback (widget_class, on_range_typed);
  gtk_widget_class_bind_template_callback (widget_class, on_range_edited);
  gtk_widget_class_bind_template_callback (widget_class, set_up_colormap);
  gtk_widget_class_bind_template_callback (widget_class, bind_colormap);
}

static void
ts_inspector_init (TsInspector *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
