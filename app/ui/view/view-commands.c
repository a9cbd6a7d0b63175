/* A tensor view's commands that reach beyond its model, and its keys. */
#include "document/export.h"
#include "ui/common/dialogs.h"
#include "ui/view/tensor-view-private.h"
#include "ui/view/view-dialogs.h"
#include "ui/view/view-export.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_COPIED_CELLS 1000000
#define ZOOM_STEP 0.75

typedef struct {
  TsArray *array;
  char *name; /* an index, or a path */
  TsViewExport figure;
  int animated; /* an axis, or -1 */
  char *text;
  TsTensor *tensor;
  cairo_surface_t *image;
} Job;

static void
free_job (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->array, ts_array_unref);
  g_clear_pointer (&job->tensor, ts_tensor_unref);
  g_clear_pointer (&job->image, cairo_surface_destroy);
  ts_view_export_clear (&job->figure);
  g_free (job->name);
  g_free (job->text);
  g_free (job);
}

static void
on_done (gpointer data, gpointer result, const GError *error)
{
  TsTensorView *self = data;
  const Job *job = result;
  g_autofree char *news = NULL;

  ts_view_model_emit (self->model, TS_CHANGE_ACTIVITY);
  if (error != NULL) {
    news = g_strdup (error->message);
  } else if (job->tensor != NULL) {
    g_signal_emit_by_name (self, "keep-region", job->tensor, job->name);
  } else if (job->text != NULL) {
    gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), job->text);
    news = g_strdup_printf (_ ("Copied %s"), job->name);
  } else if (job->image != NULL) {
    g_autoptr (GdkTexture) texture = ts_texture_new_from_image (job->image);

    gdk_clipboard_set_texture (gtk_widget_get_clipboard (GTK_WIDGET (self)), texture);
    news = g_strdup (_ ("Copied the picture"));
  } else {
    g_autofree char *name = g_filename_display_basename (job->name);

    news = g_strdup_printf (_ ("Saved “%s”"), name);
  }
  if (news != NULL)
    ts_view_model_say (self->model, news);
}

static void
start (TsTensorView *self, const TsJobKind *work, Job *job)
{
  if (job == NULL)
    return;
  if (ts_worker_is_busy (&self->model->command_worker)) {
    ts_view_model_say (self->model, _ ("An earlier copy or export is still under way"));
    free_job (job);
    return;
  }
  ts_worker_start (&self->model->command_worker, work, self, job);
  ts_view_model_emit (self->model, TS_CHANGE_ACTIVITY);
}

/* The selection; without one, the cursor's element if `or_cursor`, and else the whole slice. */
static Job *
new_region_job (TsViewModel *model, bool or_cursor)
{
  TsCells cells = { .count = { model->plane.size[0], model->plane.size[1] } };
  Job job = { 0 };

  if (model->array == NULL || ts_array_get_numel (model->array) == 0)
    return NULL;
  if (ts_view_model_has_region (model)) {
    cells = model->region;
  } else if (or_cursor && model->cursor.is_set) {
    cells.count[0] = cells.count[1] = 1;
    ts_plane_get_cell (&model->plane, model->cursor.index, cells.start);
  }
  if (model->spec.kind->is_histogram || model->spec.kind->is_cloud)
    job = (Job){ ts_array_ref (model->array), g_strdup ("[...]") };
  else
    job.array = ts_plane_cut (&model->plane, &cells, &job.name);
  return job.array != NULL ? g_memdup2 (&job, sizeof job) : NULL;
}

static bool
make_text (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  g_autoptr (TsArray) table = ts_array_ref (job->array);

  for (int axis = table->rank - 1; axis >= 0; axis--)
    if (table->rank > 2 && table->shape[axis] == 1) {
      g_autoptr (TsArray) wider = table;

      table = ts_array_select (wider, axis, 0);
    }
  if (table->rank > 2 || ts_array_get_numel (table) > MAX_COPIED_CELLS) {
    g_set_error_literal (
        error, TS_ERROR, TS_ERROR_ARGUMENT,
        table->rank > 2
            ? _ ("Text has only two axes; keep this as a tensor instead")
            : _ ("At most a million cells can be copied; keep this as a tensor instead"));
    return false;
  }
  if (ts_array_get_numel (table) == 1) {
    GString *text = g_string_new (NULL);

    ts_append_cell_text (table, (const int64_t[2]){ 0 }, TS_PART_REAL, 0, text);
    job->text = g_string_free (text, FALSE);
  } else {
    job->text = ts_array_to_text (table, error);
  }
  return job->text != NULL && ts_array_check (table, error);
}

