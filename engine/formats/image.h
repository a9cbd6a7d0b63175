/* What the image formats share. An image is [channels, height, width]. */
#pragma once

#include "formats/file-private.h"

/* Fails past the limit on pixels. */
bool ts_image_check_size (int64_t width, int64_t height, GError **error);

/* A view of [height, width, channels] pixels with the channels first. */
TsArray *ts_image_from_pixels (TsArray *pixels);

/* An array as contiguous [height, width, channels] pixels: uint16 if it is that and `deep` allows
 * it, else uint8. Floats that all lie in 0..1 are scaled; anything else must lie in 0..255. */
TsArray *ts_image_to_pixels (TsArray *array, bool deep, GError **error);
