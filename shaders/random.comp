#version 460
/* Philox4x32-10, with the same counters as on the CPU, so uniform numbers match it bit for bit. */
#include "common.glsl"
#include "maths.glsl"

layout (constant_id = 1) const bool NORMAL = false;

layout (push_constant) uniform Parameters {
  Address results;
  uvec2 seed, counter;
  uint count;
};

vec2
to_normal (vec2 u)
{
  return sqrt (max (-2.0 * true_log (1.0 - u.x, 0.693147181, 1.0), 0.0)) * sine_cosine (2.0 * PI * u.y).yx;
}

void
main ()
{
  uint thread = get_thread ();
  uvec4 words = uvec4 (thread, 0u, counter);
  uvec2 key = seed;

  [[unroll]] for (int i = 0; i < 10; i++) {
    uvec2 high, low;

    umulExtended (words.xz, uvec2 (0xD2511F53u, 0xCD9E8D57u), high, low);
    words = uvec4 (high.y ^ words.y ^ key.x, low.y, high.x ^ words.w ^ key.y, low.x);
    key += uvec2 (0x9E3779B9u, 0xBB67AE85u);
  }
#ifdef FOR_INT64
  const uint EACH = 2u;
  i64vec2 values = i64vec2 (packUint2x32 (words.xy) >> 1, packUint2x32 (words.zw) >> 1);
#else
  const uint EACH = 4u;
  vec4 values = vec4 (words >> 8) * (1.0 / 16777216.0);

  if (NORMAL)
    values = vec4 (to_normal (values.xy), to_normal (values.zw));
#endif
  [[unroll]] for (uint i = 0u; i < EACH; i++)
    if (thread * EACH + i < count)
      AT (results, thread * EACH + i) = values[i];
}
