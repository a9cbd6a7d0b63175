/* The worst samples of a model of tokens, as text. */
#include "render/chart/axes.h"
#include "render/chart/evaluation.h"

#define TOP 36
#define MARGIN 12
#define LINE 17
#define GAP 9
#define LABELS 74

/* On one line, with signs for the breaks. */
static void
write_line (TsPen *pen, const char *label, const char *text, double y, double width)
{
  g_autoptr (GString) line = g_string_new (text);

  g_string_replace (line, "\n", "↵", 0);
  g_string_replace (line, "\r", "␍", 0);
  g_string_replace (line, "\t", "⇥", 0);
  ts_pen_use_ink (pen, 0.55);
  ts_pen_set_font (pen, 11, false);
  ts_pen_write (pen, label, MARGIN, y + LINE / 2.0, 0, 0.5, LABELS - 6);
  ts_pen_use_ink (pen, 0.85);
  ts_pen_set_font (pen, 13, false);
  ts_pen_write (pen, line->str, MARGIN + LABELS, y + LINE / 2.0, 0, 0.5,
                MAX (1, width - LABELS - 2 * MARGIN));
}

static char *
describe (const TsEvaluation *evaluation, int index)
{
  int64_t label = evaluation->worst[index].label, guess = evaluation->worst[index].guess;
  char loss[TS_NUMBER_TEXT_SIZE];
  GString *text = g_string_new (NULL);

  g_string_printf (text, "#%" G_GINT64_FORMAT " · loss %s", evaluation->worst[index].row,
                   ts_print_number (loss, evaluation->worst[index].loss, 2));
  if (guess >= 0) {
    g_autofree char *truth = ts_name_class (evaluation, label),
                    *taken = ts_name_class (evaluation, guess);

    g_string_append_printf (text, " · %s → %s", truth, taken);
  }
  return g_string_free (text, FALSE);
}

void
ts_draw_worst_texts (TsPen *pen, const TsEvaluation *evaluation, double width, double height)
{
  int each = (evaluation->worst_guessed_text ? 3 : 2) * LINE + GAP;

  for (int i = 0; evaluation->worst_text[i] && TOP + (i + 1) * each <= height; i++) {
    g_autofree char *caption = describe (evaluation, i);
    double y = TOP + i * each;

    ts_pen_use_ink (pen, 0.08);
    ts_pen_fill (pen, MARGIN, y - 5, width - 2 * MARGIN, 1);
    ts_pen_use_ink (pen, 0.7);
    ts_pen_set_font (pen, 11, true);
    ts_pen_write (pen, caption, MARGIN, y + LINE / 2.0, 0, 0.5, MAX (1, width - 2 * MARGIN));
    write_line (pen, "input", evaluation->worst_text[i], y + LINE, width);
    if (evaluation->worst_guessed_text)
      write_line (pen, "predicted", evaluation->worst_guessed_text[i], y + 2 * LINE, width);
  }
}
