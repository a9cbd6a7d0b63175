/* A random walk over every action and control, in which any warning, crash or hang fails. It takes
 * $TS_WALK_EVENTS steps from the seed $TS_WALK_SEED. */
#include "gui/harness.h"
#include "training/training.h"
#include "ui/graph/graph-canvas.h"
#include "ui/train/plot.h"
#include "ui/view/compare-view.h"
#include "ui/view/tensor-view.h"

#include <glib/gstdio.h>

#define DEFAULT_EVENTS 1500
#define MEAN_WINDOW_LIFE 600
#define TALLEST_WINDOW 900 /* nothing that it shows may push it off a screen */

/* Building their windows takes as long as a hundred other events, so they come less often. */
#define SLOW_ACTIONS                                                                               \
  "^(open(-folder|-as-stack)?|save(-as)?|operations|show-help-overlay|(tensor-)?export(-data)?|"   \
  "export-(figure|movie|movie-as)|edit-axes|file-locate)"                                          \
  "$"

static GRand *dice;
static GLogFunc usual_handler;

static const char files[] =
    "x = sin(arange(240.0) ** 2).reshape(60, 4)\n"
    "save('data.npz', x=x, y=x[:, :3].argmax(1))\n"
    "field = randn(3, 4, 20, 30); save('a.npy', field); field[2, 1, 5, 7] = nan\n"
    "save('b.npy', field); save('table.csv', x); save('w.npz', w=zeros(3, 8), v=ones(8, 4))\n"
    "save('odd.npz', none=zeros(0, 3), one=tensor(2.5), flags=rand(9, 9) > 0.5, line=arange(50))";

static const char *const texts[][2] = {
  { "good.tscript", "v = param(randn(8, 4)); w = param(randn(3, 8))\n"
                    "def layer(x):\n    return relu(linear(x, v))\n"
                    "def forward(x):\n    hidden = layer(x)\n    return linear(hidden, w)\n"
                    "def loss(output, y):\n    return cross_entropy(output, y)\n" },
  { "nan.tscript", "w = param(ones(4) * 0.01)\ndef forward(x):\n    return log(w) + x\n"
                   "def loss(output, y):\n    return output.mean()\n" },
  { "wrong.tscript", "w = param(ones(7))\ndef forward(x):\n    return x @ w\n" },
  { "log.csv", "step,loss\n1,2.0\n2,1.5\n3,1.0\n" },
};

#define IDS                                                                                        \
  "||file:a.npy|file:a.npy/|file:b.npy/|file:data.npz|file:data.npz/x|file:odd.npz/none|"          \
  "file:odd.npz/one|file:odd.npz/line|file:table.csv/|variable:t|variable:total|saved:t|saved:x"
#define RUNS "run-1|run-2|run-1 from=1|log"

