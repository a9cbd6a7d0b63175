/* A file is a tree of elements: an identifier, a size and the contents. Here every size and number
 * takes eight bytes, so the index of key frames can be measured before it is filled in, and can
 * stand before the frames. Times are in milliseconds. */
#include "formats/video/webm.h"

#include "array/spool.h"
#include "formats/replace.h"

#include <math.h>

enum {
  EBML = 0x1A45DFA3,
  DOC_TYPE = 0x4282,
  DOC_TYPE_VERSION = 0x4287,
  DOC_TYPE_READ_VERSION = 0x4285,
  SEGMENT = 0x18538067,
  INFO = 0x1549A966,
  TIMESTAMP_SCALE = 0x2AD7B1,
  DURATION = 0x4489,
  MUXING_APP = 0x4D80,
  WRITING_APP = 0x5741,
  TRACKS = 0x1654AE6B,
  TRACK_ENTRY = 0xAE,
  TRACK_NUMBER = 0xD7,
  TRACK_UID = 0x73C5,
  TRACK_TYPE = 0x83,
  DEFAULT_DURATION = 0x23E383,
  CODEC_ID = 0x86,
  VIDEO = 0xE0,
  PIXEL_WIDTH = 0xB0,
  PIXEL_HEIGHT = 0xBA,
  CUES = 0x1C53BB6B,
  CUE_POINT = 0xBB,
  CUE_TIME = 0xB3,
  CUE_TRACK_POSITIONS = 0xB7,
  CUE_TRACK = 0xF7,
  CUE_CLUSTER_POSITION = 0xF1,
  CLUSTER = 0x1F43B675,
  TIMESTAMP = 0xE7,
  SIMPLE_BLOCK = 0xA3,
};

typedef struct {
  uint64_t time, position;
} Cue;

struct TsWebm {
  TsMovie movie;
  TsSpool *clusters; /* one for each frame */
  uint64_t size;
  GArray *cues;
};

static void
put_head (GByteArray *out, uint32_t id, uint64_t size)
{
  uint32_t name = GUINT32_TO_BE (id);
  uint64_t length = GUINT64_TO_BE (size | UINT64_C (1) << 56);
  guint skipped = (guint) __builtin_clz (id) / 8;

  g_byte_array_append (out, (const guint8 *) &name + skipped, sizeof name - skipped);
  g_byte_array_append (out, (const guint8 *) &length, sizeof length);
}

static void
put_bytes (GByteArray *out, uint32_t id, const void *bytes, size_t size)
{
  put_head (out, id, size);
  g_byte_array_append (out, bytes, (guint) size);
}

static void
put_number (GByteArray *out, uint32_t id, uint64_t value)
{
  put_bytes (out, id, &(uint64_t){ GUINT64_TO_BE (value) }, sizeof value);
}

static void
put_text (GByteArray *out, uint32_t id, const char *text)
{
  put_bytes (out, id, text, strlen (text));
}

/* Starts an element that holds others. What it returns is for end_element(). */
static guint
begin_element (GByteArray *out, uint32_t id)
{
  put_head (out, id, 0);
  return out->len;
}

/* `more` bytes of its contents are still to come. */
static void
end_element (GByteArray *out, guint start, uint64_t more)
{
  uint64_t length = GUINT64_TO_BE ((out->len - start + more) | UINT64_C (1) << 56);

  memcpy (out->data + start - sizeof length, &length, sizeof length);
}

TsWebm *
ts_webm_new (const TsMovie *movie)
{
  TsWebm webm = { *movie, ts_spool_new (), 0, g_array_new (FALSE, FALSE, sizeof (Cue)) };

  return g_memdup2 (&webm, sizeof webm);
}

void
ts_webm_free (TsWebm *webm)
{
  ts_spool_free (webm->clusters);
  g_array_unref (webm->cues);
  g_free (webm);
}

