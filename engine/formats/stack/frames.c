#include "formats/stack/frames.h"

#include "array/chunked.h"
#include "array/stamp.h"

#define CHUNK_BYTES (256 << 10)

/* A frame may be decoded whole when it is opened, so large ones get fewer slots. */
#define MIN_SLOTS 2
#define MAX_SLOTS 16
#define SLOTS_BYTES (64 << 20)

/* An open frame, and the member of it that was last read. */
typedef struct {
  GMutex lock;
  guint number;
  TsFile *file;
  const TsMember *member;
  TsArray *array;
} Slot;

struct TsFrames {
  GStrv paths;
  TsStamp *stamps;
  TsOpenFileFunc open;
  Slot slots[MAX_SLOTS];
};

typedef struct {
  TsFrames *frames;
  char *member;
  TsDType dtype;
  TsChunkGrid grid;
  guint n_slots;
} Stack;

TsFrames *
ts_frames_new (GStrv paths, TsOpenFileFunc open)
{
  TsFrames *frames = g_atomic_rc_box_new0 (TsFrames);

  frames->paths = paths;
  frames->open = open;
  frames->stamps = g_new (TsStamp, g_strv_length (paths));
  for (guint i = 0; paths[i] != NULL; i++)
    ts_stamp_take (paths[i], &frames->stamps[i]);
  for (int i = 0; i < MAX_SLOTS; i++)
    g_mutex_init (&frames->slots[i].lock);
  return frames;
}

TsFrames *
ts_frames_ref (TsFrames *frames)
{
  return g_atomic_rc_box_acquire (frames);
}

static void
empty_slot (Slot *slot)
{
  g_clear_pointer (&slot->array, ts_array_unref);
  g_clear_pointer (&slot->file, ts_file_unref);
}

static void
clear_frames (gpointer data)
{
  TsFrames *frames = data;

  for (int i = 0; i < MAX_SLOTS; i++) {
    empty_slot (&frames->slots[i]);
    g_mutex_clear (&frames->slots[i].lock);
  }
  g_strfreev (frames->paths);
  g_free (frames->stamps);
}

void
ts_frames_unref (TsFrames *frames)
{
  g_atomic_rc_box_release_full (frames, clear_frames);
}

static bool
refuse_changed (TsFrames *frames, guint number, GError **error)
{
  g_autofree char *name = g_filename_display_name (frames->paths[number]);

  return ts_format_error (error, "%s has changed since the stack was opened; open it again", name);
}

TsFile *
ts_frames_open (TsFrames *frames, guint number, const TsMonitor *monitor, GError **error)
{
  g_autoptr (TsFile) file = frames->open (frames->paths[number], monitor, error);
  TsStamp now;

  if (file == NULL)
    return NULL;
  ts_stamp_take (frames->paths[number], &now);
  if (ts_stamp_equal (&now, &frames->stamps[number]))
    return g_steal_pointer (&file);
  refuse_changed (frames, number, error);
  return NULL;
}

static TsArray *
dup_frame (Stack *stack, guint number, GError **error)
{
  Slot *slot = &stack->frames->slots[number % stack->n_slots];
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&slot->lock);

  if (slot->file == NULL || slot->number != number) {
    empty_slot (slot);
    slot->number = number;
    slot->file = ts_frames_open (stack->frames, number, NULL, error);
  }

  const TsMember *member =
      slot->file != NULL ? ts_file_find_member (slot->file, stack->member, error) : NULL;
  if (member == NULL)
    return NULL;
  if (slot->array == NULL || slot->member != member) {
    g_clear_pointer (&slot->array, ts_array_unref);
    slot->member = member;
    slot->array = ts_file_open_member (slot->file, member, TS_ACCESS_RANDOM, NULL, error);
  }
  return slot->array != NULL ? ts_array_ref (slot->array) : NULL;
}

/* A chunk is a stretch of one frame in row-major order. */
static bool
read_chunk (gpointer data, const int64_t *start, void *items, int64_t size, GError **error)
{
  Stack *stack = data;
  g_autoptr (TsArray) frame = dup_frame (stack, (guint) start[0], error);
  int64_t first = 0, count = 1;

  if (frame == NULL)
    return false;
  if (frame->dtype != stack->dtype
      || !ts_ints_equal (ts_array_get_shape (frame),
                         (TsInts){ stack->grid.shape + 1, stack->grid.rank - 1 }))
    return refuse_changed (stack->frames, (guint) start[0], error);
  for (int axis = 1; axis < stack->grid.rank; axis++) {
    first = first * stack->grid.shape[axis] + start[axis];
    count *= MIN (stack->grid.chunk[axis], stack->grid.shape[axis] - start[axis]);
  }
  ts_array_copy_flat (frame, first, count, items);
  return ts_array_check (frame, error);
}

static void
free_stack (gpointer data)
{
  Stack *stack = data;

  ts_frames_unref (stack->frames);
  g_free (stack->member);
  g_free (stack);
}

TsArray *
ts_frames_stack (TsFrames *frames, const char *member, TsDType dtype, TsInts shape, GError **error)
{
  Stack stack = { ts_frames_ref (frames), g_strdup (member), dtype, { shape.n, .chunk = { 1 } } };
  double size = (double) ts_dtype_get_size (dtype);

  memcpy (stack.grid.shape, shape.v, shape.n * sizeof *shape.v);
  for (int axis = shape.n - 1; axis > 0; axis--) {
    int64_t side = MAX (shape.v[axis], 1);

    stack.grid.chunk[axis] = CLAMP ((int64_t) (CHUNK_BYTES / size), 1, side);
    size *= (double) side;
  }
  stack.n_slots = (guint) CLAMP (SLOTS_BYTES / size, MIN_SLOTS, MAX_SLOTS);
  return ts_array_new_chunked (stack.grid, dtype, false, NULL, read_chunk,
                               g_memdup2 (&stack, sizeof stack), free_stack, error);
}
