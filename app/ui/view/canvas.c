#include "ui/view/canvas.h"

#include "jobs/later.h"
#include "ui/common/gtk-workarounds.h"

#include <glib/gi18n.h>
#include <math.h>

#define BACKDROP_PIXELS 512
#define REVEALED_CELL_SIZE 14
#define FIRST_PICTURE_WAIT_MS 30

struct _TsViewCanvas {
  GtkWidget parent_instance;

  TsViewModel *model;
  TsFrameStyle style;
  TsWorker worker;
  bool slow_job;
  bool reveal_pending, has_drawn;

  /* Until the user moves on, each new size reveals the cursor afresh from the same viewport. */
  struct {
    TsSpot cursor;
    TsViewport before, after;
  } revealed;

  /* An edition is one state of the data and its colours. */
  guint edition, picture_edition, backdrop_edition;
  TsPicture *picture, *backdrop;
  TsBinning requested;
  guint requested_edition;
  GAsyncQueue *early; /* of pictures, until the first frame; or NULL */
};

G_DEFINE_FINAL_TYPE (TsViewCanvas, ts_view_canvas, GTK_TYPE_WIDGET)

typedef struct {
  TsPlane plane; /* held */
  TsCells cells;
  int64_t pixels[2];
  TsColouring colouring;
  bool sampled, is_backdrop;
  guint edition;
  TsPicture *picture;
  GAsyncQueue *early;
} Job;

static const char *
get_title (TsViewCanvas *self)
{
  const char *title =
      self->style == TS_FRAME_FULL ? self->model->spec.settings[TS_SET_TITLE] : NULL;

  return title != NULL && title[strspn (title, " ")] != '\0' ? title : NULL;
}

static TsFrame
make_frame (TsViewCanvas *self, TsViewport *viewport)
{
  return ts_frame_make (&self->model->plane, viewport, self->style,
                        gtk_widget_get_width (GTK_WIDGET (self)),
                        gtk_widget_get_height (GTK_WIDGET (self)),
                        get_title (self) != NULL ? TS_FIGURE_TITLE_HEIGHT : 0);
}

bool
ts_view_canvas_get_frame (TsViewCanvas *self, TsFrame *frame)
{
  if (self->model == NULL || !ts_view_model_has_numbers (self->model)
      || self->model->spec.kind->is_table || gtk_widget_get_width (GTK_WIDGET (self)) == 0)
    return false;

  TsViewport viewport = self->model->viewport;
  *frame = make_frame (self, &viewport);
  return true;
}

static bool
make_picture (gpointer data, const TsMonitor *monitor, GError **error)
{
  Job *job = data;

  job->picture = ts_picture_new (&job->plane, &job->cells, job->pixels, &job->colouring,
                                 job->sampled, monitor->cancellable);
  if (job->early != NULL && job->picture != NULL)
    g_async_queue_push (job->early, ts_picture_ref (job->picture));
  return true;
}

static void
free_job (gpointer data)
{
  Job *job = data;

  ts_plane_release (&job->plane);
  g_clear_pointer (&job->picture, ts_picture_unref);
  g_clear_pointer (&job->early, g_async_queue_unref);
  g_free (job);
}

static void
replace_picture (TsPicture **slot, TsPicture *picture)
{
  g_clear_pointer (slot, ts_picture_unref);
  *slot = picture != NULL ? ts_picture_ref (picture) : NULL;
}

static bool
is_whole (const TsPlane *plane, const TsCells *cells)
{
  return cells->count[0] == plane->size[0] && cells->count[1] == plane->size[1];
}

static void request_picture (TsViewCanvas *self);