static void
copy_region (GSimpleAction *action, GVariant *unused, gpointer self)
{
  static const TsJobKind work = { make_text, on_done, free_job };

  start (self, &work, new_region_job (((TsTensorView *) self)->model, true));
}

static bool
make_tensor (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  job->tensor = ts_array_to_tensor (job->array, monitor, error);
  return job->tensor != NULL;
}

static void
keep_region (GSimpleAction *action, GVariant *unused, gpointer self)
{
  static const TsJobKind work = { make_tensor, on_done, free_job };

  start (self, &work, new_region_job (((TsTensorView *) self)->model, false));
}

static bool
write_data (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  return ts_save_arrays_as (job->name, ts_choose_export_mode (job->name), NULL, &job->array, 1,
                            monitor, error);
}

static void
save_data_to (GSimpleAction *action, GVariant *path, gpointer data)
{
  static const TsJobKind work = { write_data, on_done, free_job };
  TsViewModel *model = ((TsTensorView *) data)->model;
  Job *job = ts_view_model_has_region (model) ? new_region_job (model, false) : NULL;

  if (model->array == NULL)
    return;
  if (job == NULL) {
    job = g_new0 (Job, 1);
    job->array = ts_array_ref (model->array);
  }
  g_free (job->name);
  job->name = g_variant_dup_string (path, NULL);
  start (data, &work, job);
}

static bool
make_picture (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;
  TsExport *export = &job->figure.export;

  if (!ts_view_export_prepare (&job->figure, monitor, error))
    return false;
  if (job->animated >= 0) {
    export->colouring = NULL;
    return ts_export_animate (job->name, export, job->animated, monitor, error);
  }
  if (job->name != NULL)
    return ts_export_save (job->name, export, monitor, error);
  job->image = ts_export_image (export, monitor, error);
  return job->image != NULL;
}

/* What is on the screen, in light colours and with a title. Without a path, to the clipboard. */
static void
export_figure (TsTensorView *self, const char *path, int animated)
{
  static const TsJobKind work = { make_picture, on_done, free_job };
  g_autoptr (GError) error = NULL;

  if (self->model->array == NULL || animated >= self->model->array->rank)
    return;

  Job *job = g_new0 (Job, 1);
  job->name = g_strdup (path);
  job->animated = animated;
  if (ts_view_export_init (&job->figure, self, &error)) {
    start (self, &work, job);
  } else {
    ts_view_model_say (self->model, error->message);
    free_job (job);
  }
}

static void
export_to (GSimpleAction *action, GVariant *path, gpointer self)
{
  export_figure (self, path != NULL ? g_variant_get_string (path, NULL) : NULL, -1);
}

static void
export_movie_to (GSimpleAction *action, GVariant *value, gpointer self)
{
  const char *path;
  int axis;

  g_variant_get (value, "(i&s)", &axis, &path);
  if (axis >= 0)
    export_figure (self, path, axis);
}

static void
on_figure_path (GtkWidget *view, const char *const *paths, gpointer animated)
{
  export_figure ((TsTensorView *) view, paths[0], GPOINTER_TO_INT (animated));
}

static void
on_data_path (GtkWidget *view, const char *const *paths, gpointer unused)
{
  gtk_widget_activate_action (view, "view.export-data-to", "s", paths[0]);
}

/* Never the name of the file being shown. */
static char *
propose_name (TsTensorView *self, const char *extension)
{
  const char *last_word = strrchr (self->title, ' ');
  g_autofree char *stem =
      g_strdelimit (g_strdup (last_word != NULL ? last_word + 1 : self->title), "/:", '-');
  g_auto (GStrv) known = ts_list_extensions (false);
  char *dot = strrchr (stem, '.');
  bool is_file = dot != NULL && g_strv_contains ((const char *const *) known, dot + 1);

  if (is_file)
    *dot = '\0';
  return g_strdup_printf ("%s%s.%s", stem, is_file ? "-export" : "", extension);
}

