/* Starting quickly: the first frame has the picture, and what is not in it comes later. */
#include "config.h"

#include "ui/window/window-private.h"

#include "jobs/later.h"
#include "training/training.h"
#include "ui/common/gtk-workarounds.h"
#include "ui/common/late-actions.h"

#define LONGEST_WAIT_MS 120

static void
on_page_presented (TsWindow *self, GtkWidget *page)
{
  adw_view_stack_set_visible_child (self->pages, gtk_widget_get_parent (page));
}

static void
place_page (TsWindow *self, const char *name, gpointer page)
{
  ts_apply_gtk_workarounds (page);
  adw_bin_set_child (ADW_BIN (adw_view_stack_get_child_by_name (self->pages, name)), page);
  g_signal_connect_object (page, "present", G_CALLBACK (on_page_presented), self,
                           G_CONNECT_SWAPPED);
}

void
ts_window_build_console (TsWindow *self)
{
  if (self->console)
    return;
  self->console = g_object_new (TS_TYPE_CONSOLE, NULL);
  ts_console_attach (self->console, self->document, G_ACTION_MAP (self));
  adw_bin_set_child (self->console_slot, GTK_WIDGET (self->console));
}

/* They come together, since each has buttons for the other's actions. */
void
ts_window_build_pages (TsWindow *self)
{
  if (self->graph)
    return;
  ts_window_build_console (self);
  self->graph = g_object_new (TS_TYPE_GRAPH_PAGE, NULL);
  self->train = g_object_new (TS_TYPE_TRAIN_PAGE, NULL);
  ts_graph_page_attach (self->graph, self->document, G_ACTION_MAP (self));
  ts_train_page_attach (self->train, self->document, G_ACTION_MAP (self));
  if (self->variable)
    ts_graph_page_show_variable (self->graph, self->variable);
  place_page (self, "graph", self->graph);
  place_page (self, "train", self->train);
}

static void
note_variable (TsWindow *self)
{
  TsEntry *entry = ts_document_get_selected (self->document);

  if (!self->graph && entry && ts_entry_get_kind (entry) == TS_ENTRY_VARIABLE) {
    g_free (self->variable);
    self->variable = g_strdup (ts_entry_get_name (entry));
  }
}

static void
add_actions (gpointer data, const char *name)
{
  TsWindow *self = data;

  if (self->is_closing)
    return;
  if (!name || g_str_has_prefix (name, "graph-") || g_str_has_prefix (name, "train-"))
    ts_window_build_pages (self);
  else if (g_str_has_prefix (name, "console-"))
    ts_window_build_console (self);
}

/* The welcome page has buttons for it, and must not cost the other pages. */
static void
on_train_example (GSimpleAction *action, GVariant *name, gpointer data)
{
  TsWindow *self = data;

  ts_window_build_pages (self);
  ts_train_page_start_example (self->train, g_variant_get_string (name, NULL));
}

/* Each of these would hold up the first frame. */
static void
finish_starting (gpointer data)
{
  TsWindow *self = data;

  ts_device_choice_open (self->document->devices);
  gtk_window_set_default_icon_name (TS_APP_ID);
  ts_sidebar_show_rows (self->sidebar);
  ts_window_build_console (self);
}

static gboolean
on_first_frame (GtkWidget *self, GdkFrameClock *clock, gpointer unused)
{
  ts_call_later (self, finish_starting, 0);
  return G_SOURCE_REMOVE;
}

void
ts_window_init_start (TsWindow *self)
{
  ts_training_get (self->document); /* it follows the document from the start */
  g_action_map_add_action_entries (
      G_ACTION_MAP (self), &(GActionEntry){ "train-example", on_train_example, "s" }, 1, self);
  g_signal_connect_object (self->document, "selection-changed", G_CALLBACK (note_variable), self,
                           G_CONNECT_SWAPPED);
  ts_late_actions_set_source (self, add_actions, self);
  ts_set_late_menu (self->open_button, self->open_menu);
  ts_set_late_menu (self->main_button, self->main_menu);
  ts_set_late_menu (self->device_button, self->device_menu);
  gtk_widget_add_tick_callback (GTK_WIDGET (self), on_first_frame, NULL, NULL);
}

static void
present_if_ready (gpointer data)
{
  TsWindow *self = data;

  if ((ts_document_is_loaded (self->document) && ts_explore_page_is_ready (self->explore))
      || g_get_monotonic_time () > self->presents_by)
    gtk_window_present (data);
  else
    ts_call_later (self, present_if_ready, 1);
}

void
ts_window_present (TsWindow *self)
{
  if (!gtk_widget_get_realized (GTK_WIDGET (self))) {
    gtk_widget_realize (GTK_WIDGET (self));
    self->presents_by = g_get_monotonic_time () + LONGEST_WAIT_MS * G_TIME_SPAN_MILLISECOND;
  }
  present_if_ready (self);
}
