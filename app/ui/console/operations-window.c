#include "ui/console/operations-window.h"

#include "ui/common/catalog.h"
#include "ui/common/resources.h"

struct _TsOperationsWindow {
  AdwWindow parent;
  GtkEditable *search;
  GtkStack *stack;
  GtkListView *list;
  GListStore *found;
};

G_DEFINE_FINAL_TYPE (TsOperationsWindow, ts_operations_window, ADW_TYPE_WINDOW)

typedef enum { MATCH_NAME, MATCH_START, MATCH_PART, MATCH_TEXT, MATCH_NONE } Match;

static Match
match (const TsTopic *topic, const char *query)
{
  g_autofree char *text =
      g_strjoin (" ", topic->signature, topic->family, topic->help, topic->origins, NULL);

  if (g_ascii_strcasecmp (topic->name, query) == 0)
    return MATCH_NAME;
  if (g_ascii_strncasecmp (topic->name, query, strlen (query)) == 0)
    return MATCH_START;
  if (strcasestr (topic->name, query))
    return MATCH_PART;
  return g_str_match_string (query, text, FALSE) ? MATCH_TEXT : MATCH_NONE;
}

static void
on_search_changed (TsOperationsWindow *self)
{
  g_autofree char *query = g_strstrip (g_strdup (gtk_editable_get_text (self->search)));
  g_autoptr (GPtrArray) found = g_ptr_array_new ();
  guint ends[MATCH_NONE] = { 0 };

  for (guint i = 0; i < g_list_model_get_n_items (ts_catalog_get ()); i++) {
    g_autoptr (TsTopic) topic = g_list_model_get_item (ts_catalog_get (), i);
    Match kind = match (topic, query);

    if (kind != MATCH_NONE)
      g_ptr_array_insert (found, (int) ends[kind], topic);
    for (; kind < MATCH_NONE; kind++)
      ends[kind]++;
  }
  g_list_store_remove_all (self->found);
  g_list_store_splice (self->found, 0, 0, found->pdata, found->len);
  gtk_stack_set_visible_child_name (self->stack, found->len > 0 ? "list" : "empty");
}

static void
choose (TsOperationsWindow *self, guint position)
{
  g_autoptr (TsTopic) topic = g_list_model_get_item (G_LIST_MODEL (self->found), position);

  if (topic) {
    g_signal_emit_by_name (self, "chosen", topic->example);
    gtk_window_close (GTK_WINDOW (self));
  }
}

static void
on_search_activated (TsOperationsWindow *self)
{
  choose (self, 0);
}

static void
ts_operations_window_class_init (TsOperationsWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  g_type_ensure (TS_TYPE_TOPIC);
  g_signal_new ("chosen", TS_TYPE_OPERATIONS_WINDOW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_STRING);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               TS_RESOURCES "/console/operations-window.ui");
  gtk_widget_class_bind_template_child (widget_class, TsOperationsWindow, search);
  gtk_widget_class_bind_template_child (widget_class, TsOperationsWindow, stack);
  gtk_widget_class_bind_template_child (widget_class, TsOperationsWindow, list);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activated);
  gtk_widget_class_bind_template_callback (widget_class, choose);
  gtk_widget_class_bind_template_callback (widget_class, gtk_window_close);
}

static void
ts_operations_window_init (TsOperationsWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->found = g_list_store_new (TS_TYPE_TOPIC);

  g_autoptr (GtkNoSelection) selection = gtk_no_selection_new (G_LIST_MODEL (self->found));
  gtk_list_view_set_model (self->list, GTK_SELECTION_MODEL (selection));
  gtk_search_entry_set_key_capture_widget (GTK_SEARCH_ENTRY (self->search), GTK_WIDGET (self));
  on_search_changed (self);
}
