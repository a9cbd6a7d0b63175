/* What the image formats share. An image is [channels, height, width]. */
#pragma once

#include "formats/file-private.h"

/* Fails past the limit on pixels. */
bool ts_image_check_size (int64_t width, int64_t height, GError **error);

/* Sets the error for an animation, and returns false. */
bool ts_image_refuse_frames (GError **error);

/* A view of [height, width, channels] pixels with the channels first, turned upright from an Exif
 * orientation. */
TsArray *ts_image_from_pixels (TsArray *pixels, int orientation);

/* Makes a stored [channels, height, width] that of the upright picture. */
void ts_image_turn_shape (int64_t shape[3], int orientation);

/* What gdk-pixbuf is given to decode. */
typedef struct {
  const char *type; /* its name for the format */
  GBytes *contents;
  int orientation;
} TsPixbufInput;

/* Fills in the orientation, or refuses the file as one that would lose values. */
bool ts_pixbuf_inspect (TsFile *file, TsPixbufInput *input, GError **error);

/* Writes 8-bit pixels from ts_image_to_pixels() as RGB or RGBA, in the output's format. */
bool ts_pixbuf_write (TsOutput *output, TsArray *pixels, GError **error);

/* An array as contiguous [height, width, channels] pixels: uint16 if it is that and `deep` allows
 * it, else uint8. Floats that all lie in 0..1 are scaled; anything else must lie in 0..255. With
 * `exact`, nothing is scaled or rounded. */
TsArray *ts_image_to_pixels (TsArray *array, bool deep, bool exact, GError **error);
