/* Shapes, views, joining and indexing. */
#pragma once

#include "core/value.h"

/* One size may be -1. The result is a view if the strides allow, and a copy if not. */
TsTensor *ts_reshape (TsScope *s, TsTensor *x, TsInts shape);

TsTensor *ts_flatten (TsScope *s, TsTensor *x, int64_t start_dim, int64_t end_dim);
TsTensor *ts_unflatten (TsScope *s, TsTensor *x, int64_t dim, TsInts sizes);

/* No axes means all. */
TsTensor *ts_squeeze (TsScope *s, TsTensor *x, TsInts dims);

TsTensor *ts_unsqueeze (TsScope *s, TsTensor *x, int64_t dim);

/* Adds trailing axes of size 1, up to the other's rank. */
TsTensor *ts_unsqueeze_as (TsScope *s, TsTensor *x, TsTensor *other);

TsTensor *ts_permute (TsScope *s, TsTensor *x, TsInts dims);
TsTensor *ts_transpose (TsScope *s, TsTensor *x, int64_t dim0, int64_t dim1);
TsTensor *ts_movedim (TsScope *s, TsTensor *x, int64_t source, int64_t destination);

/* Reverses the order of all axes. */
TsTensor *ts_T (TsScope *s, TsTensor *x);

/* Broadcasts without copying. A size of -1 is kept. */
TsTensor *ts_expand (TsScope *s, TsTensor *x, TsInts shape);

/* Stretches a vector over `other`'s shape along `dims`, one axis, or if that is empty along the
 * only axis of the vector's length. */
TsTensor *ts_broadcast_along (TsScope *s, TsTensor *vector, TsTensor *other, TsInts dims);

/* Python's x[start:stop:step] on one axis. INT64_MIN and INT64_MAX are the open ends. */
TsTensor *ts_slice (TsScope *s, TsTensor *x, int64_t dim, int64_t start, int64_t stop,
                    int64_t step);

TsTensor *ts_narrow (TsScope *s, TsTensor *x, int64_t dim, int64_t start, int64_t length);
TsTensor *ts_select (TsScope *s, TsTensor *x, int64_t dim, int64_t index);

/* Windows along one axis, as a new last axis. */
TsTensor *ts_unfold (TsScope *s, TsTensor *x, int64_t dim, int64_t size, int64_t step);

TsTensor *ts_diagonal (TsScope *s, TsTensor *x, int64_t offset, int64_t dim1, int64_t dim2);

/* These three return a tuple of views, as a new reference. */
TsValue *ts_split_sizes (TsScope *s, TsTensor *x, TsInts sizes, int64_t dim);

TsValue *ts_split (TsScope *s, TsTensor *x, int64_t size, int64_t dim);
TsValue *ts_unbind (TsScope *s, TsTensor *x, int64_t dim);
TsValue *ts_chunk (TsScope *s, TsTensor *x, int64_t chunks, int64_t dim);

TsTensor *ts_cat (TsScope *s, TsTensor *const *tensors, int n, int64_t dim);
TsTensor *ts_stack (TsScope *s, TsTensor *const *tensors, int n, int64_t dim);

/* The counts go with the last axes. */
TsTensor *ts_tile (TsScope *s, TsTensor *x, TsInts counts);

/* `repeats` is one count, or a count for each slice. */
TsTensor *ts_repeat_interleave (TsScope *s, TsTensor *x, TsTensor *repeats, int64_t dim);

TsTensor *ts_flip (TsScope *s, TsTensor *x, TsInts dims);

/* With no axes, the tensor is rolled as if it were flat. */
TsTensor *ts_roll (TsScope *s, TsTensor *x, TsInts shifts, TsInts dims);

/* Pairs of amounts before and after, from the last axis backwards. `mode` is "constant",
 * "reflect", "replicate" or "circular". */
TsTensor *ts_pad (TsScope *s, TsTensor *x, TsInts amounts, const char *mode, double value);

/* One count for each axis, first axis first: that many zeros on both sides. */
TsTensor *ts_pad_axes (TsScope *s, TsTensor *x, TsInts counts);

/* Keeps every d-th element of each axis, as a view. */
TsTensor *ts_undilate (TsScope *s, TsTensor *x, TsInts factors);

/* Puts d - 1 zeros between the neighbours on each axis. */
TsTensor *ts_dilate (TsScope *s, TsTensor *x, TsInts factors);

TsTensor *ts_gather (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index);

/* Where positions repeat, the last one wins. `source` may be a number. */
TsTensor *ts_scatter (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index, TsTensor *source);

TsTensor *ts_scatter_add (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index, TsTensor *source);
TsTensor *ts_index_select (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index);
TsTensor *ts_index_add (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index, TsTensor *source);
TsTensor *ts_embedding (TsScope *s, TsTensor *ids, TsTensor *weight);

/* The coordinates of the elements that are not 0, as [count, rank]. */
TsTensor *ts_nonzero (TsScope *s, TsTensor *x);

/* `index` is what stands between Python's brackets. */
TsTensor *ts_getitem (TsScope *s, TsTensor *x, const TsValue *index);

/* Returns x. */
TsTensor *ts_setitem (TsScope *s, TsTensor *x, const TsValue *index, TsTensor *value);

TsTensor *ts_masked_select (TsScope *s, TsTensor *x, TsTensor *mask);

/* As ts_gather(), but the other axes broadcast. With no axis in `dims`, both are flattened. */
TsTensor *ts_take_along_dim (TsScope *s, TsTensor *x, TsTensor *index, TsInts dims);

TsTensor *ts_index_copy (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index, TsTensor *source);
TsTensor *ts_index_fill (TsScope *s, TsTensor *x, int64_t dim, TsTensor *index, TsTensor *value);

/* Where the mask is true, the source's elements in turn. */
TsTensor *ts_masked_scatter (TsScope *s, TsTensor *x, TsTensor *mask, TsTensor *source);

TsTensor *ts_take (TsScope *s, TsTensor *x, TsTensor *index);
