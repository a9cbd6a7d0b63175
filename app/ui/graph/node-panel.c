#include "ui/graph/node-panel.h"

#include "jobs/later.h"
#include "ui/common/resources.h"
#include "ui/common/script-view.h"
#include "ui/train/model-panel.h"
#include "ui/view/tensor-view.h"

#include <glib/gi18n.h>
#include <math.h>

/* Below this, the tensor view keeps its controls in a popover. */
#define FULL_VIEW_WIDTH 480

/* In the order of TsPhase, and then one more. */
static const char *const sides[] = { "value", "gradient", "update", "attention" };
#define ATTENTION (TS_PHASE_UPDATE + 1)

struct _TsNodePanel {
  AdwBin parent_instance;
  TsTraining *training;
  TsTensorView *view;
  GtkTextView *script_view;
  GtkWidget *script_box, *update_button, *attention_button, *source_box, *edit_button;
  GtkLabel *facts, *module, *origin;
  GSimpleAction *side_action;

  TsTrace *trace;
  TsStep *step;
  int vertex;
  int receiver; /* the vertex whose gradient is shown */
  guint side;

  int width;
  bool reached[G_N_ELEMENTS (sides)];
};

G_DEFINE_FINAL_TYPE (TsNodePanel, ts_node_panel, ADW_TYPE_BIN)

static TsTensor *
get_tensor (TsNodePanel *self, const TsVertex *v)
{
  if (self->side == ATTENTION)
    return self->trace->attention[v - self->trace->vertices];
  if (self->side == TS_PHASE_UPDATE)
    return self->step && v->name ? ts_tensor_map_lookup (self->step->updates, v->name) : NULL;
  return self->side == TS_PHASE_FORWARD ? v->value : v->grad;
}

static char *
dup_title (TsNodePanel *self, const TsVertex *v)
{
  const char *name = v->name ?: v->operation ?: _ ("input");

  if (self->side == ATTENTION)
    return g_strdup (_ ("attention weights"));
  return self->side == TS_PHASE_UPDATE
             ? g_strdup_printf (_ ("update of %s"), name)
             : g_strconcat (name, self->side == TS_PHASE_BACKWARD ? ".grad" : "", NULL);
}

static const char *
explain_absence (TsNodePanel *self, const TsVertex *v)
{
  if (!self->reached[self->side])
    return _ ("The step has not come this far yet.");
  if (self->side == TS_PHASE_FORWARD)
    return _ ("Its value was not kept.");
  if (!v->requires_grad)
    return _ ("It needs no gradient: it depends on no parameter.");
  return self->step ? _ ("No gradient reaches it.")
                    : _ ("Call backward() in the console to see its gradient.");
}

static void
show_tensor (TsNodePanel *self)
{
  int vertex = self->side == TS_PHASE_BACKWARD ? self->receiver : self->vertex;
  const TsVertex *v = &self->trace->vertices[vertex];
  TsTensor *tensor = self->reached[self->side] ? get_tensor (self, v) : NULL;
  g_autofree char *title = dup_title (self, v);
  const TsFault *fault = self->step ? &self->step->fault : NULL;

  g_simple_action_set_state (self->side_action, g_variant_new_string (sides[self->side]));
  if (!tensor) {
    ts_tensor_view_set_message (self->view, title, explain_absence (self, v));
    return;
  }
  if (ts_tensor_is_outline (tensor)) {
    ts_tensor_view_set_message (self->view, title,
                                ts_transport_is_playing (self->training->transport)
                                    ? _ ("Pause to see it: this step is too large to keep whole.")
                                    : _ ("Replaying the step…"));
    return;
  }
  ts_tensor_view_set_tensor (self->view, tensor, title);
  if (fault && fault->message && fault->phase == self->side && fault->rank == tensor->rank
      && vertex == (self->side == TS_PHASE_BACKWARD ? fault->receiver : fault->vertex))
    ts_tensor_view_reveal (self->view, (TsInts){ fault->cell, fault->rank });
}

static void
add_fact (GString *text, const char *format, TsColourBy kind, double figure)
{
  g_autofree char *value = figure > 0 ? ts_graph_describe_figure (kind, figure) : NULL;

  if (value) {
    g_string_append (text, " · ");
    g_string_append_printf (text, format, value);
  }
}

static void
show_facts (TsNodePanel *self, const TsVertex *v)
{
  g_autoptr (GString) text = g_string_new (v->operation
                                               ?: v->kind == TS_VERTEX_PARAMETER ? _ ("parameter")
                                                                                 : _ ("input"));

  if (v->site && v->kind == TS_VERTEX_OPERATION)
    g_string_append_printf (text, " · %s:%d", v->site->file, v->site->line);
  add_fact (text, "%s", TS_COLOUR_BY_TIME, v->seconds);
  add_fact (text, "%s", TS_COLOUR_BY_MEMORY, (double) v->bytes);
  if (self->reached[TS_PHASE_BACKWARD])
    add_fact (text, _ ("gradient %s"), TS_COLOUR_BY_GRADIENT, v->grad_survey.rms);
  if (v->overwritten)
    g_string_append_printf (text, " · %s", _ ("changed in place since"));
  gtk_label_set_text (self->facts, text->str);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->facts), text->str);
}

