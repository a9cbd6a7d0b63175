#include "config.h"

#include "ui/explore/explore-page.h"

#include "common/state.h"
#include "ui/common/gtk-workarounds.h"
#include "ui/common/late-actions.h"
#include "ui/common/resources.h"
#include "ui/explore/overview-page.h"
#include "ui/explore/welcome-page.h"
#include "ui/view/attribute-list.h"
#include "ui/view/compare-view.h"
#include "ui/view/tensor-view.h"

#include <glib/gi18n.h>

struct _TsExplorePage {
  AdwBin parent;
  GtkStack *stack;
  GtkWidget *blank, *welcome, *nothing, *file_page;
  GtkLabel *file_name;
  TsAttributeList *attributes;
  TsTensorView *view;
  TsOverviewPage *overview; /* NULL until it is needed, as is the next */
  TsCompareView *comparison;
  GActionMap *compare_actions;

  TsDocument *document;
  TsEntry *shown;    /* what the view holds */
  JsonObject *views; /* id → how that entry was last seen */
  TsJob *reading;
  char *compared[2];       /* ids, or NULL */
  GObject *compared_as[2]; /* the entries, or the sources' first ones, that are being compared */
  char *selected_id;
  char *file_id;       /* whose attributes show while no entry is selected, or NULL */
  bool wants_overview; /* of that file, in their place */
  bool is_opening;
};

G_DEFINE_FINAL_TYPE (TsExplorePage, ts_explore_page, ADW_TYPE_BIN)

/* One entry to show, or two to compare. */
typedef struct {
  int n;
  TsEntry *entries[2];
  TsArray *arrays[2];
} Reading;

static void
on_keep_region (TsExplorePage *self, TsTensor *tensor)
{
  ts_workspace_add_variable (self->document->workspace, "region", tensor);
}

static void
on_chosen (TsExplorePage *self, TsEntry *entry)
{
  ts_document_select (self->document, entry);
}

static void
on_message (TsExplorePage *self, const char *text)
{
  ts_messages_toast (self->document->messages, "%s", text);
}

static void
follow_view (TsExplorePage *self, gpointer view)
{
  g_signal_connect_swapped (view, "keep-region", G_CALLBACK (on_keep_region), self);
  g_signal_connect_swapped (view, "message", G_CALLBACK (on_message), self);
}

/* GTK styles every visible widget of a stack, so one stays invisible until it is first shown. */
static void
show_child (TsExplorePage *self, gpointer child)
{
  gtk_widget_set_visible (child, TRUE);
  gtk_stack_set_visible_child (self->stack, child);
}

static void
add_child (TsExplorePage *self, gpointer child)
{
  ts_apply_gtk_workarounds (child);
  gtk_stack_add_child (self->stack, child);
}

static void
build_overview (TsExplorePage *self)
{
  if (self->overview)
    return;
  self->overview = g_object_new (TS_TYPE_OVERVIEW_PAGE, NULL);
  add_child (self, self->overview);
  g_signal_connect_swapped (self->overview, "chosen", G_CALLBACK (on_chosen), self);
}

static void
build_comparison (gpointer data, const char *unused)
{
  TsExplorePage *self = data;

  if (self->comparison)
    return;
  self->comparison = g_object_new (TS_TYPE_COMPARE_VIEW, NULL);
  add_child (self, self->comparison);
  follow_view (self, self->comparison);

  GActionGroup *actions = ts_compare_view_get_actions (self->comparison);
  g_auto (GStrv) names = g_action_group_list_actions (actions);
  for (char **name = names; *name; name++)
    g_action_map_add_action (self->compare_actions,
                             g_action_map_lookup_action (G_ACTION_MAP (actions), *name));
}

static void
remember_view (TsExplorePage *self)
{
  g_autofree char *text = self->shown ? ts_tensor_view_dup_state (self->view) : NULL;
  JsonObject *state = ts_state_parse (text);

  if (state)
    json_object_set_object_member (self->views, ts_entry_get_id (self->shown), state);
}

