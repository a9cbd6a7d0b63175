#include "config.h"

#include "ui/console/console.h"

#include "common/state.h"
#include "training/step-link.h"
#include "training/training.h"
#include "ui/common/gtk-workarounds.h"
#include "ui/common/resources.h"
#include "ui/common/script-view.h"

#include <glib/gi18n.h>

#define MAX_HISTORY 1000
#define MAX_TRANSCRIPT 100000 /* characters */
#define MAX_RESTORED 20       /* commands shown again when a session opens */
#define MAX_INPUT_LINES 8

struct _TsConsole {
  AdwBin parent;
  GtkWidget *scroller, *input_scroller, *running, *placeholder;
  GtkTextView *transcript, *input;
  GtkLabel *hint;
  GtkToggleButton *step_button;

  TsDocument *document;
  GPtrArray *history;
  guint recalled; /* the place in the history; its length for the line being written */
  char *draft;

  GQueue running_texts;
};

G_DEFINE_FINAL_TYPE (TsConsole, ts_console, ADW_TYPE_BIN)

static void
append (TsConsole *self, const char *text, const char *tag)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->transcript);
  g_autofree char *valid = g_utf8_make_valid (text, (gssize) MIN (strlen (text), MAX_TRANSCRIPT));
  GtkTextIter start, end;

  gtk_text_buffer_get_end_iter (buffer, &end);
  if (!gtk_text_iter_is_start (&end))
    gtk_text_buffer_insert (buffer, &end, "\n", 1);
  gtk_text_buffer_insert_with_tags_by_name (buffer, &end, g_strchomp (valid), -1, tag, NULL);

  int excess = gtk_text_buffer_get_char_count (buffer) - MAX_TRANSCRIPT;
  gtk_text_buffer_get_start_iter (buffer, &start);
  gtk_text_buffer_get_iter_at_offset (buffer, &end, MAX (excess, 0));
  gtk_text_buffer_delete (buffer, &start, &end);
  gtk_widget_set_visible (self->scroller, TRUE);
}

static void
append_command (TsConsole *self, const char *command)
{
  g_autoptr (GString) text = g_string_new (command);

  g_string_replace (text, "\n", "\n... ", 0);
  append (self, g_string_prepend (text, ">>> ")->str, "command");
}

static void
on_output (TsConsole *self, const char *text)
{
  append (self, text, NULL);
}

static void
on_reply (gpointer owner, const TsInterpreterReply *reply, const GError *error)
{
  TsConsole *self = owner;

  if (error)
    append (self, ts_error_is_news (error) ? error->message : _ ("Stopped"), "error");
  else if (reply->text)
    append (self, reply->text, NULL);

  g_autofree char *text = g_queue_pop_head (&self->running_texts);
  if (!error && reply->answer)
    g_signal_emit_by_name (ts_training_get (self->document), "answered", text, reply->answer);
  gtk_widget_set_visible (self->running, self->running_texts.length > 0);
}

/* Of a pasted transcript, the lines after prompts; any other text as it is. */
static char *
strip_prompts (const char *text)
{
  g_autoptr (GRegex) rest = g_regex_new ("^(>>> ?|\\.\\.\\. ?|.*\\n?)", G_REGEX_MULTILINE, 0, NULL);

  return g_str_has_prefix (text, ">>>") ? g_regex_replace_literal (rest, text, -1, 0, "", 0, NULL)
                                        : g_strdup (text);
}

static TsTransport *
get_transport (TsConsole *self)
{
  return ts_training_get (self->document)->transport;
}

static bool
asks_step (TsConsole *self)
{
  return gtk_toggle_button_get_active (self->step_button)
         && ts_transport_can_be_asked (get_transport (self));
}