static void
show_label (GtkLabel *label, const char *text)
{
  gtk_label_set_text (label, text ?: "");
  gtk_widget_set_tooltip_text (GTK_WIDGET (label), text);
  gtk_widget_set_visible (GTK_WIDGET (label), text != NULL);
}

/* Where an exported model's operation came from. */
static void
show_source (TsNodePanel *self, const TsVertex *v, const char *script)
{
  bool has_line = script && v->site && self->step;
  g_autofree char *module = has_line ? ts_site_dup_module (v->site, script) : NULL;
  g_autofree char *origin = has_line && v->kind == TS_VERTEX_OPERATION
                                ? ts_script_dup_origin (script, v->site->line)
                                : NULL;

  show_label (self->module, module);
  show_label (self->origin, origin);
  gtk_widget_set_visible (self->source_box, module || origin);
  gtk_widget_set_visible (self->edit_button, has_line);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (self->edit_button), "x",
                                    (gint64) (has_line ? v->site->line : 1));
}

static void
show_script (TsNodePanel *self, const TsVertex *v, const char *script)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->script_view);
  const TsFault *fault = self->step ? &self->step->fault : NULL;
  g_autofree char *shown = NULL;

  gtk_widget_set_visible (self->script_box, script != NULL);
  g_object_get (buffer, "text", &shown, NULL);
  if (script && !g_str_equal (script, shown))
    gtk_text_buffer_set_text (buffer, script, -1);
  ts_script_view_mark (self->script_view, v->site ? v->site->line : 0,
                       v->site ? v->site->column : 0,
                       fault && fault->message && fault->vertex == self->vertex);
}

static void
tell_transport (gpointer data)
{
  TsNodePanel *self = data;

  if (self->step)
    ts_transport_look_at (self->training->transport,
                          self->side == TS_PHASE_BACKWARD ? self->receiver : self->vertex);
}

/* Later, since a fault may lead on to another vertex first. */
static void
look (TsNodePanel *self)
{
  ts_call_later (self, tell_transport, 0);
}

void
ts_node_panel_show (TsNodePanel *self, const TsNodeChoice *choice, bool follows)
{
  const TsMove *move = choice->move;

  g_clear_pointer (&self->trace, ts_trace_unref);
  g_clear_pointer (&self->step, ts_step_unref);
  if (!choice->trace)
    return;

  const TsVertex *v = &choice->trace->vertices[choice->vertex];
  bool has_update = choice->step && v->kind == TS_VERTEX_PARAMETER;
  bool has_attention = choice->trace->attention[choice->vertex] != NULL;
  self->trace = ts_trace_ref (choice->trace);
  self->step = choice->step ? ts_step_ref (choice->step) : NULL;
  self->vertex = choice->vertex;
  self->reached[TS_PHASE_FORWARD] = !move || move->phase > TS_PHASE_FORWARD
                                    || v->kind != TS_VERTEX_OPERATION
                                    || self->vertex <= move->vertex;
  self->reached[TS_PHASE_BACKWARD] =
      !move || move->phase > TS_PHASE_BACKWARD
      || (move->phase == TS_PHASE_BACKWARD && self->vertex >= move->vertex);
  self->reached[TS_PHASE_UPDATE] =
      !move || (move->phase == TS_PHASE_UPDATE && self->vertex <= move->vertex);
  self->reached[ATTENTION] = self->reached[TS_PHASE_FORWARD];

  if (follows && move)
    self->side = move->phase;
  if ((self->side == TS_PHASE_UPDATE && !has_update) || (self->side == ATTENTION && !has_attention))
    self->side = TS_PHASE_FORWARD;
  gtk_widget_set_visible (self->attention_button, has_attention);
  show_source (self, v, choice->script);
  gtk_widget_set_visible (self->update_button, has_update);
  show_facts (self, v);
  show_script (self, v, choice->script ?: v->script);

  /* A bad gradient is seen where it arrives, beside the line of the operation that sent it. */
  const TsFault *fault = self->step ? &self->step->fault : NULL;
  bool is_at_fault = fault && fault->message && fault->phase == TS_PHASE_BACKWARD && move
                     && move->phase == fault->phase && move->vertex == fault->vertex;
  self->receiver = is_at_fault && self->vertex == fault->vertex && fault->receiver >= 0
                       ? fault->receiver
                       : self->vertex;
  show_tensor (self);
  look (self);
}

