#include "ui/train/transport-bar.h"

#include "render/array/value-scale.h"
#include "ui/common/resources.h"

#include <glib/gi18n.h>
#include <math.h>

struct _TsTransportBar {
  AdwBin parent_instance;
  TsTraining *training;
  GtkBox *bar;
  AdwButtonContent *play_content;
  GtkAdjustment *position;
  GtkWidget *timeline, *step_entry, *notice, *branch_button, *latest_button, *find_button,
      *stop_button;
  GtkLabel *total, *message;
  GtkSpinner *spinner;
  GtkEditable *rate_entry;
  bool is_updating;

  /* For the speed. */
  int64_t counted_steps, counted_time;
  double speed;
};

G_DEFINE_FINAL_TYPE (TsTransportBar, ts_transport_bar, ADW_TYPE_BIN)

static char *
describe_move (const TsStep *step, const TsMove *move, int number, int count)
{
  const TsVertex *v = &step->trace->vertices[move->vertex];
  const char *what = v->operation ?: v->name ?: _ ("a parameter");
  const char *format = move->phase == TS_PHASE_FORWARD    ? _ ("Forward: %s (%d of %d)")
                       : move->phase == TS_PHASE_BACKWARD ? _ ("Backward: %s (%d of %d)")
                                                          : _ ("Update: %s (%d of %d)");

  return g_strdup_printf (format, what, number, count);
}

static char *
describe_playing (TsTransportBar *self, TsRun *run)
{
  int64_t now = g_get_monotonic_time (), n_steps = ts_run_get_n_steps (run);
  char speed[TS_NUMBER_TEXT_SIZE];

  if (self->counted_time == 0 || now - self->counted_time > G_USEC_PER_SEC / 2) {
    if (self->counted_time && n_steps > self->counted_steps)
      self->speed = (double) (n_steps - self->counted_steps) * G_USEC_PER_SEC
                    / (double) (now - self->counted_time);
    self->counted_steps = n_steps;
    self->counted_time = now;
  }
  if (self->speed == 0)
    return g_strdup_printf (_ ("Training until step %ld"), (long) ts_run_get_goal (run));
  return g_strdup_printf (_ ("Training until step %ld, at %s steps a second"),
                          (long) ts_run_get_goal (run), ts_print_number (speed, self->speed, 3));
}

static char *
describe_place (TsTransportBar *self, TsRun *run)
{
  const TsStep *step = ts_transport_get_step (self->training->transport);
  int number, count;
  const TsMove *move = ts_transport_get_move (self->training->transport, &number, &count);
  char loss[TS_NUMBER_TEXT_SIZE];

  if (!ts_run_get_script (run))
    return g_strdup (_ ("An imported log, with no model to replay"));
  if (ts_transport_is_playing (self->training->transport))
    return describe_playing (self, run);
  if (!step || step->number != ts_transport_get_position (self->training->transport))
    return g_strdup_printf (ts_transport_is_busy (self->training->transport)
                                ? _ ("Bringing back step %ld…")
                                : _ ("Step %ld"),
                            (long) ts_transport_get_position (self->training->transport));

  g_autofree char *detail = move ? describe_move (step, move, number, count)
                                 : g_strdup_printf (_ ("Epoch %ld, loss %s"), (long) step->epoch,
                                                    ts_print_number (loss, step->loss, 4));
  return g_strjoin (" · ", detail, step->approximate ? _ ("The replay is approximate") : NULL,
                    NULL);
}

