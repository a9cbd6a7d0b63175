/* What the interpreter's files share.
 *
 * A function that returns a value returns a new reference, or NULL with the scope failed. One that
 * returns bool returns false with the scope failed. */
#pragma once

#include "ops/table.h"
#include "script/lexer.h"
#include "script/walk.h"

/* The variables of one call or comprehension. Functions defined inside it keep it alive. */
typedef struct TsStackFrame TsStackFrame;
struct TsStackFrame {
  int ref_count;
  TsStackFrame *enclosing;
  GPtrArray *names;
  TsValue *values[];
};

/* A call of a script's function that has not returned. */
typedef struct TsCall TsCall;
struct TsCall {
  TsCall *caller;
  const char *function;
  int number;       /* of earlier calls of the function; -1 for the one that C code called */
  const char *path; /* "forward/block[1]", made when the first site needs it */
  TsValue *result;
  bool is_module; /* then `function` is the module's name */
};

struct TsScript {
  TsScope *s;
  TsScriptFlags flags;
  TsScriptHooks hooks;
  gpointer hook_data;
  TsOperationFunc observer;
  gpointer observer_data;
  TsTrackFunc tracker;
  gpointer tracker_data;
  bool has_step;
  int64_t step;

  GHashTable *globals; /* every name here is interned, and compared as a pointer */
  GPtrArray *global_order;
  GHashTable *builtins; /* those found so far */
  GQueue functions;     /* all that are alive, so that cycles can be cut at the end */

  const char *file;
  char *text;           /* counted: what is running, or what the running function stood in */
  const TsSyntax *node; /* the call or operator being applied */
  TsStackFrame *frame;
  TsCall *call;
  int call_depth, depth;
  GHashTable *call_counts;
  GArray *locals;
  GHashTable *mapped; /* TsStorage to a tensor: those of this run that may be files */
  bool has_used_files;

  const char *error_file;
  int error_line, error_column;
};

/* The last `n_keywords` of the values are named. */
typedef struct {
  TsValue *const *values;
  int n;
  const char *const *keywords;
  int n_keywords;
} TsArguments;

#define TS_ARGUMENTS(...)                                                                          \
  ((TsArguments){ (TsValue *[]){ __VA_ARGS__ }, G_N_ELEMENTS (((TsValue *[]){ __VA_ARGS__ })) })

/* state.c */
#define TS_MAX_NUMBERED_CALLS 10000

char *ts_call_qualify (const TsCall *call, const char *name);
const char *ts_call_get_path (TsCall *call);
void *ts_script_fail (TsScript *script, const char *format, ...) G_GNUC_PRINTF (2, 3);
void ts_script_blame (TsScript *script, const TsSyntax *node); /* unless a node is blamed already */
bool ts_script_may_go_on (TsScript *script);                   /* not cancelled, not failed */
bool ts_script_check_length (TsScript *script, uint64_t length);

/* evaluate.c, execute.c */
typedef enum {
  TS_CONTROL_NEXT,
  TS_CONTROL_BREAK,
  TS_CONTROL_CONTINUE,
  TS_CONTROL_RETURN,
  TS_CONTROL_FAILED
} TsControl;

TsValue *ts_evaluate (TsScript *script, const TsSyntax *node);
bool ts_evaluate_truth (TsScript *script, const TsSyntax *node, bool *truth);
TsControl ts_execute (TsScript *script, const TsSyntax *node);
bool ts_assign (TsScript *script, const TsSyntax *target, TsValue *value);

/* grad-mode.c */
TsValue *ts_grad_mode_new (bool enabled);
bool ts_is_grad_mode (const TsValue *value);

/* suggestions.c. These fail, with the nearest of the operations and of `names`, which is taken. */
void *ts_fail_unknown_name (TsScript *script, const char *name, GPtrArray *names);
void *ts_fail_unknown_method (TsScript *script, const char *name);
void *ts_fail_unknown_key (TsScript *script, const TsValue *dict, const TsValue *key);
void *ts_fail_layer_class (TsScript *script, const char *name); /* nn.Linear */

/* names.c */
TsValue *ts_look_up (TsScript *script, const char *name);
void ts_bind (TsScript *script, const char *name, TsValue *value);         /* NULL unbinds */
TsValue **ts_call_frame_find_slot (TsStackFrame *frame, const char *name); /* in that frame alone */
bool ts_is_module (const TsValue *value);
TsValue *ts_module_get (TsScript *script, const TsValue *module, const char *name);

