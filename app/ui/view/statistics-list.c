#include "ui/view/statistics-list.h"

#include <glib/gi18n.h>
#include <math.h>

#define MASK_FROM_ONE_IN 50 /* so many NaN are more likely meant than a fault */

enum {
  ROW_MIN,
  ROW_MAX,
  ROW_MEAN,
  ROW_STD,
  ROW_NAN,
  ROW_POSINF,
  ROW_NEGINF,
  ROW_MISSING,
  ROW_ZEROS,
  ROW_COUNT,
  N_ROWS
};

static const struct {
  const char *label, *target, *tooltip;
} rows[N_ROWS] = {
  { N_ ("Min"), "min", N_ ("Go to the Minimum") },
  { N_ ("Max"), "max", N_ ("Go to the Maximum") },
  { N_ ("Mean") },
  { N_ ("Std") },
  { N_ ("NaN"), "nan", N_ ("Go to the Next NaN") },
  { N_ ("+Inf"), "posinf", N_ ("Go to the Next +Inf") },
  { N_ ("−Inf"), "neginf", N_ ("Go to the Next −Inf") },
  { N_ ("Missing") },
  { N_ ("Zeros") },
  { N_ ("Count") },
};

/* The first column is of the whole tensor, and the second of the selection or else the slice. */
struct _TsStatisticsList {
  GtkGrid parent_instance;

  TsViewModel *model;
  GtkLabel *headings[2], *values[2][N_ROWS], *caveat, *names[N_ROWS];
  GtkWidget *jumps[N_ROWS], *read_all, *quiet;
};

G_DEFINE_FINAL_TYPE (TsStatisticsList, ts_statistics_list, GTK_TYPE_GRID)

static char *
dup_figure (const TsKnown *known, int row, int digits)
{
  const TsStatistics *s = &known->measures.statistics;
  const double numbers[] = { s->min, s->max, s->mean, s->std };
  const int64_t counts[] = { s->nan,    s->posinf,
                             s->neginf, ts_count_absent (s),
                             s->zeros,  s->count - ts_count_absent (s) };
  bool exact = known->measures.exact;
  char text[TS_NUMBER_TEXT_SIZE];

  if (!known->is_set || (row >= ROW_NAN && !exact))
    return g_strdup ("…");
  if (row >= ROW_NAN && digits < 6 && counts[row - ROW_NAN] >= 100000000)
    return g_strdup (ts_print_number (text, (double) counts[row - ROW_NAN], digits));
  if (row >= ROW_NAN)
    return g_strdup_printf ("%'" G_GINT64_FORMAT, counts[row - ROW_NAN]);
  if (s->finite == 0)
    return g_strdup ("–");
  return g_strconcat (exact ? "" : "≈", ts_print_number (text, numbers[row], exact ? digits : 3),
                      NULL);
}