static void
show_step (TsConsole *self)
{
  g_autofree char *label =
      g_strdup_printf (_ ("Step %ld"), (long) ts_transport_get_position (get_transport (self)));
  bool can_ask = ts_transport_can_be_asked (get_transport (self));

  if (!can_ask && gtk_widget_has_focus (GTK_WIDGET (self->step_button)))
    gtk_widget_grab_focus (GTK_WIDGET (self->input));
  if (can_ask)
    gtk_button_set_label (GTK_BUTTON (self->step_button), label);
  gtk_widget_set_visible (GTK_WIDGET (self->step_button), can_ask);

  const TsStep *step = ts_transport_get_step (get_transport (self));
  g_autofree char *example =
      g_strdup_printf (_ ("Ask this step, as in %s.grad.norm()"),
                       (step ? ts_tensor_map_get_names (step->updates)[0] : NULL) ?: "w");
  gtk_label_set_text (GTK_LABEL (self->placeholder),
                      asks_step (self) ? example : _ ("Type an expression, as in PyTorch"));
}

void
ts_console_set_asking (TsConsole *self, bool asks)
{
  gtk_toggle_button_set_active (self->step_button, asks);
}

static void
run (TsConsole *self, const char *text)
{
  g_autofree char *command = g_strchomp (strip_prompts (text));
  GPtrArray *history = self->history;

  if (!*command)
    return;
  append_command (self, command);
  g_queue_push_tail (&self->running_texts, g_strdup (command));
  ts_document_run_command_in (
      self->document, asks_step (self) ? ts_transport_link_run (get_transport (self)) : NULL,
      command, self, on_reply);
  gtk_widget_set_visible (self->running, TRUE);

  if (history->len == 0 || !g_str_equal (history->pdata[history->len - 1], command))
    g_ptr_array_add (history, g_steal_pointer (&command));
  if (history->len > MAX_HISTORY)
    g_ptr_array_remove_index (history, 0);
  self->recalled = history->len;
}

static void
stop (TsConsole *self)
{
  ts_jobs_cancel_owned (self->document->jobs, self);
}

static void
clear (TsConsole *self)
{
  gtk_text_buffer_set_text (gtk_text_view_get_buffer (self->transcript), "", 0);
  gtk_widget_set_visible (self->scroller, FALSE);
}

static char *
dup_input (TsConsole *self)
{
  char *text;

  g_object_get (gtk_text_view_get_buffer (self->input), "text", &text, NULL);
  return text;
}

static GtkTextIter
get_cursor (TsConsole *self)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->input);
  GtkTextIter cursor;

  gtk_text_buffer_get_iter_at_mark (buffer, &cursor, gtk_text_buffer_get_insert (buffer));
  return cursor;
}

static void
type_text (TsConsole *self, const char *text, bool replaces)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->input);
  GtkSourceCompletion *completion = gtk_source_view_get_completion (GTK_SOURCE_VIEW (self->input));

  gtk_source_completion_block_interactive (completion);
  if (replaces)
    gtk_text_buffer_set_text (buffer, "", 0);
  gtk_text_buffer_insert_at_cursor (buffer, text, -1);
  gtk_source_completion_unblock_interactive (completion);
  gtk_text_view_scroll_mark_onscreen (self->input, gtk_text_buffer_get_insert (buffer));
}

static char *
dup_line_before_cursor (TsConsole *self)
{
  GtkTextIter cursor = get_cursor (self), start = cursor;

  gtk_text_iter_set_line_offset (&start, 0);
  return gtk_text_iter_get_text (&start, &cursor);
}

static void
enter (TsConsole *self, GdkModifierType modifiers)
{
  g_autofree char *text = dup_input (self);

  if (modifiers & GDK_CONTROL_MASK
      || !(modifiers & GDK_SHIFT_MASK || ts_syntax_is_unfinished (text))) {
    type_text (self, "", true);
    run (self, text);
    return;
  }

  g_autofree char *line = dup_line_before_cursor (self);
  int indent = (int) strspn (line, " ") + (g_str_has_suffix (g_strchomp (line), ":") ? 4 : 0);
  g_autofree char *new_line = g_strdup_printf ("\n%*s", indent, "");
  type_text (self, new_line, false);
}

