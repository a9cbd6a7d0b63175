#include "config.h"

#include "ui/sidebar/sidebar.h"

#include "common/list-update.h"
#include "ui/common/resources.h"
#include "ui/sidebar/sidebar-row.h"

#include <glib/gi18n.h>

struct _TsSidebar {
  GtkBox parent;
  GtkEditable *search;
  GtkLabel *empty;
  GtkWidget *list, *menu;

  TsDocument *document;
  GListStore *rows;
  GtkSingleSelection *selection;
  GHashTable *toggled;
  char *revealed_id;
  int n_scrolls; /* frames in which the selected row is still to be brought into sight */
  bool is_updating;
};

G_DEFINE_FINAL_TYPE (TsSidebar, ts_sidebar, GTK_TYPE_BOX)

/* A list that has not laid out its new rows yet scrolls to where they were, so it is asked again
 * in the next frames. */
static gboolean
scroll_to_selected (GtkWidget *widget, GdkFrameClock *clock, gpointer unused)
{
  TsSidebar *self = TS_SIDEBAR (widget);
  guint position = gtk_single_selection_get_selected (self->selection);

  if (position != GTK_INVALID_LIST_POSITION)
    gtk_widget_activate_action (self->list, "list.scroll-to-item", "u", position);
  return --self->n_scrolls > 0;
}

static void
update_rows (TsSidebar *self, TsEntry *revealed)
{
  TsEntry *selected = ts_document_get_selected (self->document);
  const char *query = gtk_editable_get_text (self->search);
  g_autoptr (GPtrArray) rows =
      ts_tree_list_rows (&(TsTreeOptions){ self->document, query, self->toggled, revealed });
  guint position = GTK_INVALID_LIST_POSITION;

  for (guint i = 0; selected && i < rows->len; i++)
    if (((TsRow *) rows->pdata[i])->entry == selected)
      position = i;

  self->is_updating = true;
  ts_list_store_update (self->rows, rows, ts_row_equal);
  gtk_single_selection_set_selected (self->selection, position);
  self->is_updating = false;
  if (revealed && position != GTK_INVALID_LIST_POSITION) {
    if (self->n_scrolls == 0)
      gtk_widget_add_tick_callback (GTK_WIDGET (self), scroll_to_selected, NULL, NULL);
    self->n_scrolls = 2;
  }
  gtk_label_set_text (self->empty, *query ? _ ("No results") : _ ("No tensors yet"));
  gtk_widget_set_visible (GTK_WIDGET (self->empty), rows->len == 0);
}

static void
refresh (TsSidebar *self)
{
  update_rows (self, NULL);
}

static void
reveal_selected (TsSidebar *self)
{
  update_rows (self, ts_document_get_selected (self->document));
}

/* An entry that was only replaced, as by a reload, leaves the tree as the user has it. */
static void
on_document_selected (TsSidebar *self)
{
  TsEntry *selected = ts_document_get_selected (self->document);
  const char *id = selected ? ts_entry_get_id (selected) : NULL;

  if (g_strcmp0 (id, self->revealed_id) == 0)
    return;
  g_free (self->revealed_id);
  self->revealed_id = g_strdup (id);
  reveal_selected (self);
}

static void
focus_position (TsSidebar *self, guint position)
{
  g_autoptr (TsRow) row = g_list_model_get_item (G_LIST_MODEL (self->rows), position);

  if (!row)
    return;
  gtk_widget_activate_action (self->list, "list.scroll-to-item", "u", position);
  for (GtkWidget *item = gtk_widget_get_first_child (self->list); item;
       item = gtk_widget_get_next_sibling (item)) {
    GtkWidget *child = gtk_widget_get_first_child (item);

    if (TS_IS_SIDEBAR_ROW (child) && ts_sidebar_row_get_row (TS_SIDEBAR_ROW (child)) == row)
      gtk_widget_grab_focus (item);
  }
}

static void
toggle (TsSidebar *self, const TsRow *row, guint position)
{
  bool had_focus = gtk_widget_get_focus_child (self->list) != NULL;

  if (!g_hash_table_remove (self->toggled, row->key))
    g_hash_table_add (self->toggled, g_strdup (row->key));
  refresh (self);
  if (had_focus)
    focus_position (self, position);
}

