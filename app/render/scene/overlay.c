/* Prepares an overlay: tells labels from a field, and gives labels that touch different colours. */
#include "render/scene/work.h"

#include <math.h>

#define LINE 4096
#define MAX_SEARCHED (INT64_C (1) << 27) /* cells */
#define MAX_PAIRS (1 << 21)

typedef struct {
  double higher, lower;
} Pair;

typedef struct {
  GHashTable *pairs;
  Pair last;
  double fraction; /* a value that is no whole number, or 0 */
} Search;

TsArray *
ts_project (TsArray *array, const TsViewSpec *spec, bool as_labels)
{
  TsArray *projected = ts_array_ref (array);
  const char *lines = spec->settings[TS_SET_REDUCE];
  int order[TS_MAX_RANK], count = ts_axes_list (lines, order);

  /* Like projections in a row go together: a deviation of deviations would be another thing. */
  for (int i = 0; i < count;) {
    TsProjection how = ts_axes_get_projection (lines, order[i]);
    uint32_t axes = 0;

    for (; i < count && ts_axes_get_projection (lines, order[i]) == how; i++)
      axes |= (uint32_t) (order[i] < array->rank) << order[i];
    if (axes != 0 && how != TS_PROJECTION_NONE) {
      g_autoptr (TsArray) deeper = projected;

      projected =
          ts_array_new_projected (deeper, axes, as_labels ? TS_PROJECTION_MAX : how, spec->part);
    }
  }
  return projected;
}

static guint
hash_pair (gconstpointer pair)
{
  uint64_t bits[2];

  memcpy (bits, pair, sizeof bits);
  return (guint) (((bits[0] >> 32 ^ bits[0]) * 0x9E3779B1 + (bits[1] >> 32 ^ bits[1]))
                      * UINT64_C (0x9E3779B97F4A7C15)
                  >> 32);
}

static int
compare_pairs (const void *first, const void *second)
{
  const Pair *a = *(Pair *const *) first, *b = *(Pair *const *) second;

  return (a->higher > b->higher) - (a->higher < b->higher);
}

static gboolean
pairs_equal (gconstpointer first, gconstpointer second)
{
  const Pair *a = first, *b = second;

  return a->higher == b->higher && a->lower == b->lower;
}

static void
compare_lines (Search *search, const double *a, const double *b, int64_t count)
{
  for (int64_t i = 0; i < count; i++) {
    if (a[i] == b[i] || !isfinite (a[i]) || !isfinite (b[i]))
      continue;

    Pair pair = { MAX (a[i], b[i]), MIN (a[i], b[i]) };
    if (a[i] != floor (a[i]) || b[i] != floor (b[i]))
      search->fraction = a[i] != floor (a[i]) ? a[i] : b[i];
    if (a[i] != 0 && b[i] != 0 && !pairs_equal (&pair, &search->last)
        && g_hash_table_size (search->pairs) < MAX_PAIRS
        && !g_hash_table_contains (search->pairs, &pair))
      g_hash_table_add (search->pairs, g_memdup2 (&pair, sizeof pair));
    search->last = pair;
  }
}

/* Of very many labels, those round the slice that shows. The axes are in the order of storage. */
static TsArray *
cut_box (TsArray *labels, const TsViewSpec *spec, int64_t most)
{
  g_autoptr (TsArray) box = ts_array_ref (labels);
  int order[TS_MAX_RANK];

  for (int is_shown = 0; is_shown < 2; is_shown++)
    for (int axis = 0; axis < labels->rank; axis++) {
      int64_t size = labels->shape[axis],
              count = CLAMP (most / (ts_array_get_numel (box) / size), 1, size);

      if (ts_view_spec_has_slider (spec, axis) != is_shown) {
        g_autoptr (TsArray) wider = box;

        box = ts_array_slice (wider, axis, CLAMP (spec->index[axis] - count / 2, 0, size - count),
                              count, 1);
      }
    }
  for (int axis = 0; axis < box->rank; axis++) {
    int i = axis;

    for (; i > 0 && box->shape[order[i - 1]] > 1
           && (box->shape[axis] == 1
               || llabs (box->strides[order[i - 1]]) < llabs (box->strides[axis]));
         i--)
      order[i] = order[i - 1];
    order[i] = axis;
  }
  return ts_array_permute (box, order);
}

