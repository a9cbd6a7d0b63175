#include "ui/common/script-view.h"

#include <adwaita.h>

#define MAX_PROPOSALS 200

#define TS_TYPE_NAME_PROVIDER (ts_name_provider_get_type ())
G_DECLARE_FINAL_TYPE (TsNameProvider, ts_name_provider, TS, NAME_PROVIDER, GObject)

struct _TsNameProvider {
  GObject parent;
};

static void init_provider_interface (GtkSourceCompletionProviderInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (TsNameProvider, ts_name_provider, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GTK_SOURCE_TYPE_COMPLETION_PROVIDER,
                                                      init_provider_interface))

static const char *const attributes[] = { "device", "dtype",         "grad", "grad_fn",
                                          "ndim",   "requires_grad", "shape" };
static const char *const constants[] = { "False", "None", "True", "inf", "nan", "pi" };

static void
propose_name (GPtrArray *topics, const char *name, const char *word)
{
  if (topics->len < MAX_PROPOSALS && g_str_has_prefix (name, word))
    g_ptr_array_add (topics, ts_topic_new_variable (name));
}

static void
propose_variables (GPtrArray *topics, GtkSourceView *view, const char *word)
{
  TsDocument *document = g_object_get_data (G_OBJECT (view), "ts-document");
  g_autoptr (GPtrArray) names = document ? ts_document_list_names (document) : NULL;

  for (guint i = 0; names && i < names->len; i++)
    propose_name (topics, names->pdata[i], word);
  for (size_t i = 0; i < G_N_ELEMENTS (constants); i++)
    propose_name (topics, constants[i], word);
  for (TsDType dtype = TS_BOOL; dtype < TS_N_DTYPES; dtype++)
    propose_name (topics, ts_dtype_get_name (dtype), word);
}

/* Names that start with the word come first, then operations with a later part that does. */
static void
propose_operations (GPtrArray *topics, const char *word)
{
  g_autofree char *part = g_strconcat ("_", word, NULL);

  for (int pass = 0; pass < 2; pass++) {
    for (guint i = 0; i < g_list_model_get_n_items (ts_catalog_get ()); i++) {
      g_autoptr (TsTopic) topic = g_list_model_get_item (ts_catalog_get (), i);
      bool starts = g_str_has_prefix (topic->name, word);

      if (pass == 0 ? starts : !starts && strstr (topic->name, part))
        g_ptr_array_add (topics, g_steal_pointer (&topic));
    }
  }
}

static gboolean
ends_word (gunichar c, gpointer unused)
{
  return c != '_' && !g_unichar_isalnum (c);
}

static GtkTextIter
find_word_start (GtkTextIter end)
{
  if (gtk_text_iter_backward_find_char (&end, ends_word, NULL, NULL))
    gtk_text_iter_forward_char (&end);
  return end;
}

/* The innermost known function whose arguments `at` is among, or NULL. */
static TsTopic *
find_call (GtkTextIter at)
{
  TsTopic *topic = NULL;

  for (int depth = 0; !topic && gtk_text_iter_backward_char (&at);) {
    gunichar c = gtk_text_iter_get_char (&at);

    if (c == '(' && depth == 0) {
      GtkTextIter start = find_word_start (at);
      g_autofree char *name = gtk_text_iter_get_text (&start, &at);

      topic = *name ? ts_catalog_find (name) : NULL;
    } else {
      depth += (c == ')') - (c == '(');
    }
  }
  return topic;
}

/* The call's parameters that have defaults, where an argument starts. */
static void
propose_keywords (GPtrArray *topics, GtkTextIter start, const char *word)
{
  const TsTopic *call = find_call (start);

  while (gtk_text_iter_backward_char (&start) && gtk_text_iter_get_char (&start) == ' ')
    continue;
  if (!call || (gtk_text_iter_get_char (&start) != ',' && gtk_text_iter_get_char (&start) != '('))
    return;

  g_auto (GStrv) parts = g_strsplit_set (call->signature, "( ", -1);
  for (char **part = parts; *part; part++) {
    char *sign = strchr (*part, '=');

    if (sign) {
      sign[1] = '\0';
      propose_name (topics, *part, word);
    }
  }
}

