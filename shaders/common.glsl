/* What every shader starts with. Tensors are passed by address. T is the compute type: the build
 * compiles a shader once for float32 and, with FOR_INT64, once more for int64. */
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_spirv_intrinsics : require

/* SignedZeroInfNanPreserve for 32 bits: without it a driver may assume that NaN never occurs. */
spirv_execution_mode (extensions = ["SPV_KHR_float_controls"], capabilities = [4466], 4461, 32);

layout (local_size_x_id = 0) in;

#define Address uint64_t

layout (buffer_reference, buffer_reference_align = 4) buffer Word { uint value; };
layout (buffer_reference, buffer_reference_align = 4) buffer Float { float value; };
layout (buffer_reference, buffer_reference_align = 8) buffer Long { int64_t value; };
layout (buffer_reference, buffer_reference_align = 16) buffer Float4 { vec4 value; };

#define STEP(base, i, size) ((base) + Address (int64_t (i) * (size)))
#define WORD(base, i) Word (STEP (base, i, 4)).value
#define FLOAT(base, i) Float (STEP (base, i, 4)).value
#define FLOAT4(base, i) Float4 (STEP (base, i, 4)).value
#define LONG(base, i) Long (STEP (base, i, 8)).value

#ifdef FOR_INT64
#define T int64_t
#define T4 i64vec4
#define AT LONG
#else
#define T float
#define T4 vec4
#define AT FLOAT
#endif

#define INF uintBitsToFloat (0x7f800000u)
#define NAN uintBitsToFloat (0x7fc00000u)

/* From the bits, since a driver may fold isnan() away. */
bool is_nan (float x) { return (floatBitsToUint (x) & 0x7fffffffu) > 0x7f800000u; }
bool is_nan (int64_t x) { return false; }
bool is_finite (float x) { return (floatBitsToUint (x) & 0x7fffffffu) < 0x7f800000u; }
bool is_finite (int64_t x) { return true; }

/* The grid is folded into two axes, since one holds only 65,535 groups. A dispatch may cover any
 * part of it: see engine/vulkan/queue.c. */
uint get_group () { return gl_WorkGroupID.y * 32768u + gl_WorkGroupID.x; }
uint get_thread () { return get_group () * gl_WorkGroupSize.x + gl_LocalInvocationID.x; }

/* Tells the host of a bad index: see Fault in engine/vulkan. The first one stays. */
void
report_index (Address fault, uint operation, int64_t index, int length)
{
  if (WORD (fault, 0) != 0u)
    return;
  LONG (fault, 1) = index;
  WORD (fault, 1) = uint (length);
  WORD (fault, 0) = operation;
}
