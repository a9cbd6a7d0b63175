#include "ui/train/run-table.h"

#include "jobs/later.h"
#include "render/array/pen.h"

#include <glib/gi18n.h>

#define N_RESULTS 4
#define FIRST_RESULT 3

struct _TsRunTable {
  AdwBin parent_instance;
  TsTraining *training;
  GtkGrid *grid;
  guint n_changes;
  bool is_current;
};

G_DEFINE_FINAL_TYPE (TsRunTable, ts_run_table, ADW_TYPE_BIN)

static void
add_cell (TsRunTable *self, int column, int row, const char *text)
{
  GtkWidget *label = g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "tooltip-text",
                                   row > 0 && strlen (text) > 24 ? text : NULL, NULL);

  gtk_widget_add_css_class (label, row == 0 ? "caption-heading" : "numeric");
  if (row == 0)
    gtk_widget_add_css_class (label, "dim-label");
  if (g_utf8_strlen (text, -1) > 24)
    g_object_set (label, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", 24, "max-width-chars", 24,
                  NULL);
  gtk_grid_attach (self->grid, label, column, row, 1, 1);
}

static void
fill_results (TsRunTable *self)
{
  static const char *const series[N_RESULTS] = { NULL, TS_SERIES_LOSS, TS_SERIES_TEST_LOSS,
                                                 TS_SERIES_TEST_ACCURACY };
  GPtrArray *runs = ts_run_list_get_runs (self->training->runs);

  for (int row = 0; self->is_current && row < (int) runs->len; row++)
    for (int i = 0; i < N_RESULTS; i++) {
      char text[TS_NUMBER_TEXT_SIZE] = "–";
      double value;

      if (!series[i])
        g_snprintf (text, sizeof text, "%ld", (long) ts_run_get_n_steps (runs->pdata[row]));
      else if (ts_run_find_value (runs->pdata[row], series[i], G_MAXINT64, NULL, &value))
        g_strlcat (ts_print_number (text, i == 3 ? value * 100 : value, 3), i == 3 ? "%" : "",
                   sizeof text);
      gtk_label_set_text (GTK_LABEL (gtk_grid_get_child_at (self->grid, FIRST_RESULT + i, row + 1)),
                          text);
    }
}

/* "0.01", or "0.01 → 0.001" if it changed during the run. */
static char *
describe_setting (TsRun *run, const char *key)
{
  g_autoptr (GArray) changes = ts_run_dup_changes (run);
  GString *text = g_string_new (NULL);
  g_autofree char *previous = NULL;

  for (guint i = 0; i < changes->len; i++) {
    char *value =
        ts_settings_dup_text (&g_array_index (changes, TsSettingsChange, i).settings, key);

    if (g_strcmp0 (value, previous) != 0)
      g_string_append_printf (text, "%s%s", previous ? " → " : "", value);
    g_free (previous);
    previous = value;
  }
  return g_string_free (text, FALSE);
}

/* Scripts of one name that differ are numbered. */
static char *
describe_model (TsRun *run, GPtrArray *runs)
{
  g_autoptr (GHashTable) versions = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; !g_hash_table_contains (versions, ts_run_get_script (run)); i++)
    if (g_strcmp0 (ts_run_get_file (runs->pdata[i]), ts_run_get_file (run)) == 0)
      g_hash_table_add (versions, (char *) ts_run_get_script (runs->pdata[i]));
  return g_hash_table_size (versions) == 1
             ? g_strdup (ts_run_get_file (run))
             : g_strdup_printf (_ ("%s, version %u"), ts_run_get_file (run),
                                g_hash_table_size (versions));
}

static char *
describe (TsRun *run, GPtrArray *runs, const char *key)
{
  int64_t step;
  const char *parent = ts_run_get_parent (run, &step);

  if (g_str_equal (key, "origin"))
    return parent ? g_strdup_printf (_ ("%s at %ld"), parent, (long) step) : g_strdup ("–");
  if (g_str_equal (key, "model"))
    return describe_model (run, runs);
  if (g_str_equal (key, "split"))
    return g_strdup_printf ("%g", ts_run_get_split (run));
  if (g_str_equal (key, "x") || g_str_equal (key, "y"))
    return g_strdup (ts_run_get_data_label (run, *key == 'x' ? TS_DATA_X : TS_DATA_Y) ?: "–");
  return describe_setting (run, key);
}

/* Returns how many columns it added. */
static int
add_if_different (TsRunTable *self, int column, const char *key)
{
  GPtrArray *runs = ts_run_list_get_runs (self->training->runs);
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) distinct = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < runs->len; i++) {
    bool has_model = ts_run_get_script (runs->pdata[i]) != NULL;

    g_ptr_array_add (texts, has_model ? describe (runs->pdata[i], runs, key) : g_strdup ("–"));
    if (has_model)
      g_hash_table_add (distinct, texts->pdata[i]);
  }
  if (g_hash_table_size (distinct) < 2)
    return 0;
  add_cell (self, column, 0, key);
  for (guint i = 0; i < runs->len; i++)
    add_cell (self, column, (int) i + 1, texts->pdata[i]);
  return 1;
}

static void
draw_swatch (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer index)
{
  g_auto (TsPen) pen =
      ts_pen_make (cr, NULL, adw_style_manager_get_dark (adw_style_manager_get_default ()));

  ts_pen_use_colour (&pen, ts_pen_get_series_colour (&pen, GPOINTER_TO_INT (index)), 1);
  cairo_arc (cr, width / 2.0, height / 2.0, 5, 0, 2 * G_PI);
  cairo_fill (cr);
}