static void
activate_position (TsSidebar *self, guint position)
{
  g_autoptr (TsRow) row = g_list_model_get_item (G_LIST_MODEL (self->rows), position);

  if (!row)
    return;
  if (row->kind == TS_ROW_FILE && row->is_expanded && row->source->file
      && ts_document_get_selected (self->document)
      && ts_file_has_many_tensors (row->source->file)) {
    gtk_widget_activate_action (GTK_WIDGET (self), "win.file-overview", "s", row->source->id);
  } else if (row->can_expand) {
    toggle (self, row, position);
  } else if (row->entry) {
    ts_document_select (self->document, row->entry);
    g_signal_emit_by_name (self, "entry-chosen");
  } else if (row->kind == TS_ROW_RUN) {
    g_signal_emit_by_name (self, "run-chosen", row->label);
  } else if (row->source && row->source->problem) {
    gtk_widget_activate_action (GTK_WIDGET (self), "win.file-explain", "s", row->source->id);
  } else if (row->source && row->source->file) {
    gtk_widget_activate_action (GTK_WIDGET (self), "win.file-attributes", "s", row->source->id);
  }
}

/* Every row can be selected, or GTK's keys would stop at it, but only a tensor acts on that. */
static void
on_list_selected (TsSidebar *self)
{
  const TsRow *row = gtk_single_selection_get_selected_item (self->selection);

  if (row && row->entry && !self->is_updating)
    activate_position (self, gtk_single_selection_get_selected (self->selection));
}

static void
choose_first (TsSidebar *self)
{
  refresh (self);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->rows)); i++) {
    g_autoptr (TsRow) row = g_list_model_get_item (G_LIST_MODEL (self->rows), i);

    if (row->kind == TS_ROW_TENSOR || row->kind == TS_ROW_RUN) {
      activate_position (self, i);
      return;
    }
  }
}

static void
stop_search (TsSidebar *self)
{
  gtk_editable_set_text (self->search, "");
}

static void
add_item (GMenu *menu, const char *label, const char *action, const char *id)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);

  g_menu_item_set_action_and_target (item, action, "s", id);
  g_menu_append_item (menu, item);
}

static GMenuModel *
new_menu (const TsRow *row)
{
  GMenu *menu = g_menu_new ();
  g_autoptr (GMenu) uses = g_menu_new ();
  g_autoptr (GMenu) changes = g_menu_new ();
  TsFile *file = row->source ? row->source->file : NULL;

  if (file && (ts_file_get_n_members (file) > 1 || ts_source_is_stack (row->source)))
    add_item (uses, _ ("_Overview"), "win.file-overview", row->source->id);
  if (row->entry || file)
    add_item (uses, _ ("_Compare With…"), "win.tensor-compare", row->key);
  if (row->entry)
    add_item (uses, _ ("_Use in Console"), "win.tensor-insert", row->key);
  if (row->entry && ts_entry_get_kind (row->entry) == TS_ENTRY_VARIABLE)
    add_item (uses, _ ("Show _Graph"), "win.tensor-graph", row->key);
  if (row->entry ? ts_entry_get_kind (row->entry) != TS_ENTRY_SAVED : file != NULL)
    add_item (uses, _ ("_Keep in Project"), "win.tensor-keep", row->key);
  if (row->entry || file)
    add_item (uses, _ ("_Export…"), "win.tensor-export", row->key);
  if (row->source && row->source->file && ts_file_count_attributes (row->source->file, NULL) > 0)
    add_item (uses, _ ("File _Attributes"), "win.file-attributes", row->source->id);
  if (row->source && row->source->file && !ts_source_is_stack (row->source)
      && strpbrk (row->source->name, "0123456789"))
    add_item (changes, _ ("Open Series as _Stack"), "win.file-stack", row->source->id);
  if (row->entry && ts_document_can_edit (row->entry)) {
    add_item (changes, _ ("_Rename…"), "win.tensor-rename", row->key);
    add_item (changes, _ ("_Delete"), "win.tensor-delete", row->key);
  }
  if (row->source) {
    add_item (changes, _ ("_Locate…"), "win.file-locate", row->source->id);
    add_item (changes, _ ("C_lose File"), "win.file-close", row->source->id);
  }
  g_menu_append_section (menu, NULL, G_MENU_MODEL (uses));
  g_menu_append_section (menu, NULL, G_MENU_MODEL (changes));
  return G_MENU_MODEL (menu);
}

