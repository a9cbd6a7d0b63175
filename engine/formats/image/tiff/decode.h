/* Decoding the segments of a page with libtiff, which is loaded on first need. */
#pragma once

#include "formats/image/tiff/page.h"

/* Fills `items`, a row-major box of the page's elements in this machine's byte order. What lies
 * outside the page is left alone. Several threads may call at once. The error gives just the cause.
 */
bool ts_tiff_page_decode (const TsTiffPage *page, const int64_t start[TS_TIFF_RANK],
                          const int64_t shape[TS_TIFF_RANK], void *items, GError **error);
