#include "ui/train/watch.h"

#include "common/entry.h"
#include "common/state.h"
#include "jobs/later.h"
#include "ui/common/resources.h"
#include "ui/train/figure-card.h"
#include "ui/train/module-list.h"
#include "ui/view/tensor-view.h"

#include <glib/gi18n.h>

#define MOST_PINS 16
#define LONGEST_TITLE 12
#define LARGEST_GUESS (16 << 20) /* bytes */

typedef struct {
  char *name;       /* or any expression */
  TsTensor *answer; /* from the console; such a pin stays as it is until the next takes its place */
  char *view_state; /* to restore once it has data */
  GtkWidget *card;
  TsTensorView *view;
} Pin;

struct _TsWatch {
  AdwBin parent_instance;
  TsTraining *training;
  GtkBox *cards;
  GtkMenuButton *add_button;
  GtkEditable *search;
  TsModuleList *list;
  GtkWidget *hint;
  TsFigureCard *regions;
  GArray *pins;
  GListStore *batch; /* TsEntry, to colour the points of a scatter plot by */
  char *sample;      /* the pin that shows the sample of a chosen point, or NULL */
  char *pointed;     /* the pin of that point */
  int64_t point;
  bool chosen; /* by the user, and so not to be replaced by a guess */
};

G_DEFINE_FINAL_TYPE (TsWatch, ts_watch, ADW_TYPE_BIN)

static void
clear_pin (gpointer data)
{
  Pin *pin = data;

  g_free (pin->name);
  g_free (pin->view_state);
  g_clear_pointer (&pin->answer, ts_tensor_unref);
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

/* A view has little room for its title, so a long name goes above it, and only its end within. */
static const char *
find_title (const char *name)
{
  const char *title = name;

  while (!strpbrk (name, "( ") && strlen (title) > LONGEST_TITLE && strchr (title, '.'))
    title = strchr (title, '.') + 1;
  return title;
}

static void
set_caption (TsWatch *self, GtkLabel *label, const Pin *pin)
{
  long step = (long) ts_transport_get_position (self->training->transport);
  g_autofree char *text =
      pin->answer ? g_strdup_printf (_ ("%s in step %ld"), pin->name, step) : g_strdup (pin->name);

  gtk_label_set_text (label, text);
  gtk_widget_set_tooltip_text (GTK_WIDGET (label), text);
  gtk_widget_set_visible (GTK_WIDGET (label), pin->answer || strlen (text) > LONGEST_TITLE);
}

static void
on_message (TsWatch *self, const char *text)
{
  ts_messages_toast (self->training->document->messages, "%s", text);
}

static void on_point_chosen (TsWatch *self, gint64 point, TsTensorView *view);

static void
add_pin (TsWatch *self, const char *name, const char *view_state, TsTensor *answer)
{
  if (find_pin (self, name) >= 0 || self->pins->len == MOST_PINS)
    return;

  g_autoptr (GtkBuilder) builder = gtk_builder_new_from_resource (TS_RESOURCES "/train/pin.ui");
  Pin pin = { g_strdup (name), answer ? ts_tensor_ref (answer) : NULL, g_strdup (view_state),
              GTK_WIDGET (gtk_builder_get_object (builder, "card")),
              TS_TENSOR_VIEW (gtk_builder_get_object (builder, "view")) };

  for (const char *const *id = (const char *[]){ "plot", "follow", "keep", "unpin", NULL }; *id;
       id++)
    gtk_actionable_set_action_target (GTK_ACTIONABLE (gtk_builder_get_object (builder, *id)), "s",
                                      name);
  gtk_widget_set_visible (GTK_WIDGET (gtk_builder_get_object (builder, "follow")), answer != NULL);
  set_caption (self, GTK_LABEL (gtk_builder_get_object (builder, "caption")), &pin);
  g_signal_connect_swapped (pin.view, "keep-region", G_CALLBACK (on_region), self);
  g_signal_connect_swapped (pin.view, "message", G_CALLBACK (on_message), self);
  if (!answer) {
    ts_tensor_view_set_entries (pin.view, G_LIST_MODEL (self->batch));
    g_signal_connect_swapped (pin.view, "point-chosen", G_CALLBACK (on_point_chosen), self);
  }
  gtk_box_append (self->cards, pin.card);
  g_array_append_val (self->pins, pin);
}

static void
raise_last_pin (TsWatch *self)
{
  gtk_box_reorder_child_after (self->cards,
                               g_array_index (self->pins, Pin, self->pins->len - 1).card,
                               GTK_WIDGET (self->regions));
}

static TsAnswer
get_answer (TsWatch *self, const Pin *pin)
{
  return pin->answer ? (TsAnswer){ pin->answer }
                     : ts_transport_get_answer (self->training->transport, pin->name);
}

/* The first parameter that makes a picture, and its gradient. A vast table is passed over. */
static void
guess_pins (TsWatch *self, const TsStep *step)
{
  const char *const *names = ts_tensor_map_get_names (step->updates);
  const char *best = names[0];

  for (guint i = ts_tensor_map_get_size (step->updates); i-- > 0;) {
    const TsTensor *tensor = ts_tensor_map_get_tensors (step->updates)[i];
    if (tensor->rank > 1 && tensor->shape[tensor->rank - 1] > 2
        && ts_tensor_count_bytes (tensor) <= LARGEST_GUESS)
      best = names[i];
  }
  if (self->pins->len > 0 && g_str_equal (g_array_index (self->pins, Pin, 0).name, best))
    return;

  g_autofree char *grad = g_strconcat (best, ".grad", NULL);
  while (self->pins->len > 0)
    remove_pin (self, 0);
  add_pin (self, best, NULL, NULL);
  add_pin (self, grad, NULL, NULL);
}

/* Names from another model give way to a guess. An expression is the user's work, and stays. */
static bool
knows_any_pin (TsWatch *self, const TsStep *step)
{
  for (guint i = 0; i < self->pins->len; i++) {
    const char *name = g_array_index (self->pins, Pin, i).name;

    if (ts_step_is_mentioned (step, name) || strpbrk (name, "( "))
      return true;
  }
  return self->pins->len == 0;
}

static void
show_pin (TsWatch *self, Pin *pin, const TsStep *step)
{
  TsAnswer answer = get_answer (self, pin);
  g_autofree char *state = answer.tensor ? g_steal_pointer (&pin->view_state) : NULL;

  gtk_widget_set_visible (pin->card, step || pin->answer);
  gtk_widget_set_vexpand (pin->card, answer.tensor && answer.tensor->rank > 0);
  if (answer.tensor)
    ts_tensor_view_set_tensor (pin->view, answer.tensor, find_title (pin->name));
  else if (step)
    ts_tensor_view_set_message (pin->view, find_title (pin->name),
                                answer.text ?: _ ("Replaying the step…"));
  if (state)
    ts_tensor_view_restore_state (pin->view, state);
}

static void
list_batch (TsWatch *self, const TsStep *step)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < (guint) step->n_batch_tensors; i++) {
    TsTensor *tensor = ts_tensor_map_get_tensors (step->tensors)[i];

    g_ptr_array_add (entries, ts_entry_new_variable (ts_tensor_map_get_names (step->tensors)[i],
                                                     tensor, tensor));
  }
  g_list_store_splice (self->batch, 0, g_list_model_get_n_items (G_LIST_MODEL (self->batch)),
                       entries->pdata, entries->len);
}

