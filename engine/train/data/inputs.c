#include "train/data/inputs.h"

#include "formats/file.h"
#include "formats/stack.h"
#include "script/syntax.h"

static const TsSyntax *
find_forward (const TsSyntax *tree)
{
  for (int i = tree ? tree->n_children : 0; i-- > 0;)
    if (tree->children[i]->kind == TS_SYNTAX_DEF
        && g_str_equal (tree->children[i]->name, "forward"))
      return tree->children[i];
  return NULL;
}

GStrv
ts_script_list_inputs (const char *script, guint *n_required)
{
  g_autoptr (TsSyntax) tree = ts_syntax_parse ("model", script, NULL, NULL, NULL);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  const TsSyntax *forward = find_forward (tree);

  *n_required = 0;
  for (int has_default = 0; forward && has_default < 2; has_default++)
    for (int i = 0; i < forward->n_children - 1; i++) {
      const TsSyntax *parameter = forward->children[i];

      if (parameter->op == TS_OPERATOR_NONE && (parameter->children[0] != NULL) == has_default) {
        g_strv_builder_add (names, parameter->name);
        *n_required += !has_default;
      }
    }
  return forward ? g_strv_builder_end (names) : NULL;
}

const char *
ts_source_split_name (const char *text, char **name)
{
  const char *sign = strchr (text, '=');
  g_autofree char *before = sign ? g_strndup (text, sign - text) : NULL;
  g_autofree char *member = NULL;
  g_autofree char *path = ts_source_split (text, &member);

  *name = before && ts_syntax_is_name (before) && !ts_path_exists (path) ? g_steal_pointer (&before)
                                                                         : NULL;
  return *name ? sign + 1 : text;
}
