#include "ui/train/model-panel.h"

#include "jobs/later.h"
#include "ui/common/resources.h"
#include "ui/common/script-view.h"

#define CHECK_DELAY_MS 600
#define LONGEST_CHECKED 100000

struct _TsModelPanel {
  AdwBin parent_instance;
  TsTraining *training;
  GtkTextView *view;
  GtkTextBuffer *buffer;
  GtkLabel *file_label, *error_label;
  char *marked_problem;

  bool is_updating;
};

G_DEFINE_FINAL_TYPE (TsModelPanel, ts_model_panel, ADW_TYPE_BIN)

static void
add_tags (GtkTextBuffer *buffer)
{
  gtk_text_buffer_create_tag (buffer, "line", "paragraph-background", "rgba(53, 132, 228, 0.2)",
                              NULL);
  gtk_text_buffer_create_tag (buffer, "word", "weight", PANGO_WEIGHT_BOLD, "underline",
                              PANGO_UNDERLINE_SINGLE, NULL);
  gtk_text_buffer_create_tag (buffer, "bad-line", "paragraph-background", "rgba(224, 27, 36, 0.17)",
                              NULL);
  gtk_text_buffer_create_tag (buffer, "bad-word", "underline", PANGO_UNDERLINE_ERROR,
                              "underline-rgba", &(GdkRGBA){ 0.88F, 0.11F, 0.14F, 1 }, NULL);
}

static gboolean
scroll_now (gpointer view)
{
  GtkTextMark *mark = gtk_text_buffer_get_mark (gtk_text_view_get_buffer (view), "marked");

  if (mark && gtk_widget_get_mapped (view))
    gtk_text_view_scroll_to_mark (view, mark, 0, TRUE, 1, 0.5);
  return G_SOURCE_REMOVE;
}

/* A view measures its lines when idle, and until then it would scroll to the wrong place. */
void
ts_script_view_scroll_to_mark (GtkTextView *view)
{
  g_idle_add_full (G_PRIORITY_LOW, scroll_now, g_object_ref (view), g_object_unref);
}

static GtkTextMark *
get_mark (GtkTextView *view)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (view);
  GtkTextIter start;

  gtk_text_buffer_get_start_iter (buffer, &start);
  if (!gtk_text_buffer_get_mark (buffer, "marked")) {
    add_tags (buffer);
    gtk_text_buffer_create_mark (buffer, "marked", &start, TRUE);
  }
  return gtk_text_buffer_get_mark (buffer, "marked");
}

void
ts_script_view_mark (GtkTextView *view, int line, int column, bool is_error)
{
  static const char *const tags[] = { "line", "word", "bad-line", "bad-word" };
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (view);
  GtkTextMark *mark = get_mark (view);
  GtkTextIter start, end;

  gtk_text_buffer_get_bounds (buffer, &start, &end);
  for (size_t i = 0; i < G_N_ELEMENTS (tags); i++)
    gtk_text_buffer_remove_tag_by_name (buffer, tags[i], &start, &end);
  if (line < 1)
    return;

  gtk_text_buffer_get_iter_at_line (buffer, &start, line - 1);
  end = start;
  gtk_text_iter_forward_line (&end);
  gtk_text_buffer_apply_tag_by_name (buffer, tags[is_error ? 2 : 0], &start, &end);
  gtk_text_buffer_move_mark (buffer, mark, &start);
  ts_script_view_scroll_to_mark (view);

  gtk_text_buffer_get_iter_at_line_offset (buffer, &start, line - 1, MAX (column, 1) - 1);
  end = start;
  while (g_unichar_isalnum (gtk_text_iter_get_char (&end)) || gtk_text_iter_get_char (&end) == '_')
    gtk_text_iter_forward_char (&end);
  if (gtk_text_iter_equal (&start, &end))
    gtk_text_iter_forward_char (&end);
  gtk_text_buffer_apply_tag_by_name (buffer, tags[is_error ? 3 : 1], &start, &end);
}

/* Shows the part of a message that follows "FILE:LINE:COLUMN: ", if it has one. */
static void
show_error (TsModelPanel *self, const char *message)
{
  g_autofree char *file =
      g_regex_escape_string (ts_recipe_editor_get_recipe (self->training->editor)->file, -1);
  g_autofree char *pattern = g_strconcat (file, ":(\\d{1,8}):(\\d{1,8}): (.*)", NULL);
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  bool found = message && regex && g_regex_match (regex, message, 0, &match);
  g_auto (GStrv) parts = found ? g_match_info_fetch_all (match) : NULL;

  ts_script_view_mark (self->view, found ? (int) g_ascii_strtoll (parts[1], NULL, 10) : 0,
                       found ? (int) g_ascii_strtoll (parts[2], NULL, 10) : 0, true);
  gtk_label_set_text (self->error_label, found ? parts[3] : "");
  gtk_widget_set_visible (GTK_WIDGET (self->error_label), found);
}