static void
update (TsWatch *self)
{
  const TsStep *step = ts_transport_get_step (self->training->transport);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  bool is_mapped = gtk_widget_get_mapped (GTK_WIDGET (self));

  if (is_mapped && step && (!self->chosen || !knows_any_pin (self, step)))
    guess_pins (self, step);
  gtk_widget_set_sensitive (GTK_WIDGET (self->add_button), step != NULL);
  gtk_widget_set_visible (self->hint, !step || self->pins->len == 0);

  if (is_mapped && step)
    list_batch (self, step);
  for (guint i = 0; is_mapped && i < self->pins->len; i++) {
    Pin *pin = &g_array_index (self->pins, Pin, i);

    show_pin (self, pin, step);
    if (!pin->answer)
      g_strv_builder_add (builder, pin->name);
  }

  g_auto (GStrv) texts = g_strv_builder_end (builder);
  ts_transport_watch (self->training->transport, texts);
}

/* The sample follows the point's row from step to step, under the plot. */
static void
show_sample (gpointer data)
{
  TsWatch *self = data;
  const TsStep *step = ts_transport_get_step (self->training->transport);
  int old = self->sample ? find_pin (self, self->sample) : -1;

  if (old >= 0)
    remove_pin (self, old);
  g_clear_pointer (&self->sample, g_free);

  int plot = find_pin (self, self->pointed);
  guint count = self->pins->len;
  const TsArray *rows =
      plot >= 0 ? ts_tensor_view_get_array (g_array_index (self->pins, Pin, plot).view) : NULL;
  const TsTensor *x =
      step && step->n_batch_tensors > 0 ? ts_tensor_map_get_tensors (step->tensors)[0] : NULL;
  if (rows && x && self->point >= 0 && x->rank > 0 && rows->rank > 0
      && rows->shape[0] == x->shape[0]) {
    g_autofree char *name = g_strdup_printf (
        "%s[%" G_GINT64_FORMAT "]", ts_tensor_map_get_names (step->tensors)[0], self->point);

    self->chosen = true;
    add_pin (self, name, NULL, NULL);
    self->sample = self->pins->len > count ? g_steal_pointer (&name) : NULL;
  }
  if (self->sample)
    gtk_box_reorder_child_after (self->cards, g_array_index (self->pins, Pin, count).card,
                                 g_array_index (self->pins, Pin, plot).card);
  update (self);
}

