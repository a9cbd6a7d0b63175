/* One tensor of a checkpoint. Checkpoints share a piece for as long as its tensor does not change.
 * Counted, for any thread. Private to the engine.
 *
 * A piece may begin by borrowing the model's own tensor. Before that changes, the piece either
 * makes a copy or is stored, so a large state goes to disk without being copied in memory. */
#pragma once

#include "core/tensor.h"

typedef struct TsPiece TsPiece;

/* Where the values are once a project has them. */
typedef struct {
  TsTensor *(*load) (gpointer data, GError **error);
  GDestroyNotify free;
} TsPieceStore;

TsPiece *ts_piece_new (TsTensor *copy); /* which nobody changes */
TsPiece *ts_piece_new_borrowing (TsTensor *live);
TsPiece *ts_piece_new_stored (int64_t bytes, const TsPieceStore *store, gpointer data);
TsPiece *ts_piece_ref (TsPiece *piece);
void ts_piece_unref (TsPiece *piece);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsPiece, ts_piece_unref)

int64_t ts_piece_get_bytes (const TsPiece *piece);

/* Nobody may change the result. It fails if what the piece borrows has changed. */
TsTensor *ts_piece_dup_tensor (TsPiece *piece, GError **error);

bool ts_piece_is_borrowing (TsPiece *piece);
bool ts_piece_is_spoilt (TsPiece *piece); /* what it borrows has changed */

/* Whether it borrows just this tensor, which has not changed since. */
bool ts_piece_borrows (TsPiece *piece, const TsTensor *live);

/* Ends the borrowing with a copy. */
bool ts_piece_own (TsPiece *piece, GError **error);

/* Ends the borrowing of all that borrow, with copies in one nameless file, which take no memory
 * until they are read. If the file cannot be written, they go on borrowing. */
void ts_pieces_spool (const GPtrArray *pieces);

/* Lets go of the tensor; from now on it is loaded when needed. A store is set only once. */
void ts_piece_take_store (TsPiece *piece, const TsPieceStore *store, gpointer data);
gpointer ts_piece_get_store_data (TsPiece *piece); /* or NULL */
