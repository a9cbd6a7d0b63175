#include "config.h"

#include "ui/common/resources.h"
#include "ui/train/experiments.h"

#include <glib/gi18n.h>

#define N_AXES 3
#define TRAINING "sweep-training"

typedef struct {
  TsTraining *training;
  AdwMessageDialog *dialog;
  GtkEditable *name, *values[N_AXES];
  GtkDropDown *keys[N_AXES];
  GtkLabel *outcome;
} Form;

static GStrv
list_axes (const Form *form)
{
  g_autoptr (GStrvBuilder) axes = g_strv_builder_new ();

  for (int i = 0; i < N_AXES; i++) {
    const char *key =
        gtk_string_object_get_string (gtk_drop_down_get_selected_item (form->keys[i]));
    g_autofree char *axis =
        g_strstrip (g_strconcat (key, "=", gtk_editable_get_text (form->values[i]), NULL));

    if (!g_str_has_suffix (axis, "="))
      g_strv_builder_add (axes, axis);
  }
  return g_strv_builder_end (axes);
}

static char *
dup_stem (const Form *form)
{
  return g_strstrip (g_strdup (gtk_editable_get_text (form->name)));
}

/* NULL if all of the names are free. */
static char *
find_clash (const Form *form, const GArray *points)
{
  g_autofree char *stem = dup_stem (form);

  for (guint i = 0; i < points->len; i += MAX (1, points->len / 16)) {
    g_autofree char *name =
        g_strconcat (stem, " ", g_array_index (points, TsSweepPoint, i).suffix, NULL);

    if (ts_run_list_find (form->training->runs, name))
      return g_strdup_printf (_ ("There already is a run “%s”"), name);
  }
  return NULL;
}

static void
check (GObject *dialog)
{
  const Form *form = g_object_get_data (dialog, "form");
  const TsRecipe *recipe = ts_recipe_editor_get_recipe (form->training->editor);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) axes = list_axes (form);
  g_autoptr (GArray) points =
      ts_sweep_expand (&recipe->settings, (const char *const *) axes, &error);
  g_autofree char *stem = dup_stem (form);
  g_autofree char *problem = error    ? g_strdup (error->message)
                             : !*axes ? g_strdup (_ ("Give a setting some values"))
                             : !*stem ? g_strdup (_ ("Give the sweep a name"))
                                      : find_clash (form, points);
  g_autofree char *count =
      problem
          ? NULL
          : g_strdup_printf (ngettext ("%u run of %ld steps", "%u runs of %ld steps", points->len),
                             points->len, (long) recipe->steps);

  gtk_label_set_text (form->outcome, problem ?: count);
  gtk_widget_set_css_classes (GTK_WIDGET (form->outcome),
                              (const char *[]){ problem ? "error" : "dim-label", NULL });
  adw_message_dialog_set_response_enabled (form->dialog, "start", !problem);
}

static void
on_start (AdwMessageDialog *dialog, const char *response, const Form *form)
{
  g_auto (GStrv) axes = list_axes (form);
  g_autofree char *stem = dup_stem (form);

  ts_queue_add_sweep (form->training->queue, ts_recipe_editor_get_recipe (form->training->editor),
                      stem, (const char *const *) axes);
}

static void
set_up_axis (Form *form, GtkBuilder *builder, int i)
{
  static const char *const usual[N_AXES] = { "seed", "lr", "weight-decay" };
  static const char *const unswept[] = { "device", "validate-every", "budget", NULL };
  g_autofree char *key_id = g_strdup_printf ("key%d", i),
                  *values_id = g_strdup_printf ("values%d", i);
  g_autoptr (GtkStringList) keys = gtk_string_list_new ((const char *[]){ usual[i], NULL });

  for (guint k = 0; ts_settings_get_info (k); k++)
    if (!g_strv_contains (unswept, ts_settings_get_info (k)->key)
        && !g_str_equal (usual[i], ts_settings_get_info (k)->key))
      gtk_string_list_append (keys, ts_settings_get_info (k)->key);
  form->keys[i] = GTK_DROP_DOWN (gtk_builder_get_object (builder, key_id));
  form->values[i] = GTK_EDITABLE (gtk_builder_get_object (builder, values_id));
  gtk_drop_down_set_model (form->keys[i], G_LIST_MODEL (keys));
  gtk_editable_set_text (form->values[i], i == 0 ? "0, 1, 2, 3, 4" : "");
  g_signal_connect_object (form->keys[i], "notify::selected", G_CALLBACK (check), form->dialog,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (form->values[i], "changed", G_CALLBACK (check), form->dialog,
                           G_CONNECT_SWAPPED);
}

static void
ask (GtkWidget *page, TsTraining *training, const char *stem)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource (TS_RESOURCES "/train/sweep-dialog.ui");
  GObject *dialog = gtk_builder_get_object (builder, "dialog");
  Form *form = g_new (Form, 1);

  *form = (Form){ training, ADW_MESSAGE_DIALOG (dialog),
                  GTK_EDITABLE (gtk_builder_get_object (builder, "name")),
                  .outcome = GTK_LABEL (gtk_builder_get_object (builder, "outcome")) };
  g_object_set_data_full (dialog, "form", form, g_free);
  gtk_editable_set_text (form->name, stem);
  for (int i = 0; i < N_AXES; i++)
    set_up_axis (form, builder, i);
  g_signal_connect_object (form->name, "changed", G_CALLBACK (check), dialog, G_CONNECT_SWAPPED);
  g_signal_connect (dialog, "response::start", G_CALLBACK (on_start), form);
  check (dialog);
  gtk_window_set_transient_for (GTK_WINDOW (dialog), GTK_WINDOW (gtk_widget_get_root (page)));
  gtk_window_present (GTK_WINDOW (dialog));
}

static void
on_sweep (GSimpleAction *action, GVariant *text, gpointer page)
{
  TsTraining *training = g_object_get_data (page, TRAINING);
  g_auto (GStrv) words = g_strsplit (g_variant_get_string (text, NULL), " ", -1);
  bool is_named = *words && **words && !strchr (*words, '=');
  g_autofree char *stem = is_named ? g_strdup (*words) : ts_queue_find_free_stem (training->queue);

  g_signal_emit_by_name (page, "present");
  if (words[is_named])
    ts_queue_add_sweep (training->queue, ts_recipe_editor_get_recipe (training->editor), stem,
                        (const char *const *) words + is_named);
  else
    ask (page, training, stem);
}

void
ts_sweep_action_add (GtkWidget *page, TsTraining *training, GActionMap *window)
{
  g_object_set_data (G_OBJECT (page), TRAINING, training);
  g_action_map_add_action_entries (window, &(GActionEntry){ "train-sweep", on_sweep, "s" }, 1,
                                   page);
}
