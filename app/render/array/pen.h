/* Text, rules and marks in a figure's colours. */
#pragma once

#include "render/array/value-scale.h"

#include <pango/pangocairo.h>

typedef struct {
  cairo_t *cr;
  PangoLayout *layout;
  bool dark;
} TsPen;

/* `family` may be NULL. */
TsPen ts_pen_make (cairo_t *cr, const char *family, bool dark);
void ts_pen_clear (TsPen *pen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsPen, ts_pen_clear)

void ts_pen_set_font (TsPen *pen, double pixels, bool bold);
void ts_pen_use_ink (TsPen *pen, double alpha);
void ts_pen_use_colour (TsPen *pen, uint32_t rgb, double alpha);

/* The colour of the `series`th line. */
uint32_t ts_pen_get_series_colour (const TsPen *pen, int64_t series);

double ts_pen_measure (TsPen *pen, const char *text);

/* Writes plain text. The alignments say which part of it lies at the point: 0 the start, 1 the end.
 * It is shortened to `max_width`, unless that is 0. Returns its width. */
double ts_pen_write (TsPen *pen, const char *text, double x, double y, double align_x,
                     double align_y, double max_width);

/* Fills a rectangle on whole pixels. */
void ts_pen_fill (TsPen *pen, double x, double y, double width, double height);

/* A ring round a point. It is crossed for NaN, and a triangle for an infinity. */
void ts_pen_mark (TsPen *pen, double x, double y, double radius, double value, uint32_t rgb);