static void
on_side (GSimpleAction *action, GVariant *state, gpointer data)
{
  TsNodePanel *self = data;

  for (guint side = 0; self->trace && side < G_N_ELEMENTS (sides); side++)
    if (g_str_equal (sides[side], g_variant_get_string (state, NULL))) {
      self->side = side;
      show_tensor (self);
      look (self);
    }
}

static void
on_keep (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  TsNodePanel *self = data;
  const TsVertex *v = self->trace ? &self->trace->vertices[self->vertex] : NULL;
  g_autofree char *name = v ? dup_title (self, v) : NULL;

  if (v && get_tensor (self, v) && !ts_tensor_is_outline (get_tensor (self, v)))
    ts_workspace_add_variable (self->training->document->workspace, name, get_tensor (self, v));
}

static void
on_region (TsNodePanel *self, TsTensor *tensor)
{
  ts_workspace_add_variable (self->training->document->workspace, "region", tensor);
}

static void
on_message (TsNodePanel *self, const char *text)
{
  ts_messages_toast (self->training->document->messages, "%s", text);
}

void
ts_node_panel_attach (TsNodePanel *self, TsTraining *training, GActionMap *window)
{
  static const GActionEntry actions[] = { { "graph-side", NULL, "s", "'value'", on_side },
                                          { "graph-keep", on_keep } };

  self->training = training;
  g_action_map_add_action_entries (window, actions, G_N_ELEMENTS (actions), self);
  self->side_action =
      g_object_ref (G_SIMPLE_ACTION (g_action_map_lookup_action (window, "graph-side")));
  g_signal_connect_swapped (self->view, "keep-region", G_CALLBACK (on_region), self);
  g_signal_connect_swapped (self->view, "message", G_CALLBACK (on_message), self);
}

static void
fit_view (gpointer data)
{
  TsNodePanel *self = data;

  ts_script_view_scroll_to_mark (self->script_view);
  ts_tensor_view_set_compact (self->view,
                              gtk_widget_get_width (GTK_WIDGET (self)) < FULL_VIEW_WIDTH);
}

/* Its least width is its own request: the view turns compact in time for that. */
static void
measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
         int *minimum_baseline, int *natural_baseline)
{
  if (orientation == GTK_ORIENTATION_VERTICAL)
    gtk_widget_measure (adw_bin_get_child (ADW_BIN (widget)), orientation, -1, minimum, natural,
                        NULL, NULL);
}

static void
allocate (GtkWidget *widget, int width, int height, int baseline)
{
  TsNodePanel *self = TS_NODE_PANEL (widget);
  GtkWidget *child = adw_bin_get_child (ADW_BIN (widget));
  int least;

  gtk_widget_measure (child, GTK_ORIENTATION_HORIZONTAL, -1, &least, NULL, NULL, NULL);
  gtk_widget_allocate (child, MAX (width, least), height, baseline, NULL);
  if (width != self->width)
    ts_call_later (self, fit_view, 0);
  self->width = width;
}

static void
ts_node_panel_finalize (GObject *object)
{
  TsNodePanel *self = TS_NODE_PANEL (object);

  g_clear_object (&self->side_action);
  g_clear_pointer (&self->trace, ts_trace_unref);
  g_clear_pointer (&self->step, ts_step_unref);
  G_OBJECT_CLASS (ts_node_panel_parent_class)->finalize (object);
}

static void
ts_node_panel_class_init (TsNodePanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_node_panel_finalize;
  widget_class->measure = measure;
  widget_class->size_allocate = allocate;
  g_type_ensure (GTK_SOURCE_TYPE_VIEW);
  g_type_ensure (TS_TYPE_TENSOR_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/graph/node-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, TsNodePanel, view);
  gtk_widget_class_bind_template_child (widget_class, TsNodePanel, script_view);
  gtk_widget_class_bind_template_child (widget_class, TsNodePanel, script_box);
  gtk_widget_class_bind_template_child (widget_class, TsNodePanel, update_button);
  gtk_widget_class_bind_template_child (widget_class, TsNodePanel, facts);
  gtk_widget_class_bind_template_child (widget_class, TsNodePanel, attention_button);
  gtk_widget_class_bind_template_child (widget_class, TsNodePanel, source_box);
  gtk_widget_class_bind_template_child (widget_class, TsNodePanel, edit_button);
  gtk_widget_class_bind_template_child (widget_class, TsNodePanel, module);
  gtk_widget_class_bind_template_child (widget_class, TsNodePanel, origin);
}

static void
ts_node_panel_init (TsNodePanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_layout_manager (GTK_WIDGET (self), NULL);
  g_action_group_change_action_state (ts_tensor_view_get_actions (self->view), "panel",
                                      g_variant_new_boolean (FALSE));
  ts_script_view_set_up (GTK_SOURCE_VIEW (self->script_view));
}