static void
update_notice (TsTransportBar *self, TsRun *run)
{
  TsTraining *training = self->training;
  const TsStep *step = ts_transport_get_step (training->transport);
  int64_t position = ts_transport_get_position (training->transport),
          last = ts_transport_get_last_position (training->transport);
  bool can_replay =
      run && ts_run_get_script (run) && !ts_transport_is_playing (training->transport);
  bool is_rewound = can_replay && position < last;
  g_autofree char *failure = run ? ts_run_dup_failure (run) : NULL;
  g_autoptr (TsDataset) data = run ? ts_run_dup_dataset (run) : NULL;
  const char *problem = ts_transport_get_problem (training->transport);

  /* An earlier step is not the one that failed. */
  if (is_rewound && position < ts_run_get_n_steps (run) && g_strcmp0 (problem, failure) == 0)
    problem = NULL;
  if (!problem && can_replay && step && step->number == position)
    problem = step->fault.message;

  g_autofree char *name = run ? ts_run_dup_name (run) : NULL;
  g_autofree char *place = run && !problem ? describe_place (self, run) : NULL;
  bool is_edited = can_replay && ts_transport_has_edits (training->transport);
  g_autofree char *text = place ? g_strjoin (" · ", name, place, NULL) : NULL;
  gtk_label_set_text (self->message, problem ?: text ?: ts_transport_is_busy (training->transport) ? _("Getting ready…")
                                                                                       : _("Play starts a new run"));
  gtk_widget_set_css_classes (self->notice, (const char *[]){ "train-notice",
                                                              problem      ? "problem"
                                                              : is_rewound ? "rewound"
                                                                           : NULL,
                                                              NULL });
  bool can_branch = is_rewound || (can_replay && data && (failure || is_edited || problem));
  gtk_button_set_label (GTK_BUTTON (self->branch_button),
                        is_edited ? _ ("Continue with Edits") : _ ("Branch from Here"));
  (is_edited ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (self->branch_button,
                                                                        "suggested-action");
  if (!can_branch && gtk_widget_get_focus_child (self->notice))
    gtk_widget_child_focus (GTK_WIDGET (self->bar), GTK_DIR_TAB_FORWARD);
  gtk_widget_set_visible (self->branch_button, can_branch);
  gtk_widget_set_visible (self->latest_button, is_rewound);
  gtk_widget_set_visible (self->find_button,
                          can_replay && ts_transport_get_problem (training->transport) && !data
                              && !ts_transport_is_busy (training->transport)
                              && g_strcmp0 (problem, failure) != 0);

  bool is_waiting = ts_transport_is_busy (training->transport)
                    && !(run && ts_transport_is_playing (training->transport));
  gtk_spinner_set_spinning (self->spinner, is_waiting);
  gtk_widget_set_visible (self->stop_button, is_waiting && !step);
}

/* The recipe's settings, with the rate that is typed. */
static bool
read_rate (TsTransportBar *self, TsSettings *settings)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (self->rate_entry)));

  *settings = ts_recipe_editor_get_recipe (self->training->editor)->settings;
  return ts_settings_set_text (settings, "lr", text, NULL);
}

static void
on_rate_typed (TsTransportBar *self)
{
  const TsRecipe *recipe = ts_recipe_editor_get_recipe (self->training->editor);
  TsSettings settings;
  bool valid = read_rate (self, &settings);

  (valid ? gtk_widget_remove_css_class : gtk_widget_add_css_class) (GTK_WIDGET (self->rate_entry),
                                                                    "error");
  if (valid && !self->is_updating && !ts_settings_equal (&settings, &recipe->settings))
    ts_recipe_editor_set_settings (self->training->editor, &settings, recipe->steps);
}

static void
on_rate_entered (TsTransportBar *self)
{
  if (read_rate (self, &(TsSettings){ 0 }))
    ts_transport_branch (self->training->transport);
}

/* What is being typed stays as it is. */
static void
show_rate (TsTransportBar *self)
{
  g_autofree char *text =
      ts_settings_dup_text (&ts_recipe_editor_get_recipe (self->training->editor)->settings, "lr");

  if (!gtk_widget_get_focus_child (GTK_WIDGET (self->rate_entry))
      && !g_str_equal (text, gtk_editable_get_text (self->rate_entry)))
    gtk_editable_set_text (self->rate_entry, text);
}

