/* Opening things: by argument, dialog or drop, from the recent files, and the examples. */
#include "config.h"

#include "common/settings.h"
#include "document/locations.h"
#include "ui/common/recent.h"
#include "ui/common/resources.h"
#include "ui/window/file-drop.h"
#include "ui/window/window-private.h"

#include <glib/gi18n.h>

#define MAX_RECENT 10

/* What was asked for together. */
typedef struct {
  TsWindow *window; /* a weak pointer, once it has started */
  GStrv locations;
  TsGroupMode mode;
  TsLocations sorted;
  GPtrArray *opened; /* the id of each file's only tensor, and then of the file */
  int n_pending;
  guint n_answered;
} Batch;

static void
update_opening (TsWindow *self)
{
  if (!self->is_closing)
    ts_explore_page_set_opening (self->explore, self->n_opening > 0 || self->awaits_project);
}

static void
free_batch (gpointer data)
{
  Batch *batch = data;

  if (--batch->n_pending > 0)
    return;
  if (batch->window) {
    batch->window->n_opening--;
    update_opening (batch->window);
  }
  g_clear_weak_pointer (&batch->window);
  g_strfreev (batch->locations);
  ts_locations_clear (&batch->sorted);
  g_ptr_array_unref (batch->opened);
  g_free (batch);
}

static bool
looks_like_labels (TsEntry *entry)
{
  TsDType dtype = ts_entry_get_member (entry)->dtype;

  return (ts_dtype_is_integer (dtype) || dtype == TS_BOOL) && ts_entry_get_shape (entry).n >= 2
         && g_regex_match_simple ("label|mask|(?<![a-z])seg", ts_entry_get_title (entry),
                                  G_REGEX_CASELESS, 0);
}

/* A picture that comes with its labels is meant to be seen under them. */
static bool
lay_over (Batch *batch, const char *a, const char *b)
{
  TsDocument *document = batch->window->document;
  TsEntry *first = ts_document_find_entry (document, a),
          *second = ts_document_find_entry (document, b);

  if (!first || !second || looks_like_labels (first) == looks_like_labels (second)
      || !ts_ints_equal (ts_entry_get_shape (first), ts_entry_get_shape (second)))
    return false;
  ts_explore_page_overlay (batch->window->explore, looks_like_labels (first) ? b : a,
                           looks_like_labels (first) ? a : b);
  return true;
}

static void
offer_comparison (Batch *batch)
{
  char **ids = (char **) batch->opened->pdata;
  int part = ids[0] && ids[2] ? 0 : 1;
  GVariant *pair = g_variant_new ("(ss)", ids[part], ids[2 + part]);

  if (!(part == 0 && lay_over (batch, ids[0], ids[2])) && batch->mode == TS_GROUP_COMPARE)
    g_action_group_activate_action (G_ACTION_GROUP (batch->window), "compare", pair);
  else
    ts_window_toast (batch->window, _ ("Two files opened"), _ ("_Compare"), "win.compare", pair);
}

/* Of the stack's files, those that are open must start with the same kind of tensor. */
static bool
are_alike (Batch *batch)
{
  const char *summary = NULL;

  for (char **path = batch->sorted.frames; *path; path++) {
    TsSource *source = ts_file_list_find_path (batch->window->document->files, *path);
    TsEntry *entry = source ? ts_source_get_main_entry (source) : NULL;

    if (source && (!entry || (summary && !g_str_equal (summary, ts_entry_get_summary (entry)))))
      return false;
    summary = entry ? ts_entry_get_summary (entry) : summary;
  }
  return summary != NULL;
}

static void
offer_stack (Batch *batch)
{
  guint count = g_strv_length (batch->sorted.frames);
  g_autofree char *text =
      g_strdup_printf (batch->sorted.sources->len == 1 ? _ ("One of a series of %'u files")
                                                       : _ ("%'u files are alike"),
                       count);

  if (are_alike (batch))
    ts_window_toast (batch->window, text, _ ("Open as _Stack"), "win.open-stack",
                     g_variant_new_bytestring (batch->sorted.stack));
}