static void
ask_to_export (TsTensorView *self, const char *extension, int animated)
{
  g_autofree char *name = propose_name (self, extension);

  ts_choose_files (GTK_WIDGET (self),
                   &(TsChooser){ TS_CHOOSE_SAVE,
                                 animated >= 0 ? _ ("Export Movie") : _ ("Export Figure"), name },
                   on_figure_path, GINT_TO_POINTER (animated), NULL);
}

static void
ask_for_path (GSimpleAction *action, GVariant *extension, gpointer data)
{
  TsTensorView *self = data;

  if (self->model->array == NULL)
    return;
  if (strcmp (g_action_get_name (G_ACTION (action)), "export") == 0) {
    ask_to_export (self, g_variant_get_string (extension, NULL), -1);
    return;
  }

  g_autofree char *name = propose_name (self, g_variant_get_string (extension, NULL));
  ts_choose_files (GTK_WIDGET (self), &(TsChooser){ TS_CHOOSE_SAVE, _ ("Export Data"), name },
                   on_data_path, NULL, NULL);
}

static void
ask_for_movie_path (GSimpleAction *action, GVariant *value, gpointer data)
{
  TsTensorView *self = data;
  const char *extension;
  int axis;

  g_variant_get (value, "(i&s)", &axis, &extension);
  if (self->model->array != NULL && axis >= 0)
    ask_to_export (self, extension, axis);
}

static void
show_dialog (GSimpleAction *action, GVariant *unused, gpointer data)
{
  TsTensorView *self = data;
  const char *name = g_action_get_name (G_ACTION (action));

  if (self->model->array == NULL || ts_array_get_numel (self->model->array) == 0
      || !gtk_widget_get_mapped (data))
    return;
  if (strcmp (name, "edit-axes") == 0)
    ts_axes_dialog_show (self);
  else
    ts_figure_dialog_show (self, strcmp (name, "export-movie") == 0);
}

static void
copy_command (GSimpleAction *action, GVariant *unused, gpointer data)
{
  TsTensorView *self = data;
  g_autofree char *unsaved = NULL;

  if (self->model->array == NULL)
    return;

  g_autofree char *command = ts_tensor_view_dup_command (self, &unsaved);
  g_autofree char *valid = g_utf8_make_valid (command, -1);
  g_autofree char *news =
      unsaved != NULL
          ? g_strdup_printf (_ ("Copied the command; export “%s” as NumPy for it"), unsaved)
          : NULL;
  gdk_clipboard_set_text (gtk_widget_get_clipboard (data), valid);
  ts_view_model_say (self->model, news ?: _ ("Copied the command"));
}

static void
zoom (GSimpleAction *action, GVariant *unused, gpointer self)
{
  bool in = strcmp (g_action_get_name (G_ACTION (action)), "zoom-in") == 0;

  ts_view_canvas_zoom (((TsTensorView *) self)->canvas, in ? ZOOM_STEP : -ZOOM_STEP, NULL);
}

static void
pan (GSimpleAction *action, GVariant *value, gpointer self)
{
  double dx, dy;

  g_variant_get (value, "(dd)", &dx, &dy);
  if (fabs (dx) + fabs (dy) < 1e9)
    ts_view_canvas_pan (((TsTensorView *) self)->canvas, dx, dy);
}

static void
ask_for_index (GSimpleAction *action, GVariant *unused, gpointer data)
{
  TsTensorView *self = data;

  if (gtk_widget_get_mapped (self->toolbar))
    gtk_popover_popup (self->go_popover);
}

static void
show_panel (GSimpleAction *action, GVariant *value, gpointer self)
{
  ((TsTensorView *) self)->wants_panel = g_variant_get_boolean (value);
  ((TsTensorView *) self)->chose_panel = true;
  g_simple_action_set_state (action, value);
  ts_tensor_view_arrange (self);
}

static void
show_raw (GSimpleAction *action, GVariant *value, gpointer self)
{
  ts_tensor_view_set_raw (self, g_variant_get_boolean (value));
}

