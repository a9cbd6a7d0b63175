#include "ui/view/view-export.h"

#include "ui/view/tensor-view-private.h"

#include <math.h>

#define EXPORT_DPI 192
#define MIN_EXPORT_WIDTH 640
#define MIN_EXPORT_HEIGHT 440

static const char *
get_name (TsTensorView *view)
{
  const TsLabels *labels = view->model->labels;

  return labels != NULL && labels->member != NULL ? labels->member->name : view->title;
}

/* Without a size of its own, a figure is as large as on the screen, with finer pixels. */
static TsViewSpec
complete_spec (TsTensorView *view)
{
  TsViewSpec spec = view->model->spec;
  double dpi = ts_view_setting_get_number (spec.settings[TS_SET_DPI], EXPORT_DPI);
  g_autofree char *size = g_strdup_printf (
      "%.0fx%.0f",
      MAX (gtk_widget_get_width (GTK_WIDGET (view->stack)), MIN_EXPORT_WIDTH) * dpi / 96,
      (MAX (gtk_widget_get_height (GTK_WIDGET (view->stack)), MIN_EXPORT_HEIGHT)
       + TS_FIGURE_TITLE_HEIGHT)
          * dpi / 96);

  if (spec.settings[TS_SET_SIZE] == NULL) {
    spec.settings[TS_SET_SIZE] = g_intern_string (size);
    spec.settings[TS_SET_DPI] =
        spec.settings[TS_SET_DPI] ?: g_intern_static_string (G_STRINGIFY (EXPORT_DPI));
  }
  return spec;
}

static bool
has_settled_colours (const TsViewModel *model)
{
  return !ts_worker_is_busy (&model->scene_worker) && !ts_worker_is_busy (&model->slice_worker)
         && model->slice.is_set && model->slice.measures.exact && !model->spec.kind->is_table;
}

bool
ts_view_export_init (TsViewExport *self, TsTensorView *view, GError **error)
{
  TsViewModel *model = view->model;

  self->request = ts_worker_is_busy (&model->scene_worker) ? ts_scene_request_new (model) : NULL;
  self->colouring = model->colouring;
  self->name = g_strdup (get_name (view));
  self->export = (TsExport){ .spec = complete_spec (view),
                             .viewport = model->viewport,
                             .colouring = has_settled_colours (model) ? &self->colouring : NULL,
                             .scene = self->request == NULL ? ts_scene_ref (model->scene) : NULL,
                             .name = self->name };
  return ts_export_follow_size (&self->export, error);
}

bool
ts_view_export_prepare (TsViewExport *self, const TsMonitor *monitor, GError **error)
{
  if (self->export.scene == NULL)
    self->export.scene = ts_scene_request_run (self->request, monitor, error);
  return self->export.scene != NULL;
}

void
ts_view_export_clear (TsViewExport *self)
{
  g_clear_pointer (&self->export.scene, ts_scene_unref);
  g_clear_pointer (&self->request, ts_scene_request_free);
  g_clear_pointer (&self->name, g_free);
}

GdkTexture *
ts_texture_new_from_image (cairo_surface_t *image)
{
  int height = cairo_image_surface_get_height (image),
      stride = cairo_image_surface_get_stride (image);
  g_autoptr (GBytes) pixels = g_bytes_new_with_free_func (
      cairo_image_surface_get_data (image), (size_t) height * stride,
      (GDestroyNotify) cairo_surface_destroy, cairo_surface_reference (image));

  return gdk_memory_texture_new (cairo_image_surface_get_width (image), height, GDK_MEMORY_DEFAULT,
                                 pixels, stride);
}

/* `value` may be NULL. */
static void
add_word (GString *command, const char *flag, const char *value)
{
  bool is_plain =
      value == NULL || g_regex_match_simple ("^[-\\w./:,+=@%]+\\z", value, G_REGEX_RAW, 0);
  g_autofree char *quoted = is_plain ? g_strdup (value) : g_shell_quote (value);

  if (flag != NULL)
    g_string_append_printf (command, " --%s", flag);
  if (quoted != NULL)
    g_string_append_printf (command, " %s", quoted);
}

static char *
dup_source (TsFile *file, const TsMember *member, const char *name, char **unsaved)
{
  if (file != NULL)
    return g_strjoin (":", ts_file_get_path (file),
                      ts_file_stands_for (file, member) ? NULL : member->name, NULL);

  const char *last_word = strrchr (name, ' ');
  if (*unsaved == NULL)
    *unsaved = g_strdup (last_word != NULL ? last_word + 1 : name);
  return g_strdelimit (g_strconcat (last_word != NULL ? last_word + 1 : name, ".npy", NULL),
                       "/:", '-');
}

