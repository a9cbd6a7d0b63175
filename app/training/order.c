/* What the main loop and the runner tell each other while an order is under way. */
#include "training/order-private.h"

#define MOST_PRINTED 65536

void
ts_report_clear (TsReport *report)
{
  g_clear_pointer (&report->run, ts_run_unref);
  g_clear_pointer (&report->step, ts_step_unref);
  g_clear_pointer (&report->answers, g_hash_table_unref);
  g_clear_pointer (&report->evaluation, ts_evaluation_unref);
  g_clear_pointer (&report->pictures, g_ptr_array_unref);
  if (report->printed)
    g_string_free (report->printed, TRUE);
  if (report->notice)
    g_string_free (report->notice, TRUE);
}

void
ts_order_publish (TsOrder *order, TsRun *run, TsReport news)
{
  LOCK (order);
  TsReport *report = &order->report;

  if (!report->run && run)
    report->run = ts_run_ref (run);
  if (news.step) {
    g_clear_pointer (&report->step, ts_step_unref);
    g_clear_pointer (&report->answers, g_hash_table_unref);
    report->step = news.step;
    report->answers = news.answers;
  }
  if (news.evaluation) {
    g_clear_pointer (&report->evaluation, ts_evaluation_unref);
    g_clear_pointer (&report->pictures, g_ptr_array_unref);
    report->evaluation = news.evaluation;
    report->pictures = news.pictures;
  }
  report->found_data |= news.found_data;
}

void
ts_order_add_message (TsOrder *order, TsMessageKind kind, const char *text)
{
  LOCK (order);
  GString **lines = kind == TS_MESSAGE_PRINT ? &order->report.printed : &order->report.notice;

  *lines = *lines ?: g_string_new (NULL);
  if ((*lines)->len < MOST_PRINTED)
    g_string_append_printf (*lines, "%s%s", (*lines)->len ? "\n" : "", text);
}

TsOrderKind
ts_order_get_kind (const TsOrder *order)
{
  return order->spec.kind;
}

TsReport
ts_order_take_report (TsOrder *order)
{
  LOCK (order);
  TsReport report = order->report;

  order->report = (TsReport){ 0 };
  return report;
}

void
ts_order_pause (TsOrder *order)
{
  LOCK (order);
  order->pausing = true;
}

void
ts_order_hurry (TsOrder *order)
{
  ts_order_pause (order);
  g_cancellable_cancel (order->evaluating);
}

void
ts_order_set_recipe (TsOrder *order, const TsRecipe *recipe)
{
  LOCK (order);

  g_clear_pointer (&order->new_recipe, ts_recipe_free);
  order->new_recipe = ts_recipe_copy (recipe);
}

void
ts_order_set_watched (TsOrder *order, GStrv texts)
{
  LOCK (order);

  g_strfreev (order->watched);
  order->watched = g_strdupv (texts);
}

void
ts_order_set_view (TsOrder *order, TsRunnerView view)
{
  LOCK (order);
  order->view = view;
}
