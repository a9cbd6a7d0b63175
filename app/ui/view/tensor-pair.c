#include "ui/view/tensor-pair.h"

#include "ui/view/tensor-view-private.h"

#include <glib/gi18n.h>

struct _TsTensorPair {
  GtkBox parent_instance;

  GtkWidget *panes, *sliders;
  TsTensorView *views[TS_PANE_ALL];
  bool is_linked, is_copying;
};

G_DEFINE_FINAL_TYPE (TsTensorPair, ts_tensor_pair, GTK_TYPE_BOX)

static void
copy_place (TsViewModel *to, TsViewModel *from, TsChange changes, bool with_colours)
{
  if (changes & TS_CHANGE_SPEC) {
    TsViewSpec spec = with_colours ? from->spec : to->spec;

    spec.kind = from->spec.kind;
    spec.part = from->spec.part;
    spec.upward = from->spec.upward;
    spec.as_stored = from->spec.as_stored;
    spec.sheet = from->spec.sheet;
    memcpy (spec.settings, from->spec.settings, sizeof spec.settings);
    memcpy (spec.axes, from->spec.axes, sizeof spec.axes);
    memcpy (spec.index, from->spec.index, sizeof spec.index);
    ts_view_model_set_spec (to, &spec);
  }
  if (changes & TS_CHANGE_VIEWPORT)
    ts_view_model_set_viewport (to, from->viewport);
  if (changes & TS_CHANGE_POINTER)
    ts_view_model_point_anywhere (to, &from->pointer);
  if (changes & TS_CHANGE_SELECTION) {
    to->profile_axis = from->profile_axis;
    ts_view_model_set_cursor (to, from->cursor.is_set ? from->cursor.index : NULL);
    ts_view_model_set_region (to, &from->region);
  }
}

static void
on_model_changed (TsTensorPair *self, TsChange changes, TsViewModel *model)
{
  if (!self->is_linked || self->is_copying || model->array == NULL)
    return;
  self->is_copying = true;
  for (int i = 0; i < TS_PANE_ALL; i++) {
    TsViewModel *other = self->views[i]->model;

    /* Reading one as another type can change its shape. */
    if (other != model && other->base != NULL
        && ts_ints_equal (ts_array_get_shape (other->base), ts_array_get_shape (model->base)))
      copy_place (other, model, changes, other == model->peer);
  }
  self->is_copying = false;
}

static void
link_views (TsTensorPair *self, bool linked)
{
  TsViewModel *a = self->views[TS_PANE_A]->model, *b = self->views[TS_PANE_B]->model;

  self->is_linked = linked;
  a->peer = linked ? b : NULL;
  b->peer = linked ? a : NULL;
  gtk_widget_set_visible (self->sliders, linked);
  for (int i = 0; i < TS_PANE_ALL; i++) {
    self->views[i]->is_linked = linked;
    ts_tensor_view_arrange (self->views[i]);
  }
}

void
ts_tensor_pair_set (TsTensorPair *self, TsArray *const arrays[2], TsLabels *const labels[2],
                    const char *const titles[2], const char *const excuses[2])
{
  g_autoptr (GError) error = NULL;
  bool both = arrays[0] != NULL && arrays[1] != NULL;
  g_autoptr (TsArray) difference =
      both ? ts_array_new_difference (arrays[0], arrays[1], &error) : NULL;
  bool is_new = false;

  self->is_linked = false;
  for (int i = 0; i < 2; i++) {
    g_autofree char *title = g_strdup_printf ("%c  %s", 'A' + i, titles[i]);

    is_new |= g_strcmp0 (title, self->views[i]->title) != 0;
    if (arrays[i] != NULL)
      ts_tensor_view_set_labelled (self->views[i], arrays[i], labels[i], title);
    else
      ts_tensor_view_set_message (self->views[i], title, excuses[i]);
  }

  TsTensorView *third = self->views[TS_PANE_DIFFERENCE];
  g_autofree char *excuse =
      error != NULL ? g_strdup_printf (_ ("There is no difference to show: %s"), error->message)
                    : NULL;
  const TsLabels *given = labels[0] ?: labels[1];
  g_autoptr (TsLabels) names =
      given != NULL && difference != NULL && ts_labels_fit (given, difference)
          ? ts_labels_copy (given, ts_array_get_shape (difference))
          : NULL;
  if (is_new)
    ts_tensor_view_set_array (third, NULL, NULL);
  if (difference != NULL)
    ts_tensor_view_set_labelled (third, difference, names, "A − B");
  else
    ts_tensor_view_set_message (third, "A − B",
                                excuse != NULL ? excuse : _ ("One side is missing"));

  /* The three are compared index by index, whichever way their coordinates run. */
  TsViewSpec spec = self->views[TS_PANE_A]->model->spec;
  spec.as_stored = true;
  ts_view_model_set_spec (self->views[TS_PANE_A]->model, &spec);
  link_views (
      self, both && ts_ints_equal (ts_array_get_shape (arrays[0]), ts_array_get_shape (arrays[1])));
  on_model_changed (self, TS_CHANGE_ALL, self->views[TS_PANE_A]->model);
}

