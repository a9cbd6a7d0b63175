#include "ui/train/data-panel.h"

#include "ui/common/resources.h"
#include "ui/train/pick-row.h"

#include <glib/gi18n.h>
#include <math.h>

/* The choices of the validation row, in order; after them comes "other tensors". */
static const double splits[] = { 0, 0.1, 0.2, 0.3 };
#define OTHER_TENSORS G_N_ELEMENTS (splits)

struct _TsDataPanel {
  AdwBin parent_instance;
  TsTraining *training;
  GtkListBox *training_rows, *validation_rows;
  TsPickRow *y_row, *test_y_row;
  GtkWidget *input_rows[TS_MOST_INPUTS][2]; /* to train and to validate on, made when needed */
  AdwComboRow *validation_row, *preset_row;
  AdwActionRow *weights_row;
  GtkWidget *clear_weights_button;
  bool is_updating, awaits_tensors;
};

G_DEFINE_FINAL_TYPE (TsDataPanel, ts_data_panel, ADW_TYPE_BIN)

static GtkWidget *
add_input_row (TsDataPanel *self, int input, bool is_test)
{
  GtkWidget *row = g_object_new (TS_TYPE_PICK_ROW, NULL);

  gtk_list_box_insert (is_test ? self->validation_rows : self->training_rows, row, input + is_test);
  ts_pick_row_attach (TS_PICK_ROW (row), self->training, ts_data_part_for_input (input, is_test));
  return row;
}

/* A row for each parameter of forward(). */
static void
update_inputs (TsDataPanel *self, const TsRecipe *recipe, bool from_tensors)
{
  int count = ts_recipe_count_inputs (recipe);

  for (int input = 0; input < TS_MOST_INPUTS && (input < count || self->input_rows[input][0]);
       input++)
    for (int test = 0; test < 2; test++) {
      GtkWidget **row = &self->input_rows[input][test];
      g_autofree char *title =
          count == 1 || input >= count
              ? g_strdup (test ? _ ("Validation Inputs") : _ ("Inputs"))
              : g_strdup_printf (test ? _ ("Validation “%s”") : _ ("Input “%s”"),
                                 recipe->names[input]);

      *row = *row ?: add_input_row (self, input, test);
      adw_preferences_row_set_title (ADW_PREFERENCES_ROW (*row), title);
      gtk_widget_set_visible (*row, input < count && (!test || from_tensors));
    }
}

static void
update (TsDataPanel *self)
{
  const TsRecipe *recipe = ts_recipe_editor_get_recipe (self->training->editor);
  bool has_tensors = ts_pick_is_set (&recipe->picks[TS_DATA_TEST_X])
                     || ts_pick_is_set (&recipe->picks[TS_DATA_TEST_Y]);
  bool from_tensors = has_tensors || self->awaits_tensors;
  g_autofree char *name = ts_recipe_editor_describe_weights (self->training->editor);
  g_autofree char *markup = g_markup_escape_text (name ?: _ ("As the script makes them"), -1);
  guint nearest = recipe->split > 0 ? CLAMP (lround (recipe->split * 10), 1, 3) : 0;

  self->awaits_tensors &= !has_tensors;
  self->is_updating = true;
  adw_combo_row_set_selected (self->validation_row, from_tensors ? OTHER_TENSORS : nearest);
  adw_combo_row_set_selected (self->preset_row,
                              ts_recipe_editor_get_preset (self->training->editor) + 1);
  self->is_updating = false;
  update_inputs (self, recipe, from_tensors);
  gtk_widget_set_visible (GTK_WIDGET (self->test_y_row), from_tensors);
  adw_action_row_set_subtitle (self->weights_row, markup);
  gtk_widget_set_visible (self->clear_weights_button, name != NULL);
}

static void
on_validation (TsDataPanel *self)
{
  guint choice = adw_combo_row_get_selected (self->validation_row);

  if (self->is_updating)
    return;
  self->awaits_tensors = choice >= OTHER_TENSORS;
  ts_recipe_editor_set_split (self->training->editor, self->awaits_tensors ? 0 : splits[choice]);
}

static void
on_preset (TsDataPanel *self)
{
  const TsRecipe *recipe = ts_recipe_editor_get_recipe (self->training->editor);
  guint choice = adw_combo_row_get_selected (self->preset_row);

  if (self->is_updating)
    return;
  if (choice == 0)
    ts_recipe_editor_set_script (self->training->editor, recipe->file, recipe->script);
  else
    ts_recipe_editor_use_preset (self->training->editor, choice - 1);
}

void
ts_data_panel_attach (TsDataPanel *self, TsTraining *training)
{
  self->training = training;
  ts_pick_row_attach (self->y_row, training, TS_DATA_Y);
  ts_pick_row_attach (self->test_y_row, training, TS_DATA_TEST_Y);
  g_signal_connect_object (training->editor, "changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->validation_row, "notify::selected", G_CALLBACK (on_validation),
                            self);
  g_signal_connect_swapped (self->preset_row, "notify::selected", G_CALLBACK (on_preset), self);
  update (self);
}

static void
ts_data_panel_class_init (TsDataPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (TS_TYPE_PICK_ROW);
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/train/data-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, TsDataPanel, training_rows);
  gtk_widget_class_bind_template_child (widget_class, TsDataPanel, y_row);
  gtk_widget_class_bind_template_child (widget_class, TsDataPanel, validation_rows);
  gtk_widget_class_bind_template_child (widget_class, TsDataPanel, test_y_row);
  gtk_widget_class_bind_template_child (widget_class, TsDataPanel, validation_row);
  gtk_widget_class_bind_template_child (widget_class, TsDataPanel, preset_row);
  gtk_widget_class_bind_template_child (widget_class, TsDataPanel, weights_row);
  gtk_widget_class_bind_template_child (widget_class, TsDataPanel, clear_weights_button);
}

static void
ts_data_panel_init (TsDataPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
