/* Opens a file in the real application, then zooms, pans and plays, and prints what it measured as
 * JSON. viewer.py runs it. Usage: bench-viewer LAUNCH-TIME FILE... [-- ACTION...], with the time on
 * the monotonic clock in microseconds. A second file holds labels. The view's actions come first,
 * and their stalls count. */
#include "ui/application.h"
#include "ui/view/tensor-view-private.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#define STEP_MS 16
#define ZOOM_STEPS 60
#define PAN_STEPS 120
#define PLAY_STEPS 180

static GApplication *application;
static TsTensorView *view;
static gint64 launched, first_picture, exact_picture;
static double first_cpu_ms;
static int step;
static char **actions;
static bool has_overlay;
static long peak_kib;

/* A stall is the time from one poll of the main loop to the next. Its processor time leaves out
 * what other programs took. */
static struct {
  clockid_t clock;
  double woke, longest;
} stalls[] = { { CLOCK_MONOTONIC }, { CLOCK_THREAD_CPUTIME_ID } };

static double
read_ms (clockid_t clock)
{
  struct timespec now;

  clock_gettime (clock, &now);
  return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static int
timed_poll (GPollFD *fds, guint count, int timeout)
{
  for (size_t i = 0; step > 0 && i < G_N_ELEMENTS (stalls); i++)
    stalls[i].longest = MAX (stalls[i].longest, read_ms (stalls[i].clock) - stalls[i].woke);

  int ready = g_poll (fds, count, timeout);
  for (size_t i = 0; i < G_N_ELEMENTS (stalls); i++)
    stalls[i].woke = read_ms (stalls[i].clock);
  return ready;
}

static void
note_memory (void)
{
  g_autofree char *status = NULL;

  g_assert_true (g_file_get_contents ("/proc/self/status", &status, NULL, NULL));

  long kib = strtol (strstr (status, "RssAnon:") + strlen ("RssAnon:"), NULL, 10)
             + strtol (strstr (status, "VmPTE:") + strlen ("VmPTE:"), NULL, 10);
  peak_kib = MAX (peak_kib, kib);
}

static TsTensorView *
find_view (GtkWidget *widget)
{
  TsTensorView *found =
      TS_IS_TENSOR_VIEW (widget) && gtk_widget_get_mapped (widget) ? TS_TENSOR_VIEW (widget) : NULL;

  for (GtkWidget *child = gtk_widget_get_first_child (widget); found == NULL && child != NULL;
       child = gtk_widget_get_next_sibling (child))
    found = find_view (child);
  return found;
}

static void
on_painted (GdkFrameClock *clock, GtkWidget *window)
{
  view = view != NULL ? view : find_view (window);

  const TsPicture *picture = view != NULL ? ts_view_canvas_get_picture (view->canvas) : NULL;
  if (picture != NULL && first_picture == 0) {
    first_picture = g_get_monotonic_time ();
    first_cpu_ms = read_ms (CLOCK_THREAD_CPUTIME_ID);
  }
  if (picture != NULL && picture->exact && exact_picture == 0)
    exact_picture = g_get_monotonic_time ();
}

static void
on_mapped (GtkWidget *window)
{
  g_signal_connect (gtk_widget_get_frame_clock (window), "after-paint", G_CALLBACK (on_painted),
                    window);
}

static void
on_window_added (GtkApplication *unused, GtkWindow *window)
{
  g_signal_connect (window, "map", G_CALLBACK (on_mapped), NULL);
}

static void
activate (const char *detailed)
{
  g_autofree char *name = NULL;
  g_autoptr (GVariant) target = NULL;

  g_assert_true (g_action_parse_detailed_name (detailed, &name, &target, NULL));
  g_assert_true (g_action_group_has_action (ts_tensor_view_get_actions (view), name));
  g_action_group_activate_action (ts_tensor_view_get_actions (view), name, target);
}

static bool
is_at_work (void)
{
  const TsPicture *picture = ts_view_canvas_get_picture (view->canvas);

  return ts_worker_is_busy (&view->model->scene_worker) || !view->model->slice.is_set
         || (!view->model->spec.kind->is_table && (picture == NULL || !picture->exact));
}

/* Reads a value as the pointer does, and with a crosshair drags that too. */
static void
point (double x, double y)
{
  int64_t index[TS_MAX_RANK];

  if (!ts_view_canvas_find (view->canvas, (double[]){ x, y }, index))
    return;
  ts_view_model_set_pointer (view->model, index);
  if (step % 10 == 0)
    ts_view_model_set_cursor (view->model, index);
}

static gboolean
act (gpointer unused)
{
  note_memory ();
  if (exact_picture == 0)
    return G_SOURCE_CONTINUE;

  if (actions != NULL && step <= 1) {
    step = 1;
    if (has_overlay && view->model->scene->overlay == NULL)
      return G_SOURCE_CONTINUE;
    if (*actions != NULL) {
      activate (*actions++);
      return G_SOURCE_CONTINUE;
    }
    if (is_at_work ())
      return G_SOURCE_CONTINUE;
  }

  step++;
  if (actions != NULL)
    point (250 + 80 * cos (step / 9.0), 200 + 80 * sin (step / 9.0));
  if (step <= ZOOM_STEPS)
    ts_view_canvas_zoom (view->canvas, 0.05, NULL);
  else if (step <= ZOOM_STEPS + PAN_STEPS)
    ts_view_canvas_pan (view->canvas, 20 * cos (step / 20.0), 20 * sin (step / 20.0));
  else if (step <= 2 * ZOOM_STEPS + PAN_STEPS)
    ts_view_canvas_zoom (view->canvas, 0.2, NULL);
  else if (step <= 3 * ZOOM_STEPS + PAN_STEPS)
    ts_view_canvas_zoom (view->canvas, -0.25, NULL);
  else if (step <= 3 * ZOOM_STEPS + PAN_STEPS + PLAY_STEPS)
    ts_view_model_play (view->model, 0);
  else if (actions != NULL && view->model->complaint != NULL)
    g_error ("%s", view->model->complaint);
  else
    g_application_quit (application);
  return G_SOURCE_CONTINUE;
}

int
main (int argc, char **argv)
{
  g_assert_true (argc >= 3);
  launched = g_ascii_strtoll (argv[1], NULL, 10);
  for (int i = 3; i < argc; i++)
    if (g_str_equal (argv[i], "--")) {
      actions = argv + i + 1;
      argc = i;
    }
  has_overlay = argc > 3;
  argv[1] = argv[0];
  application = G_APPLICATION (ts_application_new (G_APPLICATION_NON_UNIQUE));
  g_signal_connect (application, "window-added", G_CALLBACK (on_window_added), NULL);
  g_main_context_set_poll_func (NULL, timed_poll);
  g_timeout_add_full (G_PRIORITY_DEFAULT_IDLE, STEP_MS, act, NULL, NULL);

  int status = g_application_run (application, argc - 1, argv + 1);
  printf ("{\"first_ms\": %d, \"first_cpu_ms\": %d, \"exact_ms\": %d, \"memory_mb\": %ld, "
          "\"stall_ms\": %d, "
          "\"stall_cpu_ms\": %d}\n",
          (int) ((first_picture - launched) / 1000), (int) first_cpu_ms,
          (int) ((exact_picture - launched) / 1000), peak_kib * 1024 / 1000000,
          (int) ceil (stalls[0].longest), (int) ceil (stalls[1].longest));
  return status;
}