/* `array` is NULL for a file's member, which the view reads by itself. */
static void
give_to_view (TsExplorePage *self, TsEntry *entry, TsArray *array)
{
  bool is_same =
      self->shown && g_str_equal (ts_entry_get_id (self->shown), ts_entry_get_id (entry));

  remember_view (self);
  g_set_object (&self->shown, entry);
  if (array)
    ts_tensor_view_set_array (self->view, array, ts_entry_get_title (entry));
  else
    ts_tensor_view_set_member (self->view, ts_entry_get_file (entry), ts_entry_get_member (entry),
                               ts_entry_get_title (entry));

  JsonObject *state = is_same ? NULL : ts_state_get_object (self->views, ts_entry_get_id (entry));
  if (state) {
    g_autofree char *text = ts_state_to_string (state);

    ts_tensor_view_restore_state (self->view, text);
  }

  /* The keyboard goes from a page that is left to the picture, whose keys then work. */
  GtkWidget *focused = gtk_widget_get_focus_child (GTK_WIDGET (self->stack));
  show_child (self, self->view);
  if (focused && focused != GTK_WIDGET (self->view))
    ts_tensor_view_focus_values (self->view);
}

static void
give_to_comparison (TsExplorePage *self, const TsCompareSide *sides)
{
  ts_compare_view_set_sides (self->comparison, &sides[0], &sides[1]);
  show_child (self, self->comparison);
}

static bool
read_entries (gpointer data, const TsMonitor *monitor, GError **error)
{
  Reading *reading = data;

  for (int i = 0; i < reading->n; i++)
    if (!ts_entry_get_file (reading->entries[i])
        && !(reading->arrays[i] = ts_entry_read_array (reading->entries[i], monitor, error)))
      return false;
  return true;
}

static void
finish_reading (gpointer owner, gpointer data, const GError *error)
{
  Reading *reading = data;
  TsExplorePage *self = owner;
  TsCompareSide sides[2];

  if (error) {
    remember_view (self);
    g_clear_object (&self->shown);
    ts_tensor_view_set_message (self->view, ts_entry_get_title (reading->entries[0]),
                                error->message);
    show_child (self, self->view);
  } else if (reading->n == 1) {
    give_to_view (self, reading->entries[0], reading->arrays[0]);
  } else {
    for (int i = 0; i < 2; i++)
      sides[i] = (TsCompareSide){ ts_entry_get_title (reading->entries[i]), reading->arrays[i],
                                  ts_entry_get_file (reading->entries[i]),
                                  ts_entry_get_member (reading->entries[i]) };
    give_to_comparison (self, sides);
  }
}

static void
free_reading (gpointer data)
{
  Reading *reading = data;

  for (int i = 0; i < reading->n; i++) {
    g_object_unref (reading->entries[i]);
    g_clear_pointer (&reading->arrays[i], ts_array_unref);
  }

  g_free (reading);
}

static void
start_reading (TsExplorePage *self, TsEntry *a, TsEntry *b)
{
  static const TsJobKind kind = { read_entries, finish_reading, free_reading };
  Reading reading = { b ? 2 : 1, { g_object_ref (a), b ? g_object_ref (b) : NULL } };

  ts_job_abandon (self->reading);
  ts_job_track (ts_jobs_start (self->document->jobs, TS_LANE_VIEW, &kind, self,
                               g_memdup2 (&reading, sizeof reading), _ ("Reading the tensor")),
                &self->reading);
}

static void
forget_comparison (TsExplorePage *self)
{
  for (int i = 0; i < 2; i++) {
    g_clear_pointer (&self->compared[i], g_free);
    g_clear_object (&self->compared_as[i]);
  }
}

/* The file that was asked for, or else the first, if it has nothing but attributes. */
static TsSource *
find_shown_file (TsExplorePage *self)
{
  TsSource *asked = self->file_id ? ts_file_list_find (self->document->files, self->file_id) : NULL;
  g_autoptr (TsSource) first =
      g_list_model_get_item (ts_file_list_get_sources (self->document->files), 0);
  TsSource *source = asked ?: first && !ts_source_get_main_entry (first) ? first : NULL;

  return source && source->file ? source : NULL;
}

static void
show_selected (TsExplorePage *self)
{
  TsEntry *entry = ts_document_get_selected (self->document);
  TsSource *source = entry ? NULL : find_shown_file (self);

  ts_job_abandon (self->reading);
  ts_attribute_list_show (self->attributes, source ? source->file : NULL, NULL);
  if (source && self->wants_overview && ts_source_get_main_entry (source)) {
    build_overview (self);
    ts_overview_page_show (self->overview, source);
    show_child (self, self->overview);
  } else if (source) {
    gtk_label_set_text (self->file_name, source->name);
    show_child (self, self->file_page);
  } else if (entry && entry == self->shown) {
    show_child (self, self->view);
  } else if (entry && ts_entry_get_file (entry)) {
    give_to_view (self, entry, NULL);
  } else if (entry) {
    start_reading (self, entry, NULL);
  } else {
    bool is_empty =
        g_list_model_get_n_items (ts_document_get_entries (self->document)) == 0
        && g_list_model_get_n_items (ts_file_list_get_sources (self->document->files)) == 0;

    remember_view (self);
    g_clear_object (&self->shown);
    ts_tensor_view_set_array (self->view, NULL, "");
    show_child (self, self->is_opening ? self->blank : is_empty ? self->welcome : self->nothing);
  }
}