/* The texts to give each action that takes one. The first pattern that matches counts. */
static const char *const samples[][2] = {
  { "open-path", "data.npz|data.npz|a.npy|b.npy|odd.npz|table.csv|good.tscript|good.tscript|"
                 "nan.tscript|wrong.tscript|p.tscope|missing.npy|{a,b}.npy" },
  { "open-stack", "*.npy|{a,b}.npy|*.npz|a.npy|." },
  { "recover", "missing.tscope-draft" },
  { "save-to", "p.tscope|missing/p.tscope" },
  { "page", "explore|graph|train" },
  { "device", "cpu|cpu|auto|vulkan:9" },
  { "session", "Main|Other|<b>" },
  { "example", "convolution|none" },
  { "console-run",
    "t = param(randn(4, 5))|total = (t * t).relu().sum()|total.backward()|del t|"
    "t.data.add_(1)|a * 2|x = x + 1|print(1 / 0)|pair = [ones(2), zeros(2, 2)]|forward(x * 2)" },
  { "tensor-*", IDS },
  { "file-*", IDS },
  { "compare", IDS },
  { "graph-colour", "gradient|time|memory|nothing" },
  { "graph-side", "value|gradient|update|attention" },
  { "graph-search", "|relu|linear|nan|zzz" },
  { "graph-export", "g.svg|g.dot|png" },
  { "train-example", "spirals|none" },
  { "train-preset", "linear|mlp|cnn|autoencoder" },
  { "train-set", "steps=20|steps=40|lr=0.05|batch=7|optimizer=sgd|schedule=cosine|lr=x" },
  { "train-tab", "curves|parameters|samples|runs" },
  { "train-setup-tab", "data|model|settings" },
  { "train-*-run", RUNS },
  { "train-*pin", "w|hidden|loss|w.grad|x|w.norm()|w.zero_(" },
  { "train-plot*", "w.grad.norm()|hidden|none" },
  { "train-find-parameter", "|w|zzz" },
  { "train-keep", "w|hidden|none" },
  { "train-delete-group", RUNS },
  { "train-sweep", "s seed=0,1 steps=5|s lr=x|s" },
  { "train-predict", "out.npy\nnone" },
  { "train-sort-runs", "name|-test_loss|none" },
  { "train-filter-runs", "|lr<1|zzz" },
  { "train-export-chart*", "chart.svg|chart.png" },
  { "train-export-*", "out.npz|out.csv|missing/out.npz" },
  { "train-save-model", "out.tscript" },
  { "train-open-model", "good.tscript|nan.tscript|missing.tscript" },
  { "train-import-log", "log.csv|a.npy" },
  { "train-choose-weights", "w.npz|a.npy" },
  { "train-find-data", "data.npz" },
  { "kind", "heatmap|image|composite|slices|grid|line|scatter|histogram|table" },
  { "missing", "|0|nan,1|x" },
  { "reduce", "|0:max|1:std|9:min|x" },
  { "names", "|t,z,y,x|a,b|<b>" },
  { "units", "|um|m,days since 2020-01-01" },
  { "spacing", "|2|1,-3|0" },
  { "start", "|5|1,2" },
  { "coords", "|0:variable:t|0:file:odd.npz/line|1:a,b,c,d|x" },
  { "overlay-as", "|labels|field" },
  { "overlay-colormap", "|gray|none" },
  { "?-scale", "linear|log|symlog" },
  { "sort", "|0|3|none" },
  { "aspect", "auto|equal|square|fill|2" },
  { "origin", "|upper|lower" },
  { "channel-colors", "|red,off|none" },
  { "opacity", "|0|0.3|2" },
  { "rings", "|on|off" },
  { "scale-bar-length", "|3|1e9" },
  { "title", "|<&>" },
  { "*-label", "|<&>" },
  { "font", "|Serif" },
  { "size", "|40mm|200x100|x" },
  { "dpi", "|72|0" },
  { "fps", "|5|0" },
  { "overlay-range", "|0:1|1:0" },
  { "channel-ranges", "|0:1,2:3|1:0" },
  { "overlay", IDS },
  { "?", "0|1|0,1|" IDS },
  { "color-by", "0|file:data.npz/y|" IDS },
  { "export-movie-*", "out.webm|out-%d.png|webm" },
  { "part", "magnitude|phase|real" },
  { "*colormap", "auto|viridis|magma" },
  { "*scale", "linear|log|symlog" },
  { "missing", "|0|x" },
  { "reduce", "|0:max|1:std|9:min" },
  { "names", "|a,b|<b>" },
  { "units", "|mm,s" },
  { "spacing", "|0.5,2|0" },
  { "start", "|-1,3" },
  { "coords", "|0:file:odd.npz/line" },
  { "overlay", IDS },
  { "overlay-as", "|labels|field" },
  { "x", "|0|1|none" },
  { "y", "|0|1,2|none" },
  { "color-by", "|2|none" },
  { "sort", "|0|none" },
  { "aspect", "auto|equal|fill|2" },
  { "origin", "upper|lower" },
  { "opacity", "0|0.5|x" },
  { "rings", "on|off" },
  { "scale-bar-length", "|5|0" },
  { "title", "|<b>" },
  { "*-label", "|<b>" },
  { "font", "|Serif" },
  { "size", "|300x200|40mm" },
  { "dpi", "|72" },
  { "fps", "|5" },
  { "overlay-range", "|0:1|x" },
  { "channel-colors", "|green,magenta,off|x" },
  { "channel-ranges", "|0:1,-1:1|x" },
  { "range", "auto|slice|whole|percentile|fixed" },
  { "shrink", "auto|mean|max|min" },
  { "read-as", "stored|stored|uint8|float16|complex64" },
  { "find", "nan|posinf|min|max" },
  { "go-to", "2, 1, 5, 7|3, 3|0|x" },
  { "export*-to", "out.png|out.npy|out.svg" },
  { "export*", "png|npy" },
  { "open", "x|y|none" },
  { "show", "a|b|difference|all" },
};

