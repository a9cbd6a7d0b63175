#include "train/run/piece.h"

#include "array/spool.h"
#include "core/error.h"
#include "train/data/survey.h"

#define ALIGNMENT 64
#define LOCK(piece) g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&(piece)->mutex)

struct TsPiece {
  int64_t bytes;

  GMutex mutex;
  TsTensor *tensor;
  bool is_borrowing;
  uint64_t version;
  const TsPieceStore *store;
  gpointer store_data;
};

TsPiece *
ts_piece_new_stored (int64_t bytes, const TsPieceStore *store, gpointer data)
{
  TsPiece *piece = g_atomic_rc_box_new0 (TsPiece);

  *piece = (TsPiece){ .bytes = bytes, .store = store, .store_data = data };
  g_mutex_init (&piece->mutex);
  return piece;
}

TsPiece *
ts_piece_new (TsTensor *copy)
{
  TsPiece *piece = ts_piece_new_stored (ts_tensor_count_bytes (copy), NULL, NULL);

  piece->tensor = ts_tensor_ref (copy);
  return piece;
}

TsPiece *
ts_piece_new_borrowing (TsTensor *live)
{
  TsPiece *piece = ts_piece_new (live);

  piece->is_borrowing = true;
  piece->version = ts_tensor_get_version (live);
  return piece;
}

TsPiece *
ts_piece_ref (TsPiece *piece)
{
  return g_atomic_rc_box_acquire (piece);
}

static void
clear_piece (gpointer data)
{
  TsPiece *piece = data;

  if (piece->store)
    piece->store->free (piece->store_data);
  g_clear_pointer (&piece->tensor, ts_tensor_unref);
  g_mutex_clear (&piece->mutex);
}

void
ts_piece_unref (TsPiece *piece)
{
  g_atomic_rc_box_release_full (piece, clear_piece);
}

int64_t
ts_piece_get_bytes (const TsPiece *piece)
{
  return piece->bytes;
}

static bool
is_spoilt (const TsPiece *piece)
{
  return piece->is_borrowing && ts_tensor_get_version (piece->tensor) != piece->version;
}

static TsTensor *
dup_borrowed (const TsPiece *piece, GError **error)
{
  if (!is_spoilt (piece))
    return ts_tensor_dup_to_host (piece->tensor, error);
  g_set_error (error, TS_ERROR, TS_ERROR_TRAIN, "a tensor changed before its checkpoint was kept");
  return NULL;
}

TsTensor *
ts_piece_dup_tensor (TsPiece *piece, GError **error)
{
  LOCK (piece);

  if (piece->tensor)
    return piece->is_borrowing ? dup_borrowed (piece, error) : ts_tensor_ref (piece->tensor);

  /* A project's writer takes its own lock first, and then a piece's. */
  g_clear_pointer (&locker, g_mutex_locker_free);
  return piece->store->load (piece->store_data, error);
}

bool
ts_piece_is_borrowing (TsPiece *piece)
{
  LOCK (piece);
  return piece->is_borrowing;
}

bool
ts_piece_is_spoilt (TsPiece *piece)
{
  LOCK (piece);
  return is_spoilt (piece);
}

bool
ts_piece_borrows (TsPiece *piece, const TsTensor *live)
{
  LOCK (piece);
  return piece->is_borrowing && piece->tensor == live && !is_spoilt (piece);
}

bool
ts_piece_own (TsPiece *piece, GError **error)
{
  LOCK (piece);
  TsTensor *copy = piece->is_borrowing ? dup_borrowed (piece, error) : NULL;

  if (copy) {
    ts_tensor_unref (piece->tensor);
    piece->tensor = copy;
    piece->is_borrowing = false;
  }
  return !piece->is_borrowing;
}

static bool
suits_spool (const TsPiece *piece)
{
  return piece->is_borrowing && !is_spoilt (piece) && ts_tensor_is_contiguous (piece->tensor);
}

static int64_t
count_padding (const TsPiece *piece)
{
  return (ALIGNMENT - piece->bytes % ALIGNMENT) % ALIGNMENT;
}

void
ts_pieces_spool (const GPtrArray *pieces)
{
  g_autoptr (TsSpool) spool = ts_spool_new ();
  g_autoptr (GPtrArray) written = g_ptr_array_new ();

  for (guint i = 0; i < pieces->len; i++) {
    TsPiece *piece = pieces->pdata[i];
    LOCK (piece);

    if (!suits_spool (piece))
      continue;
    if (!ts_spool_check_room (piece->bytes, NULL)
        || !ts_spool_append (spool, ts_tensor_get_data (piece->tensor), piece->bytes, NULL)
        || !ts_spool_append (spool, (char[ALIGNMENT]){ 0 }, count_padding (piece), NULL))
      return;
    g_ptr_array_add (written, piece);
  }

  g_autoptr (GBytes) file = ts_spool_finish (spool, NULL);
  char *at = file ? (char *) g_bytes_get_data (file, NULL) : NULL;
  for (guint i = 0; at && i < written->len; i++) {
    TsPiece *piece = written->pdata[i];
    LOCK (piece);
    TsTensor *copy = !piece->is_borrowing
                         ? NULL
                         : ts_tensor_new_wrapping (
                             piece->tensor->dtype, ts_tensor_get_shape (piece->tensor), NULL, at,
                             (GDestroyNotify) g_bytes_unref, g_bytes_ref (file), NULL);

    at += piece->bytes + count_padding (piece);
    if (copy) {
      ts_tensor_unref (piece->tensor);
      piece->tensor = copy;
      piece->is_borrowing = false;
    }
  }
}

void
ts_piece_take_store (TsPiece *piece, const TsPieceStore *store, gpointer data)
{
  LOCK (piece);

  if (piece->store) {
    store->free (data);
    return;
  }
  piece->store = store;
  piece->store_data = data;
  piece->is_borrowing = false;
  g_clear_pointer (&piece->tensor, ts_tensor_unref);
}

gpointer
ts_piece_get_store_data (TsPiece *piece)
{
  LOCK (piece);
  return piece->store_data;
}