static void
add_settings (GString *command, TsViewModel *model, const TsViewSpec *spec, char **unsaved)
{
  for (TsViewSetting setting = 0; setting < TS_N_VIEW_SETTINGS; setting++) {
    const TsViewSettingInfo *info = &ts_view_settings[setting];
    g_auto (GStrv) lines =
        g_strsplit (spec->settings[setting] ?: "", "\n", info->is_per_axis ? -1 : 1);

    for (char **line = lines;
         *line != NULL && setting != TS_SET_FPS && ts_view_setting_applies (setting, spec);
         line++) {
      int skipped = info->is_per_axis ? (int) strcspn (*line, ":") + 1 : 0;
      TsEntry *entry =
          info->names_tensor ? ts_view_model_find_entry (model, *line + skipped) : NULL;
      g_autofree char *source =
          entry != NULL ? dup_source (ts_entry_get_file (entry), ts_entry_get_member (entry),
                                      ts_entry_get_name (entry), unsaved)
                        : NULL;
      g_autofree char *value =
          g_strdup_printf ("%.*s%s", skipped, *line, source ?: *line + skipped);

      add_word (command, info->name, info->argument != NULL ? value : NULL);
    }
  }
}

static void
add_place (GString *command, TsViewModel *model)
{
  const TsViewSpec *spec = &model->spec;
  const TsViewport *v = &model->viewport;
  TsViewSpec usual = ts_view_spec_choose_labelled (model->base, ts_view_model_get_labels (model));
  g_autoptr (GString) at = g_string_new (NULL);
  char numbers[3][TS_NUMBER_TEXT_SIZE];
  bool has_places = false;

  ts_view_spec_set_kind (&usual, model->base, spec->kind);
  add_word (command, "view", spec->kind->name);
  for (int role = 0; role < TS_N_ROLES; role++) {
    g_autofree char *axis =
        spec->axes[role] >= 0 ? g_strdup_printf ("%d", spec->axes[role]) : g_strdup ("none");

    if (ts_view_kind_has_role (spec->kind, role)
        && (memcmp (usual.axes, spec->axes, sizeof usual.axes) != 0
            || spec->settings[TS_SET_REDUCE] != NULL))
      add_word (command, ts_role_names[role], axis);
  }
  for (int axis = 0; axis < model->array->rank; axis++) {
    bool matters = model->array->shape[axis] > 1
                   && (ts_view_spec_has_slider (spec, axis) || spec->kind->has_crosshair);

    g_string_append (at, axis > 0 ? "," : "");
    if (matters)
      g_string_append_printf (at, "%" G_GINT64_FORMAT, spec->index[axis]);
    has_places |= matters;
  }
  if (has_places)
    add_word (command, "at", at->str);

  g_autofree char *zoom = g_strjoin (",", ts_print_number (numbers[0], exp2 (v->zoom), 12),
                                     ts_print_number (numbers[1], v->centre[0], 12),
                                     ts_print_number (numbers[2], v->centre[1], 12), NULL);
  if (!ts_viewport_equal (v, &(TsViewport){ 0 }))
    add_word (command, "zoom", zoom);
}

/* The window chooses its colours by the whole tensor, so they are spelled out. */
static void
add_colours (GString *command, TsViewModel *model)
{
  const TsViewSpec *spec = &model->spec;
  const TsColouring *c = &model->colouring;
  const TsPoints *points = spec->kind->is_cloud ? model->scene->points : NULL;
  bool is_composed = ts_view_spec_is_composed (spec);
  bool has_range = (spec->kind->options & TS_OPTION_RANGE) != 0 && model->slice.is_set
                   && !is_composed && (points == NULL || ts_points_have_range (points));
  char low[TS_NUMBER_TEXT_SIZE], high[TS_NUMBER_TEXT_SIZE];
  g_autofree char *colormap =
      g_strconcat (ts_colormap_names[c->colormap], c->reversed ? "_r" : "", NULL);
  g_autofree char *range =
      g_strjoin (":", ts_print_number (low, c->scale.low, model->array->item_size > 4 ? 17 : 9),
                 ts_print_number (high, c->scale.high, model->array->item_size > 4 ? 17 : 9), NULL);

  if (ts_view_kind_has_colours (spec->kind) && model->slice.is_set
      && spec->axes[TS_ROLE_CHANNELS] < 0)
    add_word (command, "colormap", colormap);
  if (has_range || (is_composed && spec->range == TS_RANGE_FIXED))
    add_word (command, "range", range);
  if (spec->scaling != TS_SCALING_LINEAR)
    add_word (command, "scale", ts_scaling_names[spec->scaling]);
  if (spec->part != TS_PART_MAGNITUDE)
    add_word (command, "part", ts_part_names[spec->part]);
  if (spec->shrink != TS_SHRINK_AUTO)
    add_word (command, "shrink", ts_shrink_names[spec->shrink]);
}

char *
ts_tensor_view_dup_command (TsTensorView *view, char **unsaved)
{
  TsViewModel *model = view->model;
  TsFile *file = model->labels != NULL ? model->labels->file : NULL;
  const TsMember *member = file != NULL ? model->labels->member : NULL;
  GString *command = g_string_new ("tensorscope-cli render");
  TsViewSpec spec = complete_spec (view);

  *unsaved = NULL;

  g_autofree char *source =
      dup_source (file, file != NULL && view->is_raw ? ts_file_get_raw (file, member) : member,
                  view->title, unsaved);
  add_word (command, NULL, source);
  if (model->read_as != TS_DTYPE_AUTO)
    add_word (command, "read-as", ts_dtype_get_name (model->read_as));
  add_place (command, model);
  add_colours (command, model);
  add_settings (command, model, &spec, unsaved);
  return g_string_free (g_string_append (command, " -o figure.png"), FALSE);
}
