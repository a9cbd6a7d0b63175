/* Tensors as text. */
#include "primitives/primitives.h"

#include <string.h>

#define SUMMARY_FROM 1000
#define EDGE_ITEMS 3
#define MAX_CELLS 4096
#define LINE_WIDTH 100
#define PREFIX "tensor("

typedef struct {
  TsScope *s;
  TsTensor *tensor; /* on the host; of a lazy one, only the printed elements are read */
  bool summarise;
  int cells_left;
  size_t cell_width;
  GString *text;
} Printer;

static size_t
get_column (const GString *text)
{
  size_t start = text->len;

  while (start > 0 && text->str[start - 1] != '\n')
    start--;
  return text->len - start;
}

static const char *
find_element (Printer *p, int64_t offset)
{
  if (!ts_tensor_is_lazy (p->tensor))
    return (char *) ts_tensor_get_data (p->tensor)
           + offset * (int64_t) ts_dtype_get_size (p->tensor->dtype);

  TsTensor *element = ts_prim_alias (p->s, p->tensor);
  if (element) {
    element->rank = 0;
    element->offset += offset;
    element = ts_prim_move (p->s, element, ts_device_get_cpu ());
  }
  return element ? ts_tensor_get_data (element) : NULL;
}

static void
print_cell (Printer *p, int64_t offset)
{
  const char *element = find_element (p, offset);
  g_autoptr (GString) cell = g_string_new (NULL);

  if (element)
    ts_dtype_append_element (cell, p->tensor->dtype, element);
  p->cell_width = MAX (p->cell_width, cell->len);
  p->cells_left--;
  g_string_append_printf (p->text, "%*s", p->tensor->rank > 1 ? (int) p->cell_width : 0, cell->str);
}

static void
print_axis (Printer *p, int axis, int64_t offset)
{
  if (axis == p->tensor->rank) {
    print_cell (p, offset);
    return;
  }

  int64_t length = p->tensor->shape[axis];
  int inner_axes = p->tensor->rank - 1 - axis;

  g_string_append_c (p->text, '[');
  for (int64_t i = 0; i < length; i++) {
    if (i > 0 && inner_axes == 0 && get_column (p->text) + p->cell_width + 4 <= LINE_WIDTH)
      g_string_append (p->text, ", ");
    else if (i > 0)
      g_string_append_printf (p->text, ",%s%*s", inner_axes > 1 ? "\n\n" : "\n",
                              (int) strlen (PREFIX) + axis + 1, "");
    if (p->cells_left <= 0
        || (p->summarise && i == EDGE_ITEMS && length > 2 * (int64_t) EDGE_ITEMS)) {
      g_string_append (p->text, "...");
      i = p->cells_left <= 0 ? length : length - EDGE_ITEMS - 1;
    } else
      print_axis (p, axis + 1, offset + i * p->tensor->strides[axis]);
  }
  g_string_append_c (p->text, ']');
}

char *
ts_tensor_to_string (TsTensor *tensor, GError **error)
{
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  int64_t count = ts_tensor_get_numel (tensor);
  Printer p = { s,
                ts_tensor_is_lazy (tensor) ? tensor
                                           : ts_prim_move (s, tensor, ts_device_get_cpu ()),
                count >= SUMMARY_FROM };

  if (!ts_scope_check (s, error))
    return NULL;
  p.text = g_string_new (count > 0 ? PREFIX : PREFIX "[]");

  /* The first pass finds the width of the cells. */
  for (int pass = 0; pass < 2 && count > 0; pass++) {
    g_string_assign (p.text, PREFIX);
    p.cells_left = MAX_CELLS;
    print_axis (&p, 0, 0);
  }
  if (!ts_scope_check (s, error)) {
    g_string_free (p.text, TRUE);
    return NULL;
  }
  if (p.summarise || (count == 0 && tensor->rank > 1)) {
    g_autofree char *shape = ts_ints_to_string (ts_tensor_get_shape (tensor));

    g_string_append_printf (p.text, ", shape=%s", shape);
  }
  if (tensor->dtype != TS_FLOAT32
      && (count == 0 || (tensor->dtype != TS_INT64 && tensor->dtype != TS_BOOL)))
    g_string_append_printf (p.text, ", dtype=%s", ts_dtype_get_name (tensor->dtype));
  g_string_append_c (p.text, ')');
  return g_string_free (p.text, FALSE);
}
