#include "render/array/plane.h"

#include "render/array/view-kind.h"

#include <inttypes.h>
#include <math.h>

#define GRID_ASPECT 1.4

static int
get_axis (const TsPlane *plane, int direction)
{
  return plane->spec.axes[direction == 0 ? TS_ROLE_COLUMNS : TS_ROLE_ROWS];
}

static int64_t
get_size (const TsArray *array, int axis)
{
  return axis >= 0 ? array->shape[axis] : 1;
}

/* Round numbers of columns make a tile's place easy to tell. */
static int64_t
choose_columns (int64_t n_tiles, const int64_t tile_size[2])
{
  double ideal = sqrt (GRID_ASPECT * n_tiles * (tile_size[1] + 1.0) / (tile_size[0] + 1.0));
  int64_t columns = CLAMP ((int64_t) ceil (ideal), 1, MAX (n_tiles, 1));

  if (ideal >= 2 && n_tiles % (int64_t) ideal == 0)
    return (int64_t) ideal;
  for (int64_t offset = 0; offset <= MIN (columns / 4, 1000); offset++)
    for (int64_t near = columns + offset; near >= columns - offset; near -= MAX (2 * offset, 1))
      if (n_tiles % near == 0)
        return near;
  return columns > 20 ? (columns + 5) / 10 * 10 : columns;
}

/* Listed coordinates rise to the right and upwards, or downwards if they are depths. */
static TsRuler
make_ruler (const TsPlane *plane, int direction)
{
  const TsViewSpec *spec = &plane->spec;
  const char *origin = direction == 1 ? spec->settings[TS_SET_ORIGIN] : NULL;
  int axis = get_axis (plane, direction);
  int64_t count = plane->tile_size[direction];

  if (axis < 0 || (direction == 1 && spec->kind->is_chart))
    return (TsRuler){ .count = count };

  const TsAxisLabel *label =
      ts_labels_get_axis (plane->scene != NULL ? plane->scene->labels : NULL, axis);
  TsRuler ruler = ts_ruler_make (label, count, false);
  bool is_flipped = direction == 1 && spec->upward >> axis & 1;

  if (ruler.is_measured && label->positions != NULL && !spec->as_stored)
    is_flipped = (ruler.ends[0] < ruler.ends[1]) == (direction == 1 && !label->downward);
  if (origin != NULL)
    is_flipped = g_str_equal (origin, "lower");
  return ts_ruler_make (spec->settings[TS_SET_INDICES] == NULL && plane->n_tiles == 1 ? label
                                                                                      : NULL,
                        count, is_flipped && !spec->kind->is_table);
}

static TsPlane
make (TsArray *array, TsScene *scene, const TsViewSpec *spec)
{
  TsPlane plane = { array, *spec, .scene = scene, .resolution = 1 };
  int64_t down = get_size (array, spec->axes[TS_ROLE_GRID]);
  int64_t across = get_size (array, spec->axes[TS_ROLE_GRID_COLUMNS]);

  plane.n_channels = (int) get_size (array, spec->axes[TS_ROLE_CHANNELS]);
  for (int axis = 0; axis < array->rank; axis++)
    plane.spec.index[axis] = MAX (MIN (spec->index[axis], array->shape[axis] - 1), 0);
  plane.n_tiles = down * across;
  for (int d = 0; d < 2; d++)
    plane.tile_size[d] =
        spec->kind->is_cloud ? TS_CLOUD_SIDE : get_size (array, get_axis (&plane, d));
  plane.tiles[0] = spec->axes[TS_ROLE_GRID_COLUMNS] >= 0 ? MAX (across, 1)
                                                         : choose_columns (down, plane.tile_size);
  plane.tiles[1] = (plane.n_tiles + plane.tiles[0] - 1) / plane.tiles[0];
  for (int d = 0; d < 2; d++)
    plane.size[d] = MAX (plane.tiles[d] * (plane.tile_size[d] + 1) - 1, 0);
  for (int d = 0; d < 2 && !spec->kind->is_cloud; d++)
    plane.rulers[d] = make_ruler (&plane, d);
  return plane;
}