/* The topics for the word that starts at `start`. */
static GPtrArray *
list_proposals (GtkSourceView *view, GtkTextIter start, const char *word)
{
  GPtrArray *topics = g_ptr_array_new_with_free_func (g_object_unref);
  GtkSourceBuffer *buffer = GTK_SOURCE_BUFFER (gtk_text_iter_get_buffer (&start));

  if (gtk_source_buffer_iter_has_context_class (buffer, &start, "string")
      || gtk_source_buffer_iter_has_context_class (buffer, &start, "comment"))
    return topics;

  propose_keywords (topics, start, word);

  bool follows_dot = gtk_text_iter_backward_char (&start) && gtk_text_iter_get_char (&start) == '.';
  for (size_t i = 0; follows_dot && i < G_N_ELEMENTS (attributes); i++)
    propose_name (topics, attributes[i], word);
  if (!follows_dot)
    propose_variables (topics, view, word);
  propose_operations (topics, word);
  return topics;
}

static void
refilter (GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
          GListModel *model)
{
  g_autofree char *word = gtk_source_completion_context_get_word (context);
  bool is_asked_for = gtk_source_completion_context_get_activation (context)
                      == GTK_SOURCE_COMPLETION_ACTIVATION_USER_REQUESTED;
  GtkTextIter start;

  gtk_source_completion_context_get_bounds (context, &start, NULL);
  g_autoptr (GPtrArray) topics =
      list_proposals (gtk_source_completion_context_get_view (context), start, word);

  /* Neither a first letter nor a name typed in full needs help. */
  if ((!is_asked_for && strlen (word) < 2)
      || (topics->len == 1 && g_str_equal (((TsTopic *) topics->pdata[0])->name, word)))
    g_ptr_array_set_size (topics, 0);
  g_list_store_splice (G_LIST_STORE (model), 0, g_list_model_get_n_items (model), topics->pdata,
                       topics->len);
}

static GListModel *
populate (GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
          GError **error)
{
  GListModel *model = G_LIST_MODEL (g_list_store_new (TS_TYPE_TOPIC));

  refilter (provider, context, model);
  return model;
}

static void
display (GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
         GtkSourceCompletionProposal *proposal, GtkSourceCompletionCell *cell)
{
  const TsTopic *topic = TS_TOPIC (proposal);
  GtkSourceCompletionColumn column = gtk_source_completion_cell_get_column (cell);

  gtk_source_completion_cell_set_text (
      cell, column == GTK_SOURCE_COMPLETION_COLUMN_TYPED_TEXT ? topic->name
            : column == GTK_SOURCE_COMPLETION_COLUMN_AFTER    ? topic->family
            : column == GTK_SOURCE_COMPLETION_COLUMN_COMMENT  ? topic->help
                                                              : NULL);
}

static void
replace_word (GtkTextBuffer *buffer, GtkTextIter *start, GtkTextIter *end, const TsTopic *topic)
{
  gtk_text_buffer_begin_user_action (buffer);
  gtk_text_buffer_delete (buffer, start, end);
  gtk_text_buffer_insert (buffer, start, topic->name, -1);
  gtk_text_buffer_end_user_action (buffer);
}

static void
activate (GtkSourceCompletionProvider *provider, GtkSourceCompletionContext *context,
          GtkSourceCompletionProposal *proposal)
{
  GtkTextBuffer *buffer = GTK_TEXT_BUFFER (gtk_source_completion_context_get_buffer (context));
  GtkTextIter start, end;

  gtk_source_completion_context_get_bounds (context, &start, &end);
  replace_word (buffer, &start, &end, TS_TOPIC (proposal));
}

static void
init_provider_interface (GtkSourceCompletionProviderInterface *iface)
{
  iface->populate = populate;
  iface->refilter = refilter;
  iface->display = display;
  iface->activate = activate;
}

