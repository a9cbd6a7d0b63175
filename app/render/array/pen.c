#include "render/array/pen.h"

#include <math.h>

#define FINE_LINE 0.75
#define BLACK_FROM 0.3 /* fainter ink is for grids */

const cairo_user_data_key_t ts_svg_text_key;

TsPen
ts_pen_make (cairo_t *cr, const char *family, bool dark)
{
  TsPen pen = { cr, pango_cairo_create_layout (cr), dark };
  PangoFontDescription *font = pango_font_description_new ();
  PangoAttrList *attributes = pango_attr_list_new ();

  pango_font_description_set_family (font, family != NULL ? family : "Cantarell,Sans");
  pango_layout_set_font_description (pen.layout, font);
  pango_font_description_free (font);
  pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum"));
  pango_layout_set_attributes (pen.layout, attributes);
  pango_attr_list_unref (attributes);
  pango_layout_set_ellipsize (pen.layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_alignment (pen.layout, PANGO_ALIGN_CENTER);
  ts_pen_set_font (&pen, 11, false);
  cairo_save (cr);
  return pen;
}

void
ts_pen_clear (TsPen *pen)
{
  cairo_restore (pen->cr);
  g_clear_object (&pen->layout);
}

bool
ts_draws_vectors (cairo_t *cr)
{
  cairo_surface_type_t type = cairo_surface_get_type (cairo_get_target (cr));

  return type == CAIRO_SURFACE_TYPE_SVG || type == CAIRO_SURFACE_TYPE_PDF;
}

void
ts_pen_set_print (TsPen *pen, double resolution)
{
  PangoContext *context = pango_layout_get_context (pen->layout);
  cairo_font_options_t *options = cairo_font_options_create ();

  pen->is_print = true;
  pen->is_fine = resolution >= 2 || ts_draws_vectors (pen->cr);
  cairo_font_options_set_hint_metrics (options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style (options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  pango_cairo_context_set_font_options (context, options);
  pango_context_set_round_glyph_positions (context, resolution == 1 && !pen->is_fine);
  pango_layout_context_changed (pen->layout);
  cairo_font_options_destroy (options);
}

void
ts_pen_set_font (TsPen *pen, double pixels, bool bold)
{
  PangoFontDescription *font =
      pango_font_description_copy (pango_layout_get_font_description (pen->layout));

  pango_font_description_set_absolute_size (font, pixels * PANGO_SCALE);
  pango_font_description_set_weight (font, bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
  pango_layout_set_font_description (pen->layout, font);
  pango_font_description_free (font);
}

void
ts_pen_use_ink (TsPen *pen, double alpha)
{
  ts_pen_use_colour (pen, pen->dark ? 0xFFFFFF : 0x000000,
                     pen->is_print && alpha >= BLACK_FROM ? 1 : alpha);
}

void
ts_pen_use_colour (TsPen *pen, uint32_t rgb, double alpha)
{
  cairo_set_source_rgba (pen->cr, (rgb >> 16 & 0xFF) / 255.0, (rgb >> 8 & 0xFF) / 255.0,
                         (rgb & 0xFF) / 255.0, alpha);
}

uint32_t
ts_pen_get_series_colour (const TsPen *pen, int64_t series)
{
  /* From GNOME's palette: for light, then for dark. */
  static const uint32_t colours[][2] = {
    { 0x1C71D8, 0x62A0EA }, { 0xE66100, 0xFFA348 }, { 0x26A269, 0x57E389 }, { 0xC01C28, 0xF66151 },
    { 0x813D9C, 0xDC8ADD }, { 0x865E3C, 0xCDAB8F }, { 0xE5A50A, 0xF8E45C }, { 0x5E5C64, 0xC0BFBC },
    { 0x99C1F1, 0x1A5FB4 }, { 0xFFBE6F, 0xC64600 }, { 0x57E389, 0x26A269 }, { 0xDC8ADD, 0x9141AC },
  };

  return colours[series % G_N_ELEMENTS (colours)][pen->dark];
}

double
ts_pen_measure (TsPen *pen, const char *text)
{
  int width;

  pango_layout_set_width (pen->layout, -1);
  pango_layout_set_text (pen->layout, text, -1);
  pango_layout_get_pixel_size (pen->layout, &width, NULL);
  return width;
}

/* A line's text as it shows, which may end in an ellipsis. */
static char *
dup_shown_text (PangoLayout *layout, const PangoLayoutLine *line)
{
  const char *text = pango_layout_get_text (layout) + line->start_index;
  int length = line->length;

  for (const GSList *run = line->runs; run != NULL; run = run->next) {
    const PangoItem *item = ((const PangoGlyphItem *) run->data)->item;

    if (item->analysis.flags & PANGO_ANALYSIS_FLAG_IS_ELLIPSIS)
      length = item->offset - line->start_index;
  }

  /* XML has no place for control characters. */
  g_autofree char *shown =
      g_strdup_printf ("%.*s%s", length, text, length < line->length ? "…" : "");
  for (char *c = shown; *c != '\0'; c++)
    *c = g_ascii_iscntrl (*c) ? ' ' : *c;
  return g_markup_escape_text (shown, -1);
}

static void
append_numbers (GString *svg, const char *before, const double *numbers, int count)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (svg, before);
  for (int i = 0; i < count; i++)
    g_string_append_printf (svg, "%s%s", i > 0 ? " " : "",
                            g_ascii_formatd (text, sizeof text, "%.6g", numbers[i] + 0.0));
}

/* Each line is anchored as it is aligned, so it stays in place in another typeface. */
static void
write_svg (TsPen *pen, GString *svg, double x, double top, double align_x)
{
  const PangoFontDescription *font = pango_layout_get_font_description (pen->layout);
  g_autofree char *family = g_markup_escape_text (pango_font_description_get_family (font), -1);
  PangoLayoutIter *lines = pango_layout_get_iter (pen->layout);
  double clip[4], colour[4] = { 0, 0, 0, 1 };

  cairo_clip_extents (pen->cr, &clip[0], &clip[1], &clip[2], &clip[3]);
  cairo_pattern_get_rgba (cairo_get_source (pen->cr), &colour[0], &colour[1], &colour[2],
                          &colour[3]);
  do {
    g_autofree char *text =
        dup_shown_text (pen->layout, pango_layout_iter_get_line_readonly (lines));
    double y = top + pango_units_to_double (pango_layout_iter_get_baseline (lines));
    cairo_matrix_t m;

    if (*text == '\0' || x < clip[0] || x > clip[2] || y < clip[1] + 4 || y > clip[3])
      continue;
    cairo_get_matrix (pen->cr, &m);
    cairo_matrix_translate (&m, x, y);
    append_numbers (svg, "<text transform=\"matrix(",
                    (double[]){ m.xx, m.yx, m.xy, m.yy, m.x0, m.y0 }, 6);
    append_numbers (svg, ")\" font-size=\"",
                    &(double){ pango_units_to_double (pango_font_description_get_size (font)) }, 1);
    append_numbers (svg, "\" fill-opacity=\"", &colour[3], 1);
    g_string_append_printf (
        svg,
        "\" fill=\"#%02x%02x%02x\" font-family=\"%s,sans-serif\" text-anchor=\"%s\"%s>%s</text>\n",
        (int) lround (255 * colour[0]), (int) lround (255 * colour[1]),
        (int) lround (255 * colour[2]), family,
        align_x == 0   ? "start"
        : align_x == 1 ? "end"
                       : "middle",
        pango_font_description_get_weight (font) >= PANGO_WEIGHT_BOLD ? " font-weight=\"bold\""
                                                                      : "",
        text);
  } while (pango_layout_iter_next_line (lines));
  pango_layout_iter_free (lines);
}

double
ts_pen_write (TsPen *pen, const char *text, double x, double y, double align_x, double align_y,
              double max_width)
{
  GString *svg = cairo_surface_get_user_data (cairo_get_target (pen->cr), &ts_svg_text_key);
  PangoRectangle box;

  if (ts_pen_measure (pen, text) > max_width && max_width > 0)
    pango_layout_set_width (pen->layout, (int) (max_width * PANGO_SCALE));
  pango_layout_get_pixel_extents (pen->layout, NULL, &box);

  double left = x - box.x - align_x * box.width, top = y - align_y * box.height;
  if (svg != NULL) {
    write_svg (pen, svg, x, top, align_x);
    return box.width;
  }
  cairo_move_to (pen->cr, pen->is_fine ? left : round (left), pen->is_fine ? top : round (top));
  pango_cairo_show_layout (pen->cr, pen->layout);
  cairo_new_path (pen->cr);
  return box.width;
}

double
ts_pen_write_upward (TsPen *pen, const char *text, double x, double y, double align_along,
                     double align_across, double max_length)
{
  cairo_save (pen->cr);
  cairo_translate (pen->cr, pen->is_fine ? x : round (x), pen->is_fine ? y : round (y));
  cairo_rotate (pen->cr, -G_PI / 2);

  double length = ts_pen_write (pen, text, 0, 0, align_along, align_across, max_length);
  cairo_restore (pen->cr);
  return length;
}

void
ts_pen_rule (TsPen *pen, double x, double y, double width, double height)
{
  if (!pen->is_fine) {
    ts_pen_fill (pen, width > 0 ? x : floor (x), height > 0 ? y : floor (y), MAX (width, 1),
                 MAX (height, 1));
    return;
  }
  cairo_rectangle (pen->cr, x - (width > 0 ? 0 : FINE_LINE / 2),
                   y - (height > 0 ? 0 : FINE_LINE / 2), width > 0 ? width : FINE_LINE,
                   height > 0 ? height : FINE_LINE);
  cairo_fill (pen->cr);
}

void
ts_pen_frame (TsPen *pen, double x, double y, double width, double height)
{
  double out = pen->is_fine ? 0 : 0.5;

  ts_pen_use_ink (pen, pen->is_print ? 1 : 0.18);
  cairo_set_line_width (pen->cr, pen->is_fine ? FINE_LINE : 1);
  cairo_set_line_join (pen->cr, CAIRO_LINE_JOIN_MITER);
  cairo_rectangle (pen->cr, x - out, y - out, width + 2 * out, height + 2 * out);
  cairo_stroke (pen->cr);
}

void
ts_pen_fill (TsPen *pen, double x, double y, double width, double height)
{
  cairo_rectangle (pen->cr, round (x), round (y), round (x + width) - round (x),
                   round (y + height) - round (y));
  cairo_fill (pen->cr);
}

void
ts_pen_mark (TsPen *pen, double x, double y, double radius, double value, uint32_t rgb)
{
  cairo_t *cr = pen->cr;

  cairo_new_path (cr);
  if (isinf (value)) {
    double up = value > 0 ? -radius : radius;

    cairo_move_to (cr, x, y + 1.3 * up);
    cairo_line_to (cr, x + 1.15 * radius, y - 0.7 * up);
    cairo_line_to (cr, x - 1.15 * radius, y - 0.7 * up);
    cairo_close_path (cr);
  } else {
    cairo_arc (cr, x, y, radius, 0, 2 * G_PI);
  }
  for (int i = 0; isnan (value) && i < 4; i++) {
    double dx = (i % 2 == 0 ? 0.7 : -0.7) * radius, dy = (i < 2 ? 0.7 : -0.7) * radius;

    cairo_move_to (cr, x + dx, y + dy);
    cairo_line_to (cr, x + 1.5 * dx, y + 1.5 * dy);
  }

  /* The dark edge shows on any colour. */
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  ts_pen_use_colour (pen, 0x000000, 0.65);
  cairo_set_line_width (cr, 3.4);
  cairo_stroke_preserve (cr);
  ts_pen_use_colour (pen, rgb, 1);
  cairo_set_line_width (cr, 1.8);
  cairo_stroke (cr);
}