bool
ts_webm_add_frame (TsWebm *webm, int64_t frame, bool is_key, const void *bytes, size_t size,
                   GError **error)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();
  Cue cue = { llround ((double) frame * 1000 / webm->movie.rate), webm->size };
  const guint8 block[] = { 0x81, 0, 0, is_key ? 0x80 : 0 }; /* the track, a delay and flags */
  guint cluster = begin_element (out, CLUSTER);

  put_number (out, TIMESTAMP, cue.time);
  put_head (out, SIMPLE_BLOCK, sizeof block + size);
  g_byte_array_append (out, block, sizeof block);
  end_element (out, cluster, size);
  if (is_key)
    g_array_append_val (webm->cues, cue);
  webm->size += out->len + size;
  return ts_spool_append (webm->clusters, out->data, out->len, error)
         && ts_spool_append (webm->clusters, bytes, size, error);
}

static void
put_description (GByteArray *out, const TsMovie *movie)
{
  union {
    double value;
    uint64_t bits;
  } duration = { (double) movie->n_frames * 1000 / movie->rate };
  guint info = begin_element (out, INFO);

  put_number (out, TIMESTAMP_SCALE, 1000000);
  put_number (out, DURATION, duration.bits);
  put_text (out, MUXING_APP, "Tensorscope");
  put_text (out, WRITING_APP, "Tensorscope");
  end_element (out, info, 0);

  guint tracks = begin_element (out, TRACKS), track = begin_element (out, TRACK_ENTRY);
  put_number (out, TRACK_NUMBER, 1);
  put_number (out, TRACK_UID, 1);
  put_number (out, TRACK_TYPE, 1);
  put_number (out, DEFAULT_DURATION, llround (1e9 / movie->rate));
  put_text (out, CODEC_ID, "V_VP9");

  guint video = begin_element (out, VIDEO);
  put_number (out, PIXEL_WIDTH, movie->width);
  put_number (out, PIXEL_HEIGHT, movie->height);
  end_element (out, video, 0);
  end_element (out, track, 0);
  end_element (out, tracks, 0);
}

static void
put_cues (GByteArray *out, const GArray *cues, uint64_t first_position)
{
  guint list = begin_element (out, CUES);

  for (guint i = 0; i < cues->len; i++) {
    guint point = begin_element (out, CUE_POINT);

    put_number (out, CUE_TIME, g_array_index (cues, Cue, i).time);

    guint positions = begin_element (out, CUE_TRACK_POSITIONS);
    put_number (out, CUE_TRACK, 1);
    put_number (out, CUE_CLUSTER_POSITION, first_position + g_array_index (cues, Cue, i).position);
    end_element (out, positions, 0);
    end_element (out, point, 0);
  }
  end_element (out, list, 0);
}

static bool
produce (TsSinkFunc sink, gpointer sink_data, gpointer data, GError **error)
{
  TsWebm *webm = data;
  g_autoptr (GBytes) clusters = ts_spool_finish (webm->clusters, error);
  g_autoptr (GByteArray) out = g_byte_array_new ();
  guint header = begin_element (out, EBML);

  put_text (out, DOC_TYPE, "webm");
  put_number (out, DOC_TYPE_VERSION, 2);
  put_number (out, DOC_TYPE_READ_VERSION, 2);
  end_element (out, header, 0);

  guint segment = begin_element (out, SEGMENT);
  put_description (out, &webm->movie);

  guint before_cues = out->len;
  put_cues (out, webm->cues, 0);

  uint64_t first_position = out->len - segment;
  put_cues (g_byte_array_set_size (out, before_cues), webm->cues, first_position);
  end_element (out, segment, webm->size);
  return clusters != NULL && sink (out->data, out->len, sink_data, error)
         && sink (g_bytes_get_data (clusters, NULL), webm->size, sink_data, error);
}

bool
ts_webm_save (TsWebm *webm, const char *path, GError **error)
{
  return ts_replace_file (path, produce, webm, error);
}
