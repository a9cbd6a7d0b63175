#include "ui/train/module-list.h"

#include "common/signals.h"
#include "training/name-groups.h"

#include <glib/gi18n.h>

#define MOST_GROUPS 24
#define MOST_ROWS 300

struct _TsModuleList {
  AdwBin parent_instance;
  GtkListBox *rows;
  GtkEditable *search;
  GStrv names;
  GPtrArray *groups;
};

G_DEFINE_FINAL_TYPE (TsModuleList, ts_module_list, ADW_TYPE_BIN)

static GtkWidget *
new_row (const TsNameGroup *group)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  g_autofree char *count = g_strdup_printf ("%u", group->names->len);

  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "label", group->label, "xalign", 0.0F, "hexpand",
                                TRUE, "ellipsize", PANGO_ELLIPSIZE_START, NULL));
  if (group->names->len > 1) {
    gtk_box_append (GTK_BOX (box),
                    g_object_new (GTK_TYPE_LABEL, "label", count, "css-classes",
                                  (const char *[]){ "dim-label", "numeric", NULL }, NULL));
    gtk_box_append (GTK_BOX (box),
                    g_object_new (GTK_TYPE_IMAGE, "icon-name", "go-next-symbolic",
                                  "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  }
  return box;
}

static void
update (TsModuleList *self)
{
  g_clear_pointer (&self->groups, g_ptr_array_unref);
  if (gtk_widget_get_focus_child (GTK_WIDGET (self->rows)))
    gtk_widget_child_focus (GTK_WIDGET (self->search), GTK_DIR_TAB_FORWARD);
  for (GtkListBoxRow *row; (row = gtk_list_box_get_row_at_index (self->rows, 0));)
    gtk_list_box_remove (self->rows, GTK_WIDGET (row));
  if (!self->names)
    return;

  self->groups = ts_group_names ((const char *const *) self->names,
                                 gtk_editable_get_text (self->search), MOST_GROUPS);
  for (guint i = 0; i < MIN (self->groups->len, MOST_ROWS); i++)
    gtk_list_box_append (self->rows, new_row (self->groups->pdata[i]));
}

/* A module's own result has no dot after it, and must stay in sight. */
static void
on_activated (TsModuleList *self, GtkListBoxRow *row)
{
  const TsNameGroup *group = self->groups->pdata[gtk_list_box_row_get_index (row)];
  bool has_own = g_ptr_array_find_with_equal_func (group->names, group->label, g_str_equal, NULL);
  g_autofree char *text = g_strconcat (group->label,
                                       group->names->len == 1 ? ""
                                       : has_own              ? " "
                                                              : ".",
                                       NULL);

  if (group->names->len == 1) {
    g_signal_emit_by_name (self, "chosen", text);
    return;
  }
  gtk_editable_set_text (self->search, text);
  gtk_editable_set_position (self->search, -1);
}

void
ts_module_list_set_search (TsModuleList *self, GtkEditable *search)
{
  self->search = search;
  g_signal_connect_object (search, "changed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
}

void
ts_module_list_set_names (TsModuleList *self, const char *const *names)
{
  g_auto (GStrv) before = self->names;

  self->names = g_strdupv ((GStrv) names);
  update (self);
}

static void
ts_module_list_finalize (GObject *object)
{
  g_clear_pointer (&TS_MODULE_LIST (object)->groups, g_ptr_array_unref);
  g_strfreev (TS_MODULE_LIST (object)->names);
  G_OBJECT_CLASS (ts_module_list_parent_class)->finalize (object);
}

static void
ts_module_list_class_init (TsModuleListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ts_module_list_finalize;
  ts_add_text_signal (TS_TYPE_MODULE_LIST, "chosen");
}

static void
ts_module_list_init (TsModuleList *self)
{
  self->rows = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "css-classes",
                             (const char *[]){ "navigation-sidebar", NULL }, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->rows), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Modules"), -1);
  g_signal_connect_swapped (self->rows, "row-activated", G_CALLBACK (on_activated), self);
  adw_bin_set_child (ADW_BIN (self),
                     g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                                   "min-content-height", 300, "child", self->rows, NULL));
}