/* function.c */
TsValue *ts_call_value (TsScript *script, const TsValue *callee, TsArguments args);
TsStackFrame *ts_call_frame_enter (TsScript *script, const TsSyntax *owner,
                                   TsStackFrame *enclosing);
void ts_call_frame_leave (TsScript *script, TsStackFrame *outer);
TsValue *ts_function_new (TsScript *script, const TsSyntax *definition);
TsValue *ts_function_call (TsScript *script, const TsValue *function, TsArguments args,
                           bool is_entry);
const char *ts_function_get_source (const TsValue *value); /* NULL if it has a closure */
bool ts_function_next_part (const TsValue *value, guint *cursor, TsValuePart *part);
void ts_function_add_part (TsValue *value, const char *name, TsValue *part);
void ts_functions_detach (TsScript *script);

/* free-names.c: in the order of the alphabet */
GPtrArray *ts_list_free_names (const TsSyntax *definition);

/* mapped-files.c */
void ts_script_note_files (TsScript *script, TsValue *const *values, int n);
void ts_script_note_files_behind (TsScript *script, const TsValue *root); /* in its graph */
bool ts_script_check_files (TsScript *script, GError **error);

/* call.c */
typedef TsValue *(*TsBuiltinFunc) (TsScript *script, TsArguments args);
typedef struct {
  TsBuiltinInfo info; /* without help if the table has the name too, for tensors */
  TsBuiltinFunc func;
} TsBuiltin;

/* A method of a list, tuple, string or dictionary. `parameters` are as for ts_bind_arguments(), or
 * "*", which gives `func` a tuple of the positional arguments and a dictionary of the others. */
typedef struct {
  const char *name; /* "list.append" */
  const char *parameters;
  int n_required;
  TsValue *(*func) (TsScript *script, TsValue *self, TsValue **args);
} TsPlainMethod;

TsValue *ts_callable_new_method (const TsPlainMethod *method, TsValue *self);
TsValue *ts_call_plain_method (TsScript *script, const TsPlainMethod *method, TsValue *self,
                               TsArguments args);
TsValue *ts_callable_new_op (const TsOp *op, TsValue *self); /* `self` may be NULL */
TsValue *ts_callable_new_builtin (const TsBuiltin *builtin);
const char *ts_callable_get_name (const TsValue *value); /* NULL unless it is built in */
TsValue *ts_method_get_self (const TsValue *value);
void ts_method_set_self (TsValue *value, TsValue *self);
bool ts_is_native (const TsValue *value); /* an operation, a method or a built-in function */
TsValue *ts_call_native (TsScript *script, const TsValue *callee, TsArguments args);
TsValue *ts_call_op (TsScript *script, const TsOp *op, TsArguments args);
TsValue *ts_call_op_named (TsScript *script, const char *name, TsArguments args);

/* Lends the arguments to `bound` in the order of `names`, which are separated by spaces; those left
 * out are NULL. */
bool ts_bind_arguments (TsScript *script, const char *function, TsArguments args, const char *names,
                        int n_required, TsValue **bound);

/* builtins.c, files.c */
const TsBuiltin *ts_builtin_find (const char *name);
TsValue *ts_builtin_load (TsScript *script, TsArguments args);
TsValue *ts_builtin_save (TsScript *script, TsArguments args);

/* types.c */
TsValue *ts_builtin_track (TsScript *script, TsArguments args);
TsValue *ts_builtin_getattr (TsScript *script, TsArguments args);
TsValue *ts_builtin_hasattr (TsScript *script, TsArguments args);
TsValue *ts_builtin_isinstance (TsScript *script, TsArguments args);
TsValue *ts_builtin_ord (TsScript *script, TsArguments args);
TsValue *ts_builtin_chr (TsScript *script, TsArguments args);
TsValue *ts_builtin_repr (TsScript *script, TsArguments args);

/* dict-methods.c, string-methods.c. A table ends with a row that has no name. */
extern const TsPlainMethod ts_dict_methods[], ts_string_methods[];
extern const TsPlainMethod ts_dict_maker; /* dict(), with no self */
extern const TsPlainMethod ts_dict_from_keys;
bool ts_dict_update (TsScript *script, TsValue *dict, TsValue *source); /* a mapping, or pairs */

