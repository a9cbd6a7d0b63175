/* A model's text: what its functions hold, and messages that point into it. */
#include "core/scope-private.h"
#include "train/model/model.h"

void
ts_model_report (TsModel *model, bool is_error, const TsSite *site, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);

  g_autofree char *place = site ? g_strdup_printf (":%d:%d", site->line, site->column) : NULL;
  if (is_error)
    ts_fail (model->s, "%s%s: %s", model->file, place ?: "", text);
  else
    ts_scope_notice (model->s, "%s%s: %s", model->file, place ?: "", text);
}

static bool
search (const TsSyntax *node, bool (*test) (const TsSyntax *node), bool is_inside)
{
  if (is_inside && test (node))
    return true;
  is_inside |= node->kind == TS_SYNTAX_DEF || node->kind == TS_SYNTAX_LAMBDA;
  for (int i = 0; i < node->n_children; i++)
    if (node->children[i] && search (node->children[i], test, is_inside))
      return true;
  return false;
}

bool
ts_model_search_functions (const TsModel *model, bool (*test) (const TsSyntax *node))
{
  return search (model->tree, test, false);
}

static bool
makes_parameter (const TsSyntax *node)
{
  static const char *const names[] = { "param", "Parameter", "requires_grad", "requires_grad_",
                                       NULL };

  return node->name && g_strv_contains (names, node->name);
}

bool
ts_model_may_make_parameters (const TsModel *model)
{
  return ts_model_search_functions (model, makes_parameter);
}