/* The stack takes the place of its files. */
static void
close_frames (Batch *batch)
{
  TsFileList *files = batch->window->document->files;

  for (char **path = batch->sorted.frames; path && *path; path++)
    if (ts_file_list_find_path (files, *path))
      ts_file_list_close (files, ts_file_list_find_path (files, *path));
}

/* Unless one of its members was asked for. */
static bool
opens_on_overview (Batch *batch, TsSource *source)
{
  const char *location = batch->sorted.sources->pdata[batch->n_answered];

  return g_strcmp0 (location, batch->sorted.timeline) == 0
         || (ts_file_has_many_tensors (source->file)
             && (!strchr (location, ':') || g_str_equal (location, source->path)));
}

static void
show_opened (Batch *batch, TsSource *source)
{
  TsEntry *first = ts_source_get_main_entry (source);
  bool is_alone = ts_file_get_n_members (source->file) == 1;

  if (strlen (source->path) < PATH_MAX)
    ts_recent_add (source->path);
  if (batch->sorted.scripts->len == 0 && batch->sorted.logs->len == 0)
    ts_window_show_page (batch->window, "explore");
  if (!first) {
    ts_explore_page_show_file (batch->window->explore, source->id);
    return;
  }
  if (opens_on_overview (batch, source))
    ts_explore_page_show_overview (batch->window->explore, source->id);
  else
    ts_explore_page_show_selected (batch->window->explore);
  g_ptr_array_add (batch->opened, is_alone ? g_strdup (ts_entry_get_id (first)) : NULL);
  g_ptr_array_add (batch->opened, g_strdup (source->id));
}

static void
on_file_opened (gpointer self, TsSource *source, gpointer data)
{
  Batch *batch = data;
  const TsLocations *sorted = &batch->sorted;

  if (source)
    show_opened (batch, source);
  if (source && batch->mode == TS_GROUP_STACK)
    close_frames (batch);
  if (++batch->n_answered < sorted->sources->len || batch->mode == TS_GROUP_STACK)
    return;
  if (sorted->sources->len == 2 && batch->opened->len == 4 && !sorted->stack)
    offer_comparison (batch);
  else if (sorted->stack
           && !(sorted->sources->len == 1 && source && ts_file_has_many_tensors (source->file)))
    offer_stack (batch);
}

static bool
sort_batch (gpointer data, const TsMonitor *monitor, GError **error)
{
  Batch *batch = data;

  return (batch->mode == TS_GROUP_STACK ? ts_locations_stack : ts_locations_sort) (
      &batch->sorted, (const char *const *) batch->locations, error);
}

/* A model goes to the Train page. Any other script waits in the console, to be read before it runs.
 */
static void
open_script (TsWindow *self, const char *path, const char *text)
{
  g_autofree char *name = g_filename_display_basename (path);

  ts_recent_add (path);
  if (g_regex_match_simple ("\\bdef\\s+forward\\b", text, 0, 0)) {
    ts_window_build_pages (self);
    ts_train_page_open_model (self->train, path, text);
    ts_window_show_page (self, "train");
  } else {
    ts_window_type_in_console (self, text);
    ts_messages_toast (self->document->messages, _ ("Press Ctrl+Enter to run “%s”"), name);
  }
}

static void
open_batch (gpointer owner, gpointer data, const GError *error)
{
  Batch *batch = data;
  TsWindow *self = owner;

  ts_messages_report (self->document->messages, error);
  for (guint i = 0; i < batch->sorted.scripts->len; i += 2)
    open_script (self, batch->sorted.scripts->pdata[i], batch->sorted.scripts->pdata[i + 1]);
  for (guint i = 0; i < batch->sorted.logs->len; i++) {
    ts_recent_add (batch->sorted.logs->pdata[i]);
    ts_log_follower_open (self->document->logs, batch->sorted.logs->pdata[i]);
    ts_window_show_page (self, "train");
  }
  for (guint i = 0; i < batch->sorted.sources->len; i++) {
    batch->n_pending++;
    ts_file_list_open (self->document->files, batch->sorted.sources->pdata[i], self, on_file_opened,
                       batch, free_batch);
  }
}