/* mapping.c. A mapping is a dictionary or an open file. A key set is what keys() gives. */
bool ts_is_mapping (const TsValue *value);
bool ts_is_key_set (const TsValue *value);
TsValue *
ts_get_keyed (const TsValue *value); /* lends a dictionary with the keys of either; or NULL */
bool ts_data_next_part (const TsValue *value, guint *cursor,
                        TsValuePart *part); /* not a function's */
char *ts_key_dup_label (const TsValue *key);
bool ts_check_key (TsScript *script, const TsValue *key);
bool ts_check_item (TsScript *script, const TsValue *holder, const TsValue *item);
TsValue *ts_mapping_get (TsScript *script, const TsValue *mapping, const TsValue *key);
bool ts_mapping_set (TsScript *script, TsValue *dict, TsValue *key, TsValue *value);
bool ts_mapping_merge (TsScript *script, TsValue *dict, TsValue *mapping);
TsValue *ts_mapping_next_key (TsScript *script, const TsValue *keyed, int64_t *position);
TsValue *ts_key_set_new (const TsValue *mapping);
TsValue *ts_key_set_combine (TsScript *script, TsOperator op, const TsValue *a, const TsValue *b);
char *ts_key_set_dup_source (const TsValue *value);

/* math-module.c; NULL without failing if there is no such name */
TsValue *ts_math_get (const char *name);
const char *ts_math_get_name (const TsValue *value); /* NULL unless it is one of its functions */

/* attribute.c */
TsValue *ts_get_attribute (TsScript *script, TsValue *object, const char *name);
bool ts_set_attribute (TsScript *script, TsValue *object, const char *name, TsValue *value);
TsValue *ts_call_method (TsScript *script, const char *name, TsArguments args); /* self first */

/* operators.c, numbers.c */
TsValue *ts_apply_unary (TsScript *script, TsOperator op, TsValue *operand);
TsValue *ts_apply_binary (TsScript *script, TsOperator op, TsValue *a, TsValue *b);
TsValue *ts_apply_in_place (TsScript *script, TsOperator op, TsValue *a, TsValue *b);
bool ts_compare (TsScript *script, TsOperator op, TsValue *a, TsValue *b, bool *truth);
bool ts_get_truth (TsScript *script, TsValue *value, bool *truth);
TsValue *ts_number_apply (TsScript *script, TsOperator op, const TsValue *a, const TsValue *b);
TsValue *ts_number_truncate (TsScript *script, double number);
double ts_number_get (const TsValue *number);

/* A number, also from a tensor of one element. `what` starts the message. */
TsValue *ts_to_number (TsScript *script, const char *what, TsValue *value);
bool ts_to_integer (TsScript *script, const char *what, TsValue *value, int64_t *integer);

/* range.c */
TsValue *ts_range_new (TsScript *script, int64_t start, int64_t stop, int64_t step);
bool ts_is_range (const TsValue *value);
TsValue *ts_range_to_list (TsScript *script, const TsValue *value);

/* sequence.c */
bool ts_get_length (TsScript *script, const TsValue *value, int64_t *length);
TsValue *ts_get_index (TsScript *script, TsValue *object, TsValue *index);
bool ts_set_index (TsScript *script, TsValue *object, TsValue *index, TsValue *value);
TsValue *ts_to_sequence (TsScript *script, TsValueKind kind, TsValue *iterable);
bool ts_sequence_extend (TsScript *script, TsValue *sequence, TsValue *iterable);
void ts_sequence_reverse (TsValue *sequence);
bool ts_list_extend (TsScript *script, TsValue *list, TsValue *iterable);
bool ts_delete_index (TsScript *script, TsValue *object, TsValue *index);

/* Gives the item at `*position` and moves on; NULL at the end too, with the scope not failed. */
TsValue *ts_iterate (TsScript *script, TsValue *iterable, int64_t *position);

/* text.c */
bool ts_append_str (TsScript *script, GString *text, TsValue *value);
bool ts_append_repr (TsScript *script, GString *text, TsValue *value);
bool ts_append_field (TsScript *script, GString *text, TsValue *value, bool as_repr,
                      const char *format);
TsValue *ts_format_braces (TsScript *script, const char *template, TsValue *values, TsValue *named);
TsValue *ts_format_percent (TsScript *script, const char *template, TsValue *values);
