#include "common/state.h"
#include "ui/common/actions.h"
#include "ui/common/resources.h"
#include "ui/graph/graph-page-private.h"

#include <glib/gi18n.h>

#define STATE "graph"

/* In the order of TsColourBy. */
static const char *const colourings[] = { "gradient", "time", "memory", "nothing" };

G_DEFINE_FINAL_TYPE (TsGraphPage, ts_graph_page, ADW_TYPE_BIN)

static const TsVertex *
get_selected (TsGraphPage *self)
{
  return self->diagram ? &self->diagram->trace->vertices[self->look.selected] : NULL;
}

static void
select_vertex (TsGraphPage *self, int vertex, bool follows)
{
  TsRun *run = self->diagram_step ? ts_transport_get_run (self->training->transport) : NULL;
  const TsBox *box = ts_diagram_get_box (self->diagram, self->diagram->box_of_vertex[vertex]);
  g_autofree char *description = g_strjoin (", ", box->title, box->shape, box->name, NULL);

  self->look.selected = vertex;
  ts_node_panel_show (
      self->panel,
      &(TsNodeChoice){ self->diagram->trace, vertex, self->diagram_step, self->look.move,
                       run ? ts_run_get_script_at (run, self->diagram_step->number, NULL) : NULL },
      follows);
  ts_enable_action (self->window, "graph-breakpoint", self->diagram_step != NULL);
  ts_enable_action (self->window, "graph-fold", *box->call);
  ts_enable_action (self->window, "graph-pin", self->diagram_step && get_selected (self)->name);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->canvas),
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description, -1);
  gtk_widget_queue_draw (GTK_WIDGET (self->canvas));
}

static void
on_picked (TsGraphPage *self, int vertex)
{
  select_vertex (self, vertex, false);
}

static void
on_fold (TsGraphPage *self, const char *call)
{
  ts_graph_source_toggle (self->source, call);
  self->reveals = true;
  ts_graph_source_lay_out (self->source);
}

/* Opens the call that hides the vertex, and then the next, as each new diagram arrives. */
static void
go_to (TsGraphPage *self, int vertex, bool follows)
{
  const TsBox *box = ts_diagram_get_box (self->diagram, self->diagram->box_of_vertex[vertex]);

  select_vertex (self, vertex, follows);
  ts_graph_canvas_reveal (self->canvas, vertex);
  self->unfolds = box->folded;
  if (box->folded && !self->source->laying_out)
    on_fold (self, box->call);
}

static void
follow_move (TsGraphPage *self)
{
  bool is_current =
      self->diagram_step && self->diagram_step == ts_transport_get_step (self->training->transport);
  const TsMove *move =
      is_current ? ts_transport_get_move (self->training->transport, NULL, NULL) : NULL;
  bool has_moved =
      move
      && (!self->look.move || self->is_new_step || memcmp (move, &self->move, sizeof *move) != 0);

  if (!self->diagram)
    return;
  self->move = move ? *move : self->move;
  self->look.move = move ? &self->move : NULL;
  self->is_new_step = false;
  if (has_moved)
    go_to (self, move->vertex, true);
  else if (self->unfolds)
    go_to (self, self->look.selected, move && move->vertex == self->look.selected);
  else
    select_vertex (self, self->look.selected, false);
}

static void
mark_breakpoints (TsGraphPage *self)
{
  bool changed = false;

  for (int i = 0; self->diagram_step && i < self->diagram->trace->n_vertices; i++) {
    bool is_set =
        ts_transport_has_breakpoint (self->training->transport, &self->diagram->trace->vertices[i]);
    changed |= is_set != self->breakpoints[i];
    self->breakpoints[i] = is_set;
  }
  if (changed)
    gtk_widget_queue_draw (GTK_WIDGET (self->canvas));
}

/* Returns how many match. */
static int
mark_matches (TsGraphPage *self)
{
  g_autofree char *wanted =
      g_strstrip (g_utf8_casefold (gtk_editable_get_text (GTK_EDITABLE (self->search)), -1));
  int count = 0;

  for (int i = 0; self->diagram && i < self->diagram->trace->n_vertices; i++) {
    const TsVertex *v = &self->diagram->trace->vertices[i];
    g_autofree char *shape = *wanted ? ts_graph_describe_shape (v->value) : NULL;
    g_autofree char *words =
        shape ? g_strjoin (" ", v->operation ?: "", v->name ?: "", shape,
                           v->site ? v->site->call : "",
                           v->value_survey.n_nan || v->grad_survey.n_nan ? "nan" : "", NULL)
              : NULL;
    g_autofree char *folded = words ? g_utf8_casefold (words, -1) : NULL;

    count += self->matches[i] = folded && strstr (folded, wanted);
  }
  if (*wanted && count == 0)
    gtk_widget_add_css_class (GTK_WIDGET (self->search), "error");
  else
    gtk_widget_remove_css_class (GTK_WIDGET (self->search), "error");
  gtk_widget_queue_draw (GTK_WIDGET (self->canvas));
  return count;
}

