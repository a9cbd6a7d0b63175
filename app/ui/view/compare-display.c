/* What a compare view shows of its work: the heading, the summary, and the parts that apply. */
#include "render/array/value-scale.h"
#include "ui/common/actions.h"
#include "ui/view/compare-view-private.h"

#include <glib/gi18n.h>
#include <math.h>

#define PROGRESS_MS 100

static bool
is_whole_file (const TsCompareSide *side)
{
  return side->array == NULL && side->file != NULL && side->member == NULL;
}

bool
ts_compare_view_has_files (TsCompareView *self)
{
  const TsCompareSide *sides = self->sides;

  return is_whole_file (&sides[0]) && is_whole_file (&sides[1])
         && (ts_file_get_n_members (sides[0].file) != 1
             || ts_file_get_n_members (sides[1].file) != 1
             || (!ts_file_is_single (sides[0].file) && !ts_file_is_single (sides[1].file)));
}

static char *
summarise_pair (TsCompareView *self)
{
  const TsDifference *d = &self->difference;
  char max_abs[TS_NUMBER_TEXT_SIZE], max_rel[TS_NUMBER_TEXT_SIZE], cosine[TS_NUMBER_TEXT_SIZE];

  if (!self->has_difference)
    return g_strdup (ts_worker_is_busy (&self->pair_worker) ? _ ("Comparing…") : "");
  if (d->mismatched == 0 && !(d->max_abs > 0))
    return g_strdup (_ ("Equal"));

  GString *text = g_string_new (NULL);
  g_string_printf (text, _ ("%'lld of %'lld out of tolerance"), (long long) d->mismatched,
                   (long long) d->count);
  if (d->non_finite > 0)
    g_string_append_printf (text, _ (", %'lld not finite"), (long long) d->non_finite);
  if (!isnan (d->max_abs))
    g_string_append_printf (text, _ (" · max absolute %s · max relative %s"),
                            ts_print_number (max_abs, d->max_abs, 3),
                            ts_print_number (max_rel, d->max_rel, 3));
  if (!isnan (d->cosine))
    g_string_append_printf (text, _ (" · cosine %s"), ts_print_number (cosine, d->cosine, 7));
  return g_string_free (text, FALSE);
}

static char *
summarise_files (TsCompareView *self)
{
  if (self->n_rows < 0 || ts_worker_is_busy (&self->files_worker))
    return g_strdup (ts_worker_is_busy (&self->files_worker) ? _ ("Comparing…") : "");
  if (self->n_different == 0)
    return g_strdup_printf (ngettext ("%'d tensor agrees", "All %'d tensors agree", self->n_rows),
                            self->n_rows);
  return g_strdup_printf (
      ngettext ("%'d of %'d tensors differs", "%'d of %'d tensors differ", self->n_different),
      self->n_different, self->n_rows);
}

static gboolean
show_progress (gpointer data)
{
  TsCompareView *self = data;

  gtk_progress_bar_set_fraction (self->progress,
                                 ts_worker_get_fraction (ts_worker_is_busy (&self->read_worker)
                                                             ? &self->read_worker
                                                             : &self->files_worker));
  return G_SOURCE_CONTINUE;
}

void
ts_compare_view_arrange (TsCompareView *self)
{
  bool files = ts_compare_view_has_files (self), pair = !files || self->open_name != NULL;
  bool ready = pair ? self->has_pair : self->n_rows >= 0;
  bool busy = ts_worker_is_busy (pair ? &self->read_worker : &self->files_worker);
  g_autofree char *summary = pair ? summarise_pair (self) : summarise_files (self);
  g_autofree char *heading =
      self->open_name != NULL || self->sides[0].title == NULL
          ? g_strdup (self->open_name)
          : g_strdup_printf (_ ("%s against %s"), self->sides[0].title, self->sides[1].title);

  gtk_label_set_text (self->heading, heading);
  gtk_label_set_text (self->summary, summary);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->summary), summary);
  gtk_widget_set_visible (self->row_buttons, files && pair);
  gtk_widget_set_visible (self->pair_tools, pair);
  gtk_widget_set_visible (self->search, !pair);
  gtk_stack_set_visible_child_name (self->stack, !ready ? (busy ? "progress" : "cancelled")
                                                 : pair ? "pair"
                                                        : "table");
  ts_enable_action (self->actions, "back", files && pair);
  ts_enable_action (self->actions, "previous",
                    ts_comparison_table_step (self->table, self->open_name, -1) != NULL);
  ts_enable_action (self->actions, "next",
                    ts_comparison_table_step (self->table, self->open_name, 1) != NULL);
  ts_enable_action (self->actions, "worst",
                    pair && self->has_difference
                        && (self->difference.mismatched > 0 || self->difference.max_abs > 0));

  g_clear_handle_id (&self->progress_source, g_source_remove);
  if (busy && !ready) {
    show_progress (self);
    self->progress_source = g_timeout_add (PROGRESS_MS, show_progress, self);
  }
}
