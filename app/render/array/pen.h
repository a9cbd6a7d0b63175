/* Text, rules and marks in a figure's colours. */
#pragma once

#include "render/array/value-scale.h"

#include <pango/pangocairo.h>

typedef struct {
  cairo_t *cr;
  PangoLayout *layout;
  bool dark;
  bool is_print; /* its ink is black, and its text is not fitted to pixels */
  bool is_fine;  /* there are pixels enough for thin lines at exact places */
} TsPen;

/* `family` may be NULL. */
TsPen ts_pen_make (cairo_t *cr, const char *family, bool dark);
void ts_pen_clear (TsPen *pen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (TsPen, ts_pen_clear)

/* For a figure on paper, with `resolution` pixels to a unit. */
void ts_pen_set_print (TsPen *pen, double resolution);

/* True for SVG and PDF. */
bool ts_draws_vectors (cairo_t *cr);

/* Cairo turns an SVG's text into outlines. If a surface has a GString under this key, pens append
 * <text> elements to that instead. */
extern const cairo_user_data_key_t ts_svg_text_key;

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

/* The same, reading from the bottom up. */
double ts_pen_write_upward (TsPen *pen, const char *text, double x, double y, double align_along,
                            double align_across, double max_length);

/* A thin line from a point, to the right or downwards: one of the two lengths is 0. */
void ts_pen_rule (TsPen *pen, double x, double y, double width, double height);

/* A thin line round a box. */
void ts_pen_frame (TsPen *pen, double x, double y, double width, double height);

/* Fills a rectangle on whole pixels. */
void ts_pen_fill (TsPen *pen, double x, double y, double width, double height);

/* A ring round a point. It is crossed for NaN, and a triangle for an infinity. */
void ts_pen_mark (TsPen *pen, double x, double y, double radius, double value, uint32_t rgb);