/* Compares each line with itself, and with the next along each of the two axes before its own. */
static bool
search_labels (Search *search, TsArray *box, const TsMonitor *monitor, GError **error)
{
  int last = box->rank - 1;
  int64_t length = box->shape[last], n_lines = ts_array_get_numel (box) / length,
          index[TS_MAX_RANK];
  double values[LINE + 1], next[LINE + 1];

  for (int64_t line = 0; line < n_lines && search->fraction == 0; line++) {
    if (line % 256 == 0 && !ts_monitor_update (monitor, (double) line / (double) n_lines, error))
      return false;
    for (int64_t axis = last - 1, rest = line; axis >= 0; rest /= box->shape[axis--])
      index[axis] = rest % box->shape[axis];
    for (index[last] = 0; index[last] < length; index[last] += LINE) {
      int64_t count = MIN (length - index[last], LINE + 1);

      ts_array_read_line (box, index, last, count, TS_PART_REAL, values);
      search->fraction =
          isfinite (values[0]) && values[0] != floor (values[0]) ? values[0] : search->fraction;
      compare_lines (search, values, values + 1, count - 1);
      for (int axis = MAX (last - 2, 0); axis < last; axis++) {
        if (++index[axis] < box->shape[axis]) {
          ts_array_read_line (box, index, last, count, TS_PART_REAL, next);
          compare_lines (search, values, next, count);
        }
        index[axis]--;
      }
    }
  }
  return ts_array_check (box, error);
}

/* From the lowest label up, one that has the colour of a lower neighbour takes a free one. */
static void
move_colours (TsOverlay *overlay, GHashTable *set)
{
  guint count;
  g_autofree Pair **pairs = (Pair **) g_hash_table_get_keys_as_array (set, &count);

  qsort (pairs, count, sizeof (Pair *), compare_pairs);
  for (guint i = 0; i < count;) {
    double label = pairs[i]->higher;
    int own = ts_overlay_get_place (overlay, label), place = own;
    uint32_t taken = 0;

    for (; i < count && pairs[i]->higher == label; i++)
      taken |= 1U << ts_overlay_get_place (overlay, pairs[i]->lower);
    for (int tries = 0; tries < TS_N_LABEL_COLOURS && taken >> place & 1; tries++)
      place = (place + 7) % TS_N_LABEL_COLOURS;
    if (place != own)
      g_hash_table_insert (overlay->moved, g_memdup2 (&label, sizeof label),
                           GINT_TO_POINTER (place + 1));
  }
}

static bool
try_labels (const TsSceneWork *work, const TsPartner *partner, TsArray *aligned, GError **error)
{
  TsOverlay *overlay = work->scene->overlay;
  g_autoptr (TsArray) labels = ts_project (aligned, work->spec, true);
  g_autoptr (TsArray) box =
      cut_box (labels, work->spec,
               MAX_SEARCHED / (ts_array_get_numel (aligned) / ts_array_get_numel (labels)));
  g_autoptr (GHashTable) pairs = g_hash_table_new_full (hash_pair, pairs_equal, g_free, NULL);
  Search search = { pairs };
  char number[TS_NUMBER_TEXT_SIZE];

  if (!search_labels (&search, box, work->monitor, error))
    return false;
  if (search.fraction != 0)
    return work->settings[TS_SET_OVERLAY_AS] == NULL
           || ts_refuse_partner (work, partner, error, "labels must be integers, and it holds %s",
                                 ts_print_number (number, search.fraction, 6));
  overlay->has_labels = true;
  overlay->array = g_steal_pointer (&labels);
  move_colours (overlay, pairs);
  return true;
}

static bool
covers_sheet (const TsArray *aligned, const TsArray *array, const TsViewSpec *spec)
{
  int rows = spec->axes[TS_ROLE_ROWS], columns = spec->axes[TS_ROLE_COLUMNS];

  return (rows < 0 || aligned->shape[rows] == array->shape[rows])
         && (columns < 0 || aligned->shape[columns] == array->shape[columns]);
}

/* Makes a label of each colour along an axis. A grey keeps its value, so black is clear. */
static bool
merge_colours (const TsSceneWork *work, TsPartner *partner, int axis, GError **error)
{
  TsArray *colours = partner->array;
  int64_t n_channels = colours->shape[axis], count = ts_array_get_numel (colours) / n_channels;
  int64_t shape[TS_MAX_RANK];
  uint8_t channels[4][LINE];

  if (colours->dtype != TS_UINT8 || n_channels < 3 || n_channels > 4 || count > MAX_SEARCHED
      || g_strcmp0 (work->settings[TS_SET_OVERLAY_AS], "field") == 0)
    return ts_refuse_partner (work, partner, error,
                              "an overlay has one value for all the channels of a picture");

  g_autofree int32_t *labels = g_try_new (int32_t, count);
  if (labels == NULL)
    return ts_refuse (error, "there is no memory for %" G_GINT64_FORMAT " labels", count);
  for (int64_t start = 0; start < count; start += LINE) {
    int64_t length = MIN (count - start, LINE);

    for (int channel = 0; channel < n_channels; channel++) {
      g_autoptr (TsArray) plane = ts_array_select (colours, axis, channel);

      ts_array_copy_flat (plane, start, length, channels[channel]);
    }
    for (int64_t i = 0; i < length; i++) {
      int red = channels[0][i], green = channels[1][i], blue = channels[2][i];

      labels[start + i] = n_channels == 4 && channels[3][i] == 0 ? 0
                          : red == green && green == blue        ? red
                                                          : 1 << 24 | red << 16 | green << 8 | blue;
    }
    if (!ts_monitor_update (work->monitor, (double) start / (double) count, error))
      return false;
  }
  if (!ts_array_check (colours, error))
    return false;

  g_autoptr (GBytes) bytes = g_bytes_new_take (g_steal_pointer (&labels), count * sizeof (int32_t));
  memcpy (shape, colours->shape, sizeof shape);
  shape[axis] = 1;
  partner->array = ts_array_new (bytes, 0, TS_INT32, (TsInts){ shape, colours->rank }, error);
  ts_array_unref (colours);
  return partner->array != NULL;
}