/* Goes through the history, if the cursor is on the line at that edge of the input. */
static bool
recall (TsConsole *self, int step)
{
  GtkTextIter cursor = get_cursor (self);
  int last_line = gtk_text_buffer_get_line_count (gtk_text_view_get_buffer (self->input)) - 1;
  guint place = self->recalled + step;

  if (gtk_text_iter_get_line (&cursor) != (step < 0 ? 0 : last_line))
    return false;
  if (place > self->history->len)
    return true;
  if (self->recalled == self->history->len) {
    g_free (self->draft);
    self->draft = dup_input (self);
  }
  self->recalled = place;
  type_text (self, place < self->history->len ? self->history->pdata[place] : self->draft, true);
  return true;
}

/* Tab completes a name, indents inside a block, and otherwise moves the focus on. */
static bool
press_tab (TsConsole *self)
{
  g_autofree char *line = dup_line_before_cursor (self);
  GtkTextIter cursor = get_cursor (self);
  bool is_at_margin = line[strspn (line, " ")] == '\0';

  if (is_at_margin && gtk_text_iter_get_line (&cursor) == 0)
    return false;
  if (is_at_margin)
    type_text (self, "    ", false);
  else
    ts_script_view_complete (GTK_SOURCE_VIEW (self->input));
  return true;
}

static gboolean
on_key (TsConsole *self, guint key, guint code, GdkModifierType modifiers)
{
  bool has_selection = gtk_text_buffer_get_has_selection (gtk_text_view_get_buffer (self->input));

  modifiers &= gtk_accelerator_get_default_mod_mask ();
  if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) {
    enter (self, modifiers);
    return TRUE;
  }
  if (self->running_texts.length > 0
      && (key == GDK_KEY_Escape
          || (key == GDK_KEY_c && modifiers == GDK_CONTROL_MASK && !has_selection))) {
    stop (self);
    return TRUE;
  }
  if (modifiers == 0 && (key == GDK_KEY_Up || key == GDK_KEY_Down))
    return recall (self, key == GDK_KEY_Up ? -1 : 1);
  return modifiers == 0 && key == GDK_KEY_Tab && press_tab (self);
}

static void
update_input (TsConsole *self)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->input);
  const TsTopic *topic = ts_script_view_get_topic (GTK_SOURCE_VIEW (self->input));
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self->input), "x");
  int line_height;

  pango_layout_get_pixel_size (layout, NULL, &line_height);
  gtk_scrolled_window_set_min_content_height (
      GTK_SCROLLED_WINDOW (self->input_scroller),
      MIN (gtk_text_buffer_get_line_count (buffer), MAX_INPUT_LINES) * line_height
          + 2 * gtk_text_view_get_top_margin (self->input));
  gtk_widget_set_visible (self->placeholder, gtk_text_buffer_get_char_count (buffer) == 0);
  if (topic) {
    g_autofree char *markup =
        g_markup_printf_escaped ("<tt><b>%s</b></tt>   %s", topic->signature, topic->help);

    gtk_label_set_markup (self->hint, markup);
  }

  /* The last hint stays until the line is done, so that the page above does not jump. */
  if (topic || gtk_text_buffer_get_char_count (buffer) == 0)
    gtk_widget_set_visible (GTK_WIDGET (self->hint), topic != NULL);
}

static void
save_state (TsConsole *self)
{
  JsonObject *state = json_object_new ();

  ts_state_set_strings (state, "history", self->history);
  ts_sessions_set_state (self->document->sessions, "console", state);
}

static void
restore_state (TsConsole *self)
{
  JsonObject *state = ts_sessions_get_state (self->document->sessions, "console");

  if (!state)
    return;
  g_ptr_array_unref (self->history);
  self->history = ts_state_dup_strings (state, "history");
  self->recalled = self->history->len;
  clear (self);
  for (guint i = MAX (self->recalled, MAX_RESTORED) - MAX_RESTORED; i < self->recalled; i++)
    append_command (self, self->history->pdata[i]);
}

static void
on_run (GSimpleAction *action, GVariant *text, gpointer self)
{
  run (self, g_variant_get_string (text, NULL));
}

static void
on_stop (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  stop (self);
}

static void
on_clear (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  clear (self);
}

