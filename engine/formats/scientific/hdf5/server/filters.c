/* Our filters, for the datasets that libhdf5 has to read itself, such as virtual ones. */
#include "formats/scientific/hdf5/server/requests.h"

#define MAX_ROOM (1 << 30)

/* A filter is not told how large the chunk is. */
static size_t
undo (unsigned code, size_t n_settings, const unsigned *settings, size_t size, size_t *capacity,
      void **bytes)
{
  TsPipeline pipeline = { 1 };
  GError *error = NULL;

  if (!ts_hdf5_find_filter (code, settings, n_settings, pipeline.filters))
    return 0;

  g_autoptr (GBytes) made = ts_pipeline_undo_up_to (&pipeline, *bytes, size, MAX_ROOM, &error);
  void *resized = made != NULL && g_bytes_get_size (made) > 0
                      ? H5resize_memory (*bytes, g_bytes_get_size (made))
                      : NULL;
  if (resized == NULL) {
    blame (error);
    return 0;
  }
  *bytes = memcpy (resized, g_bytes_get_data (made, NULL), g_bytes_get_size (made));
  return *capacity = g_bytes_get_size (made);
}

#define CODES(F) F (307) F (32000) F (32001) F (32004) F (32008) F (32015)

#define DEFINE_FILTER(code)                                                                        \
  static size_t undo_##code (unsigned flags, size_t n_settings, const unsigned *settings,          \
                             size_t size, size_t *capacity, void **bytes)                          \
  {                                                                                                \
    return undo (code, n_settings, settings, size, capacity, bytes);                               \
  }
CODES (DEFINE_FILTER)

#define FILTER_CLASS(code) { H5Z_CLASS_T_VERS, code, false, true, #code, NULL, NULL, undo_##code },

void
register_filters (void)
{
  static const H5Z_class2_t classes[] = { CODES (FILTER_CLASS) };

  H5PLset_loading_state (0);
  for (size_t i = 0; i < G_N_ELEMENTS (classes); i++)
    H5Zregister (&classes[i]);
}