static int
roll (int n)
{
  return g_rand_int_range (dice, 0, n);
}

static char *
pick_word (const char *choices)
{
  g_auto (GStrv) words = g_strsplit (choices, "|", -1);

  return g_strdup (words[roll ((int) g_strv_length (words))]);
}

static char *
pick_sample (const char *action)
{
  for (size_t i = 0; i < G_N_ELEMENTS (samples); i++)
    if (g_pattern_match_simple (samples[i][0], action))
      return pick_word (samples[i][1]);
  g_error ("the walk has no samples for the action %s", action);
}

static GVariant *
make_parameter (const char *action, const GVariantType *type)
{
  static const double numbers[] = { -1, 0, 0, 1, 1, 2, 3, 5, 17, 1e9 };
  double number = numbers[roll (G_N_ELEMENTS (numbers))];
  char kind = *g_variant_type_peek_string (type);
  g_autofree char *text = kind == 's' || kind == 'a' ? pick_sample (action) : NULL;
  GVariantBuilder tuple;

  if (text)
    return kind == 's' ? g_variant_new_string (text) : g_variant_new_bytestring (gui_path (text));
  if (kind != '(')
    return kind == 'i'   ? g_variant_new_int32 ((int) number)
           : kind == 'x' ? g_variant_new_int64 ((gint64) number)
                         : g_variant_new_double (number);
  g_variant_builder_init (&tuple, type);
  for (type = g_variant_type_first (type); type; type = g_variant_type_next (type))
    g_variant_builder_add_value (&tuple, make_parameter (action, type));
  return g_variant_builder_end (&tuple);
}

static void
activate (GActionGroup *group, const char *action)
{
  const GVariantType *type = g_action_group_get_action_parameter_type (group, action);
  GVariant *parameter = type ? make_parameter (action, type) : NULL;
  g_autofree char *text = parameter ? g_variant_print (parameter, FALSE) : NULL;

  g_test_message ("%s %s", action, text ?: "");
  g_action_group_activate_action (group, action, parameter);
}

static int
compare_names (const void *a, const void *b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static void
activate_any (GActionGroup *group)
{
  g_auto (GStrv) actions = g_action_group_list_actions (group);

  qsort (actions, g_strv_length (actions), sizeof *actions, compare_names);

  const char *action = actions[roll ((int) g_strv_length (actions))];
  bool opens_a_window = g_regex_match_simple (SLOW_ACTIONS, action, 0, 0);
  if (!opens_a_window || roll (10) == 0)
    activate (group, action);
  else
    activate_any (group);
}

static bool
is_in_sight (GtkWidget *widget)
{
  GtkWidget *native = GTK_WIDGET (gtk_widget_get_native (widget));
  graphene_rect_t bounds;

  return gtk_widget_get_width (widget) > 0 && gtk_widget_compute_bounds (widget, native, &bounds)
         && gtk_widget_contains (native, bounds.origin.x + bounds.size.width / 2,
                                 bounds.origin.y + bounds.size.height / 2);
}

static void
list_widgets (GtkWidget *widget, GPtrArray *found)
{
  if (!gtk_widget_get_mapped (widget) || !gtk_widget_is_sensitive (widget)
      || GTK_IS_WINDOW_CONTROLS (widget))
    return;
  if (is_in_sight (widget)
      && (gtk_widget_get_focusable (widget) || GTK_IS_RANGE (widget) || TS_IS_PLOT (widget)
          || TS_IS_TENSOR_VIEW (widget) || TS_IS_COMPARE_VIEW (widget)))
    g_ptr_array_add (found, widget);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child;
       child = gtk_widget_get_next_sibling (child)) {
    /* An open popover is all that a click can reach. */
    if (GTK_IS_POPOVER (child) && gtk_widget_get_mapped (child))
      g_ptr_array_set_size (found, 0);
    list_widgets (child, found);
  }
}

