/* Encoding a movie's frames with libvpx. */
#include "array/error.h"
#include "core/library.h"
#include "formats/video/webm.h"

#include <math.h>
#include <vpx/vp8cx.h>
#include <vpx/vpx_encoder.h>

#define QUANTISER 10 /* of 63: text and single cells stay sharp */
#define SPEED 5
#define KEY_FRAME_SPACING 30

#define FUNCTIONS(F)                                                                               \
  F (vpx_codec_vp9_cx)                                                                             \
  F (vpx_codec_enc_config_default)                                                                 \
  F (vpx_codec_enc_init_ver)                                                                       \
  F (vpx_codec_control_)                                                                           \
  F (vpx_codec_encode)                                                                             \
  F (vpx_codec_get_cx_data)                                                                        \
  F (vpx_codec_err_to_string)                                                                      \
  F (vpx_codec_destroy) F (vpx_img_alloc) F (vpx_img_free)
TS_DEFINE_LIBRARY (vpx, TS_SONAME_VPX, FUNCTIONS)

static bool
check (vpx_codec_err_t status, GError **error)
{
  return status == VPX_CODEC_OK
         || ts_format_error (error, "cannot encode the movie: %s",
                             vpx.vpx_codec_err_to_string (status));
}

static bool
start_encoder (vpx_codec_ctx_t *codec, const TsMovie *movie, GError **error)
{
  vpx_codec_enc_cfg_t settings;

  if (!check (vpx.vpx_codec_enc_config_default (vpx.vpx_codec_vp9_cx (), &settings, 0), error))
    return false;
  settings.g_w = movie->width;
  settings.g_h = movie->height;
  settings.g_timebase = (struct vpx_rational){ 1000, (int) lround (1000 * movie->rate) };
  settings.g_threads = MIN (g_get_num_processors (), 8);
  settings.g_lag_in_frames = 0;
  settings.rc_end_usage = VPX_Q;
  settings.rc_max_quantizer = QUANTISER;
  settings.kf_max_dist = KEY_FRAME_SPACING;
  if (!check (vpx.vpx_codec_enc_init_ver (codec, vpx.vpx_codec_vp9_cx (), &settings, 0,
                                          VPX_ENCODER_ABI_VERSION),
              error))
    return false;
  vpx.vpx_codec_control_ (codec, VP8E_SET_CQ_LEVEL, QUANTISER);
  vpx.vpx_codec_control_ (codec, VP8E_SET_CPUUSED, SPEED);
  vpx.vpx_codec_control_ (codec, VP9E_SET_ROW_MT, 1);
  vpx.vpx_codec_control_ (codec, VP9E_SET_COLOR_SPACE, VPX_CS_BT_709);
  return true;
}

/* To BT.709's brightness, and its two colour differences for each square of four pixels. */
static void
convert (const uint32_t *pixels, int width, int height, vpx_image_t *image)
{
  for (int y = 0; y < height; y += 2)
    for (int x = 0; x < width; x += 2) {
      double blueness = 0, redness = 0;

      for (int i = 0; i < 4; i++) {
        int64_t u = MIN (x + i % 2, width - 1), v = MIN (y + i / 2, height - 1);
        uint32_t pixel = pixels[v * width + u];
        double red = pixel >> 16 & 0xFF, blue = pixel & 0xFF;
        double luma = 0.2126 * red + 0.7152 * (pixel >> 8 & 0xFF) + 0.0722 * blue;

        image->planes[0][v * image->stride[0] + u] = (uint8_t) (16.5 + luma * 219 / 255);
        blueness += (blue - luma) / 1.8556 / 4;
        redness += (red - luma) / 1.5748 / 4;
      }
      image->planes[1][y / 2 * image->stride[1] + x / 2] = (uint8_t) (128.5 + blueness * 224 / 255);
      image->planes[2][y / 2 * image->stride[2] + x / 2] = (uint8_t) (128.5 + redness * 224 / 255);
    }
}

/* No image ends the stream. */
static bool
encode (vpx_codec_ctx_t *codec, const vpx_image_t *image, int64_t frame, TsWebm *webm,
        GError **error)
{
  bool done = check (vpx.vpx_codec_encode (codec, image, frame, 1, 0, VPX_DL_REALTIME), error);
  const vpx_codec_cx_pkt_t *packet;

  for (vpx_codec_iter_t at = NULL; done && (packet = vpx.vpx_codec_get_cx_data (codec, &at));)
    done = packet->kind != VPX_CODEC_CX_FRAME_PKT
           || ts_webm_add_frame (webm, packet->data.frame.pts,
                                 packet->data.frame.flags & VPX_FRAME_IS_KEY,
                                 packet->data.frame.buf, packet->data.frame.sz, error);
  return done;
}

bool
ts_movie_save (const TsMovie *movie, const char *path, const TsMonitor *monitor, GError **error)
{
  vpx_codec_ctx_t codec;

  if (!load_vpx (error) || !start_encoder (&codec, movie, error))
    return false;

  g_autoptr (TsWebm) webm = ts_webm_new (movie);
  g_autofree uint32_t *pixels = g_try_new (uint32_t, (size_t) movie->width * movie->height);
  vpx_image_t *image = vpx.vpx_img_alloc (NULL, VPX_IMG_FMT_I420, movie->width, movie->height, 16);
  bool done = check (pixels != NULL && image != NULL ? VPX_CODEC_OK : VPX_CODEC_MEM_ERROR, error);

  for (int64_t frame = 0; done && pixels != NULL && image != NULL && frame < movie->n_frames;
       frame++) {
    done = ts_monitor_update (monitor, (double) frame / (double) movie->n_frames, error)
           && movie->draw (frame, pixels, movie->data, error);
    if (done)
      convert (pixels, movie->width, movie->height, image);
    done = done && encode (&codec, image, frame, webm, error);
  }
  done = done && encode (&codec, NULL, movie->n_frames, webm, error);
  vpx.vpx_img_free (image);
  vpx.vpx_codec_destroy (&codec);
  return done && ts_webm_save (webm, path, error);
}