void
ts_explore_page_show_selected (TsExplorePage *self)
{
  forget_comparison (self);
  show_selected (self);
}

static void
show_file (TsExplorePage *self, const char *id, bool wants_overview)
{
  g_free (self->file_id);
  self->file_id = g_strdup (id);
  self->wants_overview = wants_overview;
  ts_document_select (self->document, NULL);
  ts_explore_page_show_selected (self);
}

void
ts_explore_page_show_file (TsExplorePage *self, const char *id)
{
  show_file (self, id, false);
}

void
ts_explore_page_show_overview (TsExplorePage *self, const char *id)
{
  show_file (self, id, true);
}

/* Compares again if either side has been replaced, and gives up if either has gone. */
static void
update_comparison (TsExplorePage *self)
{
  TsEntry *entries[2];
  TsSource *sources[2];
  bool has_changed = false;

  for (int i = 0; i < 2; i++) {
    entries[i] = ts_document_find_entry (self->document, self->compared[i]);
    sources[i] = ts_file_list_find (self->document->files, self->compared[i]);

    g_autoptr (GObject) first =
        sources[i] ? g_list_model_get_item (G_LIST_MODEL (sources[i]->entries), 0) : NULL;
    has_changed |= g_set_object (&self->compared_as[i], first ? first : G_OBJECT (entries[i]));
  }
  if (entries[0] && entries[1]) {
    if (has_changed)
      start_reading (self, entries[0], entries[1]);
  } else if (!sources[0] || !sources[1] || !self->compared_as[0] || !self->compared_as[1]) {
    ts_explore_page_show_selected (self);
  } else if (has_changed) {
    ts_job_abandon (self->reading);
    give_to_comparison (self, (TsCompareSide[]){ { sources[0]->name, .file = sources[0]->file },
                                                 { sources[1]->name, .file = sources[1]->file } });
  }
}

void
ts_explore_page_compare (TsExplorePage *self, const char *a, const char *b)
{
  forget_comparison (self);
  build_comparison (self, NULL);
  self->compared[0] = g_strdup (a);
  self->compared[1] = g_strdup (b);
  update_comparison (self);
}

void
ts_explore_page_overlay (TsExplorePage *self, const char *picture, const char *overlay)
{
  TsEntry *entry = ts_document_find_entry (self->document, picture);

  if (!entry || !ts_entry_get_file (entry))
    return;
  ts_document_select (self->document, entry);
  ts_explore_page_show_selected (self);

  g_autoptr (JsonObject) state = json_object_new ();
  json_object_set_string_member (state, "overlay", overlay);

  g_autofree char *text = ts_state_to_string (state);
  ts_tensor_view_restore_state (self->view, text);
}

static void
on_selected (TsExplorePage *self)
{
  TsEntry *entry = ts_document_get_selected (self->document);
  const char *id = entry ? ts_entry_get_id (entry) : NULL;

  if (id && g_strcmp0 (id, self->selected_id) != 0)
    forget_comparison (self);
  if (id)
    g_clear_pointer (&self->file_id, g_free);
  g_free (self->selected_id);
  self->selected_id = g_strdup (id);
  if (!self->compared[0])
    show_selected (self);
}

static void
on_entries_changed (TsExplorePage *self)
{
  TsSource *surveyed = self->overview ? ts_overview_page_get_source (self->overview) : NULL;

  if (surveyed)
    ts_overview_page_show (self->overview, ts_file_list_find (self->document->files, surveyed->id));
  if (self->compared[0])
    update_comparison (self);
  else if (!ts_document_get_selected (self->document))
    show_selected (self);
}

void
ts_explore_page_set_opening (TsExplorePage *self, bool is_opening)
{
  self->is_opening = is_opening;
  if (!self->compared[0] && !ts_document_get_selected (self->document))
    show_selected (self);
}

bool
ts_explore_page_is_ready (TsExplorePage *self)
{
  return !self->is_opening && !self->reading && ts_tensor_view_is_ready (self->view);
}

