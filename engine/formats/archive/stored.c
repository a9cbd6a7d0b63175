#include "formats/archive/stored.h"

#include "formats/archive/inflate.h"
#include "formats/archive/packed.h"

typedef struct {
  TsPacked packed;
  TsLayout layout;
} Stored;

bool
ts_read_header (GBytes *contents, bool gzipped, void *header, size_t size, size_t needed,
                GError **error)
{
  TsPacked packed = { contents, gzipped ? TS_PACKING_GZIP : TS_PACKING_NONE };
  g_autoptr (GBytes) head = ts_packed_read_head (&packed, (int64_t) size, error);

  if (head == NULL)
    return false;

  size_t found = MIN (g_bytes_get_size (head), size);
  memset (header, 0, size);
  if (found > 0)
    memcpy (header, g_bytes_get_data (head, NULL), found);
  return found >= needed
         || ts_format_error (error, "it is truncated: the header ends after %zu bytes", found);
}

static TsArray *
read_whole (gpointer data, const TsMonitor *monitor, GError **error)
{
  const Stored *stored = data;
  g_autoptr (GBytes) bytes = ts_packed_read (&stored->packed, monitor, error);

  return bytes != NULL ? ts_array_new_from_layout (bytes, &stored->layout, error) : NULL;
}

static TsArray *
open_blocks (gpointer data, GError **error)
{
  const Stored *stored = data;
  g_autoptr (TsArraySource) source = ts_packed_open (&stored->packed);

  return ts_array_new_from_source (source, &stored->layout, error);
}

static void
free_stored (gpointer data)
{
  g_bytes_unref (((Stored *) data)->packed.bytes);
  g_free (data);
}

bool
ts_file_add_stored (TsFile *file, const char *name, GBytes *contents, bool gzipped,
                    const TsLayout *layout, GError **error)
{
  Stored stored = { { contents, gzipped ? TS_PACKING_GZIP : TS_PACKING_NONE }, *layout };
  TsMember member = { name, .dtype = layout->dtype, .shape = { layout->shape, layout->rank } };
  int64_t size = (int64_t) g_bytes_get_size (contents);

  if (!ts_layout_get_end (layout, &stored.packed.size, error)
      || (!gzipped && !ts_layout_check (layout, size, error)))
    return false;
  if (stored.packed.size / TS_MAX_DEFLATE_RATIO > size)
    return ts_format_error (error,
                            "it is truncated: it cannot unpack to the %" G_GINT64_FORMAT
                            " bytes that its header asks for",
                            stored.packed.size);

  g_bytes_ref (contents);
  (ts_file_is_single (file) ? ts_file_add_extra : ts_file_add_member) (
      file, &member, read_whole, g_memdup2 (&stored, sizeof stored), free_stored);
  if (ts_packed_wants_blocks (&stored.packed))
    ts_file_offer_blocks (file, open_blocks);
  return true;
}
