/* A tensor view's commands that reach beyond its model, and its keys. */
#include "document/export.h"
#include "render/array/export.h"
#include "ui/common/dialogs.h"
#include "ui/view/tensor-view-private.h"

#include <glib/gi18n.h>
#include <math.h>

#define MAX_COPIED_CELLS 1000000
#define ZOOM_STEP 0.75
#define EXPORT_RESOLUTION 2
#define MIN_EXPORT_WIDTH 640
#define MIN_EXPORT_HEIGHT 440

typedef struct {
  TsArray *array;
  char *name; /* an index, or a path */
  TsExport export;
  TsColouring colouring;
  char *title, *text;
  TsTensor *tensor;
  cairo_surface_t *image;
  TsLabels *labels;
} Job;

static void
free_job (gpointer data)
{
  Job *job = data;

  g_clear_pointer (&job->array, ts_array_unref);
  g_clear_pointer (&job->tensor, ts_tensor_unref);
  g_clear_pointer (&job->image, cairo_surface_destroy);
  ts_labels_unref (job->labels);
  g_free (job->name);
  g_free (job->title);
  g_free (job->text);
  g_free (job);
}

static void
copy_image (TsTensorView *self, cairo_surface_t *image)
{
  int height = cairo_image_surface_get_height (image),
      stride = cairo_image_surface_get_stride (image);
  g_autoptr (GBytes) pixels =
      g_bytes_new (cairo_image_surface_get_data (image), (size_t) height * stride);
  g_autoptr (GdkTexture) texture = gdk_memory_texture_new (
      cairo_image_surface_get_width (image), height, GDK_MEMORY_DEFAULT, pixels, stride);

  gdk_clipboard_set_texture (gtk_widget_get_clipboard (GTK_WIDGET (self)), texture);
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
    copy_image (self, job->image);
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
  if (model->spec.kind->is_histogram)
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

/* What is on the screen, in light colours and with a title. */
static Job *
new_picture_job (TsTensorView *self, const char *path)
{
  TsViewModel *model = self->model;

  if (model->array == NULL)
    return NULL;

  Job *job = g_new0 (Job, 1);
  g_autofree char *slice = ts_view_spec_describe_slice (&model->spec, model->array);
  bool is_table = model->spec.kind->is_table;

  job->array = ts_array_ref (model->array);
  job->name = g_strdup (path);
  job->title = g_strjoin (*slice != '\0' ? " " : "", self->title, slice, NULL);
  job->colouring = model->colouring;
  job->labels = ts_labels_ref (ts_view_model_get_labels (model));
  job->export = (TsExport){
    .array = job->array,
    .spec = model->spec,
    .viewport = is_table ? (TsViewport){ 0 } : model->viewport,
    .colouring =
        model->slice.is_set && model->slice.measures.exact && !is_table ? &job->colouring : NULL,
    .title = job->title,
    .size = { MAX (gtk_widget_get_width (GTK_WIDGET (self->stack)), MIN_EXPORT_WIDTH),
              MAX (gtk_widget_get_height (GTK_WIDGET (self->stack)), MIN_EXPORT_HEIGHT)
                  + TS_FIGURE_TITLE_HEIGHT },
    .resolution = EXPORT_RESOLUTION,
    .labels = job->labels,
  };
  return job;
}

static bool
make_picture (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  if (job->name != NULL)
    return ts_export_save (job->name, &job->export, monitor, error);
  job->image = ts_export_image (&job->export, monitor, error);
  return job->image != NULL;
}

/* Without a path, to the clipboard. */
static void
export_to (GSimpleAction *action, GVariant *path, gpointer self)
{
  static const TsJobKind work = { make_picture, on_done, free_job };

  start (self, &work,
         new_picture_job (self, path != NULL ? g_variant_get_string (path, NULL) : NULL));
}

static void
on_path_chosen (GtkWidget *view, const char *const *paths, gpointer action)
{
  gtk_widget_activate_action (view, action, "s", paths[0]);
}

static void
ask_for_path (GSimpleAction *action, GVariant *extension, gpointer data)
{
  TsTensorView *self = data;
  bool is_picture = strcmp (g_action_get_name (G_ACTION (action)), "export") == 0;

  if (self->model->array == NULL)
    return;

  const char *last_word = strrchr (self->title, ' ');
  g_autofree char *stem =
      g_strdelimit (g_strdup (last_word != NULL ? last_word + 1 : self->title), "/:", '-');
  g_auto (GStrv) known = ts_list_extensions (false);
  char *dot = strrchr (stem, '.');
  bool is_file = dot != NULL && g_strv_contains ((const char *const *) known, dot + 1);

  /* The name proposed is never that of the file being shown. */
  if (is_file)
    *dot = '\0';

  g_autofree char *name = g_strdup_printf ("%s%s.%s", stem, is_file ? "-export" : "",
                                           g_variant_get_string (extension, NULL));
  TsChooser chooser = { TS_CHOOSE_SAVE, is_picture ? _ ("Export Picture") : _ ("Export Data"),
                        name };

  ts_choose_files (GTK_WIDGET (self), &chooser, on_path_chosen,
                   is_picture ? "view.export-to" : "view.export-data-to", NULL);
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
  for (size_t i = 0; i < G_N_ELEMENTS (entries); i++)
    g_action_map_remove_action (G_ACTION_MAP (self->actions), entries[i].name);
}
