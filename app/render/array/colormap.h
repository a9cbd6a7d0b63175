/* Colormaps, and the colours of values that no colormap has a place for. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define TS_COLORMAP_SIZE 256

/* As 0xRRGGBB. No colormap comes near them, but for viridis to the green. */
#define TS_NAN_COLOUR 0xFF00FFU
#define TS_POSINF_COLOUR 0x00FF00U
#define TS_NEGINF_COLOUR 0x00FFFFU

typedef enum {
  TS_COLORMAP_AUTO,
  TS_COLORMAP_VIRIDIS,
  TS_COLORMAP_MAGMA,
  TS_COLORMAP_INFERNO,
  TS_COLORMAP_PLASMA,
  TS_COLORMAP_CIVIDIS,
  TS_COLORMAP_GRAY,
  TS_COLORMAP_COOLWARM,
  TS_COLORMAP_RDBU,
  TS_COLORMAP_BERLIN,
  TS_COLORMAP_TWILIGHT,
  TS_N_COLORMAPS,
} TsColormap;

/* Matplotlib's names, in the order above. Ends with NULL. */
extern const char *const ts_colormap_names[];

/* Takes a name in any case, and with "_r" after it for the reverse. */
bool ts_colormap_parse (const char *name, TsColormap *colormap, bool *reversed);

bool ts_colormap_is_diverging (TsColormap colormap);

/* Of a value that is not finite. In viridis, +Inf is red. */
uint32_t ts_colormap_get_special (TsColormap colormap, double value);

/* Of absent values: a dull one that the colormap lacks. */
uint32_t ts_colormap_get_absent (TsColormap colormap);

/* Opaque Cairo pixels, from low to high. */
void ts_colormap_fill (TsColormap colormap, bool reversed, uint32_t pixels[TS_COLORMAP_SIZE]);