static void
check_syntax (gpointer data)
{
  TsModelPanel *self = data;

  const TsRecipe *recipe = ts_recipe_editor_get_recipe (self->training->editor);
  g_autoptr (GError) error = NULL;
  g_autoptr (TsSyntax) tree =
      strlen (recipe->script) < LONGEST_CHECKED
          ? ts_syntax_parse (recipe->file, recipe->script, NULL, NULL, &error)
          : NULL;

  if (!tree && error)
    show_error (self, error->message);
}

static char *
dup_text (TsModelPanel *self)
{
  char *text;

  g_object_get (self->buffer, "text", &text, NULL);
  return text;
}

static void
on_edited (TsModelPanel *self)
{
  g_autofree char *text = self->is_updating ? NULL : dup_text (self);

  if (text)
    ts_recipe_editor_set_script (self->training->editor,
                                 ts_recipe_editor_get_recipe (self->training->editor)->file, text);
  show_error (self, NULL);
  ts_call_cancel (self, check_syntax);
  ts_call_later (self, check_syntax, CHECK_DELAY_MS);
}

/* Replacing the text is one step of the editor's undo, so a preset never costs the user's script.
 */
static void
on_recipe_changed (TsModelPanel *self)
{
  const TsRecipe *recipe = ts_recipe_editor_get_recipe (self->training->editor);
  g_autofree char *text = dup_text (self);
  GtkTextIter start, end;

  gtk_label_set_text (self->file_label, recipe->file);
  if (g_str_equal (text, recipe->script))
    return;

  self->is_updating = true;
  gtk_text_buffer_begin_user_action (self->buffer);
  gtk_text_buffer_get_bounds (self->buffer, &start, &end);
  gtk_text_buffer_delete (self->buffer, &start, &end);
  gtk_text_buffer_insert (self->buffer, &start, recipe->script, -1);
  gtk_text_buffer_end_user_action (self->buffer);
  gtk_text_buffer_get_start_iter (self->buffer, &start);
  gtk_text_buffer_place_cursor (self->buffer, &start);
  g_clear_pointer (&self->marked_problem, g_free);
  self->is_updating = false;
}

static void
on_changed (TsModelPanel *self)
{
  const char *problem = ts_transport_get_problem (self->training->transport);

  if (g_strcmp0 (problem, self->marked_problem) == 0)
    return;
  g_free (self->marked_problem);
  self->marked_problem = g_strdup (problem);
  show_error (self, problem);
  if (gtk_widget_get_visible (GTK_WIDGET (self->error_label)))
    g_signal_emit_by_name (self, "error-shown");
}

void
ts_model_panel_go_to_line (TsModelPanel *self, int line)
{
  GtkTextIter place;

  gtk_text_buffer_get_iter_at_line (self->buffer, &place, MAX (line, 1) - 1);
  gtk_text_buffer_move_mark (self->buffer, get_mark (self->view), &place);
  while (gtk_text_iter_get_char (&place) == ' ')
    gtk_text_iter_forward_char (&place);
  gtk_text_buffer_place_cursor (self->buffer, &place);
  ts_script_view_scroll_to_mark (self->view);
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

void
ts_model_panel_attach (TsModelPanel *self, TsTraining *training)
{
  self->training = training;
  g_signal_connect_object (training->editor, "changed", G_CALLBACK (on_recipe_changed), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (training, "changed", G_CALLBACK (on_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->buffer, "changed", G_CALLBACK (on_edited), self,
                           G_CONNECT_SWAPPED);
  on_recipe_changed (self);
}

static void
ts_model_panel_dispose (GObject *object)
{
  TsModelPanel *self = TS_MODEL_PANEL (object);

  g_clear_pointer (&self->marked_problem, g_free);
  G_OBJECT_CLASS (ts_model_panel_parent_class)->dispose (object);
}

static void
ts_model_panel_class_init (TsModelPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ts_model_panel_dispose;
  g_signal_new ("error-shown", TS_TYPE_MODEL_PANEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 0);
  g_type_ensure (GTK_SOURCE_TYPE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/train/model-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, TsModelPanel, view);
  gtk_widget_class_bind_template_child (widget_class, TsModelPanel, file_label);
  gtk_widget_class_bind_template_child (widget_class, TsModelPanel, error_label);
}

static void
ts_model_panel_init (TsModelPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  ts_script_view_set_up (GTK_SOURCE_VIEW (self->view));
  self->buffer = gtk_text_view_get_buffer (self->view);
}