static void
save_state (TsExplorePage *self)
{
  JsonObject *state = json_object_new ();

  remember_view (self);
  json_object_set_object_member (state, "views", json_object_ref (self->views));
  if (self->selected_id)
    json_object_set_string_member (state, "selected", self->selected_id);
  if (self->file_id && self->wants_overview)
    json_object_set_string_member (state, "overview", self->file_id);
  if (self->compared[0]) {
    json_object_set_string_member (state, "compared", self->compared[0]);
    json_object_set_string_member (state, "reference", self->compared[1]);
    ts_compare_view_save_state (self->comparison, state);
  }
  ts_sessions_set_state (self->document->sessions, "explore", state);
}

static void
restore_state (TsExplorePage *self)
{
  JsonObject *state = ts_sessions_get_state (self->document->sessions, "explore");
  JsonObject *views = ts_state_get_object (state, "views");
  const char *a = ts_state_get_string (state, "compared"),
             *b = ts_state_get_string (state, "reference");
  TsEntry *selected =
      ts_document_find_entry (self->document, ts_state_get_string (state, "selected"));
  g_autoptr (TsEntry) first = g_list_model_get_item (ts_document_get_entries (self->document), 0);

  if (!state && (self->selected_id || self->file_id))
    return;

  /* The view is emptied first, or it would carry its place over from the other session. */
  g_clear_object (&self->shown);
  ts_tensor_view_set_array (self->view, NULL, "");
  json_object_unref (self->views);
  self->views = views ? json_object_ref (views) : json_object_new ();
  ts_document_select (self->document, selected ? selected : first);
  ts_explore_page_show_selected (self);
  if (ts_state_get_string (state, "overview"))
    show_file (self, ts_state_get_string (state, "overview"), true);
  if (a && b) {
    ts_explore_page_compare (self, a, b);
    ts_compare_view_restore_state (self->comparison, state);
  }
}

void
ts_explore_page_attach (TsExplorePage *self, TsDocument *document)
{
  self->document = document;
  ts_tensor_view_set_entries (self->view, ts_document_get_entries (document));
  g_signal_connect_object (document, "selection-changed", G_CALLBACK (on_selected), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "entries-changed", G_CALLBACK (on_entries_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document->sessions, "save-state", G_CALLBACK (save_state), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document->sessions, "restore-state", G_CALLBACK (restore_state), self,
                           G_CONNECT_SWAPPED);
  ts_welcome_page_attach (TS_WELCOME_PAGE (self->welcome), document);
}

GActionGroup *
ts_explore_page_get_actions (TsExplorePage *self, const char *group)
{
  return g_str_equal (group, "view") ? ts_tensor_view_get_actions (self->view)
                                     : G_ACTION_GROUP (self->compare_actions);
}

static void
ts_explore_page_finalize (GObject *object)
{
  TsExplorePage *self = TS_EXPLORE_PAGE (object);

  forget_comparison (self);
  g_object_unref (self->compare_actions);
  g_clear_object (&self->shown);
  json_object_unref (self->views);
  g_free (self->selected_id);
  g_free (self->file_id);
  G_OBJECT_CLASS (ts_explore_page_parent_class)->finalize (object);
}

static void
ts_explore_page_class_init (TsExplorePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_explore_page_finalize;
  g_type_ensure (TS_TYPE_ATTRIBUTE_LIST);
  g_type_ensure (TS_TYPE_WELCOME_PAGE);
  g_type_ensure (TS_TYPE_TENSOR_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               TS_RESOURCES "/explore/explore-page.ui");
  gtk_widget_class_bind_template_child (widget_class, TsExplorePage, stack);
  gtk_widget_class_bind_template_child (widget_class, TsExplorePage, blank);
  gtk_widget_class_bind_template_child (widget_class, TsExplorePage, welcome);
  gtk_widget_class_bind_template_child (widget_class, TsExplorePage, nothing);
  gtk_widget_class_bind_template_child (widget_class, TsExplorePage, file_page);
  gtk_widget_class_bind_template_child (widget_class, TsExplorePage, file_name);
  gtk_widget_class_bind_template_child (widget_class, TsExplorePage, attributes);
  gtk_widget_class_bind_template_child (widget_class, TsExplorePage, view);
}

static void
ts_explore_page_init (TsExplorePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->views = json_object_new ();
  self->compare_actions = g_object_new (TS_TYPE_LATE_ACTIONS, NULL);
  ts_late_actions_set_source (self->compare_actions, build_comparison, self);
  g_signal_connect_swapped (self->attributes, "message", G_CALLBACK (on_message), self);
  follow_view (self, self->view);
}