static void
start_waiting_batches (TsWindow *self)
{
  static const TsJobKind kind = { sort_batch, open_batch, free_batch };

  while (self->waiting->len > 0 && ts_document_is_loaded (self->document)) {
    Batch *batch = g_ptr_array_steal_index (self->waiting, 0);

    g_set_weak_pointer (&batch->window, self);
    ts_jobs_start (self->document->jobs, TS_LANE_FILES, &kind, self, batch, NULL);
  }
}

static bool
is_blank (TsWindow *self)
{
  return !self->is_closing && self->n_opening == 0 && !self->awaits_project
         && ts_document_is_blank (self->document);
}

TsWindow *
ts_window_find_blank (GtkApplication *application)
{
  for (GList *window = gtk_application_get_windows (application); window; window = window->next)
    if (TS_IS_WINDOW (window->data) && is_blank (window->data))
      return window->data;
  return ts_window_new (application);
}

static TsWindow *
find_project (GtkApplication *application, const char *path)
{
  for (GList *window = gtk_application_get_windows (application); window; window = window->next) {
    g_autofree char *open = TS_IS_WINDOW (window->data)
                                ? ts_draft_dup_path (TS_WINDOW (window->data)->document->draft)
                                : NULL;

    if (g_strcmp0 (open, path) == 0)
      return window->data;
  }
  return NULL;
}

static void
open_project (TsWindow *self, const char *path, TsOpenMode mode)
{
  GtkApplication *application = gtk_window_get_application (GTK_WINDOW (self));
  TsWindow *window = find_project (application, path);

  if (!window) {
    window = is_blank (self) ? self : ts_window_find_blank (application);
    window->awaits_project = true;
    update_opening (window);
    ts_window_build_pages (window); /* to take their part of its session */
    ts_document_load (window->document, path, mode);
  }
  gtk_window_present (GTK_WINDOW (window));
}

static void
on_loaded (TsWindow *self)
{
  g_autofree char *path = ts_draft_dup_path (self->document->draft);

  self->awaits_project = false;
  update_opening (self);
  if (path)
    ts_recent_add (path);
  start_waiting_batches (self);
}

void
ts_window_open (TsWindow *self, const char *const *locations, TsGroupMode mode)
{
  g_autoptr (GStrvBuilder) others = g_strv_builder_new ();
  Batch *batch = g_new (Batch, 1);

  gtk_revealer_set_reveal_child (self->problem_bar, FALSE);
  for (; *locations; locations++) {
    if (ts_path_has_extension (*locations, "tscope"))
      open_project (self, *locations, TS_OPEN_PROJECT);
    else
      g_strv_builder_add (others, *locations);
  }
  *batch = (Batch){ NULL, g_strv_builder_end (others), mode,
                    .opened = g_ptr_array_new_with_free_func (g_free), .n_pending = 1 };
  ts_locations_init (&batch->sorted);
  self->n_opening++;
  update_opening (self);
  g_ptr_array_add (self->waiting, batch);
  start_waiting_batches (self);
}

static void
open_chosen (GtkWidget *self, const char *const *paths, gpointer unused)
{
  ts_window_open (TS_WINDOW (self), paths, TS_GROUP_OFFER);
}

static void
on_open (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) formats = ts_list_extensions (false);

  g_strv_builder_addv (builder, (const char **) formats);
  g_strv_builder_add_many (builder, "tscope", "tscript", "tar", "zip", NULL);

  g_auto (GStrv) extensions = g_strv_builder_end (builder);
  ts_choose_files (self,
                   &(TsChooser){ TS_CHOOSE_MANY, _ ("Open"),
                                 .kind = _ ("Tensors, Projects and Scripts"),
                                 .extensions = (const char *const *) extensions },
                   open_chosen, NULL, NULL);
}

