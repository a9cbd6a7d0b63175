/* Shapes: counting, comparing and showing them. */
#include "core/scope-private.h"
#include "core/tensor-private.h"

#include <string.h>

/* Leaves room to multiply a count by an element's size, and to add two, without overflow. */
#define MAX_ELEMENTS ((int64_t) 1 << 56)

TsShape
ts_shape_from (TsInts ints)
{
  TsShape shape = { .n = ints.n };

  g_assert (ints.n <= TS_MAX_RANK);
  for (int i = 0; i < ints.n; i++)
    shape.v[i] = ints.v[i];
  return shape;
}

bool
ts_shape_count (TsInts shape, int64_t *count, GError **error)
{
  const char *fault = NULL;
  int64_t product = 1;
  bool empty = false;

  if (shape.n > TS_MAX_RANK) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "a tensor has at most %d axes, not %d",
                 TS_MAX_RANK, shape.n);
    return false;
  }
  for (int i = 0; i < shape.n && !fault; i++) {
    empty |= shape.v[i] == 0;
    if (shape.v[i] < 0)
      fault = "has a negative size";
    else if (__builtin_mul_overflow (product, MAX (shape.v[i], 1), &product)
             || product > MAX_ELEMENTS)
      fault = "is too large";
  }
  if (fault) {
    g_autofree char *text = ts_ints_to_string (shape);

    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "the shape %s %s", text, fault);
    return false;
  }
  *count = empty ? 0 : product;
  return true;
}

TsInts
ts_tensor_get_shape (const TsTensor *tensor)
{
  return (TsInts){ tensor->shape, tensor->rank };
}

int64_t
ts_tensor_get_numel (const TsTensor *tensor)
{
  int64_t count = 1;

  for (int i = 0; i < tensor->rank; i++)
    count *= tensor->shape[i];
  return count;
}

bool
ts_ints_equal (TsInts a, TsInts b)
{
  return a.n == b.n && (a.n == 0 || memcmp (a.v, b.v, a.n * sizeof *a.v) == 0);
}

char *
ts_ints_to_string (TsInts ints)
{
  GString *text = g_string_new ("(");

  for (int i = 0; i < ints.n; i++)
    g_string_append_printf (text, "%s%" PRId64, i ? ", " : "", ints.v[i]);
  g_string_append (text, ints.n == 1 ? ",)" : ")");
  return g_string_free (text, FALSE);
}

const char *
ts_show (TsInts shape)
{
  static _Thread_local char texts[4][200];
  static _Thread_local unsigned next;
  char *text = texts[next++ % G_N_ELEMENTS (texts)];
  g_autofree char *whole = ts_ints_to_string (shape);

  g_strlcpy (text, whole, sizeof texts[0]);
  return text;
}