static void
use_widget (GtkWidget *widget)
{
  g_autofree char *word = pick_word ("|0|1|0.01|-3|x|1e400|<&>");

  g_test_message ("use %s %s", G_OBJECT_TYPE_NAME (widget),
                  gtk_buildable_get_buildable_id (GTK_BUILDABLE (widget)) ?: "");
  if (TS_IS_TENSOR_VIEW (widget)) {
    activate_any (ts_tensor_view_get_actions (TS_TENSOR_VIEW (widget)));
  } else if (TS_IS_COMPARE_VIEW (widget)) {
    activate_any (ts_compare_view_get_actions (TS_COMPARE_VIEW (widget)));
  } else if (TS_IS_PLOT (widget)) {
    g_signal_emit_by_name (widget, "picked", (double) roll (50));
  } else if (GTK_IS_RANGE (widget)) {
    gtk_range_set_value (GTK_RANGE (widget), roll (30));
  } else {
    /* Until the next frame, the focus may be on a widget that only the window still holds. A label
     * of GTK 4.8 looks at that widget after taking the focus from it. */
    g_autoptr (GtkWidget) focus = NULL;

    g_set_object (&focus, gtk_root_get_focus (gtk_widget_get_root (widget)));
    gtk_widget_grab_focus (widget);
    if (GTK_IS_TEXT (widget))
      gtk_editable_set_text (GTK_EDITABLE (widget), word);
    if (GTK_IS_BUTTON (widget))
      g_signal_emit_by_name (widget, "clicked"); /* a key would do that only after a delay */
    else
      gtk_widget_activate (widget);
  }
}

static void
use_any_widget (gpointer root)
{
  g_autoptr (GPtrArray) widgets = g_ptr_array_new ();

  list_widgets (root, widgets);
  if (widgets->len > 0) {
    g_autoptr (GtkWidget) widget = g_object_ref (widgets->pdata[roll ((int) widgets->len)]);

    use_widget (widget);
  }
}

static void
disturb (Gui *gui)
{
  g_autofree char *file = pick_word ("a.npy|b.npy|data.npz");
  GtkWidget *popover = gui_find (gui->window, GTK_TYPE_POPOVER);
  int kind = roll (6);

  g_test_message ("disturbance %d", kind);
  if (popover)
    gtk_popover_popdown (GTK_POPOVER (popover));
  if (kind == 0)
    g_remove (file);
  else if (kind == 1)
    write_files (files);
  else if (kind == 2)
    gtk_window_set_default_size (GTK_WINDOW (gui->window), 1024 + roll (300), 640 + roll (100));
  else if (kind == 3)
    adw_style_manager_set_color_scheme (adw_style_manager_get_default (), 1 + 3 * roll (2));
  else if (kind == 4 && roll (4) == 0)
    activate (G_ACTION_GROUP (g_application_get_default ()),
              (const char *[]){ "preferences", "about", "new-window" }[roll (3)]);
}

/* Answers or closes the newest of the other windows. False if there is none. */
static bool
deal_with_other_window (Gui *gui)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (GList *link = windows; link; link = link->next) {
    GtkWindow *window = link->data;

    if (window == GTK_WINDOW (gui->window) || !gtk_widget_get_visible (GTK_WIDGET (window)))
      continue;
    g_test_message ("answer %s", G_OBJECT_TYPE_NAME (window));
    if (ADW_IS_MESSAGE_DIALOG (window)) {
      g_autofree char *response = pick_word ("close|accept|destroy");

      gui_press_response (ADW_MESSAGE_DIALOG (window), response);
    } else {
      gtk_window_close (window);
    }
    return true;
  }
  return false;
}

/* All work must come to an end once it is told to. */
static void
come_to_rest (Gui *gui)
{
  TsTransport *transport = ts_training_get (gui->document)->transport;

  g_test_message ("rest");
  wait_until ((ts_transport_is_playing (transport) ? ts_transport_pause (transport) : (void) 0,
               is_settled ()));
  g_assert_cmpint (ts_transport_get_state (transport), ==, TS_TRANSPORT_IDLE);
}

