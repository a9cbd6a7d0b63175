/* Asking about tensors and devices. */
#include "ops/define.h"
#include "primitives/nominal.h"

#include <string.h>

#define FAMILY "Inspection"

char *
ts_shape_string (const TsTensor *x)
{
  GString *text = g_string_new (NULL);

  for (int i = 0; i < x->rank; i++)
    g_string_append_printf (text, "%s%" PRId64, i ? "x" : "", x->shape[i]);
  return g_string_free (text, FALSE);
}

char *
ts_info (TsTensor *x)
{
  return g_strdup_printf (
      "shape: %s\nrank: %d\nelements: %" PRId64 "\nstrides: %s\noffset: %" PRId64
      "\ncontiguous: %s\nview: %s\ndtype: %s\ndevice: %s\nrequires_grad: %s",
      TS_SHOW (x), x->rank, ts_tensor_get_numel (x), ts_show ((TsInts){ x->strides, x->rank }),
      x->offset, ts_tensor_is_contiguous (x) ? "True" : "False", x->base ? "True" : "False",
      ts_dtype_get_name (x->dtype), x->storage->device->info.name,
      ts_tensor_get_requires_grad (x) ? "True" : "False");
}

TsTensor *
ts_assert_rank (TsScope *s, TsTensor *x, int64_t rank)
{
  TS_ENTER (s);
  return x->rank == rank ? x
                         : ts_fail (s, "the rank is %d, not %" PRId64 "; the shape is %s", x->rank,
                                    rank, TS_SHOW (x));
}

TsTensor *
ts_assert_dtype (TsScope *s, TsTensor *x, TsDType dtype)
{
  TS_ENTER (s);
  return x->dtype == dtype ? x
                           : ts_fail (s, "the dtype is %s, not %s", ts_dtype_get_name (x->dtype),
                                      ts_dtype_get_name (dtype));
}

int64_t
ts_hash (TsScope *s, TsTensor *x)
{
  TS_ENTER (s);

  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree char *header = g_strconcat (ts_dtype_get_name (x->dtype), TS_SHOW (x), NULL);
  guint8 digest[32];
  gsize length = sizeof digest;
  int64_t hash;

  x = ts_prim_move (s, x, ts_device_get_cpu ());
  if (x && ts_dtype_is_float (x->dtype))
    x = TS_COMPUTE (s, "x -> select(x == 0, 0, x)", x); /* -0 equals 0 */
  if (!(x = ts_prim_contiguous (s, x)))
    return 0;
  g_checksum_update (sum, (const guchar *) header, -1);
  g_checksum_update (sum, ts_tensor_get_data (x),
                     (gssize) (ts_tensor_get_numel (x) * ts_dtype_get_size (x->dtype)));
  g_checksum_get_digest (sum, digest, &length);
  memcpy (&hash, digest, sizeof hash);
  return hash;
}

static TsValue *
pick (TsScope *s, const int64_t *numbers, const TsTensor *x, const TsArg *dim)
{
  if (!dim->given)
    return ts_value_new_ints ((TsInts){ numbers, x->rank });
  if (x->rank == 0)
    return ts_fail (s, "a tensor of shape () has no axis %" PRId64, dim->i);

  int axis = ts_resolve_axis (s, dim->i, x->rank);
  return axis < 0 ? NULL : ts_value_new_int (numbers[axis]);
}

static char *
show (TsScope *s, TsTensor *x)
{
  GError *error = NULL;
  char *text = ts_tensor_to_string (x, &error);

  return text ? text : ts_scope_take_error (s, error);
}

static TsValue *
say (TsScope *s, char *text)
{
  ts_scope_say (s, TS_MESSAGE_PRINT, text);
  g_free (text);
  return ts_value_new_none ();
}

TS_OP (size, "input:T, dim:i=None", "The shape, or the size of one axis.", "ones(2, 3).size(1)",
       "A axes; E getShape; N shape", pick (s, a[0].t->shape, a[0].t, a + 1));
TS_OP (stride, "input:T, dim:i=None",
       "How many elements apart neighbours lie, on each axis or one.", "ones(2, 3).stride()",
       "A dims", pick (s, a[0].t->strides, a[0].t, a + 1));