static void
add_item (GMenu *menu, const char *label, const char *action, const char *name)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);

  g_menu_item_set_action_and_target (item, action, "s", name);
  g_menu_append_item (menu, item);
}

static GtkWidget *
new_name_button (TsRun *run, const char *name, int index, bool is_selected)
{
  g_autofree char *failure = ts_run_dup_failure (run);
  g_autofree char *spoken = g_strjoin (": ", name, failure, NULL);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *swatch = g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", 12, "accessible-role",
                                    GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", box, "has-frame", is_selected, NULL);

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (swatch), draw_swatch, GINT_TO_POINTER (index),
                                  NULL);
  gtk_box_append (GTK_BOX (box), swatch);
  gtk_box_append (GTK_BOX (box), gtk_label_new (name));
  if (failure)
    gtk_box_append (GTK_BOX (box),
                    g_object_new (GTK_TYPE_LABEL, "label", _ ("failed"), "css-classes",
                                  (const char *[]){ "error", "caption-heading", NULL }, NULL));
  gtk_widget_set_tooltip_text (button, failure);
  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL, spoken,
                                  -1);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "s", name);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), "win.train-show-run");
  return button;
}

static void
add_controls (TsRunTable *self, int index)
{
  TsRun *run = ts_run_list_get_runs (self->training->runs)->pdata[index];
  g_autofree char *name = ts_run_dup_name (run);
  g_autofree char *overlay = g_strdup_printf (_ ("Draw %s in the Charts"), name);
  g_autoptr (GMenu) menu = g_menu_new ();
  GtkWidget *check = g_object_new (GTK_TYPE_CHECK_BUTTON, "active",
                                   ts_run_list_is_shown (self->training->runs, run), "tooltip-text",
                                   overlay, NULL);
  GtkWidget *more = g_object_new (GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic",
                                  "has-frame", FALSE, "tooltip-text", _ ("Run Menu"), NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (check), GTK_ACCESSIBLE_PROPERTY_LABEL, overlay,
                                  -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (more), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Run Menu"), -1);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (check), "s", name);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (check), "win.train-toggle-run");
  gtk_check_button_set_active (GTK_CHECK_BUTTON (check),
                               ts_run_list_is_shown (self->training->runs, run));
  add_item (menu, _ ("_Rename…"), "win.train-rename-run", name);
  add_item (menu, _ ("_Delete"), "win.train-delete-run", name);
  gtk_menu_button_set_menu_model (GTK_MENU_BUTTON (more), G_MENU_MODEL (menu));

  gtk_grid_attach (self->grid, check, 0, index + 1, 1, 1);
  gtk_grid_attach (
      self->grid,
      new_name_button (run, name, index, run == ts_transport_get_run (self->training->transport)),
      1, index + 1, 1, 1);
  gtk_grid_attach (self->grid, more, 2, index + 1, 1, 1);
}

static void
rebuild (gpointer data)
{
  static const char *const results[N_RESULTS] = { N_ ("steps"), N_ ("loss"), N_ ("val. loss"),
                                                  N_ ("val. accuracy") };
  static const char *const others[] = { "model", "x", "y", "split", "origin" };
  TsRunTable *self = data;
  int n_runs = (int) ts_run_list_get_runs (self->training->runs)->len, column = FIRST_RESULT;

  self->is_current = true;
  for (GtkWidget *cell; (cell = gtk_widget_get_first_child (GTK_WIDGET (self->grid)));)
    gtk_grid_remove (self->grid, cell);
  for (int row = 0; row < n_runs; row++)
    add_controls (self, row);
  for (int i = 0; i < N_RESULTS && n_runs > 0; i++, column++)
    for (int row = 0; row <= n_runs; row++)
      add_cell (self, column, row, row ? "" : _ (results[i]));
  for (guint i = 0; ts_settings_get_info (i); i++)
    column += add_if_different (self, column, ts_settings_get_info (i)->key);
  for (size_t i = 0; i < G_N_ELEMENTS (others); i++)
    column += add_if_different (self, column, others[i]);
  fill_results (self);
}

/* Not at once, since one of its own buttons may be the cause. */
static void
invalidate (TsRunTable *self)
{
  self->is_current = false;
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    ts_call_later (self, rebuild, 0);
}

static void
on_changed (TsRunTable *self)
{
  GPtrArray *runs = ts_run_list_get_runs (self->training->runs);
  guint n_changes = 0;

  for (guint i = 0; i < runs->len; i++) {
    g_autoptr (GArray) changes = ts_run_dup_changes (runs->pdata[i]);
    n_changes += changes->len;
  }
  if (n_changes != self->n_changes)
    invalidate (self);
  self->n_changes = n_changes;
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    fill_results (self);
}

static void
stop_rebuilding (TsRunTable *self)
{
  ts_call_cancel (self, rebuild);
}

void
ts_run_table_attach (TsRunTable *self, TsTraining *training)
{
  self->training = training;
  g_signal_connect (self, "unmap", G_CALLBACK (stop_rebuilding), NULL);
  g_signal_connect_object (training, "runs-changed", G_CALLBACK (invalidate), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (training, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_after (self, "map", G_CALLBACK (invalidate), NULL);
}

static void
ts_run_table_class_init (TsRunTableClass *klass)
{
}

static void
ts_run_table_init (TsRunTable *self)
{
  self->grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 14, "row-spacing", 4, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->grid));
}
