#include "render/array/pen.h"

#include <math.h>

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
  ts_pen_use_colour (pen, pen->dark ? 0xFFFFFF : 0x000000, alpha);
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

double
ts_pen_write (TsPen *pen, const char *text, double x, double y, double align_x, double align_y,
              double max_width)
{
  PangoRectangle box;

  if (ts_pen_measure (pen, text) > max_width && max_width > 0)
    pango_layout_set_width (pen->layout, (int) (max_width * PANGO_SCALE));
  pango_layout_get_pixel_extents (pen->layout, NULL, &box);
  cairo_move_to (pen->cr, round (x - box.x - align_x * box.width),
                 round (y - align_y * box.height));
  pango_cairo_show_layout (pen->cr, pen->layout);
  cairo_new_path (pen->cr);
  return box.width;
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
