#include "render/kinds/candidates.h"

#define MIN_PHOTO_SIDE 8

TsCandidates
ts_list_candidates (const TsArray *array)
{
  TsCandidates c = { 0 };
  int count = 0;

  for (int axis = array->rank - 1; axis >= 0; axis--)
    if (array->shape[axis] != 1)
      c.axes[count++] = axis;
  c.n_long = count;
  for (int axis = array->rank - 1; axis >= 0; axis--)
    if (array->shape[axis] == 1)
      c.axes[count++] = axis;
  for (int i = 0; i < (int) G_N_ELEMENTS (c.axes); i++) {
    c.axes[i] = i < count ? c.axes[i] : -1;
    c.sizes[i] = i < count ? array->shape[c.axes[i]] : 1;
  }
  return c;
}

int
ts_find_channels (const TsArray *array, const TsCandidates *c, bool asked)
{
  bool pixels = array->dtype == TS_UINT8 || array->dtype == TS_UINT16;

  if (c->n_long < 3 || ts_dtype_is_complex (array->dtype))
    return -1;
  for (int i = 2; i >= 0; i -= 2) {
    int64_t size = c->sizes[i], side = MIN (c->sizes[1], c->sizes[2 - i]);
    bool filters = c->n_long == 4 && i == 2 && side > 3 && c->sizes[0] == c->sizes[1];

    if ((size == 3 || (size == 4 && (pixels || asked)))
        && (asked || filters || side >= (array->dtype == TS_UINT8 ? 2 : MIN_PHOTO_SIDE)))
      return i;
  }
  return -1;
}

void
ts_place_sheet (int axes[TS_N_ROLES], const TsCandidates *c, int channels)
{
  int first = channels == 0;

  axes[TS_ROLE_COLUMNS] = MAX (c->axes[first], c->axes[first + 1]);
  axes[TS_ROLE_ROWS] = MIN (c->axes[first], c->axes[first + 1]);
  axes[TS_ROLE_CHANNELS] = channels >= 0 ? c->axes[channels] : -1;
}