static void
update (TsTransportBar *self)
{
  TsRun *run = ts_transport_get_run (self->training->transport);
  bool playing = ts_transport_is_playing (self->training->transport),
       has_steps = run && ts_run_get_script (run);
  int64_t last = ts_transport_get_last_position (self->training->transport);
  g_autofree char *total = g_strdup_printf (_ ("of %ld"), (long) last);

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  if (!playing)
    self->counted_time = 0;

  adw_button_content_set_icon_name (self->play_content, playing ? "media-playback-pause-symbolic"
                                                                : "media-playback-start-symbolic");
  adw_button_content_set_label (self->play_content,
                                playing ? _ ("Pause")
                                : run && ts_transport_starts_anew (self->training->transport)
                                    ? _ ("New Run")
                                    : _ ("Play"));
  self->is_updating = true;
  gtk_adjustment_configure (
      self->position, (double) ts_transport_get_position (self->training->transport),
      (double) MIN (last, 1), (double) last, 1, (double) MAX (10, last / 20), 0);
  show_rate (self);
  self->is_updating = false;
  gtk_label_set_text (self->total, total);
  gtk_widget_set_sensitive (self->timeline, has_steps);
  if (!has_steps && gtk_widget_get_focus_child (self->step_entry))
    gtk_widget_child_focus (GTK_WIDGET (self->bar), GTK_DIR_TAB_BACKWARD);
  gtk_widget_set_sensitive (self->step_entry, has_steps);
  update_notice (self, run);
}

static void
on_position (TsTransportBar *self)
{
  int64_t step = llround (gtk_adjustment_get_value (self->position));

  if (!self->is_updating && step != ts_transport_get_position (self->training->transport))
    ts_transport_rewind (self->training->transport, step);
}

void
ts_transport_bar_add_controls (TsTransportBar *self, GtkWidget *start, GtkWidget *end)
{
  gtk_box_prepend (self->bar, start);
  gtk_box_append (self->bar, end);
}

void
ts_transport_bar_attach (TsTransportBar *self, TsTraining *training)
{
  self->training = training;
  g_signal_connect_object (training, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (training, "runs-changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->rate_entry, "changed", G_CALLBACK (on_rate_typed), self);
  g_signal_connect_swapped (self->rate_entry, "activate", G_CALLBACK (on_rate_entered), self);
  g_signal_connect_after (self, "map", G_CALLBACK (update), NULL);
  g_signal_connect_swapped (self->position, "value-changed", G_CALLBACK (on_position), self);
}

static void
ts_transport_bar_class_init (TsTransportBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               TS_RESOURCES "/train/transport-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, TsTransportBar, bar);
  gtk_widget_class_bind_template_child (widget_class, TsTransportBar, play_content);
  gtk_widget_class_bind_template_child (widget_class, TsTransportBar, position);
  gtk_widget_class_bind_template_child (widget_class, TsTransportBar, timeline);
  gtk_widget_class_bind_template_child (widget_class, TsTransportBar, step_entry);
  gtk_widget_class_bind_template_child (widget_class, TsTransportBar, notice);
  gtk_widget_class_bind_template_child (widget_class, TsTransportBar, branch_button);
  gtk_widget_class_bind_template_child (widget_class, TsTransportBar, latest_button);
  gtk_widget_class_bind_template_child (widget_class, TsTransportBar, find_button);
  gtk_widget_class_bind_template_child (widget_class, TsTransportBar, stop_button);
  gtk_widget_class_bind_template_child (widget_class, TsTransportBar, total);
  gtk_widget_class_bind_template_child (widget_class, TsTransportBar, message);
  gtk_widget_class_bind_template_child (widget_class, TsTransportBar, spinner);
  gtk_widget_class_bind_template_child (widget_class, TsTransportBar, rate_entry);
}

static void
ts_transport_bar_init (TsTransportBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