TsPlane
ts_plane_make (TsArray *array, const TsViewSpec *spec)
{
  return make (array, NULL, spec);
}

TsPlane
ts_plane_make_in (TsScene *scene, const TsViewSpec *spec)
{
  return make (scene->array, scene, spec);
}

void
ts_plane_hold (TsPlane *plane)
{
  ts_array_ref (plane->array);
  if (plane->scene != NULL)
    ts_scene_ref (plane->scene);
}

void
ts_plane_release (TsPlane *plane)
{
  g_clear_pointer (&plane->array, ts_array_unref);
  g_clear_pointer (&plane->scene, ts_scene_unref);
}

const char *
ts_plane_get_name (const TsPlane *plane, int direction, int64_t index)
{
  const TsAxisLabel *label = plane->rulers[direction].label;
  int axis = get_axis (plane, direction);

  if (label != NULL && label->texts != NULL)
    return label->texts->pdata[index];
  return axis >= 0 && axis == ts_array_get_column_axis (plane->array)
             ? ts_array_get_column_name (plane->array, index)
             : NULL;
}

static void
set_role (const TsPlane *plane, TsRole role, int64_t value, int64_t *index)
{
  if (plane->spec.axes[role] >= 0)
    index[plane->spec.axes[role]] = value;
}

static int64_t
get_role (const TsPlane *plane, TsRole role, const int64_t *index)
{
  return plane->spec.axes[role] >= 0 ? index[plane->spec.axes[role]] : 0;
}

/* Between an index and its place in a tile, either way. */
static int64_t
turn (const TsPlane *plane, int direction, int64_t index)
{
  return plane->rulers[direction].is_flipped ? plane->tile_size[direction] - 1 - index : index;
}

bool
ts_plane_get_index (const TsPlane *plane, const int64_t cell[2], int64_t *index)
{
  int64_t tile[2], within[2];

  for (int d = 0; d < 2; d++) {
    tile[d] = cell[d] / (plane->tile_size[d] + 1);
    within[d] = cell[d] % (plane->tile_size[d] + 1);
    if (cell[d] < 0 || cell[d] >= plane->size[d] || within[d] == plane->tile_size[d])
      return false;
  }

  int64_t number = tile[1] * plane->tiles[0] + tile[0];
  bool wraps = plane->spec.axes[TS_ROLE_GRID_COLUMNS] < 0;

  memcpy (index, plane->spec.index, plane->array->rank * sizeof *index);
  set_role (plane, TS_ROLE_COLUMNS, turn (plane, 0, within[0]), index);
  set_role (plane, TS_ROLE_ROWS, turn (plane, 1, within[1]), index);
  set_role (plane, TS_ROLE_CHANNELS, 0, index);
  set_role (plane, TS_ROLE_GRID, wraps ? number : tile[1], index);
  set_role (plane, TS_ROLE_GRID_COLUMNS, tile[0], index);
  return number < plane->n_tiles;
}

void
ts_plane_get_cell (const TsPlane *plane, const int64_t *index, int64_t cell[2])
{
  int64_t number = get_role (plane, TS_ROLE_GRID, index);

  if (plane->spec.axes[TS_ROLE_GRID_COLUMNS] >= 0)
    number = number * plane->tiles[0] + get_role (plane, TS_ROLE_GRID_COLUMNS, index);
  cell[0] = number % plane->tiles[0] * (plane->tile_size[0] + 1)
            + turn (plane, 0, get_role (plane, TS_ROLE_COLUMNS, index));
  cell[1] = number / plane->tiles[0] * (plane->tile_size[1] + 1)
            + turn (plane, 1, get_role (plane, TS_ROLE_ROWS, index));
}

static void
read_in_tile (const TsPlane *plane, int64_t *index, int direction, int64_t count, double *values)
{
  int axis = get_axis (plane, direction);
  bool backwards = plane->rulers[direction].is_flipped;

  if (backwards)
    index[axis] -= count - 1;
  ts_array_read_line (plane->array, index, axis, count, plane->spec.part, values);
  for (int64_t i = 0; backwards && i < count / 2; i++) {
    double first = values[i];

    values[i] = values[count - 1 - i];
    values[count - 1 - i] = first;
  }
}

