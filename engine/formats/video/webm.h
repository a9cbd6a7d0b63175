/* The WebM container round one track of VP9 frames. */
#pragma once

#include "formats/movie.h"

typedef struct TsWebm TsWebm;

TsWebm *ts_webm_new (const TsMovie *movie);
void ts_webm_free (TsWebm *webm);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsWebm, ts_webm_free)

bool ts_webm_add_frame (TsWebm *webm, int64_t frame, bool is_key, const void *bytes, size_t size,
                        GError **error);
bool ts_webm_save (TsWebm *webm, const char *path, GError **error);
