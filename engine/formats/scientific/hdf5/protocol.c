#include "formats/scientific/hdf5/protocol.h"

#include <errno.h>
#include <sys/socket.h>

#define MAX_MESSAGE_SIZE (512 << 20)

static bool
transfer (int socket, void *bytes, size_t size, bool is_sending)
{
  for (size_t done = 0; done < size;) {
    ssize_t count = is_sending ? send (socket, (char *) bytes + done, size - done, MSG_NOSIGNAL)
                               : recv (socket, (char *) bytes + done, size - done, MSG_WAITALL);

    if (count == 0 || (count < 0 && errno != EINTR))
      return false;
    done += MAX (count, 0);
  }
  return true;
}

bool
ts_hdf5_send (int socket, GVariant *message, const void *payload, size_t size)
{
  g_autoptr (GVariant) held = g_variant_ref_sink (message);
  uint64_t sizes[] = { g_variant_get_size (held), size };
  g_autofree char *head = g_malloc (sizeof sizes + sizes[0]);

  memcpy (head, sizes, sizeof sizes);
  g_variant_store (held, head + sizeof sizes);
  return transfer (socket, head, sizeof sizes + sizes[0], true)
         && transfer (socket, (void *) payload, size, true);
}

GVariant *
ts_hdf5_receive (int socket, size_t *payload_size)
{
  uint64_t sizes[2];

  if (!transfer (socket, sizes, sizeof sizes, false) || sizes[0] > MAX_MESSAGE_SIZE)
    return NULL;

  void *data = g_malloc (sizes[0]);
  g_autoptr (GBytes) bytes = g_bytes_new_take (data, sizes[0]);
  *payload_size = sizes[1];
  return transfer (socket, data, sizes[0], false)
             ? g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE_VARDICT, bytes, FALSE))
             : NULL;
}

bool
ts_hdf5_receive_payload (int socket, void *payload, size_t size)
{
  return transfer (socket, payload, size, false);
}

int64_t
ts_hdf5_get_int (GVariant *message, const char *key, int64_t fallback)
{
  g_variant_lookup (message, key, "x", &fallback);
  return fallback;
}

int
ts_hdf5_get_sizes (GVariant *message, const char *key, int64_t sizes[TS_MAX_RANK])
{
  g_autoptr (GVariant) list = g_variant_lookup_value (message, key, G_VARIANT_TYPE ("ax"));
  gsize count = 0;
  const int64_t *items =
      list != NULL ? g_variant_get_fixed_array (list, &count, sizeof *items) : NULL;

  for (gsize i = 0; i < MIN (count, TS_MAX_RANK); i++)
    sizes[i] = items[i];
  return MIN (count, TS_MAX_RANK);
}

void
ts_hdf5_put (GVariantBuilder *message, const char *key, GVariant *value)
{
  g_variant_builder_add_value (message, g_variant_new_dict_entry (g_variant_new_string (key),
                                                                  g_variant_new_variant (value)));
}

void
ts_hdf5_put_int (GVariantBuilder *message, const char *key, int64_t value)
{
  ts_hdf5_put (message, key, g_variant_new_int64 (value));
}

void
ts_hdf5_put_sizes (GVariantBuilder *message, const char *key, const void *sizes, int count)
{
  ts_hdf5_put (message, key,
               g_variant_new_fixed_array (G_VARIANT_TYPE_INT64, sizes, count, sizeof (int64_t)));
}

/* Its settings are a version in two parts, the item's size, the block's, and a compression. */
static bool
find_bitshuffle (const unsigned *settings, size_t n_settings, TsFilter *filter)
{
  unsigned compression = n_settings > 4 ? settings[4] : 0;

  *filter = (TsFilter){ compression == 0 ? TS_FILTER_BITSHUFFLE : TS_FILTER_BITSHUFFLE_BLOCKS,
                        compression == 2 ? TS_CODEC_LZ4 : TS_CODEC_ZSTD,
                        n_settings > 2 ? settings[2] : 1, n_settings > 3 ? settings[3] : 0 };
  return compression == 0 || compression == 2 || compression == 3;
}

bool
ts_hdf5_find_filter (unsigned code, const unsigned *settings, size_t n_settings, TsFilter *filter)
{
  static const struct {
    unsigned code;
    TsFilter filter;
  } known[] = {
    { 1, { TS_FILTER_COMPRESS, TS_CODEC_ZLIB } },
    { 2, { TS_FILTER_SHUFFLE } },
    { 3, { TS_FILTER_FLETCHER32 } },
    { 307, { TS_FILTER_COMPRESS, TS_CODEC_BZIP2 } },
    { 32000, { TS_FILTER_COMPRESS, TS_CODEC_LZF } },
    { 32001, { TS_FILTER_COMPRESS, TS_CODEC_BLOSC } },
    { 32004, { TS_FILTER_LZ4_BLOCKS } },
    { 32015, { TS_FILTER_COMPRESS, TS_CODEC_ZSTD } },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (known); i++)
    if (known[i].code == code) {
      *filter = known[i].filter;
      filter->item_size = n_settings > 0 ? settings[0] : 1;
      return true;
    }
  return code == 32008 && find_bitshuffle (settings, n_settings, filter);
}

bool
ts_hdf5_find_next_chunk (int rank, const int64_t *start, const int64_t *end, const int64_t *chunk,
                         int64_t *at)
{
  for (int axis = rank - 1; axis >= 0; axis--) {
    at[axis] += chunk[axis];
    if (at[axis] < end[axis])
      return true;
    at[axis] = start[axis];
  }
  return false;
}
