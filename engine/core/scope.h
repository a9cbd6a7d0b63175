/* A scope owns the tensors that operations return and keeps the first error.
 *
 * An operation returns NULL on failure, and at once if the scope has already failed, so calls nest
 * with one check at the end:
 *
 *   g_autoptr (TsScope) s = ts_scope_new (device);
 *   TsTensor *y = ts_relu (s, ts_matmul (s, x, w));
 *   if (!ts_scope_check (s, error))
 *     return NULL;
 *   return ts_tensor_ref (y);
 *
 * A scope belongs to one thread at a time. */
#pragma once

#include "core/tensor.h"

typedef struct TsScope TsScope;

typedef enum {
  TS_SCOPE_NO_GRAD = 1 << 0,     /* results have no history */
  TS_SCOPE_NO_FALLBACK = 1 << 1, /* work that the device cannot do is an error */
  /* Operations that need no gradient get nodes too, so that a graph shows all that was computed.
   * The values are the same, bit for bit. */
  TS_SCOPE_TRACE = 1 << 2,
  /* A GPU reports a bad index at the next wait or read instead of waiting after each operation. */
  TS_SCOPE_DEFER_CHECKS = 1 << 3,
  /* The CPU may multiply less in a 3x3 convolution and its gradients, by Winograd's method or by
   * passing over zeros. That rounds differently, and need not carry an infinity along as such. */
  TS_SCOPE_FAST_CONVOLUTION = 1 << 4,
  TS_SCOPE_SHORTCUTS = TS_SCOPE_FAST_CONVOLUTION, /* its released name */
} TsScopeFlags;

/* The whole state of the random numbers. Each random operation advances the counter. */
typedef struct {
  uint64_t seed, counter;
} TsRandom;

/* One call of an operation in a script. The nodes that the call makes share it. Immutable. */
typedef struct {
  const char *operation; /* "conv2d" */
  const char *file;
  const char *call; /* the enclosing calls, outermost first: "forward/block[1]"; "" at top level */
  int line, column;
} TsSite;

/* The strings must be interned or static. */
TsSite *ts_site_new (const char *operation, const char *file, const char *call, int line,
                     int column);
TsSite *ts_site_ref (TsSite *site);
void ts_site_unref (TsSite *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsSite, ts_site_unref)

/* New tensors are made on `device`, the CPU if NULL. An operation runs on the GPU if one of its
 * operands is there. */
TsScope *ts_scope_new (TsDevice *device);
void ts_scope_free (TsScope *s);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsScope, ts_scope_free)

TsDevice *ts_scope_get_device (TsScope *s);
void ts_scope_set_device (TsScope *s, TsDevice *device);
TsScopeFlags ts_scope_get_flags (TsScope *s);
void ts_scope_set_flags (TsScope *s, TsScopeFlags flags);
TsRandom ts_scope_get_random (TsScope *s);
void ts_scope_set_random (TsScope *s, TsRandom random);

/* For a scope that traces whatever a user types; call it before each command. It bounds the nodes
 * that no gradient needs. A loop keeps its latest 10,000, in at most 256 MiB, and all commands
 * together at most a quarter of the device's memory. The listener hears when older ones go. */
void ts_scope_begin_command (TsScope *s);

/* The site that new nodes record; may be NULL. */
void ts_scope_set_site (TsScope *s, TsSite *site);
TsSite *ts_scope_get_site (TsScope *s);

/* Once it is cancelled, the operation under way, or else the next, fails with G_IO_ERROR_CANCELLED.
 * A change in place is made whole or not at all. */
void ts_scope_set_cancellable (TsScope *s, GCancellable *cancellable);
GCancellable *ts_scope_get_cancellable (TsScope *s);

/* Hears what `print` writes and, once for each kind, of work that fell back to the CPU. Without a
 * listener they go to standard output and standard error. */
typedef enum { TS_MESSAGE_PRINT, TS_MESSAGE_NOTICE } TsMessageKind;
typedef void (*TsMessageFunc) (TsMessageKind kind, const char *text, gpointer data);
void ts_scope_set_listener (TsScope *s, TsMessageFunc listener, gpointer data);
void ts_scope_say (TsScope *s, TsMessageKind kind, const char *text);

/* Gives a reference to the scope and returns it borrowed. NULL passes through. */
TsTensor *ts_scope_take (TsScope *s, TsTensor *tensor);

/* For loops: release drops all that the scope took since the mark; keep does too, but for one. */
guint ts_scope_mark (TsScope *s);
void ts_scope_release (TsScope *s, guint mark);
TsTensor *ts_scope_keep (TsScope *s, guint mark, TsTensor *tensor);

bool ts_scope_failed (TsScope *s);

/* Moves the error out, if there is one, and lets the scope work again. */
bool ts_scope_check (TsScope *s, GError **error);

/* Both keep only the first error and return NULL. */
void *ts_scope_take_error (TsScope *s, GError *error);
void *ts_fail (TsScope *s, const char *format, ...) G_GNUC_PRINTF (2, 3);
