#include "script/origin.h"

#include "script/syntax.h"

char *
ts_site_dup_module (const TsSite *site, const char *text)
{
  g_autoptr (TsSyntax) tree = ts_syntax_parse ("", text, NULL, NULL, NULL);
  g_auto (GStrv) calls = g_strsplit (site->call, "/", -1);

  for (guint depth = g_strv_length (calls); tree && depth-- > 0;)
    for (int i = 0; i < tree->n_children; i++) {
      const char *module = tree->children[i]->module;

      if (module && g_str_has_prefix (calls[depth], module)
          && strchr ("[", calls[depth][strlen (module)]))
        return g_strdup (module);
    }
  return NULL;
}

char *
ts_script_dup_origin (const char *text, int line)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", line + 1);

  for (int i = MIN (line, (int) g_strv_length (lines)); i-- > 0;) {
    if (g_ascii_isalpha (*lines[i]))
      break;
    if (g_regex_match_simple ("^ +# \\S.*?:\\d+:", lines[i], 0, 0))
      return g_strstrip (g_strdup (strchr (lines[i], '#') + 1));
  }
  return NULL;
}

TsValue *
ts_script_dup_declared (const char *text, const char *name)
{
  g_autoptr (TsSyntax) tree =
      strstr (text, name) ? ts_syntax_parse ("", text, NULL, NULL, NULL) : NULL;

  for (int i = 0; tree && i < tree->n_children; i++) {
    const TsSyntax *node = tree->children[i];

    if (node->kind == TS_SYNTAX_ASSIGN && node->children[0]->kind == TS_SYNTAX_NAME
        && g_str_equal (node->children[0]->name, name)
        && node->children[1]->kind == TS_SYNTAX_CONSTANT)
      return ts_value_ref (node->children[1]->value);
  }
  return NULL;
}