static void
go_to_match (TsGraphPage *self, int first_offset, int direction)
{
  int count = mark_matches (self) ? self->diagram->trace->n_vertices : 0;

  for (int i = first_offset; i < count + first_offset; i++) {
    int vertex = (self->look.selected + direction * i + count) % count;
    if (self->matches[vertex]) {
      go_to (self, vertex, false);
      return;
    }
  }
}

static void
on_search_changed (TsGraphPage *self)
{
  go_to_match (self, 0, 1);
}

static void
on_next_match (TsGraphPage *self)
{
  go_to_match (self, 1, 1);
}

static void
on_previous_match (TsGraphPage *self)
{
  go_to_match (self, 1, -1);
}

static void
on_stop_search (TsGraphPage *self)
{
  gtk_editable_set_text (GTK_EDITABLE (self->search), "");
  gtk_widget_grab_focus (GTK_WIDGET (self->canvas));
}

static void
drop_diagram (TsGraphPage *self)
{
  g_clear_pointer (&self->diagram, ts_diagram_unref);
  g_clear_pointer (&self->diagram_step, ts_step_unref);
  g_clear_pointer (&self->matches, g_free);
  g_clear_pointer (&self->breakpoints, g_free);
}

static void
say (TsGraphPage *self, const char *title, const char *description)
{
  g_autofree char *markup = g_markup_escape_text (description ?: "", -1);

  drop_diagram (self);
  ts_graph_canvas_set_diagram (self->canvas, NULL);
  ts_node_panel_show (self->panel, &(TsNodeChoice){ 0 }, false);
  adw_status_page_set_icon_name (self->status, title ? "ts-graph-symbolic" : NULL);
  adw_status_page_set_title (self->status, title ?: "");
  adw_status_page_set_description (self->status, markup);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->status));
  if (gtk_widget_get_focus_child (self->tools))
    gtk_widget_grab_focus (GTK_WIDGET (self->source_choice));
  gtk_widget_set_sensitive (self->tools, FALSE);
}

/* A step is read from the top, and its loss is one number; a variable is itself what was asked for.
 */
static int
find_first_choice (const TsTrace *trace, bool is_step)
{
  for (int i = 0; is_step && i < trace->n_vertices; i++)
    if (trace->vertices[i].kind == TS_VERTEX_OPERATION && trace->vertices[i].name)
      return i;
  return trace->n_vertices - 1;
}

static void
set_diagram (TsGraphPage *self, TsDiagram *diagram, TsStep *step)
{
  int count = diagram->trace->n_vertices;
  bool is_another = self->diagram && self->diagram->trace->n_vertices != count;

  /* The same step comes again when more of it is looked at. */
  self->is_new_step =
      !step || !self->diagram_step || step->number != self->diagram_step->number || is_another;
  drop_diagram (self);
  self->diagram = ts_diagram_ref (diagram);
  self->diagram_step = step ? ts_step_ref (step) : NULL;
  self->look.matches = self->matches = g_new0 (bool, count);
  self->look.breakpoints = self->breakpoints = g_new0 (bool, count);
  self->look.dark = adw_style_manager_get_dark (adw_style_manager_get_default ());
  if (self->next_selected != TS_SELECT_SAME || is_another) {
    self->look.selected = MAX (self->next_selected, TS_SELECT_AFRESH);
    self->reveals = true;
  }
  if (self->look.selected < 0 || self->look.selected >= count) {
    self->look.selected = find_first_choice (diagram->trace, step != NULL);
    self->reveals = true;
  }
  self->next_selected = TS_SELECT_SAME;

  ts_graph_canvas_set_diagram (self->canvas, diagram);
  if (self->reveals)
    ts_graph_canvas_reveal (self->canvas, self->look.selected);
  self->reveals = false;
  mark_breakpoints (self);
  mark_matches (self);
  gtk_stack_set_visible_child (self->stack, self->content);
  gtk_widget_set_sensitive (self->tools, TRUE);
  follow_move (self);
}

