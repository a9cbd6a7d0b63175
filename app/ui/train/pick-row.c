#include "ui/train/pick-row.h"

#include "ui/common/resources.h"

#include <glib/gi18n.h>

struct _TsPickRow {
  AdwActionRow parent_instance;
  TsTraining *training;
  TsDataPart part;
  GtkMenuButton *tensor_button, *columns_button;
  GtkFilterListModel *matches;
  GtkWidget *clear_button;
  GtkListView *list;
  GtkBox *columns;
  TsEntry *table; /* whose columns are listed */
  bool is_updating;
};

G_DEFINE_FINAL_TYPE (TsPickRow, ts_pick_row, ADW_TYPE_ACTION_ROW)

typedef struct {
  TsEntry *table;
  GPtrArray *names;
} ColumnsJob;

static const TsPick *
get_pick (TsPickRow *self)
{
  return &ts_recipe_editor_get_recipe (self->training->editor)->picks[self->part];
}

static void
on_column_toggled (TsPickRow *self, GtkCheckButton *toggled)
{
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (int64_t));
  int64_t count = 0;

  if (self->is_updating)
    return;
  for (GtkWidget *check = gtk_widget_get_first_child (GTK_WIDGET (self->columns)); check;
       check = gtk_widget_get_next_sibling (check), count++)
    if (gtk_check_button_get_active (GTK_CHECK_BUTTON (check)))
      g_array_append_val (columns, count);

  if (columns->len == 0)
    gtk_check_button_set_active (toggled, TRUE);
  else
    ts_recipe_editor_set_pick (self->training->editor, self->part,
                               (TsPick){ self->table, columns->len < count ? columns : NULL });
}

static void
tick_columns (TsPickRow *self)
{
  const GArray *columns = get_pick (self)->columns;
  guint next = 0;
  int64_t column = 0;

  self->is_updating = true;
  for (GtkWidget *check = gtk_widget_get_first_child (GTK_WIDGET (self->columns)); check;
       check = gtk_widget_get_next_sibling (check), column++) {
    bool is_next =
        columns && next < columns->len && g_array_index (columns, int64_t, next) == column;

    gtk_check_button_set_active (GTK_CHECK_BUTTON (check), !columns || is_next);
    next += is_next;
  }
  self->is_updating = false;
}

static bool
read_names (gpointer data, const TsMonitor *monitor, GError **error)
{
  ColumnsJob *job = data;
  g_autoptr (TsArray) array = ts_entry_get_kind (job->table) != TS_ENTRY_VARIABLE
                                  ? ts_entry_read_array (job->table, monitor, NULL)
                                  : NULL;

  for (int column = 0; column < ts_entry_get_shape (job->table).v[1]; column++) {
    const char *name = array && ts_array_get_column_axis (array) == 1
                           ? ts_array_get_column_name (array, column)
                           : NULL;
    g_ptr_array_add (job->names,
                     name ? g_strdup (name) : g_strdup_printf (_ ("Column %d"), column));
  }
  return true;
}

static void update (TsPickRow *self);

static void
list_columns (gpointer owner, gpointer data, const GError *error)
{
  ColumnsJob *job = data;
  TsPickRow *self = owner;

  if (job->table != self->table || gtk_widget_get_first_child (GTK_WIDGET (self->columns)))
    return;
  for (guint i = 0; i < job->names->len; i++) {
    GtkWidget *check = gtk_check_button_new_with_label (job->names->pdata[i]);

    g_signal_connect_swapped (check, "toggled", G_CALLBACK (on_column_toggled), self);
    gtk_box_append (self->columns, check);
  }
  update (self);
}

static void
free_job (gpointer data)
{
  ColumnsJob *job = data;

  g_object_unref (job->table);
  g_ptr_array_unref (job->names);
  g_free (job);
}

static void
set_table (TsPickRow *self, TsEntry *table)
{
  static const TsJobKind kind = { read_names, list_columns, free_job };

  if (!g_set_object (&self->table, table))
    return;
  gtk_widget_set_visible (GTK_WIDGET (self->columns_button), table != NULL);
  for (GtkWidget *check; (check = gtk_widget_get_first_child (GTK_WIDGET (self->columns)));)
    gtk_box_remove (self->columns, check);
  if (table) {
    ColumnsJob job = { g_object_ref (table), g_ptr_array_new_with_free_func (g_free) };
    ts_jobs_start (self->training->document->jobs, TS_LANE_FILES, &kind, self,
                   g_memdup2 (&job, sizeof job), NULL);
  }
}