static void
on_point_chosen (TsWatch *self, gint64 point, TsTensorView *view)
{
  for (guint i = 0; i < self->pins->len; i++) {
    const Pin *pin = &g_array_index (self->pins, Pin, i);

    if (pin->view != view || g_strcmp0 (pin->name, self->sample) == 0)
      continue;
    g_free (self->pointed);
    self->pointed = g_strdup (pin->name);
    self->point = point;
    ts_call_later (self, show_sample, 0);
  }
}

static void
list_names (GtkMenuButton *button, gpointer data)
{
  TsWatch *self = data;
  const TsStep *step = ts_transport_get_step (self->training->transport);

  ts_module_list_set_names (self->list, step ? ts_tensor_map_get_names (step->tensors) : NULL);
}

static void
on_chosen (TsWatch *self, const char *name)
{
  gtk_menu_button_popdown (self->add_button);
  gtk_widget_activate_action (GTK_WIDGET (self), "win.train-pin", "s", name);
}

static void
on_entered (TsWatch *self)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (self->search)));

  if (*text)
    on_chosen (self, text);
  gtk_editable_set_text (self->search, "");
}

static void
on_stop_search (TsWatch *self)
{
  gtk_menu_button_popdown (self->add_button);
}

static void
pin_text (TsWatch *self, const char *text, TsTensor *answer)
{
  for (int i = (int) self->pins->len; i-- > 0;) {
    const Pin *old = &g_array_index (self->pins, Pin, i);

    if (old->answer && (answer || g_str_equal (old->name, text)))
      remove_pin (self, i);
  }

  guint count = self->pins->len;
  self->chosen = true;
  add_pin (self, text, NULL, answer);
  if (self->pins->len > count)
    raise_last_pin (self);
  else if (count == MOST_PINS && !answer)
    ts_messages_toast (self->training->document->messages, _ ("Up to %d tensors can be pinned"),
                       MOST_PINS);
  update (self);
}

static void
on_pin (GSimpleAction *action, GVariant *name, gpointer self)
{
  pin_text (self, g_variant_get_string (name, NULL), NULL);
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
  const char *name = g_variant_get_string (parameter, NULL);
  int index = find_pin (self, name);
  TsTensor *tensor = get_answer (self, index >= 0 ? &g_array_index (self->pins, Pin, index)
                                                  : &(Pin){ (char *) name })
                         .tensor;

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

    if (!pin->answer && g_strcmp0 (pin->name, self->sample) != 0)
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
    add_pin (self, name->data, ts_state_get_string (views, name->data), NULL);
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
  ts_module_list_set_search (self->list, self->search);
  g_signal_connect_swapped (self->list, "chosen", G_CALLBACK (on_chosen), self);
  g_signal_connect_swapped (self->search, "activate", G_CALLBACK (on_entered), self);
  g_signal_connect_swapped (self->search, "stop-search", G_CALLBACK (on_stop_search), self);
  g_signal_connect_object (training, "answered", G_CALLBACK (pin_text), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (training->transport, "step-changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_after (self, "map", G_CALLBACK (update), NULL);
}

static void
ts_watch_finalize (GObject *object)
{
  TsWatch *self = TS_WATCH (object);

  g_array_unref (self->pins);
  g_object_unref (self->batch);
  g_free (self->sample);
  g_free (self->pointed);
  G_OBJECT_CLASS (ts_watch_parent_class)->finalize (object);
}

static void
ts_watch_class_init (TsWatchClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_watch_finalize;
  g_type_ensure (TS_TYPE_FIGURE_CARD);
  g_type_ensure (TS_TYPE_MODULE_LIST);
  g_type_ensure (TS_TYPE_TENSOR_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/train/watch.ui");
  gtk_widget_class_bind_template_child (widget_class, TsWatch, cards);
  gtk_widget_class_bind_template_child (widget_class, TsWatch, add_button);
  gtk_widget_class_bind_template_child (widget_class, TsWatch, search);
  gtk_widget_class_bind_template_child (widget_class, TsWatch, list);
  gtk_widget_class_bind_template_child (widget_class, TsWatch, hint);
  gtk_widget_class_bind_template_child (widget_class, TsWatch, regions);
}

static void
ts_watch_init (TsWatch *self)
{
  self->batch = g_list_store_new (TS_TYPE_ENTRY);
  self->pins = g_array_new (FALSE, FALSE, sizeof (Pin));
  g_array_set_clear_func (self->pins, clear_pin);
  gtk_widget_init_template (GTK_WIDGET (self));
}