static void
on_open_folder (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  ts_choose_files (self, &(TsChooser){ TS_CHOOSE_FOLDER, _ ("Open Folder") }, open_chosen, NULL,
                   NULL);
}

static void
stack_chosen (GtkWidget *self, const char *const *paths, gpointer unused)
{
  ts_window_open (TS_WINDOW (self), paths, TS_GROUP_STACK);
}

static void
on_open_as_stack (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  g_auto (GStrv) extensions = ts_list_extensions (false);

  ts_choose_files (self,
                   &(TsChooser){ TS_CHOOSE_MANY, _ ("Choose Like Files, or One of a Series"),
                                 .kind = _ ("Tensors"),
                                 .extensions = (const char *const *) extensions },
                   stack_chosen, NULL, NULL);
}

static void
on_open_stack (GSimpleAction *action, GVariant *path, gpointer self)
{
  stack_chosen (self, (const char *[]){ g_variant_get_bytestring (path), NULL }, NULL);
}

static void
on_open_path (GSimpleAction *action, GVariant *path, gpointer self)
{
  open_chosen (self, (const char *[]){ g_variant_get_bytestring (path), NULL }, NULL);
}

static void
on_recover (GSimpleAction *action, GVariant *path, gpointer self)
{
  open_project (self, g_variant_get_bytestring (path), TS_OPEN_DRAFT);
}

static void
on_example (GSimpleAction *action, GVariant *name, gpointer self)
{
  g_autofree char *path = g_strconcat (TS_RESOURCES "/explore/tours/",
                                       g_variant_get_string (name, NULL), ".tscript", NULL);
  g_autoptr (GBytes) text = g_resources_lookup_data (path, 0, NULL);

  if (!text)
    return;
  g_action_group_activate_action (self, "console-run",
                                  g_variant_new_string (g_bytes_get_data (text, NULL)));
  if (strstr (g_bytes_get_data (text, NULL), ".backward()"))
    ts_window_show_page (self, "graph");
}

static void
open_dropped (gpointer self, const char *const *locations)
{
  ts_window_open (self, locations, TS_GROUP_COMPARE);
}

static void
update_recent (TsWindow *self)
{
  g_auto (GStrv) paths = ts_recent_list (MAX_RECENT);

  g_menu_remove_all (self->recent_menu);
  for (char **path = paths; *path; path++) {
    g_autofree char *shown = ts_path_dup_display (*path);
    g_autofree char *name = g_path_get_basename (shown);

    ts_menu_append_text (self->recent_menu, name, "win.open-path",
                         g_variant_new_bytestring (*path));
  }
}

static void
init_opening (TsWindow *self)
{
  static const GActionEntry actions[] = {
    { "open", on_open },
    { "open-folder", on_open_folder },
    { "open-as-stack", on_open_as_stack },
    { "open-stack", on_open_stack, "ay" },
    { "open-path", on_open_path, "ay" },
    { "recover", on_recover, "ay" },
    { "example", on_example, "s" },
  };

  self->waiting = g_ptr_array_new_with_free_func (free_batch);
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  ts_accept_dropped_files (GTK_WIDGET (self), open_dropped);
  g_signal_connect_object (self->document, "loaded", G_CALLBACK (on_loaded), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (gtk_recent_manager_get_default (), "changed", G_CALLBACK (update_recent),
                           self, G_CONNECT_SWAPPED);
  update_recent (self);
}

TsWindow *
ts_window_new (GtkApplication *application)
{
  TsWindow *self = g_object_new (TS_TYPE_WINDOW, NULL);

  init_opening (self);
  ts_window_init_project (self);
  ts_window_init_tensors (self);
  ts_window_init_start (self);
  gtk_window_set_application (GTK_WINDOW (self), application);
  ts_window_export_groups (self, G_APPLICATION (application));
  ts_document_load (self->document, NULL, TS_OPEN_PROJECT);
  ts_device_choice_prefer (self->document->devices,
                           g_settings_get_boolean (ts_settings_get (), "prefer-gpu") ? "auto"
                                                                                     : "cpu");
  return self;
}