static void
ts_name_provider_class_init (TsNameProviderClass *klass)
{
}

static void
ts_name_provider_init (TsNameProvider *self)
{
}

static void
apply_scheme (GtkSourceBuffer *buffer)
{
  bool is_dark = adw_style_manager_get_dark (adw_style_manager_get_default ());

  gtk_source_buffer_set_style_scheme (buffer, gtk_source_style_scheme_manager_get_scheme (
                                                  gtk_source_style_scheme_manager_get_default (),
                                                  is_dark ? "Adwaita-dark" : "Adwaita"));
}

static void
hide_completion (GtkSourceView *view)
{
  if (!gtk_widget_has_focus (GTK_WIDGET (view)) && !gtk_widget_in_destruction (GTK_WIDGET (view)))
    gtk_source_completion_hide (gtk_source_view_get_completion (view));
}

/* Reading the grammar would hold up the window's first picture, so it waits for some text. */
static void
load_language (GtkSourceBuffer *buffer)
{
  if (gtk_source_buffer_get_language (buffer) == NULL
      && gtk_text_buffer_get_char_count (GTK_TEXT_BUFFER (buffer)) > 0)
    gtk_source_buffer_set_language (buffer,
                                    gtk_source_language_manager_get_language (
                                        gtk_source_language_manager_get_default (), "python3"));
}

void
ts_script_view_set_up (GtkSourceView *view)
{
  GtkSourceBuffer *buffer = GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (GTK_TEXT_VIEW (view)));
  g_autoptr (GtkSourceCompletionProvider) provider = g_object_new (TS_TYPE_NAME_PROVIDER, NULL);

  g_signal_connect (buffer, "changed", G_CALLBACK (load_language), NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (apply_scheme), buffer, G_CONNECT_SWAPPED);
  apply_scheme (buffer);
  g_object_set (view, "monospace", TRUE, "auto-indent", TRUE, "tab-width", 4,
                "insert-spaces-instead-of-tabs", TRUE, "smart-backspace", TRUE, NULL);
  g_object_set (gtk_source_view_get_completion (view), "show-icons", FALSE, NULL);
  gtk_source_completion_add_provider (gtk_source_view_get_completion (view), provider);
  g_signal_connect (view, "notify::has-focus", G_CALLBACK (hide_completion), NULL);
}

void
ts_script_view_set_document (GtkSourceView *view, TsDocument *document)
{
  g_object_set_data (G_OBJECT (view), "ts-document", document);
}

void
ts_script_view_complete (GtkSourceView *view)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (view));
  GtkSourceCompletion *completion = gtk_source_view_get_completion (view);
  GtkTextIter end;

  gtk_text_buffer_get_iter_at_mark (buffer, &end, gtk_text_buffer_get_insert (buffer));

  GtkTextIter start = find_word_start (end);

  g_autofree char *word = gtk_text_iter_get_text (&start, &end);
  g_autoptr (GPtrArray) topics = list_proposals (view, start, word);
  if (strlen (word) < 2 && topics->len > 1) {
    gtk_source_completion_show (completion);
  } else if (topics->len > 0) {
    gtk_source_completion_block_interactive (completion);
    replace_word (buffer, &start, &end, topics->pdata[0]);
    gtk_source_completion_unblock_interactive (completion);
  }
}

TsTopic *
ts_script_view_get_topic (GtkSourceView *view)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (view));
  g_autoptr (GPtrArray) keywords = g_ptr_array_new_with_free_func (g_object_unref);
  GtkTextIter cursor;

  gtk_text_buffer_get_iter_at_mark (buffer, &cursor, gtk_text_buffer_get_insert (buffer));

  /* The "pad" of `conv2d(x, k, pad` is on its way to be a keyword, and is not the operation. */
  GtkTextIter start = find_word_start (cursor);
  g_autofree char *word = gtk_text_iter_get_text (&start, &cursor);
  propose_keywords (keywords, start, word);
  TsTopic *named = *word && keywords->len == 0 ? ts_catalog_find (word) : NULL;
  return named ? named : find_call (start);
}
