/* Our filters, for the datasets that libhdf5 has to read itself, such as virtual ones. */
#include "formats/scientific/hdf5/server/requests.h"

#define FIRST_ROOM (4 << 20)
#define MAX_ROOM (1 << 30)

/* A filter is not told how large the chunk is, so this tries more and more room. */
static size_t
undo (unsigned code, size_t n_settings, const unsigned *settings, size_t size, size_t *capacity,
      void **bytes)
{
  TsPipeline pipeline = { 1 };
  GError *error = NULL;

  if (!ts_hdf5_find_filter (code, settings, n_settings, pipeline.filters))
    return 0;
  for (size_t room = FIRST_ROOM; room <= MAX_ROOM; room *= 4) {
    void *made = H5allocate_memory (room, false);
    size_t made_size = room;

    g_clear_error (&error);
    if (made != NULL && ts_pipeline_undo (&pipeline, 0, *bytes, size, made, &made_size, &error)) {
      H5free_memory (*bytes);
      *bytes = H5resize_memory (made, made_size);
      return *capacity = made_size;
    }
    H5free_memory (made);
  }
  blame (error);
  return 0;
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