static void
on_picture_made (gpointer data, gpointer result, const GError *error)
{
  TsViewCanvas *self = data;
  const Job *job = result;

  if (!ts_view_model_verify (self->model))
    return;
  if (!job->is_backdrop) {
    replace_picture (&self->picture, job->picture);
    self->picture_edition = job->edition;
  }
  if (is_whole (&job->plane, &job->cells)) {
    replace_picture (&self->backdrop, job->picture);
    self->backdrop_edition = job->edition;
  }
  if (job->sampled && !job->is_backdrop)
    self->requested_edition = 0;
  self->model->is_drawing = ts_worker_is_busy (&self->worker);
  request_picture (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
start_job (TsViewCanvas *self, Job job)
{
  static const TsJobKind work = { make_picture, on_picture_made, free_job };

  job.plane = self->model->plane;
  job.colouring = self->model->colouring;
  job.edition = self->edition;
  job.plane.resolution = ts_widget_get_scale (GTK_WIDGET (self));
  ts_plane_hold (&job.plane);
  g_clear_pointer (&self->early, g_async_queue_unref);
  if (!self->has_drawn && self->style == TS_FRAME_FULL && !job.is_backdrop) {
    self->early = g_async_queue_new_full ((GDestroyNotify) ts_picture_unref);
    job.early = g_async_queue_ref (self->early);
  }
  if (self->slow_job)
    ts_worker_cancel (&self->worker);
  self->slow_job = job.is_backdrop || (!job.sampled && ts_cells_are_slow (&job.plane, &job.cells));
  self->model->is_drawing = !job.is_backdrop;
  ts_worker_queue (&self->worker, &work, self, g_memdup2 (&job, sizeof job));
}

/* Something to show at once of what a pan or a zoom uncovers. */
static void
request_backdrop (TsViewCanvas *self)
{
  const TsPlane *plane = &self->model->plane;
  TsCells all = { .count = { plane->size[0], plane->size[1] } };

  if (self->backdrop_edition != self->edition && !ts_worker_is_busy (&self->worker)
      && !plane->spec.kind->is_chart && self->model->playing < 0)
    start_job (self, (Job){ .cells = all,
                            .pixels = { BACKDROP_PIXELS, BACKDROP_PIXELS },
                            .sampled = ts_cells_are_slow (plane, &all),
                            .is_backdrop = true });
}

static void
request_picture (TsViewCanvas *self)
{
  TsViewModel *model = self->model;
  TsBinning wanted = { 0 };
  TsFrame frame;

  if (!gtk_widget_get_mapped (GTK_WIDGET (self)) || !ts_view_canvas_get_frame (self, &frame)
      || !model->slice.is_set || model->spec.kind->load == NULL)
    return;
  wanted.cells = frame.cells;
  ts_frame_count_pixels (&frame, ts_widget_get_scale (GTK_WIDGET (self)), wanted.n_bins);
  if (self->requested_edition == self->edition
      && memcmp (&wanted, &self->requested, sizeof wanted) == 0) {
    request_backdrop (self);
    return;
  }

  /* A sample comes first, unless a picture of these very colours can stand in. The exact picture
   * waits for the exact figures, which will change its colours. */
  bool slow = ts_cells_are_slow (&model->plane, &frame.cells) && model->playing < 0;
  bool has_stand_in =
      self->picture_edition == self->edition || self->backdrop_edition == self->edition;
  if (slow && has_stand_in && !model->slice.measures.exact)
    return;

  self->requested = wanted;
  self->requested_edition = self->edition;
  start_job (self, (Job){ .cells = frame.cells,
                          .pixels = { wanted.n_bins[0], wanted.n_bins[1] },
                          .sampled = slow && !has_stand_in });
}

static void
apply_viewport (TsViewCanvas *self, TsViewport viewport)
{
  make_frame (self, &viewport);
  ts_view_model_set_viewport (self->model, viewport);
}

static void
zoom_to (TsViewCanvas *self, double zoom, const double cell[2], const double point[2])
{
  TsViewport viewport = { zoom,
                          { self->model->viewport.centre[0], self->model->viewport.centre[1] } };
  TsFrame frame = make_frame (self, &viewport);

  ts_viewport_pin (&viewport, &self->model->plane, &frame, cell, point);
  apply_viewport (self, viewport);
}

static bool
locate_cursor (TsViewCanvas *self, const TsFrame *frame, double cell[2], double point[2])
{
  int64_t at[2];
  bool shows = true;

  if (!self->model->cursor.is_set || self->model->spec.kind->is_cloud)
    return false;
  ts_plane_get_cell (&self->model->plane, self->model->cursor.index, at);
  for (int d = 0; d < 2; d++) {
    cell[d] = at[d] + 0.5;
    point[d] = ts_frame_to_point (frame, d, cell[d]);
    shows &= point[d] >= frame->origin[d] && point[d] <= frame->origin[d] + frame->extent[d];
  }
  return shows;
}

void
ts_view_canvas_zoom (TsViewCanvas *self, double steps, const double point[2])
{
  double cell[2], fixed[2];
  TsFrame frame;

  if (!ts_view_canvas_get_frame (self, &frame) || self->model->spec.kind->is_histogram)
    return;
  if (point != NULL || !locate_cursor (self, &frame, cell, fixed))
    for (int d = 0; d < 2; d++) {
      fixed[d] = point != NULL
                     ? CLAMP (point[d], frame.origin[d], frame.origin[d] + frame.extent[d])
                     : frame.origin[d] + frame.extent[d] / 2;
      cell[d] = ts_frame_to_cell (&frame, d, fixed[d]);
    }
  zoom_to (self, MIN (self->model->viewport.zoom, frame.max_zoom) + steps, cell, fixed);
}

void
ts_view_canvas_pan (TsViewCanvas *self, double dx, double dy)
{
  TsFrame frame;

  if (ts_view_canvas_get_frame (self, &frame))
    zoom_to (self, self->model->viewport.zoom,
             (double[]){ ts_frame_to_cell (&frame, 0, frame.origin[0]),
                         ts_frame_to_cell (&frame, 1, frame.origin[1]) },
             (double[]){ frame.origin[0] + dx, frame.origin[1] + dy });
}

void
ts_view_canvas_scroll_to (TsViewCanvas *self, const int64_t cell[2])
{
  double shift[2];
  TsFrame frame;

  if (!ts_view_canvas_get_frame (self, &frame))
    return;
  for (int d = 0; d < 2; d++) {
    double start = ts_frame_to_point (&frame, d, (double) cell[d]) - frame.origin[d];

    shift[d] = start < 0 ? -start
                         : MIN (frame.origin[d] + frame.extent[d]
                                    - ts_frame_to_point (&frame, d, (double) cell[d] + 1),
                                0);
  }
  ts_view_canvas_pan (self, shift[0], shift[1]);
}

bool
ts_view_canvas_find (TsViewCanvas *self, const double point[2], int64_t *index)
{
  const TsViewModel *model = self->model;
  TsFrame frame;

  return ts_view_canvas_get_frame (self, &frame) && model->spec.kind->find != NULL
         && model->spec.kind->find (
             &(TsFigure){ &model->plane, &frame, &model->colouring, .picture = self->picture },
             point, index);
}

/* Zooms in until single cells can be told apart, and puts the cursor in the middle. */
static void
reveal_cursor (TsViewCanvas *self)
{
  double cell[2], point[2];
  TsFrame frame;

  self->reveal_pending =
      !gtk_widget_get_mapped (GTK_WIDGET (self)) || !ts_view_canvas_get_frame (self, &frame);
  if (self->reveal_pending || !self->model->cursor.is_set || self->model->spec.kind->is_cloud)
    return;

  double size = self->model->spec.kind->is_chart ? frame.cell_size[0]
                                                 : MIN (frame.cell_size[0], frame.cell_size[1]);
  double more = size < REVEALED_CELL_SIZE / 4.0 ? log2 (REVEALED_CELL_SIZE / size) : 0;
  self->revealed.before = self->model->viewport;
  if (!locate_cursor (self, &frame, cell, point) || more > 0) {
    for (int d = 0; d < 2; d++)
      point[d] = frame.origin[d] + frame.extent[d] / 2;
    zoom_to (self, self->model->viewport.zoom + more, cell, point);
  }
  self->revealed.cursor = self->model->cursor;
  self->revealed.after = self->model->viewport;
}

static void
on_model_changed (TsViewCanvas *self, TsChange changes)
{
  if (changes & TS_CHANGE_LAYOUT) {
    ts_worker_cancel (&self->worker);
    g_clear_pointer (&self->early, g_async_queue_unref);
    self->model->is_drawing = self->reveal_pending = false;
    replace_picture (&self->picture, NULL);
    replace_picture (&self->backdrop, NULL);
  }
  if (changes & (TS_CHANGE_LAYOUT | TS_CHANGE_PICTURE))
    self->edition++;
  if (changes & TS_CHANGE_REVEAL)
    reveal_cursor (self);
  if (changes & (TS_CHANGE_PICTURE | TS_CHANGE_VIEWPORT) || changes == TS_CHANGE_SPEC)
    request_picture (self);
  if ((changes & ~(TS_CHANGE_POINTER | TS_CHANGE_ACTIVITY | TS_CHANGE_DATA | TS_CHANGE_ENTRIES))
      != 0)
    gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
draw_overlays (TsViewCanvas *self, cairo_t *cr, const TsFigure *figure)
{
  g_auto (TsPen) pen = ts_pen_make (cr, figure->font_family, figure->dark);
  const TsFrame *frame = figure->frame;
  TsViewModel *model = self->model;
  const TsViewKind *kind = model->spec.kind;

  if (kind->is_histogram ? model->histogram.n_bins > 0 && !model->histogram.exact
                         : self->picture != NULL && !self->picture->exact) {
    ts_pen_use_ink (&pen, 0.6);
    ts_pen_write (&pen, _ ("From a sample"), frame->origin[0], MAX (frame->origin[1] - 13, 8), 0,
                  0.5, 0);
  }
  if (kind->draw_selection == NULL || ts_array_get_numel (model->array) == 1)
    return;

  cairo_rectangle (cr, frame->origin[0] - 2, frame->origin[1] - 2, frame->extent[0] + 4,
                   frame->extent[1] + 4);
  cairo_clip (cr);
  kind->draw_selection (&pen, figure, ts_view_model_has_region (model) ? &model->region : NULL,
                        model->cursor.is_set ? model->cursor.index : NULL);
}

/* A frame without the picture would take longer than a quick picture does. */
static void
await_first_picture (TsViewCanvas *self)
{
  g_autoptr (GAsyncQueue) early = g_steal_pointer (&self->early);

  self->has_drawn = true;
  if (early != NULL && self->picture == NULL)
    self->picture =
        g_async_queue_timeout_pop (early, FIRST_PICTURE_WAIT_MS * G_TIME_SPAN_MILLISECOND);
}

static void
ts_view_canvas_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  TsViewCanvas *self = TS_VIEW_CANVAS (widget);
  TsViewModel *model = self->model;
  TsFrame frame;

  if (!ts_view_canvas_get_frame (self, &frame) || !model->slice.is_set)
    return;
  await_first_picture (self);

  /* A line has no backdrop to show through, so the wider picture stands in for it. */
  bool has_backdrop = self->backdrop_edition == self->picture_edition;
  const TsCells *drawn = self->picture != NULL ? &self->picture->binning.cells : NULL;
  bool outgrown = model->spec.kind->is_chart && has_backdrop && drawn != NULL
                  && 2 * drawn->count[0] < frame.cells.count[0];
  TsFigure figure = {
    .plane = &model->plane,
    .frame = &frame,
    .colouring = &model->colouring,
    .statistics = model->slice.measures.exact ? &model->slice.measures.statistics : NULL,
    .picture = outgrown ? self->backdrop : self->picture,
    .backdrop = has_backdrop ? self->backdrop : NULL,
    .histogram = model->histogram.n_bins > 0 ? &model->histogram : NULL,
    .title = get_title (self),
    .font_family = pango_font_description_get_family (
        pango_context_get_font_description (gtk_widget_get_pango_context (widget))),
    .labels = ts_view_model_get_labels (model),
    .resolution = ts_widget_get_scale (widget),
    .dark = adw_style_manager_get_dark (adw_style_manager_get_default ()),
  };
  cairo_t *cr = gtk_snapshot_append_cairo (
      snapshot, &GRAPHENE_RECT_INIT (0, 0, frame.size[0], frame.size[1]));

  ts_figure_draw (cr, &figure);
  draw_overlays (self, cr, &figure);
  cairo_destroy (cr);
}

static bool
is_as_revealed (TsViewCanvas *self)
{
  const TsSpot *cursor = &self->model->cursor;

  return self->revealed.cursor.is_set && cursor->is_set
         && memcmp (self->revealed.cursor.index, cursor->index, sizeof cursor->index) == 0
         && ts_viewport_equal (&self->revealed.after, &self->model->viewport);
}

static void
catch_up (TsViewCanvas *self)
{
  if (is_as_revealed (self)) {
    ts_view_model_set_viewport (self->model, self->revealed.before);
    self->reveal_pending = true;
  }
  if (self->reveal_pending)
    reveal_cursor (self);
  request_picture (self);
}

/* Moving the view changes labels, which must not happen during an allocation. */
static void
ts_view_canvas_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  TsViewCanvas *self = TS_VIEW_CANVAS (widget);

  if (self->reveal_pending || is_as_revealed (self))
    ts_call_later (self, (TsLaterFunc) catch_up, 0);
  else
    request_picture (self);
}

static void
on_scale_changed (TsViewCanvas *self)
{
  request_picture (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
ts_view_canvas_realize (GtkWidget *widget)
{
  GdkSurface *surface = gtk_native_get_surface (gtk_widget_get_native (widget));

  GTK_WIDGET_CLASS (ts_view_canvas_parent_class)->realize (widget);
  g_signal_handlers_disconnect_by_data (surface, widget);
  g_signal_connect_object (surface, "notify::scale", G_CALLBACK (on_scale_changed), widget,
                           G_CONNECT_SWAPPED);
}

static void
ts_view_canvas_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (ts_view_canvas_parent_class)->map (widget);
  catch_up (TS_VIEW_CANVAS (widget));
}

void
ts_view_canvas_set_model (TsViewCanvas *self, TsViewModel *model)
{
  self->model = g_object_ref (model);
  ts_view_model_follow (model, G_CALLBACK (on_model_changed), self);
}

TsViewModel *
ts_view_canvas_get_model (TsViewCanvas *self)
{
  return self->model;
}

void
ts_view_canvas_set_style (TsViewCanvas *self, TsFrameStyle style)
{
  self->style = style;
  gtk_widget_queue_allocate (GTK_WIDGET (self));
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

const TsPicture *
ts_view_canvas_get_picture (TsViewCanvas *self)
{
  return self->picture;
}

static void
ts_view_canvas_dispose (GObject *object)
{
  TsViewCanvas *self = TS_VIEW_CANVAS (object);

  ts_worker_cancel (&self->worker);
  replace_picture (&self->picture, NULL);
  replace_picture (&self->backdrop, NULL);
  g_clear_pointer (&self->early, g_async_queue_unref);
  g_clear_object (&self->model);
  G_OBJECT_CLASS (ts_view_canvas_parent_class)->dispose (object);
}

static void
ts_view_canvas_class_init (TsViewCanvasClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ts_view_canvas_dispose;
  widget_class->snapshot = ts_view_canvas_snapshot;
  widget_class->size_allocate = ts_view_canvas_size_allocate;
  widget_class->realize = ts_view_canvas_realize;
  widget_class->map = ts_view_canvas_map;
  gtk_widget_class_set_css_name (widget_class, "tensorcanvas");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
}

static void
ts_view_canvas_init (TsViewCanvas *self)
{
  self->edition = 1;
  gtk_widget_set_focusable (GTK_WIDGET (self), TRUE);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (on_scale_changed), NULL);
}
