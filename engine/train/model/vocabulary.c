/* Tokens as text, by a model's global `vocabulary`. */
#include "ops/ops.h"
#include "train/model/model.h"

#define MOST_TOKENS 256
#define MOST_WORDS (1 << 22)

static void
put_word (GPtrArray *words, const TsValue *id, const TsValue *word)
{
  if (id->kind != TS_VALUE_INT || word->kind != TS_VALUE_STRING || id->integer < 0
      || id->integer >= MOST_WORDS)
    return;
  g_ptr_array_set_size (words, (int) MAX (words->len, id->integer + 1));
  g_free (words->pdata[id->integer]);
  words->pdata[id->integer] = g_strdup (word->string);
}

GPtrArray *
ts_model_dup_vocabulary (TsModel *model)
{
  static const char *const names[] = { "vocabulary", "vocab", "itos", "chars" };
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);
  TsValue *key, *value;

  for (size_t k = 0; k < G_N_ELEMENTS (names) && words->len == 0; k++) {
    const TsValue *all = ts_script_get_global (model->script, names[k]);

    if (all && all->kind == TS_VALUE_STRING)
      for (const char *c = all->string; *c; c = g_utf8_next_char (c))
        g_ptr_array_add (words, g_utf8_substring (c, 0, 1));
    for (guint i = 0; all && ts_value_is_sequence (all) && i < all->items->len; i++)
      put_word (words, &(TsValue){ TS_VALUE_INT, .integer = i }, ts_value_get_item (all, i));
    for (guint at = 0;
         all && all->kind == TS_VALUE_DICT && ts_dict_next (all, &at, &key, &value);) {
      put_word (words, key, value);
      put_word (words, value, key);
    }
  }
  return words->len > 0 ? g_steal_pointer (&words) : NULL;
}

/* Single characters need no spaces, and nor do pieces that bring their own. */
static bool
needs_spaces (const GPtrArray *words)
{
  guint n_long = 0;

  for (guint i = 0; i < words->len; i++) {
    const char *word = words->pdata[i] ?: "";

    if (*word == ' ' || (g_str_has_prefix (word, "Ġ") || g_str_has_prefix (word, "▁")))
      return false;
    n_long += g_utf8_strlen (word, -1) > 1 && !strchr ("<[", *word);
  }
  return n_long > 0;
}

GStrv
ts_spell_tokens (TsScope *s, const GPtrArray *words, TsTensor *tokens)
{
  if (!tokens || tokens->rank != 2 || !ts_dtype_is_integer (tokens->dtype))
    return NULL;
  tokens = ts_to_dtype (s, ts_slice (s, tokens, 1, 0, MOST_TOKENS, 1), TS_INT64);
  if (!(tokens = ts_contiguous (s, ts_to_device (s, tokens, ts_device_get_cpu ()))))
    return NULL;

  const int64_t *id = ts_tensor_get_data (tokens);
  const char *gap = needs_spaces (words) ? " " : "";
  GStrv lines = g_new0 (char *, tokens->shape[0] + 1);
  for (int64_t row = 0; row < tokens->shape[0]; row++) {
    GString *line = g_string_new (NULL);

    for (int64_t i = 0; i < tokens->shape[1]; i++, id++) {
      const char *word =
          *id >= 0 && *id < words->len && words->pdata[*id] ? words->pdata[*id] : "�";
      bool goes_on = *gap && g_str_has_prefix (word, "##");

      g_string_append_printf (line, "%s%s", i && !goes_on ? gap : "", goes_on ? word + 2 : word);
    }
    g_string_replace (line, "Ġ", " ", 0);
    g_string_replace (line, "▁", " ", 0);
    g_string_replace (line, "Ċ", "↵", 0);
    g_string_replace (line, "\n", "↵", 0);
    lines[row] = g_string_free (line, FALSE);
  }
  return lines;
}