void
ts_graph_page_show_variable (TsGraphPage *self, const char *name)
{
  ts_graph_page_choose (self, name);
  g_signal_emit_by_name (self, "present");
}

static void
on_menu (TsGraphPage *self, double x, double y)
{
  gtk_popover_set_pointing_to (self->node_menu, &(GdkRectangle){ (int) x, (int) y, 1, 1 });
  gtk_popover_popup (self->node_menu);
}

static void
on_colour (GSimpleAction *action, GVariant *state, gpointer data)
{
  TsGraphPage *self = data;

  for (TsColourBy kind = 0; kind < G_N_ELEMENTS (colourings); kind++)
    if (g_str_equal (colourings[kind], g_variant_get_string (state, NULL))) {
      self->look.colour_by = kind;
      g_simple_action_set_state (action, state);
    }
  gtk_widget_queue_draw (GTK_WIDGET (self->canvas));
}

static void
on_unfold_all (GSimpleAction *action, GVariant *state, gpointer data)
{
  TsGraphPage *self = data;

  g_simple_action_set_state (action, state);
  ts_graph_source_unfold_all (self->source, g_variant_get_boolean (state));
  self->reveals = true;

  ts_graph_source_lay_out (self->source);
}

static void
on_fold_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  TsGraphPage *self = data;

  if (self->diagram)
    on_fold (self,
             ts_diagram_get_box (self->diagram, self->diagram->box_of_vertex[self->look.selected])
                 ->call);
}

static void
on_zoom (GSimpleAction *action, GVariant *factor, gpointer self)
{
  ts_graph_canvas_zoom (TS_GRAPH_PAGE (self)->canvas,
                        CLAMP (g_variant_get_double (factor), 0, 100));
}

static void
on_search (GSimpleAction *action, GVariant *text, gpointer data)
{
  TsGraphPage *self = data;

  gtk_editable_set_text (GTK_EDITABLE (self->search), g_variant_get_string (text, NULL));
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
  on_search_changed (self);
}

static void
on_breakpoint (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  TsGraphPage *self = data;

  if (self->diagram_step)
    ts_transport_toggle_breakpoint (self->training->transport, get_selected (self));
}

static void
on_pin (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  TsGraphPage *self = data;
  const char *name = self->diagram_step ? get_selected (self)->name : NULL;

  if (name) {
    gtk_widget_activate_action (GTK_WIDGET (self), "win.train-pin", "s", name);
    ts_messages_toast (self->document->messages, _ ("“%s” is pinned on the Train page"), name);
  }
}

static void
save_state (TsGraphPage *self)
{
  JsonObject *state = json_object_new ();

  json_object_set_string_member (state, "variable", self->source->variable);
  json_object_set_string_member (state, "colour", colourings[self->look.colour_by]);
  json_object_set_boolean_member (state, "unfold-all", self->source->unfold_all);
  ts_state_set_strings (state, "toggled", self->source->toggled);
  json_object_set_double_member (state, "selected",
                                 self->next_selected == TS_SELECT_SAME ? self->look.selected
                                                                       : self->next_selected);
  ts_sessions_set_state (self->document->sessions, STATE, state);
}

static void
restore_state (TsGraphPage *self)
{
  JsonObject *state = ts_sessions_get_state (self->document->sessions, STATE);
  g_autoptr (GPtrArray) toggled = ts_state_dup_strings (state, "toggled");
  GActionGroup *actions = G_ACTION_GROUP (self->window);

  say (self, NULL, NULL);
  ts_graph_page_choose (self, ts_state_get_string (state, "variable"));
  g_action_group_change_action_state (
      actions, "graph-colour",
      g_variant_new_string (ts_state_get_string (state, "colour") ?: colourings[0]));
  g_action_group_change_action_state (
      actions, "graph-unfold-all",
      g_variant_new_boolean (ts_state_get_boolean (state, "unfold-all", false)));
  for (guint i = 0; i < toggled->len; i++)
    ts_graph_source_toggle (self->source, toggled->pdata[i]);
  self->next_selected =
      (int) ts_state_get_number (state, "selected", 0, G_MAXINT, TS_SELECT_AFRESH);
  ts_graph_source_lay_out (self->source);
}

