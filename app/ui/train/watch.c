#include "ui/train/watch.h"

#include "common/state.h"
#include "ui/common/resources.h"
#include "ui/train/figure-card.h"
#include "ui/view/tensor-view.h"

#include <glib/gi18n.h>

#define MOST_PINS 16

typedef struct {
  char *name;
  char *view_state; /* to restore once it has data */
  GtkWidget *card;
  TsTensorView *view;
} Pin;

struct _TsWatch {
  AdwBin parent_instance;
  TsTraining *training;
  GtkBox *cards;
  GtkMenuButton *add_button;
  GtkStringList *names;
  GtkListView *list;
  GtkWidget *hint;
  TsFigureCard *regions;
  GArray *pins;
  bool chosen; /* by the user, and so not to be replaced by a guess */
};

G_DEFINE_FINAL_TYPE (TsWatch, ts_watch, ADW_TYPE_BIN)

static void
clear_pin (gpointer data)
{
  Pin *pin = data;

  g_free (pin->name);
  g_free (pin->view_state);
}

static int
find_pin (TsWatch *self, const char *name)
{
  for (int i = 0; i < (int) self->pins->len; i++)
    if (g_str_equal (g_array_index (self->pins, Pin, i).name, name))
      return i;
  return -1;
}

static void
remove_pin (TsWatch *self, int index)
{
  gtk_box_remove (self->cards, g_array_index (self->pins, Pin, index).card);
  g_array_remove_index (self->pins, index);
}

static void
on_region (TsWatch *self, TsTensor *tensor)
{
  ts_workspace_add_variable (self->training->document->workspace, "region", tensor);
}

static void
add_pin (TsWatch *self, const char *name, const char *view_state)
{
  if (find_pin (self, name) >= 0 || self->pins->len == MOST_PINS)
    return;

  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource (TS_RESOURCES "/train/pin.ui");
  Pin pin = { g_strdup (name), g_strdup (view_state),
              GTK_WIDGET (gtk_builder_get_object (builder, "card")),
              TS_TENSOR_VIEW (gtk_builder_get_object (builder, "view")) };

  gtk_actionable_set_action_target (GTK_ACTIONABLE (gtk_builder_get_object (builder, "keep")), "s",
                                    name);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (gtk_builder_get_object (builder, "unpin")), "s",
                                    name);
  g_signal_connect_swapped (pin.view, "keep-region", G_CALLBACK (on_region), self);
  gtk_box_append (self->cards, pin.card);
  g_array_append_val (self->pins, pin);
}

/* The first parameter that makes a picture, and its gradient. */
static void
guess_pins (TsWatch *self, const TsStep *step)
{
  const char *const *names = ts_tensor_map_get_names (step->updates);
  const char *best = names[0];

  for (guint i = ts_tensor_map_get_size (step->updates); i-- > 0;) {
    const TsTensor *tensor = ts_tensor_map_get_tensors (step->updates)[i];
    if (tensor->rank > 1 && tensor->shape[tensor->rank - 1] > 2)
      best = names[i];
  }
  if (self->pins->len > 0 && g_str_equal (g_array_index (self->pins, Pin, 0).name, best))
    return;

  g_autofree char *grad = g_strconcat (best, ".grad", NULL);
  while (self->pins->len > 0)
    remove_pin (self, 0);
  add_pin (self, best, NULL);
  add_pin (self, grad, NULL);
}

static bool
knows_any_pin (TsWatch *self, const TsStep *step)
{
  for (guint i = 0; i < self->pins->len; i++)
    if (ts_tensor_map_lookup (step->tensors, g_array_index (self->pins, Pin, i).name))
      return true;
  return self->pins->len == 0;
}

static void
update (TsWatch *self)
{
  const TsStep *step = ts_transport_get_step (self->training->transport);

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  if (step && (!self->chosen || !knows_any_pin (self, step)))
    guess_pins (self, step);
  gtk_widget_set_sensitive (GTK_WIDGET (self->add_button), step != NULL);
  gtk_widget_set_visible (self->hint, !step || self->pins->len == 0);

  for (guint i = 0; i < self->pins->len; i++) {
    Pin *pin = &g_array_index (self->pins, Pin, i);
    TsTensor *tensor = step ? ts_tensor_map_lookup (step->tensors, pin->name) : NULL;
    g_autofree char *state = tensor ? g_steal_pointer (&pin->view_state) : NULL;

    gtk_widget_set_visible (pin->card, step != NULL);
    if (tensor)
      ts_tensor_view_set_tensor (pin->view, tensor, pin->name);
    else if (step)
      ts_tensor_view_set_message (pin->view, pin->name, _ ("This run has no tensor of that name."));
    if (state)
      ts_tensor_view_restore_state (pin->view, state);
  }
}