void
ts_plane_read (const TsPlane *plane, int channel, const int64_t cell[2], int direction,
               int64_t count, double *values)
{
  int64_t at[2] = { cell[0], cell[1] }, index[TS_MAX_RANK];
  int64_t side = plane->tile_size[direction];

  for (int64_t done = 0, n; done < count; done += n, at[direction] += n) {
    n = CLAMP (side - at[direction] % (side + 1), 1, count - done);
    if (ts_plane_get_index (plane, at, index)) {
      set_role (plane, TS_ROLE_CHANNELS, channel, index);
      read_in_tile (plane, index, direction, n, values + done);
    } else {
      for (int64_t i = 0; i < n; i++)
        values[done + i] = ts_absent ();
    }
  }
}

int64_t
ts_plane_get_stride (const TsPlane *plane, int direction)
{
  int axis = get_axis (plane, direction);

  return plane->tile_size[direction] > 1 ? llabs (plane->array->strides[axis]) : INT64_MAX;
}

/* Finds the first and last index that the cells reach along each axis. */
static bool
find_bounds (const TsPlane *plane, const TsCells *cells, int64_t *first, int64_t *last)
{
  int64_t from[2], to[2], first_tile[2], last_tile[2];

  for (int d = 0; d < 2; d++) {
    int64_t side = plane->tile_size[d], start = cells->start[d];
    int64_t end = MIN (start + cells->count[d], plane->size[d]) - 1;

    start += start % (side + 1) == side;
    end -= end % (side + 1) == side;
    if (start > end)
      return false;
    first_tile[d] = start / (side + 1);
    last_tile[d] = end / (side + 1);
    from[d] = first_tile[d] == last_tile[d] ? start : first_tile[d] * (side + 1);
    to[d] = first_tile[d] == last_tile[d] ? end : last_tile[d] * (side + 1) + side - 1;
  }
  if (!ts_plane_get_index (plane, from, first))
    return false;
  if (!ts_plane_get_index (plane, to, last))
    set_role (plane, TS_ROLE_GRID, plane->n_tiles - 1, last);
  set_role (plane, TS_ROLE_CHANNELS, plane->n_channels - 1, last);
  for (int d = 0; d < 2; d++) {
    TsRole role = d == 0 ? TS_ROLE_COLUMNS : TS_ROLE_ROWS;
    bool is_flipped = plane->rulers[d].is_flipped;

    set_role (plane, role, turn (plane, d, (is_flipped ? to : from)[d] % (plane->tile_size[d] + 1)),
              first);
    set_role (plane, role, turn (plane, d, (is_flipped ? from : to)[d] % (plane->tile_size[d] + 1)),
              last);
  }
  return true;
}

TsArray *
ts_plane_cut (const TsPlane *plane, const TsCells *cells, char **description)
{
  int64_t first[TS_MAX_RANK], last[TS_MAX_RANK];

  if (plane->spec.kind->is_cloud || !find_bounds (plane, cells, first, last))
    return NULL;

  TsArray *block = ts_array_ref (plane->array);
  GString *text = g_string_new ("[");

  for (int axis = 0, kept = 0; axis < plane->array->rank; axis++) {
    g_autoptr (TsArray) wider = block;
    int64_t count = last[axis] - first[axis] + 1;

    g_string_append (text, axis > 0 ? ", " : "");
    if (ts_view_spec_has_slider (&plane->spec, axis)) {
      block = ts_array_select (wider, kept, first[axis]);
      g_string_append_printf (text, "%" PRId64, first[axis]);
      continue;
    }
    block = ts_array_slice (wider, kept++, first[axis], count, 1);
    if (count == plane->array->shape[axis])
      g_string_append_c (text, ':');
    else
      g_string_append_printf (text, "%" PRId64 ":%" PRId64, first[axis], last[axis] + 1);
  }
  *description = g_string_free (g_string_append_c (text, ']'), FALSE);
  return block;
}