static void
show_attributes (GSimpleAction *action, GVariant *unused, gpointer data)
{
  TsTensorView *self = data;

  self->wants_attributes = !self->wants_attributes || !self->wants_panel;
  g_action_group_change_action_state (G_ACTION_GROUP (self->actions), "panel",
                                      g_variant_new_boolean (TRUE));
}

static void
cancel (GSimpleAction *action, GVariant *unused, gpointer data)
{
  TsTensorView *self = data;
  g_autofree char *title = g_strdup (self->loading_title);

  if (ts_worker_is_busy (&self->loader))
    ts_tensor_view_set_message (self, title, _ ("Reading was cancelled"));
  else
    ts_view_model_cancel (self->model);
}

static const GActionEntry entries[] = {
  { "copy", copy_region },
  { "keep", keep_region },
  { "copy-picture", export_to },
  { "export", ask_for_path, "s" },
  { "export-to", export_to, "s" },
  { "export-movie-to", export_movie_to, "(is)" },
  { "export-movie-as", ask_for_movie_path, "(is)" },
  { "export-figure", show_dialog },
  { "export-movie", show_dialog },
  { "edit-axes", show_dialog },
  { "copy-command", copy_command },
  { "export-data", ask_for_path, "s" },
  { "export-data-to", save_data_to, "s" },
  { "zoom-in", zoom },
  { "zoom-out", zoom },
  { "pan", pan, "(dd)" },
  { "ask-index", ask_for_index },
  { "panel", NULL, NULL, "true", show_panel },
  { "attributes", show_attributes },
  { "raw", NULL, NULL, "false", show_raw },
  { "cancel", cancel },
};

/* They work while the picture or the table has the focus. */
static const struct {
  const char *keys, *action;
} shortcuts[] = {
  { "plus|equal|KP_Add|<Control>plus|<Control>equal", "view.zoom-in" },
  { "minus|KP_Subtract|<Control>minus", "view.zoom-out" },
  { "0|KP_0|<Control>0", "view.zoom-fit" },
  { "Page_Up|comma", "view.step(-1)" },
  { "Page_Down|period", "view.step(1)" },
  { "space", "view.toggle-play" },
  { "t", "view.transpose" },
  { "l", "view.lock" },
  { "n", "view.find::nan" },
  { "i", "view.find::posinf" },
  { "<Shift>i", "view.find::neginf" },
  { "m", "view.find::max" },
  { "<Shift>m", "view.find::min" },
  { "g|<Control>g", "view.ask-index" },
  { "<Control>a", "view.select-all" },
  { "<Control>c", "view.copy" },
  { "<Control><Shift>c", "view.copy-picture" },
  { "k", "view.keep" },
  { "o", "view.toggle-overlay" },
  { "s", "view.sort-by(int64 -1)" },
  { "Return|KP_Enter", "view.show-row" },
  { "e", "view.export-figure" },
  { "x", "view.edit-axes" },
  { "a|<Alt>Return", "view.attributes" },
  { "Escape", "view.clear-selection" },
};

static void
add_shortcuts (TsTensorView *self)
{
  GtkEventController *controller = gtk_shortcut_controller_new ();

  for (size_t i = 0; i < G_N_ELEMENTS (shortcuts); i++) {
    g_autofree char *name = NULL;
    g_autoptr (GVariant) target = NULL;

    g_action_parse_detailed_name (shortcuts[i].action, &name, &target, NULL);

    GtkShortcut *shortcut = gtk_shortcut_new (gtk_shortcut_trigger_parse_string (shortcuts[i].keys),
                                              gtk_named_action_new (name));
    gtk_shortcut_set_arguments (shortcut, target);
    gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (controller), shortcut);
  }
  gtk_widget_add_controller (GTK_WIDGET (self->stack), controller);
}

void
ts_tensor_view_add_commands (TsTensorView *self)
{
  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), entries, G_N_ELEMENTS (entries),
                                   self);
  add_shortcuts (self);
}

void
ts_tensor_view_remove_commands (TsTensorView *self)
{
  ts_worker_cancel (&self->model->command_worker);
  if (self->dialog != NULL)
    gtk_window_destroy (self->dialog);
  g_clear_weak_pointer (&self->dialog);
  for (size_t i = 0; i < G_N_ELEMENTS (entries); i++)
    g_action_map_remove_action (G_ACTION_MAP (self->actions), entries[i].name);
}