TS_OP (storage_offset, "input:T", "Where the first element lies in the storage.",
       "ones(2, 3)[1].storage_offset()", "A dims", a[0].t->offset);
TS_OP (dim, "input:T", "The number of axes; also x.ndim.", "ones(2, 3).dim()",
       "A rank; C runtimeRank", a[0].t->rank);
TS_OP (numel, "input:T", "The number of elements.", "ones(2, 3).numel()", "N size, computeSize",
       ts_tensor_get_numel (a[0].t));
TS_OP (element_size, "input:T", "The bytes in an element.", "ones(2).element_size()", "",
       (int64_t) ts_dtype_get_size (a[0].t->dtype));
TS_OP (is_contiguous, "input:T", "Whether the elements lie in row-major order.",
       "ones(2, 3).T.is_contiguous()", "",
       ts_tensor_is_contiguous ((TsTensor[]){ ts_nominal_get (a[0].t) }));
TS_OP (is_floating_point, "input:T", "Whether the dtype is a floating-point one.",
       "ones(2).is_floating_point()", "", ts_dtype_is_float (a[0].t->dtype));
TS_OP (is_numeric, "input:T", "Whether the dtype is not bool.", "is_numeric(ones(2))",
       "A isNumeric", (bool) (a[0].t->dtype != TS_BOOL));
TS_OP (shape_string, "input:T", "The sizes joined with x.", "shape_string(ones(2, 3, 4))",
       "A axesString", ts_shape_string (a[0].t));
TS_OP (check_rank, "input:T, rank:i", "Whether the tensor has that many axes.",
       "check_rank(ones(2, 3), 2)", "C checkRank", (bool) (a[0].t->rank == a[1].i));
TS_OP (assert_rank, "input:T, rank:i", "The tensor itself, or an error if its rank differs.",
       "assert_rank(ones(2, 3), 2)", "C hardCheckRank, forceRank, tensorize",
       ts_assert_rank (s, a[0].t, a[1].i));
TS_OP (assert_dtype, "input:T, dtype:d", "The tensor itself, or an error if its dtype differs.",
       "assert_dtype(ones(2), float32)", "A assertDataType, asDataTyped",
       ts_assert_dtype (s, a[0].t, a[1].dtype));
TS_OP (hash, "input:T", "A 64-bit hash of the dtype, shape and values.", "hash(arange(6))",
       "A hashCode", ts_hash (s, a[0].t));
TS_OP (to_string, "input:T", "The text that print shows.", "to_string(iota(2, 3))",
       "A toString, toDoc; C serialize; E print", show (s, a[0].t));
TS_OP (info, "input:T", "Prints the shape, layout, dtype and device.", "info(ones(2, 3).T)",
       "E info", say (s, ts_info (a[0].t)));

bool
ts_has_device (const char *name)
{
  return ts_device_find (g_str_equal (name, "gpu") ? "vulkan" : name, NULL) != NULL;
}

static TsValue *
list_devices (void)
{
  TsValue *names = ts_value_new_sequence (TS_VALUE_LIST);

  for (TsDevice *const *device = ts_device_list (); *device; device++)
    ts_value_take_item (names, ts_value_new_string ((*device)->info.name));
  return names;
}

static TsValue *
describe_device (const TsDeviceInfo *info)
{
  static const char *const fields[] = { "name", "description", "threads", "memory" };
  TsValue *tuple = ts_value_new_sequence (TS_VALUE_TUPLE);

  ts_value_take_item (tuple, ts_value_new_string (info->name));
  ts_value_take_item (tuple, ts_value_new_string (info->description));
  ts_value_take_item (tuple, ts_value_new_int (info->threads));
  ts_value_take_item (tuple, ts_value_new_int ((int64_t) info->memory));
  tuple->fields = fields;
  return tuple;
}

TS_OP (devices, "", "The names of the devices on this machine.", "devices()",
       "E hardware_supported", list_devices ());
TS_OP (has_device, "name:s", "Whether there is such a device; 'gpu' stands for 'vulkan'.",
       "has_device('vulkan')", "E is_hardware_supported", ts_has_device (a[0].s));
TS_OP (device_info, "device:D=None",
       "A device's name, description, threads (a GPU's largest workgroup) and bytes of memory.",
       "device_info('cpu').threads", "N session", describe_device (&s->device->info));