/* The names of the ticked columns, once they are known. */
static char *
dup_detail (TsPickRow *self, const TsPick *pick)
{
  GString *text = g_string_new (pick->columns ? NULL : ts_entry_get_summary (pick->entry));

  for (GtkWidget *check = gtk_widget_get_first_child (GTK_WIDGET (self->columns));
       check && pick->columns; check = gtk_widget_get_next_sibling (check))
    if (gtk_check_button_get_active (GTK_CHECK_BUTTON (check)))
      g_string_append_printf (text, "%s%s", text->len ? ", " : "",
                              gtk_check_button_get_label (GTK_CHECK_BUTTON (check)));
  return g_string_free (text, FALSE);
}

/* Of "FOLDER/FILE:MEMBER", where the member may have slashes of its own. */
static char *
dup_without_folder (const char *source)
{
  const char *slash = g_strrstr_len (source, (gssize) strcspn (source, ":"), "/");

  return g_strdup (slash && slash[1] ? slash + 1 : source);
}

static void
update (TsPickRow *self)
{
  const TsPick *pick = get_pick (self);
  int input = ts_data_part_get_input (self->part);
  bool is_optional =
      input > 0 && input >= (int) ts_recipe_editor_get_recipe (self->training->editor)->n_required;

  gtk_widget_set_visible (self->clear_button, is_optional && ts_pick_is_set (pick));
  set_table (self, pick->entry && ts_entry_is_table (pick->entry) ? pick->entry : NULL);
  tick_columns (self);

  g_autofree char *source = pick->entry ? NULL : ts_pick_dup_label (pick);
  g_autofree char *label = pick->entry ? g_strdup (ts_entry_get_title (pick->entry))
                           : source    ? dup_without_folder (source)
                                       : NULL;
  g_autofree char *detail = pick->entry ? dup_detail (self, pick) : NULL;
  g_autofree char *text = g_strjoin ("\n",
                                     label
                                         ?: is_optional ? _ ("Its default")
                                                        : _ ("None chosen"),
                                     detail, NULL);
  g_autofree char *markup = g_markup_escape_text (text, -1);
  adw_action_row_set_subtitle (ADW_ACTION_ROW (self), markup);
}

/* One table for both inputs and targets can only mean some of its columns for each. */
static void
on_activate (TsPickRow *self, guint position)
{
  g_autoptr (TsEntry) entry = g_list_model_get_item (G_LIST_MODEL (self->matches), position);
  const TsPick *picks = ts_recipe_editor_get_recipe (self->training->editor)->picks;
  bool is_test = ts_data_part_is_test (self->part);
  const TsPick *like = &picks[is_test                   ? ts_data_part_get_training (self->part)
                              : self->part == TS_DATA_Y ? TS_DATA_X
                                                        : TS_DATA_Y];
  g_autoptr (GArray) columns = is_test && like->columns && ts_entry_is_table (entry)
                                   ? ts_pick_dup_like_columns (like, entry)
                                   : NULL;

  gtk_menu_button_popdown (self->tensor_button);
  if (self->part <= TS_DATA_Y && ts_entry_is_table (entry) && like->entry == entry
      && !like->columns)
    ts_recipe_editor_split_table (self->training->editor, entry);
  else
    ts_recipe_editor_set_pick (self->training->editor, self->part, (TsPick){ entry, columns });
}

static void
on_clear (TsPickRow *self)
{
  ts_recipe_editor_set_pick (self->training->editor, self->part, (TsPick){ 0 });
}

void
ts_pick_row_attach (TsPickRow *self, TsTraining *training, TsDataPart part)
{
  self->training = training;
  self->part = part;
  gtk_filter_list_model_set_model (self->matches, ts_document_get_entries (training->document));
  g_signal_connect_swapped (self->clear_button, "clicked", G_CALLBACK (on_clear), self);
  g_signal_connect_swapped (self->list, "activate", G_CALLBACK (on_activate), self);
  g_signal_connect_object (training->editor, "changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED);
  update (self);
}

static void
ts_pick_row_dispose (GObject *object)
{
  g_clear_object (&TS_PICK_ROW (object)->table);
  G_OBJECT_CLASS (ts_pick_row_parent_class)->dispose (object);
}

static void
ts_pick_row_class_init (TsPickRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ts_pick_row_dispose;
  g_type_ensure (TS_TYPE_ENTRY);
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/train/pick-row.ui");
  gtk_widget_class_bind_template_child (widget_class, TsPickRow, tensor_button);
  gtk_widget_class_bind_template_child (widget_class, TsPickRow, columns_button);
  gtk_widget_class_bind_template_child (widget_class, TsPickRow, matches);
  gtk_widget_class_bind_template_child (widget_class, TsPickRow, clear_button);
  gtk_widget_class_bind_template_child (widget_class, TsPickRow, list);
  gtk_widget_class_bind_template_child (widget_class, TsPickRow, columns);
}

static void
ts_pick_row_init (TsPickRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