static void
take_step (Gui *gui)
{
  GActionGroup *window = G_ACTION_GROUP (gui->window);
  int kind = roll (100);

  if (kind < 42) {
    activate_any (window);
  } else if (kind < 62) {
    /* These lead to the states in which the others have something to work on. */
    g_autofree char *action =
        pick_word ("open-path|open-path|page|console-run|tensor-select|compare|"
                   "train-step-operation|train-step-batch|train-toggle");
    activate (window, action);
  } else if (kind < 75 && gui_find (gui->window, TS_TYPE_TENSOR_VIEW)) {
    use_widget (gui_find (gui->window, TS_TYPE_TENSOR_VIEW));
  } else if (kind < 96) {
    use_any_widget (gui->window);
  } else if (kind < 98) {
    disturb (gui);
  } else {
    come_to_rest (gui);
  }
  for (int n = roll (4) == 0 ? 1 + roll (8) : 0; n > 0; n--)
    g_main_context_iteration (NULL, FALSE);
  while (deal_with_other_window (gui))
    g_main_context_iteration (NULL, FALSE); /* a window closes from the main loop */
}

static int
read_setting (const char *name, int fallback)
{
  return g_getenv (name) ? (int) g_ascii_strtoll (g_getenv (name), NULL, 10) : fallback;
}

/* The tooltip's timer of GTK 4.8 finds no surface if a popover went while it was due, and then does
 * nothing. A real click or key would have called it off. */
static gboolean
is_fatal (const char *domain, GLogLevelFlags level, const char *message, gpointer unused)
{
  GSource *source = g_main_current_source ();

  return !source || g_strcmp0 (g_source_get_name (source), "[gtk] tooltip_popup_timeout") != 0
         || !strstr (message, "GDK_IS_SURFACE");
}

static void
handle_log (const char *domain, GLogLevelFlags level, const char *message, gpointer unused)
{
  if (is_fatal (domain, level, message, NULL))
    usual_handler (domain, level, message, NULL);
}

static void
test_walk (Gui *gui)
{
  dice = g_rand_new_with_seed (read_setting ("TS_WALK_SEED", 1));
  write_files (files);

  g_test_log_set_fatal_handler (is_fatal, NULL);
  usual_handler = g_log_set_default_handler (handle_log, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS (texts); i++)
    g_assert_true (g_file_set_contents (texts[i][0], texts[i][1], -1, NULL));

  for (int i = 0, n = read_setting ("TS_WALK_EVENTS", DEFAULT_EVENTS); i < n; i++) {
    if (i % 1000 == 0)
      g_test_message ("event %d", i);
    take_step (gui);
    g_assert_cmpint (gtk_widget_get_height (GTK_WIDGET (gui->window)), <=, TALLEST_WINDOW);
    if (roll (MEAN_WINDOW_LIFE) == 0) {
      g_test_message ("restart");
      gui_restart (gui);
      gui_open (gui, gui_path (roll (2) ? "p.tscope" : "data.npz"));
    }
  }
  come_to_rest (gui);
  g_rand_free (dice);
}

/* GTK 4.8 warns of what its own widgets do between two frames: a scrollbar or pane that changes
 * twice, a list that is scrolled as it empties, and a cursor that still blinks in a text without
 * the focus.
 */
static GLogWriterOutput
write_log (GLogLevelFlags level, const GLogField *fields, gsize n_fields, gpointer unused)
{
  for (gsize i = 0; i < n_fields; i++)
    if (g_str_equal (fields[i].key, "MESSAGE")
        && g_regex_match_simple (
            "^(Trying to snapshot Gtk(Gizmo|Paned)|GtkListView failed to scroll|GtkText - )",
            fields[i].value, 0, 0))
      return G_LOG_WRITER_HANDLED;
  return g_log_writer_default (level, fields, n_fields, NULL);
}

int
main (int argc, char **argv)
{
  g_log_set_writer_func (write_log, NULL, NULL);
  gui_init (&argc, &argv);
  gui_add ("/gui/walk", test_walk);
  return g_test_run ();
}
