#include "console/journal.h"

#include <math.h>

#define MOST_NOTES 20000

typedef struct {
  char *command; /* counted; may be NULL */
  double seconds;
  GPtrArray *operands; /* a name, then a shape as text; may be NULL */
} Note;

struct TsJournal {
  GHashTable *notes; /* TsSite → Note */
  GQueue sites;      /* oldest first */

  GHashTable *names; /* TsTensor → its name */
  int64_t clock;
};

static void
free_note (gpointer data)
{
  Note *note = data;

  g_clear_pointer (&note->command, g_ref_string_release);
  g_clear_pointer (&note->operands, g_ptr_array_unref);
  g_free (note);
}

TsJournal *
ts_journal_new (void)
{
  TsJournal *journal = g_new0 (TsJournal, 1);

  journal->notes = g_hash_table_new_full (NULL, NULL, (GDestroyNotify) ts_site_unref, free_note);
  journal->names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return journal;
}

void
ts_journal_free (TsJournal *journal)
{
  g_queue_clear (&journal->sites);
  g_hash_table_unref (journal->notes);
  g_hash_table_unref (journal->names);
  g_free (journal);
}

void
ts_journal_begin_command (TsJournal *journal)
{
  g_hash_table_remove_all (journal->names);
  journal->clock = g_get_monotonic_time ();
}

void
ts_journal_note_name (TsJournal *journal, const char *name, TsTensor *tensor)
{
  g_hash_table_insert (journal->names, tensor, g_strdup (name));
  journal->clock = g_get_monotonic_time ();
}

static void
note_operand (TsJournal *journal, Note *note, const TsValue *value)
{
  const char *name =
      value->kind == TS_VALUE_TENSOR ? g_hash_table_lookup (journal->names, value->tensor) : NULL;

  if (!name)
    return;
  note->operands = note->operands ?: g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (note->operands, g_strdup (name));
  g_ptr_array_add (note->operands, ts_ints_to_string (ts_tensor_get_shape (value->tensor)));
}

void
ts_journal_note_operation (TsJournal *journal, char *command, TsSite *site, TsValue *const *args,
                           int n_args, TsValue *result)
{
  int64_t now = g_get_monotonic_time ();
  Note *note = g_new0 (Note, 1);

  /* A GPU has only been handed the work, and waiting for it would slow the console down. */
  bool is_done = result->kind != TS_VALUE_TENSOR
                 || ts_tensor_get_device (result->tensor) == ts_device_get_cpu ();
  note->seconds = is_done ? (double) (now - journal->clock) / G_USEC_PER_SEC : NAN;
  note->command = command ? g_ref_string_acquire (command) : NULL;
  for (int i = 0; i < n_args; i++)
    note_operand (journal, note, args[i]);

  if (g_hash_table_replace (journal->notes, ts_site_ref (site), note))
    g_queue_push_tail (&journal->sites, site);
  if (journal->sites.length > MOST_NOTES)
    g_hash_table_remove (journal->notes, g_queue_pop_head (&journal->sites));
  journal->clock = now;
}

/* The trace holds copies, so an operand is known by its shape, and among equals by its turn. */
static void
name_input (TsTrace *trace, const TsVertex *user, const char *name, const char *shape)
{
  for (int i = 0; i < user->n_inputs; i++) {
    TsVertex *input = &trace->vertices[user->inputs[i]];
    g_autofree char *own = input->kind == TS_VERTEX_INPUT && input->value
                               ? ts_ints_to_string (ts_tensor_get_shape (input->value))
                               : NULL;

    if (g_strcmp0 (own, shape) == 0 && (!input->name || g_str_equal (input->name, name))) {
      input->name = input->name ?: g_strdup (name);
      return;
    }
  }
}

void
ts_journal_annotate (TsJournal *journal, TsTrace *trace)
{
  for (TsVertex *v = trace->vertices; v < trace->vertices + trace->n_vertices; v++) {
    const Note *note = v->site ? g_hash_table_lookup (journal->notes, v->site) : NULL;

    if (!note)
      continue;
    v->script = note->command ? g_ref_string_acquire (note->command) : NULL;
    if (v->kind == TS_VERTEX_OPERATION)
      v->seconds = note->seconds;
    for (guint i = 0; note->operands && i < note->operands->len; i += 2)
      name_input (trace, v, note->operands->pdata[i], note->operands->pdata[i + 1]);
  }
}
