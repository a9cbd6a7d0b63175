/* The interpreter of the script language, a subset of Python that means what it means in PyTorch.
 *
 * An interpreter belongs to one thread at a time, like its scope. The scope supplies the device,
 * the random numbers, the listener for `print` and the cancellable. The interpreter leaves nothing
 * in the scope: neither tensors nor an error. */
#pragma once

#include "core/value.h"

#define TS_SCRIPT_MAX_CALL_DEPTH 100
#define TS_SCRIPT_MAX_LENGTH (1 << 24) /* items of a list, tuple or dictionary; bytes of text */

typedef struct TsScript TsScript;

typedef enum {
  TS_SCRIPT_FILES = 1 << 0, /* `load` and `save` work; without it a script reaches no file */
} TsScriptFlags;

/* The scope must outlive the interpreter. */
TsScript *ts_script_new (TsScope *s, TsScriptFlags flags);
void ts_script_free (TsScript *script);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsScript, ts_script_free)

/* A function that was defined without a flag never has it, whoever calls it. */
void ts_script_set_flags (TsScript *script, TsScriptFlags flags);

/* Runs `text` at the top level; `file` names it in messages and sites. Returns the value of the
 * last statement if that is an expression, none otherwise, and NULL on failure.
 *
 * It fails if it used a mapped tensor whose file has changed.
 *
 * A message starts "FILE:LINE:COLUMN: ". The error keeps the domain and code of its cause. */
TsValue *ts_script_run (TsScript *script, const char *file, const char *text, GError **error);

/* For a hook: lends the text in which the running statement stands, as a GRefString. Inside a
 * function, that is the text which defined it. */
char *ts_script_get_running_text (TsScript *script);

/* Likewise, the name of that text's file. */
const char *ts_script_get_running_file (TsScript *script);

/* Lends a global, or gives NULL. */
TsValue *ts_script_get_global (TsScript *script, const char *name);

/* Adds a reference to `value`; NULL removes the global. */
void ts_script_set_global (TsScript *script, const char *name, TsValue *value);

/* The globals in the order of their first assignment. The names last for ever. */
guint ts_script_get_n_globals (TsScript *script);
const char *ts_script_get_global_name (TsScript *script, guint index);

/* Whether a value was made by `def` or `lambda`. */
bool ts_script_is_function (const TsValue *value);

/* Text that makes the value again: for None, a number, a range, a built-in function or module, or a
 * function that a script defined at its top level. NULL for any other value. */
char *ts_script_dup_source (const TsValue *value);

/* A dictionary that cannot change, and reads a value only when a script asks for it: an open file.
 * `fetch` returns a new reference, or NULL with the scope failed. `names` ends with NULL. */
typedef TsValue *(*TsFetchFunc) (TsScope *s, const char *name, gpointer data);
TsValue *ts_script_new_members (const char *const *names, TsFetchFunc fetch, gpointer data,
                                GDestroyNotify free_data);

/* A tensor that was a function's parameter or local variable when the function returned. */
typedef struct {
  char *name;
  TsTensor *tensor;
} TsScriptLocal;

/* An empty array of TsScriptLocal that frees its elements. */
GArray *ts_script_locals_new (void);

/* Calls the global function `name`, and returns a new reference to its result.
 *
 * Unless NULL, `locals` gains the tensors of every call as it returns or fails. Those of `name`
 * itself have their plain names ("hidden"); others carry their function and its number of earlier
 * calls ("block[1].features"). A tensor in a list, tuple or dictionary has its place or key added
 * ("heads.0"). A function under @module("fc") goes by that name, with no number in its first
 * call, and so does its result. */
TsValue *ts_script_call (TsScript *script, const char *name, TsValue *const *args, int n_args,
                         GArray *locals, GError **error);

/* The same, with each argument given as a keyword if there are `keywords`. */
TsValue *ts_script_call_by_name (TsScript *script, const char *name, TsValue *const *args,
                                 const char *const *keywords, int n_args, GArray *locals,
                                 GError **error);

typedef void (*TsOperationFunc) (TsSite *site, TsValue *const *args, int n_args, TsValue *result,
                                 gpointer data);

/* Any member may be NULL. A hook stops the script by failing the scope. */
typedef struct {
  /* After each operation of the table that succeeded. Keyword arguments come last. */
  TsOperationFunc operation;

  /* After a tensor is assigned to a variable, named as for ts_script_call(). */
  void (*assignment) (const char *name, TsTensor *tensor, gpointer data);

  /* Asked for a name that is no global, before the built-in names. Returns a new reference, or
   * NULL if it has none either. */
  TsValue *(*resolve) (TsScope *s, const char *name, gpointer data);
} TsScriptHooks;

/* Copies `hooks`; NULL removes them. */
void ts_script_set_hooks (TsScript *script, const TsScriptHooks *hooks, gpointer data);

/* A second `operation` hook, for the interpreter's owner, which stays while others come and go. */
void ts_script_set_observer (TsScript *script, TsOperationFunc observer, gpointer data);

/* Gives the name `step` a value, wherever the script has no variable of its own that is called so.
 */
void ts_script_set_step (TsScript *script, int64_t step);

/* Hears each argument of track(): a tensor of one element or, if that is NULL, a number. Without a
 * tracker, track() does nothing. */
typedef void (*TsTrackFunc) (const char *name, TsTensor *tensor, double number, gpointer data);
void ts_script_set_tracker (TsScript *script, TsTrackFunc tracker, gpointer data);

/* The functions that the language has beside the operations: `range`, `print`, `load`... */
typedef struct {
  const char *name, *signature, *help, *example;
} TsBuiltinInfo;

/* Whether a name means something in every script: an operation, a dtype, a module... */
bool ts_script_is_builtin_name (const char *name);

/* Number `index` in the order of names, or NULL past the last. Any thread may call it. */
const TsBuiltinInfo *ts_script_get_builtin (guint index);