static void
show_column (TsStatisticsList *self, int column, const TsKnown *known, const char *heading,
             int digits)
{
  gtk_widget_set_visible (GTK_WIDGET (self->headings[column]), heading != NULL);
  gtk_label_set_text (self->headings[column], heading != NULL ? heading : "");
  for (int row = 0; row < N_ROWS; row++) {
    GtkWidget *label = GTK_WIDGET (self->values[column][row]);
    g_autofree char *text = dup_figure (known, row, digits);
    bool alarming = row >= ROW_NAN && row <= ROW_NEGINF && g_ascii_isdigit (*text) && *text != '0';

    gtk_widget_set_visible (label, heading != NULL
                                       && gtk_widget_get_visible (GTK_WIDGET (self->names[row])));
    if (strcmp (text, gtk_label_get_text (GTK_LABEL (label))) != 0)
      gtk_label_set_text (GTK_LABEL (label), text);
    (alarming ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (label, "alarming");
  }
}

static void
on_model_changed (TsStatisticsList *self, TsChange changes)
{
  TsViewModel *model = self->model;

  if ((changes & (TS_CHANGE_FIGURES | TS_CHANGE_SELECTION)) == 0 || model->array == NULL)
    return;

  bool selected = ts_view_model_has_region (model);
  const char *second = selected                           ? _ ("Selection")
                       : !ts_view_model_shows_all (model) ? _ ("Slice")
                                                          : NULL;
  const TsKnown *other = selected ? &model->selected : &model->slice;
  const TsStatistics *s = &model->whole.measures.statistics;
  const int64_t counts[N_ROWS] = { s->finite, s->finite, 0, 0, s->nan, s->posinf, s->neginf };
  bool exact = model->whole.is_set && model->whole.measures.exact;

  gtk_widget_set_visible (GTK_WIDGET (self->names[ROW_MISSING]),
                          model->spec.settings[TS_SET_MISSING] != NULL
                              || model->spec.settings[TS_SET_QUIET_NAN] != NULL);
  show_column (self, 0, &model->whole, _ ("Tensor"), second != NULL ? 4 : 7);
  show_column (self, 1, other, second, 4);
  for (int row = 0; row < N_ROWS; row++)
    if (self->jumps[row] != NULL)
      gtk_widget_set_child_visible (self->jumps[row], model->whole.is_set && counts[row] > 0);
  gtk_widget_set_visible (self->quiet, model->whole.is_set && s->nan > s->count / MASK_FROM_ONE_IN);
  gtk_widget_set_visible (self->read_all, ts_view_model_can_measure_all (model));
  gtk_widget_set_visible (GTK_WIDGET (self->caveat),
                          (model->whole.is_set && !exact)
                              || (second != NULL && other->is_set && !other->measures.exact));
}

void
ts_statistics_list_set_model (TsStatisticsList *self, TsViewModel *model)
{
  self->model = g_object_ref (model);
  ts_view_model_follow (model, G_CALLBACK (on_model_changed), self);
  on_model_changed (self, TS_CHANGE_ALL);
}

static GtkLabel *
add_label (TsStatisticsList *self, const char *text, int column, int row, const char *style)
{
  GtkLabel *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", column > 0 ? 1.0 : 0.0,
                                  "hexpand", column > 0, "ellipsize",
                                  column > 0 ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE, NULL);

  gtk_widget_add_css_class (GTK_WIDGET (label), style);
  gtk_grid_attach (GTK_GRID (self), GTK_WIDGET (label), column, row, 1, 1);
  return label;
}

static void
ts_statistics_list_dispose (GObject *object)
{
  g_clear_object (&TS_STATISTICS_LIST (object)->model);
  G_OBJECT_CLASS (ts_statistics_list_parent_class)->dispose (object);
}

static void
ts_statistics_list_class_init (TsStatisticsListClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ts_statistics_list_dispose;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "statisticslist");
}

static void
ts_statistics_list_init (TsStatisticsList *self)
{
  gtk_grid_set_column_spacing (GTK_GRID (self), 6);
  for (int column = 0; column < 2; column++)
    self->headings[column] = add_label (self, NULL, column + 1, 0, "caption-heading");

  for (int row = 0; row < N_ROWS; row++) {
    self->names[row] = add_label (self, _ (rows[row].label), 0, row + 1, "dim-label");
    for (int column = 0; column < 2; column++)
      self->values[column][row] = add_label (self, NULL, column + 1, row + 1, "numeric");
    if (rows[row].target == NULL)
      continue;

    GtkWidget *jump = self->jumps[row] = gtk_button_new_from_icon_name ("go-next-symbolic");
    gtk_button_set_has_frame (GTK_BUTTON (jump), FALSE);
    gtk_widget_set_tooltip_text (jump, _ (rows[row].tooltip));
    gtk_accessible_update_property (GTK_ACCESSIBLE (jump), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                    _ (rows[row].tooltip), -1);
    gtk_actionable_set_action_target (GTK_ACTIONABLE (jump), "s", rows[row].target);
    gtk_actionable_set_action_name (GTK_ACTIONABLE (jump), "view.find");
    gtk_grid_attach (GTK_GRID (self), jump, 3, row + 1, 1, 1);
  }

  self->caveat = g_object_new (GTK_TYPE_LABEL, "label", _ ("≈ marks figures from a sample"),
                               "xalign", 0.0, "wrap", TRUE, "css-classes",
                               (const char *[]){ "caption", "dim-label", NULL }, NULL);
  gtk_grid_attach (GTK_GRID (self), GTK_WIDGET (self->caveat), 0, N_ROWS + 1, 4, 1);
  self->read_all =
      g_object_new (GTK_TYPE_BUTTON, "label", _ ("Read All for Exact Figures"), "action-name",
                    "view.measure-all", "margin-top", 6, "visible", FALSE, NULL);
  gtk_grid_attach (GTK_GRID (self), self->read_all, 0, N_ROWS + 2, 4, 1);
  self->quiet = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Treat NaN as Missing"), "action-name",
                              "view.quiet-nan", "margin-top", 6, "visible", FALSE, NULL);
  gtk_grid_attach (GTK_GRID (self), self->quiet, 0, N_ROWS + 3, 4, 1);
}