static void
list_names (GtkMenuButton *button, gpointer data)
{
  TsWatch *self = data;
  const TsStep *step = ts_transport_get_step (self->training->transport);

  gtk_string_list_splice (self->names, 0, g_list_model_get_n_items (G_LIST_MODEL (self->names)),
                          step ? ts_tensor_map_get_names (step->tensors) : NULL);
}

static void
on_activate (TsWatch *self, guint position)
{
  g_autoptr (GtkStringObject) item =
      g_list_model_get_item (G_LIST_MODEL (gtk_list_view_get_model (self->list)), position);

  gtk_menu_button_popdown (self->add_button);
  gtk_widget_activate_action (GTK_WIDGET (self), "win.train-pin", "s",
                              gtk_string_object_get_string (item));
}

static void
on_pin (GSimpleAction *action, GVariant *name, gpointer data)
{
  TsWatch *self = data;
  guint count = self->pins->len;

  self->chosen = true;
  add_pin (self, g_variant_get_string (name, NULL), NULL);
  if (self->pins->len > count)
    gtk_box_reorder_child_after (self->cards, g_array_index (self->pins, Pin, count).card,
                                 GTK_WIDGET (self->regions));
  else if (count == MOST_PINS)
    ts_messages_toast (self->training->document->messages, _ ("Up to %d tensors can be pinned"),
                       MOST_PINS);
  update (self);
}

static void
on_unpin (GSimpleAction *action, GVariant *name, gpointer data)
{
  TsWatch *self = data;
  int index = find_pin (self, g_variant_get_string (name, NULL));

  self->chosen = true;
  if (index >= 0)
    remove_pin (self, index);
  update (self);
}

static void
on_keep (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  TsWatch *self = data;
  const TsStep *step = ts_transport_get_step (self->training->transport);
  const char *name = g_variant_get_string (parameter, NULL);
  TsTensor *tensor = step ? ts_tensor_map_lookup (step->tensors, name) : NULL;

  if (tensor)
    ts_workspace_add_variable (self->training->document->workspace, name, tensor);
}

void
ts_watch_save_state (TsWatch *self, JsonObject *state)
{
  JsonObject *views = json_object_new ();

  for (guint i = 0; i < self->pins->len; i++) {
    const Pin *pin = &g_array_index (self->pins, Pin, i);
    g_autofree char *view = ts_tensor_view_dup_state (pin->view);
    json_object_set_string_member (views, pin->name, pin->view_state ?: view);
  }
  json_object_set_object_member (state, "pins", views);
  json_object_set_boolean_member (state, "pins-chosen", self->chosen);
}

void
ts_watch_restore_state (TsWatch *self, JsonObject *state)
{
  JsonObject *views = ts_state_get_object (state, "pins");
  g_autoptr (GList) names = views ? json_object_get_members (views) : NULL;

  while (self->pins->len > 0)
    remove_pin (self, 0);
  for (GList *name = names; name; name = name->next)
    add_pin (self, name->data, ts_state_get_string (views, name->data));
  self->chosen = ts_state_get_boolean (state, "pins-chosen", false);
  update (self);
}

void
ts_watch_attach (TsWatch *self, TsTraining *training, GActionMap *window)
{
  static const GActionEntry actions[] = { { "train-pin", on_pin, "s" },
                                          { "train-unpin", on_unpin, "s" },
                                          { "train-keep", on_keep, "s" } };

  self->training = training;
  ts_figure_card_attach (self->regions, training);
  gtk_menu_button_set_create_popup_func (self->add_button, list_names, self, NULL);
  g_action_map_add_action_entries (window, actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_swapped (self->list, "activate", G_CALLBACK (on_activate), self);
  g_signal_connect_object (training->transport, "step-changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_after (self, "map", G_CALLBACK (update), NULL);
}

static void
ts_watch_finalize (GObject *object)
{
  g_array_unref (TS_WATCH (object)->pins);
  G_OBJECT_CLASS (ts_watch_parent_class)->finalize (object);
}

static void
ts_watch_class_init (TsWatchClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_watch_finalize;
  g_type_ensure (TS_TYPE_FIGURE_CARD);
  g_type_ensure (TS_TYPE_TENSOR_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/train/watch.ui");
  gtk_widget_class_bind_template_child (widget_class, TsWatch, cards);
  gtk_widget_class_bind_template_child (widget_class, TsWatch, add_button);
  gtk_widget_class_bind_template_child (widget_class, TsWatch, names);
  gtk_widget_class_bind_template_child (widget_class, TsWatch, list);
  gtk_widget_class_bind_template_child (widget_class, TsWatch, hint);
  gtk_widget_class_bind_template_child (widget_class, TsWatch, regions);
}

static void
ts_watch_init (TsWatch *self)
{
  self->pins = g_array_new (FALSE, FALSE, sizeof (Pin));
  g_array_set_clear_func (self->pins, clear_pin);
  gtk_widget_init_template (GTK_WIDGET (self));
}