static void
show_menu (TsSidebar *self, TsSidebarRow *widget, double x, double y)
{
  const TsRow *row = ts_sidebar_row_get_row (widget);
  graphene_point_t at;

  if (!row || !(row->entry || row->source)
      || !gtk_widget_compute_point (GTK_WIDGET (widget), GTK_WIDGET (self),
                                    &GRAPHENE_POINT_INIT (x, y), &at))
    return;

  g_autoptr (GMenuModel) model = new_menu (row);
  g_clear_pointer (&self->menu, gtk_widget_unparent);
  self->menu =
      g_object_new (GTK_TYPE_POPOVER_MENU, "has-arrow", FALSE, "halign", GTK_ALIGN_START, NULL);
  gtk_widget_set_parent (self->menu, GTK_WIDGET (self));
  gtk_popover_menu_set_menu_model (GTK_POPOVER_MENU (self->menu), model);
  gtk_popover_set_pointing_to (GTK_POPOVER (self->menu),
                               &(GdkRectangle){ (int) at.x, (int) at.y, 1, 1 });
  gtk_popover_popup (GTK_POPOVER (self->menu));
}

static void
activate_row (TsSidebar *self, TsRow *row)
{
  guint position;

  if (row && g_list_store_find (self->rows, row, &position))
    activate_position (self, position);
}

/* One click activates any row, even the one that is selected already. */
static void
on_click (GtkGesture *gesture, int n_presses, double x, double y, TsSidebar *self)
{
  TsSidebarRow *widget =
      TS_SIDEBAR_ROW (gtk_event_controller_get_widget (GTK_EVENT_CONTROLLER (gesture)));

  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  gtk_widget_grab_focus (gtk_widget_get_parent (GTK_WIDGET (widget)));
  if (gdk_event_triggers_context_menu (
          gtk_event_controller_get_current_event (GTK_EVENT_CONTROLLER (gesture))))
    show_menu (self, widget, x, y);
  else
    activate_row (self, ts_sidebar_row_get_row (widget));
}

static gboolean
on_key (TsSidebar *self, guint key, guint code, GdkModifierType modifiers)
{
  GtkWidget *item = gtk_widget_get_focus_child (self->list);
  GtkWidget *child = item ? gtk_widget_get_first_child (item) : NULL;
  TsRow *row = TS_IS_SIDEBAR_ROW (child) ? ts_sidebar_row_get_row (TS_SIDEBAR_ROW (child)) : NULL;

  if (!row)
    return FALSE;
  if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && modifiers & GDK_SHIFT_MASK))
    show_menu (self, TS_SIDEBAR_ROW (child), 24, gtk_widget_get_height (child));
  else if (row->can_expand && key == (row->is_expanded ? GDK_KEY_Left : GDK_KEY_Right))
    activate_row (self, row);
  else if (row->entry && (key == GDK_KEY_F2 || key == GDK_KEY_Delete))
    gtk_widget_activate_action (
        child, key == GDK_KEY_F2 ? "win.tensor-rename" : "win.tensor-delete", "s", row->key);
  else
    return FALSE;
  return TRUE;
}

static void
set_up_item (TsSidebar *self, GtkListItem *item)
{
  GtkWidget *widget = g_object_new (TS_TYPE_SIDEBAR_ROW, NULL);
  GtkGesture *click = g_object_new (GTK_TYPE_GESTURE_CLICK, "button", 0, NULL);

  g_signal_connect (click, "pressed", G_CALLBACK (on_click), self);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (click));
  gtk_list_item_set_child (item, widget);
}