/* A mask in a PNG means its palette's indices, or else its colours. */
static bool
read_picture_as_mask (const TsSceneWork *work, TsPartner *partner, GError **error)
{
  TsFile *file = partner->file;

  if (file == NULL || !g_str_equal (ts_file_get_format_name (file), "PNG")
      || partner->array->shape[0] == 1)
    return true;
  if (ts_file_get_extra (file, 0) == NULL)
    return merge_colours (work, partner, 0, error);
  ts_array_unref (partner->array);
  partner->member = ts_file_get_extra (file, 0);
  partner->array =
      ts_file_open_member (file, partner->member, TS_ACCESS_RANDOM, work->monitor, error);
  return partner->array != NULL;
}

/* Gives the partner the axes of the given array. */
static bool
fit_overlay (const TsSceneWork *work, TsPartner *partner, GError **error)
{
  TsArray *array = work->order->array;
  TsViewSpec usual = ts_view_spec_choose_labelled (array, work->scene->labels);
  TsAxisMatch match = ts_orient_partner (work, partner);
  int shown = work->spec->axes[TS_ROLE_CHANNELS];
  int channels = shown >= 0 ? shown : usual.axes[TS_ROLE_CHANNELS];
  g_autoptr (TsArray) aligned =
      ts_align_partner (work, partner, match.lacking | (channels >= 0 ? 1U << channels : 0));

  if (aligned == NULL || aligned->rank == 0
      || (!covers_sheet (aligned, array, work->spec) && !covers_sheet (aligned, array, &usual)))
    return ts_refuse_partner (
        work, partner, error,
        "an overlay must have the same axes, or at least the rows and columns");
  for (TsRole role = TS_ROLE_ROWS; role <= TS_ROLE_COLUMNS; role++) {
    int axis = work->spec->axes[role];

    if (axis >= 0 && match.differing >> axis & 1)
      return ts_refuse_partner (work, partner, error, "it has other coordinates along %s",
                                ts_labels_get_name (work->order->labels, axis));
  }
  ts_array_unref (partner->array);
  partner->array = g_steal_pointer (&aligned);
  return shown < 0 || partner->array->shape[shown] == 1
         || merge_colours (work, partner, shown, error);
}

bool
ts_add_overlay (const TsSceneWork *work, GError **error)
{
  g_auto (TsPartner) partner = { 0 };
  g_auto (TsAxisLabel) label = { 0 };
  int64_t column;

  if (!ts_open_partner (work, work->settings[TS_SET_OVERLAY], -1, &partner, &column, error))
    return false;
  if (partner.array->element != TS_ELEMENT_NUMBER || ts_dtype_is_complex (partner.array->dtype))
    return ts_refuse_partner (work, &partner, error,
                              "an overlay takes integer labels or real numbers, not %s",
                              ts_array_get_type_name (partner.array));
  if (!read_picture_as_mask (work, &partner, error) || !fit_overlay (work, &partner, error)
      || !ts_mark_partner (work, &partner, error))
    return false;

  TsArray *aligned = partner.array;
  TsOverlay *overlay = work->scene->overlay = g_new0 (TsOverlay, 1);
  ts_describe_partner (&partner, &label);
  overlay->name = g_strdup (label.name);
  overlay->unit = g_strdup (label.unit);
  overlay->title = ts_axis_label_dup_title (&label);
  overlay->moved = g_hash_table_new_full (g_double_hash, g_double_equal, g_free, NULL);
  if (g_strcmp0 (work->settings[TS_SET_OVERLAY_AS], "field") != 0
      && !try_labels (work, &partner, aligned, error))
    return false;
  if (!overlay->has_labels) {
    overlay->array = ts_project (aligned, work->spec, false);
    if (!ts_measure (overlay->array, &(TsViewSpec){ 0 }, ts_array_is_slow (aligned),
                     &overlay->measures, work->monitor, error))
      return false;
  }

  for (int axis = 0; axis < aligned->rank; axis++)
    if (overlay->array->shape[axis] != work->scene->array->shape[axis]) {
      g_autoptr (TsArray) single = overlay->array;

      overlay->array = ts_array_slice (single, axis, 0, work->scene->array->shape[axis], 0);
    }
  return true;
}