void
ts_console_attach (TsConsole *self, TsDocument *document, GActionMap *window)
{
  static const GActionEntry actions[] = {
    { "console-run", on_run, "s" },
    { "console-stop", on_stop },
    { "console-clear", on_clear },
  };
  g_autoptr (GPropertyAction) asks =
      g_property_action_new ("console-step", self->step_button, "active");

  self->document = document;
  g_action_map_add_action (window, G_ACTION (asks));
  g_signal_connect_object (ts_training_get (document), "changed", G_CALLBACK (show_step), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->step_button, "toggled", G_CALLBACK (show_step), self);
  ts_script_view_set_document (GTK_SOURCE_VIEW (self->input), document);
  g_action_map_add_action_entries (window, actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_object (document->messages, "output", G_CALLBACK (on_output), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document->sessions, "save-state", G_CALLBACK (save_state), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document->sessions, "restore-state", G_CALLBACK (restore_state), self,
                           G_CONNECT_SWAPPED);
}

void
ts_console_insert (TsConsole *self, const char *text)
{
  type_text (self, text, false);
  gtk_widget_grab_focus (GTK_WIDGET (self->input));
}

static void
apply_colors (TsConsole *self)
{
  GtkTextTagTable *tags =
      gtk_text_buffer_get_tag_table (gtk_text_view_get_buffer (self->transcript));
  bool is_dark = adw_style_manager_get_dark (adw_style_manager_get_default ());

  g_object_set (gtk_text_tag_table_lookup (tags, "command"), "foreground",
                is_dark ? "#a9a9ad" : "#68676d", NULL);
  g_object_set (gtk_text_tag_table_lookup (tags, "error"), "foreground",
                is_dark ? "#ff7b63" : "#c01c28", NULL);
}

static void
ts_console_finalize (GObject *object)
{
  TsConsole *self = TS_CONSOLE (object);

  g_ptr_array_unref (self->history);
  g_queue_clear_full (&self->running_texts, g_free);
  g_free (self->draft);
  G_OBJECT_CLASS (ts_console_parent_class)->finalize (object);
}

static void
ts_console_class_init (TsConsoleClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ts_console_finalize;
  g_type_ensure (GTK_SOURCE_TYPE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, TS_RESOURCES "/console/console.ui");
  gtk_widget_class_bind_template_child (widget_class, TsConsole, scroller);
  gtk_widget_class_bind_template_child (widget_class, TsConsole, transcript);
  gtk_widget_class_bind_template_child (widget_class, TsConsole, input_scroller);
  gtk_widget_class_bind_template_child (widget_class, TsConsole, input);
  gtk_widget_class_bind_template_child (widget_class, TsConsole, running);
  gtk_widget_class_bind_template_child (widget_class, TsConsole, placeholder);
  gtk_widget_class_bind_template_child (widget_class, TsConsole, hint);
  gtk_widget_class_bind_template_child (widget_class, TsConsole, step_button);
}

static void
ts_console_init (TsConsole *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  self->history = g_ptr_array_new_with_free_func (g_free);
  self->draft = g_strdup ("");

  GtkTextBuffer *transcript = gtk_text_view_get_buffer (self->transcript);
  gtk_text_buffer_set_enable_undo (transcript, FALSE);
  gtk_text_buffer_create_tag (transcript, "command", NULL);
  gtk_text_buffer_create_tag (transcript, "error", NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (apply_colors), self, G_CONNECT_SWAPPED);
  apply_colors (self);
  ts_steady_text_view (self->transcript, true);
  ts_steady_text_view (self->input, false);

  /* The view's own indenting would take Enter before on_key() sees it. */
  ts_script_view_set_up (GTK_SOURCE_VIEW (self->input));
  g_object_set (self->input, "auto-indent", FALSE, "indent-on-tab", FALSE, NULL);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  gtk_widget_add_controller (GTK_WIDGET (self->input), keys);
  g_signal_connect_object (gtk_text_view_get_buffer (self->input), "cursor-moved",
                           G_CALLBACK (update_input), self, G_CONNECT_SWAPPED);
}