static void
bind_item (TsSidebar *self, GtkListItem *item)
{
  TsRow *row = gtk_list_item_get_item (item);
  GtkWidget *widget = gtk_list_item_get_child (item);
  GtkAccessible *accessible = GTK_ACCESSIBLE (gtk_widget_get_parent (widget));

  ts_sidebar_row_set_row (TS_SIDEBAR_ROW (widget), row, self->document->jobs);
  if (!accessible)
    return;
  gtk_accessible_update_property (accessible, GTK_ACCESSIBLE_PROPERTY_LABEL, row->label,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  row->detail ? row->detail : "", -1);
  gtk_accessible_update_state (accessible, GTK_ACCESSIBLE_STATE_EXPANDED,
                               row->can_expand ? row->is_expanded : GTK_ACCESSIBLE_VALUE_UNDEFINED,
                               -1);
}

static void
unbind_item (TsSidebar *self, GtkListItem *item)
{
  ts_sidebar_row_set_row (TS_SIDEBAR_ROW (gtk_list_item_get_child (item)), NULL, NULL);
}

void
ts_sidebar_attach (TsSidebar *self, TsDocument *document)
{
  self->document = document;

  g_signal_connect_object (document, "entries-changed", G_CALLBACK (refresh), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "selection-changed", G_CALLBACK (on_document_selected), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document->runs, "changed", G_CALLBACK (refresh), self,
                           G_CONNECT_SWAPPED);
  refresh (self);
}

void
ts_sidebar_show_rows (TsSidebar *self)
{
  gtk_list_view_set_model (GTK_LIST_VIEW (self->list), GTK_SELECTION_MODEL (self->selection));
  reveal_selected (self);
}

void
ts_sidebar_start_search (TsSidebar *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
  gtk_editable_select_region (self->search, 0, -1);
}

static void
ts_sidebar_dispose (GObject *object)
{
  g_clear_pointer (&TS_SIDEBAR (object)->menu, gtk_widget_unparent);
  G_OBJECT_CLASS (ts_sidebar_parent_class)->dispose (object);
}

static void
ts_sidebar_finalize (GObject *object)
{
  TsSidebar *self = TS_SIDEBAR (object);

  g_object_unref (self->selection);
  g_hash_table_unref (self->toggled);
  g_free (self->revealed_id);
  G_OBJECT_CLASS (ts_sidebar_parent_class)->finalize (object);
}

static void
ts_sidebar_class_init (TsSidebarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ts_sidebar_dispose;
  G_OBJECT_CLASS (klass)->finalize = ts_sidebar_finalize;
  g_signal_new ("entry-chosen", TS_TYPE_SIDEBAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  g_signal_new ("run-chosen", TS_TYPE_SIDEBAR, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, G_TYPE_STRING);
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/sidebar/sidebar.ui");
  gtk_widget_class_bind_template_child (widget_class, TsSidebar, search);
  gtk_widget_class_bind_template_child (widget_class, TsSidebar, empty);
  gtk_widget_class_bind_template_child (widget_class, TsSidebar, list);
  gtk_widget_class_bind_template_callback (widget_class, reveal_selected);
  gtk_widget_class_bind_template_callback (widget_class, choose_first);
  gtk_widget_class_bind_template_callback (widget_class, stop_search);
  gtk_widget_class_bind_template_callback (widget_class, activate_position);
  gtk_widget_class_bind_template_callback (widget_class, set_up_item);
  gtk_widget_class_bind_template_callback (widget_class, bind_item);
  gtk_widget_class_bind_template_callback (widget_class, unbind_item);
  gtk_widget_class_bind_template_callback (widget_class, on_key);
}

static void
ts_sidebar_init (TsSidebar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->toggled = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->rows = g_list_store_new (TS_TYPE_ROW);
  self->selection = gtk_single_selection_new (G_LIST_MODEL (self->rows));
  gtk_single_selection_set_autoselect (self->selection, FALSE);
  gtk_single_selection_set_can_unselect (self->selection, TRUE);
  g_signal_connect_object (self->selection, "notify::selected", G_CALLBACK (on_list_selected), self,
                           G_CONNECT_SWAPPED);
}