void
ts_graph_page_attach (TsGraphPage *self, TsDocument *document, GActionMap *window)
{
  static const GActionEntry actions[] = {
    { "graph-colour", NULL, "s", "'gradient'", on_colour },
    { "graph-unfold-all", NULL, NULL, "false", on_unfold_all },
    { "graph-fold", on_fold_action },
    { "graph-zoom", on_zoom, "d" },
    { "graph-search", on_search, "s" },
    { "graph-breakpoint", on_breakpoint },
    { "graph-pin", on_pin },
    { "graph-export", ts_graph_page_export, "s" },
  };

  self->document = document;
  self->training = ts_training_get (document);
  self->source = ts_graph_source_new (self->training);
  g_signal_connect_swapped (self->source, "laid-out", G_CALLBACK (set_diagram), self);
  g_signal_connect_swapped (self->source, "message", G_CALLBACK (say), self);
  g_signal_connect_swapped (self->source, "moved", G_CALLBACK (follow_move), self);
  g_set_weak_pointer (&self->window, window);
  g_action_map_add_action_entries (window, actions, G_N_ELEMENTS (actions), self);
  ts_transport_bar_attach (self->transport, self->training);
  ts_node_panel_attach (self->panel, self->training, window);
  ts_graph_page_follow_sources (self);
  g_signal_connect_object (self->training, "changed", G_CALLBACK (mark_breakpoints), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document->sessions, "save-state", G_CALLBACK (save_state), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document->sessions, "restore-state", G_CALLBACK (restore_state), self,
                           G_CONNECT_SWAPPED);
}

static void
ts_graph_page_dispose (GObject *object)
{
  TsGraphPage *self = TS_GRAPH_PAGE (object);

  if (self->node_menu)
    gtk_widget_unparent (GTK_WIDGET (g_steal_pointer (&self->node_menu)));
  G_OBJECT_CLASS (ts_graph_page_parent_class)->dispose (object);
  g_clear_object (&self->source);
}

static void
ts_graph_page_finalize (GObject *object)
{
  TsGraphPage *self = TS_GRAPH_PAGE (object);

  drop_diagram (self);

  g_clear_weak_pointer (&self->window);

  G_OBJECT_CLASS (ts_graph_page_parent_class)->finalize (object);
}

static void
ts_graph_page_class_init (TsGraphPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ts_graph_page_dispose;
  G_OBJECT_CLASS (klass)->finalize = ts_graph_page_finalize;
  g_signal_new ("present", TS_TYPE_GRAPH_PAGE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);
  g_type_ensure (TS_TYPE_GRAPH_CANVAS);
  g_type_ensure (TS_TYPE_NODE_PANEL);
  g_type_ensure (TS_TYPE_TRANSPORT_BAR);
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/graph/graph-page.ui");
  gtk_widget_class_bind_template_child (widget_class, TsGraphPage, transport);
  gtk_widget_class_bind_template_child (widget_class, TsGraphPage, source_choice);
  gtk_widget_class_bind_template_child (widget_class, TsGraphPage, sources);
  gtk_widget_class_bind_template_child (widget_class, TsGraphPage, search);
  gtk_widget_class_bind_template_child (widget_class, TsGraphPage, stack);
  gtk_widget_class_bind_template_child (widget_class, TsGraphPage, status);
  gtk_widget_class_bind_template_child (widget_class, TsGraphPage, content);
  gtk_widget_class_bind_template_child (widget_class, TsGraphPage, tools);
  gtk_widget_class_bind_template_child (widget_class, TsGraphPage, node_menu);
  gtk_widget_class_bind_template_child (widget_class, TsGraphPage, canvas);
  gtk_widget_class_bind_template_child (widget_class, TsGraphPage, panel);
  gtk_widget_class_bind_template_callback (widget_class, on_picked);
  gtk_widget_class_bind_template_callback (widget_class, on_fold);
  gtk_widget_class_bind_template_callback (widget_class, on_menu);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_next_match);
  gtk_widget_class_bind_template_callback (widget_class, on_previous_match);
  gtk_widget_class_bind_template_callback (widget_class, on_stop_search);
}

static void
ts_graph_page_init (TsGraphPage *self)
{

  self->next_selected = TS_SELECT_AFRESH;
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_parent (GTK_WIDGET (self->node_menu), GTK_WIDGET (self->canvas));
  ts_graph_canvas_set_up (self->canvas, &self->look);
}