/* The views that do not show stay laid out and up to date, so that a flip is instant. */
void
ts_tensor_pair_show (TsTensorPair *self, TsPane pane)
{
  bool had_focus = gtk_widget_get_focus_child (self->panes) != NULL;

  gtk_widget_set_layout_manager (
      self->panes, pane == TS_PANE_ALL
                       ? g_object_new (GTK_TYPE_BOX_LAYOUT, "homogeneous", TRUE, "spacing", 1, NULL)
                       : gtk_bin_layout_new ());
  for (TsPane i = 0; i < TS_PANE_ALL; i++) {
    GtkWidget *view = GTK_WIDGET (self->views[i]);
    bool shows = pane == TS_PANE_ALL || pane == i;

    ts_tensor_view_set_compact (self->views[i], pane == TS_PANE_ALL);
    gtk_widget_set_opacity (view, shows);
    gtk_widget_set_can_target (view, shows);
    gtk_widget_set_can_focus (view, shows);
  }
  if (had_focus)
    ts_tensor_view_focus_values (self->views[pane % TS_PANE_ALL]);
}

TsTensorView *
ts_tensor_pair_get_view (TsTensorPair *self, TsPane pane)
{
  return self->views[pane % TS_PANE_ALL];
}

static void
ts_tensor_pair_dispose (GObject *object)
{
  TsTensorPair *self = TS_TENSOR_PAIR (object);

  self->is_linked = false;
  for (int i = 0; i < TS_PANE_ALL; i++)
    if (self->views[i] != NULL)
      gtk_widget_unparent (GTK_WIDGET (g_steal_pointer (&self->views[i])));
  G_OBJECT_CLASS (ts_tensor_pair_parent_class)->dispose (object);
}

static void
ts_tensor_pair_class_init (TsTensorPairClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ts_tensor_pair_dispose;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "tensorpair");
}

static void
ts_tensor_pair_init (TsTensorPair *self)
{
  TsSliders *sliders = g_object_new (TS_TYPE_SLIDERS, "margin-top", 3, "margin-bottom", 3, NULL);

  self->panes = g_object_new (ADW_TYPE_BIN, "vexpand", TRUE, "name", "panes", NULL);
  for (int i = 0; i < TS_PANE_ALL; i++) {
    self->views[i] = TS_TENSOR_VIEW (ts_tensor_view_new ());
    gtk_widget_set_parent (GTK_WIDGET (self->views[i]), self->panes);
    ts_view_model_follow (self->views[i]->model, G_CALLBACK (on_model_changed), self);
  }
  ts_sliders_set_model (sliders, self->views[TS_PANE_A]->model);
  self->sliders = g_object_new (ADW_TYPE_BIN, "child", sliders, NULL);
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  gtk_box_append (GTK_BOX (self), self->panes);
  gtk_box_append (GTK_BOX (self), self->sliders);
  ts_tensor_pair_show (self, TS_PANE_ALL);
}
