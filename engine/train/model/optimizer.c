#include "train/model/optimizer.h"

#include "core/autograd.h"
#include "core/formula.h"
#include "core/hot-formulas.h"
#include "ops/ops.h"
#include "train/model/model.h"

#include <math.h>

#define UPDATES "optimizer/updates"

typedef struct {
  TsTensor *moments[2]; /* made on first use */
  TsTensor *forerunner; /* the parameter that this one has just replaced */
} Slot;

struct TsOptimizer {
  TsOptimizerKind kind;
  TsTensorMap *parameters;
  Slot *slots;
  TsTensor *updates; /* how many each parameter has had; on the host */
};

TsOptimizer *
ts_optimizer_new (TsTensorMap *parameters, TsOptimizerKind kind)
{
  TsOptimizer *optimizer = g_new (TsOptimizer, 1);
  guint count = ts_tensor_map_get_size (parameters);
  int64_t *updates = g_new0 (int64_t, count + 1);

  *optimizer = (TsOptimizer){ kind, ts_tensor_map_ref (parameters), g_new0 (Slot, count + 1),
                              ts_tensor_new_wrapping (TS_INT64, TS_INTS (count), NULL, updates,
                                                      g_free, updates, NULL) };
  return optimizer;
}

static void
start_afresh (TsOptimizer *optimizer, TsOptimizerKind kind)
{
  int64_t *updates = ts_tensor_get_data (optimizer->updates);

  optimizer->kind = kind;
  for (guint i = 0; i < ts_tensor_map_get_size (optimizer->parameters); i++) {
    g_clear_pointer (&optimizer->slots[i].moments[0], ts_tensor_unref);
    g_clear_pointer (&optimizer->slots[i].moments[1], ts_tensor_unref);
    g_clear_pointer (&optimizer->slots[i].forerunner, ts_tensor_unref);
    updates[i] = 0;
  }
}

void
ts_optimizer_free (TsOptimizer *optimizer)
{
  start_afresh (optimizer, optimizer->kind);
  ts_tensor_unref (optimizer->updates);
  ts_tensor_map_unref (optimizer->parameters);
  g_free (optimizer->slots);
  g_free (optimizer);
}

/* The tensor's own slot or, if it replaces a like one of its name, that one's; otherwise -1. */
static int
find_slot (const TsTensorMap *before, GHashTable *slots, GHashTable *staying, const char *name,
           TsTensor *p)
{
  TsTensor *namesake = ts_tensor_map_lookup (before, name);

  if (!g_hash_table_contains (slots, p) && namesake && !g_hash_table_contains (staying, namesake)
      && namesake->dtype == p->dtype && ts_tensor_get_device (namesake) == ts_tensor_get_device (p)
      && ts_ints_equal (ts_tensor_get_shape (namesake), ts_tensor_get_shape (p)))
    p = namesake;
  return GPOINTER_TO_INT (g_hash_table_lookup (slots, p)) - 1;
}

void
ts_optimizer_follow (TsOptimizer *optimizer, TsTensorMap *parameters)
{
  if (parameters == optimizer->parameters)
    return;

  TsOptimizer *old = ts_optimizer_new (parameters, optimizer->kind), fresh = *old;
  g_autoptr (GHashTable) slots = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) staying = g_hash_table_new (NULL, NULL);
  TsTensor *const *tensors = ts_tensor_map_get_tensors (parameters);

  *old = *optimizer;
  *optimizer = fresh;
  for (guint i = 0; i < ts_tensor_map_get_size (old->parameters); i++)
    g_hash_table_insert (slots, ts_tensor_map_get_tensors (old->parameters)[i],
                         GUINT_TO_POINTER (i + 1));
  for (guint i = 0; i < ts_tensor_map_get_size (parameters); i++)
    g_hash_table_add (staying, tensors[i]);
  for (guint i = 0; i < ts_tensor_map_get_size (parameters); i++) {
    int from = find_slot (old->parameters, slots, staying, ts_tensor_map_get_names (parameters)[i],
                          tensors[i]);
    if (from < 0)
      continue;
    optimizer->slots[i] = old->slots[from];
    old->slots[from] = (Slot){ 0 };
    if (ts_tensor_map_get_tensors (old->parameters)[from] != tensors[i]) {
      g_clear_pointer (&optimizer->slots[i].forerunner, ts_tensor_unref);
      optimizer->slots[i].forerunner =
          ts_tensor_ref (ts_tensor_map_get_tensors (old->parameters)[from]);
    }
    ((int64_t *) ts_tensor_get_data (optimizer->updates))[i] =
        ((int64_t *) ts_tensor_get_data (old->updates))[from];
  }
  ts_optimizer_free (old);
}

void
ts_optimizer_inherit_gradients (TsScope *s, TsOptimizer *optimizer)
{
  for (guint i = 0; i < ts_tensor_map_get_size (optimizer->parameters); i++) {
    TsTensor *p = ts_tensor_map_get_tensors (optimizer->parameters)[i];
    g_autoptr (TsTensor) forerunner = g_steal_pointer (&optimizer->slots[i].forerunner);
    TsTensor *g = forerunner ? ts_tensor_get_grad (forerunner) : NULL;

    if (g && ts_tensor_get_requires_grad (p))
      ts_tensor_set_grad (p, ts_tensor_get_grad (p) ? ts_add (s, ts_tensor_get_grad (p), g) : g);
  }
}

TsOptimizerKind
ts_optimizer_get_kind (const TsOptimizer *optimizer)
{
  return optimizer->kind;
}

static TsDType
compute_type (const TsTensor *p)
{
  return p->dtype == TS_FLOAT64 || p->dtype == TS_COMPLEX128 ? TS_FLOAT64 : TS_FLOAT32;
}

/* Half-precision parameters get float32 moments, whose squares would otherwise vanish. */
static TsTensor *
get_moment (TsScope *s, Slot *slot, int which, TsTensor *p)
{
  if (!slot->moments[which]) {
    TsTensor *zeros = ts_to_dtype (s, ts_zeros_like (s, p), MAX (p->dtype, TS_FLOAT32));
    slot->moments[which] = zeros ? ts_tensor_ref (zeros) : NULL;
  }
  return slot->moments[which];
}

/* What all gradients are multiplied by to bring their joint norm down to `limit`. */
static TsTensor *
clipping_scale (TsScope *s, const TsTensorMap *parameters, double limit, TsTensor *alarm)
{
  TsTensor *total = NULL;

  for (guint i = 0; i < ts_tensor_map_get_size (parameters); i++) {
    TsTensor *grad = ts_tensor_get_grad (ts_tensor_map_get_tensors (parameters)[i]);
    if (grad) {
      grad = ts_dtype_is_complex (grad->dtype) ? ts_view_as_real (s, grad) : grad;

      TsTensor *squares = ts_sum (s, ts_square (s, grad), TS_NO_INTS, false);
      total = total ? ts_add (s, total, squares) : squares;
    }
  }
  if (!total)
    return NULL;

  /* A norm that overflows would scale every gradient to zero, so it raises the alarm. */
  ts_formula_run (s, ts_formula_get ("t -> t + 0"), compute_type (total), &total, &total, alarm);
  ts_formula_run (s, ts_formula_get ("t, c -> r = c / (sqrt(t) + 1e-6); select(r > 1, 1, r)"),
                  compute_type (total), (TsTensor *[]){ total, ts_scalar (s, limit) }, &total,
                  NULL);
  return total;
}

typedef struct {
  const TsSettings *settings;
  double rate;
  TsTensor *scale; /* NULL without clipping */
  TsTensor *alarm;
} Update;

static void
update_sgd (TsScope *s, const Update *u, Slot *slot, TsTensor *p, TsTensor *g)
{
  TsTensor *scale = u->scale ?: ts_scalar (s, 1);
  TsTensor *decay = ts_scalar (s, u->settings->weight_decay), *rate = ts_scalar (s, u->rate);

  if (u->settings->momentum == 0) {
    ts_formula_run (s,
                    ts_formula_get ("p, g, scale, decay, rate -> "
                                    "p - rate * (g * scale + decay * p)"),
                    compute_type (p), (TsTensor *[]){ p, g, scale, decay, rate }, &p, u->alarm);
    return;
  }

  TsTensor *m = get_moment (s, slot, 0, p);
  ts_formula_run (
      s,
      ts_formula_get ("p, g, m, scale, decay, rate, beta -> "
                      "n = beta * m + g * scale + decay * p; p - rate * n, " TS_FLUSHED ("n")),
      compute_type (p),
      (TsTensor *[]){ p, g, m, scale, decay, rate, ts_scalar (s, u->settings->momentum) },
      (TsTensor *[]){ p, m }, u->alarm);
}

static void
update_adam (TsScope *s, const Update *u, Slot *slot, int64_t count, TsTensor *p, TsTensor *g)
{
  const TsSettings *settings = u->settings;
  bool decoupled = settings->optimizer == TS_OPTIMIZER_ADAMW;
  TsTensor *m = get_moment (s, slot, 0, p), *v = get_moment (s, slot, 1, p);
  TsTensor *inputs[] = {
    p,
    g,
    m,
    v,
    ts_scalar (s, 1 - settings->beta1),
    ts_scalar (s, settings->beta2),
    ts_scalar (s, 1 - settings->beta2),
    ts_scalar (s, u->rate / (1 - pow (settings->beta1, (double) count))),
    ts_scalar (s, 1 / sqrt (1 - pow (settings->beta2, (double) count))),
    u->scale ?: ts_scalar (s, 1),
    ts_scalar (s, decoupled ? 0 : settings->weight_decay),
    ts_scalar (s, decoupled ? 1 - u->rate * settings->weight_decay : 1),
  };

  ts_formula_run (s, ts_formula_get (TS_FORMULA_ADAM), compute_type (p), inputs,
                  (TsTensor *[]){ v, p, m }, u->alarm);
}

void
ts_optimizer_step (TsScope *s, TsOptimizer *optimizer, const TsSettings *settings, double rate,
                   TsTensor *alarm)
{
  int64_t *updates = ts_tensor_get_data (optimizer->updates);
  Update update = { settings, rate, NULL, alarm };

  if (settings->optimizer != optimizer->kind)
    start_afresh (optimizer, settings->optimizer);
  if (settings->clip > 0)
    update.scale = clipping_scale (s, optimizer->parameters, settings->clip, alarm);

  for (guint i = 0; i < ts_tensor_map_get_size (optimizer->parameters); i++) {
    TsTensor *p = ts_tensor_map_get_tensors (optimizer->parameters)[i];
    TsTensor *g = ts_tensor_get_grad (p);

    if (!g || ts_scope_failed (s))
      continue;

    /* A filter's gradient is channels-last. Turning it is quicker than reading it across. */
    guint mark = ts_scope_mark (s);
    if (ts_tensor_get_device (p) == ts_device_get_cpu () && ts_tensor_is_contiguous (p)
        && !ts_tensor_is_contiguous (g))
      g = ts_contiguous (s, g) ?: g;
    updates[i]++;
    if (optimizer->kind == TS_OPTIMIZER_SGD)
      update_sgd (s, &update, &optimizer->slots[i], p, g);
    else
      update_adam (s, &update, &optimizer->slots[i], updates[i], p, g);
    ts_tensor_set_grad (p, NULL);
    ts_scope_release (s, mark);
  }
}

void
ts_optimizer_preview (TsScope *s, TsOptimizer *optimizer, const TsSettings *settings, double rate,
                      const TsTensor *only, TsPreviewFunc show, gpointer data)
{
  const int64_t *updates = ts_tensor_get_data (optimizer->updates);
  bool goes_on = settings->optimizer == optimizer->kind;
  Update update = { settings, rate };

  if (settings->clip > 0)
    update.scale = clipping_scale (s, optimizer->parameters, settings->clip, NULL);
  for (guint i = 0; i < ts_tensor_map_get_size (optimizer->parameters); i++) {
    TsTensor *p = ts_tensor_map_get_tensors (optimizer->parameters)[i], *g = ts_tensor_get_grad (p);
    guint mark = ts_scope_mark (s);
    TsTensor *after = g && (!only || p == only) ? ts_clone (s, p) : NULL;
    Slot slot = { 0 };

    if (!after)
      continue;
    for (int which = 0; which < 2 && goes_on; which++) {
      TsTensor *moment = optimizer->slots[i].moments[which];

      if (moment && (moment = ts_clone (s, moment)))
        slot.moments[which] = ts_tensor_ref (moment);
    }
    if (settings->optimizer == TS_OPTIMIZER_SGD)
      update_sgd (s, &update, &slot, after, g);
    else
      update_adam (s, &update, &slot, goes_on ? updates[i] + 1 : 1, after, g);
    g_clear_pointer (&slot.moments[0], ts_tensor_unref);
    if (!ts_scope_failed (s))
      show (ts_tensor_map_get_names (optimizer->parameters)[i], p, after, slot.moments[1], data);
    g_clear_pointer (&slot.moments[1], ts_tensor_unref);
    ts_scope_release (s, mark);
  }
}

static char *
name_moment (const TsOptimizer *optimizer, guint index, int which)
{
  return g_strdup_printf ("optimizer/moment%d/%s", which + 1,
                          ts_tensor_map_get_names (optimizer->parameters)[index]);
}

TsTensor *
ts_optimizer_make_moment (TsScope *s, TsOptimizer *optimizer, const char *key)
{
  int which = g_str_has_prefix (key, "optimizer/moment2/");
  TsTensor *p =
      which || g_str_has_prefix (key, "optimizer/moment1/")
          ? ts_tensor_map_lookup (optimizer->parameters, key + strlen ("optimizer/moment1/"))
          : NULL;

  for (guint i = 0; p && i < ts_tensor_map_get_size (optimizer->parameters); i++)
    if (ts_tensor_map_get_tensors (optimizer->parameters)[i] == p)
      return get_moment (s, &optimizer->slots[i], which, p);
  return NULL;
}

void
ts_optimizer_describe_state (TsOptimizer *optimizer, TsTensorMap *state)
{
  ts_tensor_map_add (state, UPDATES, optimizer->updates);
  for (guint i = 0; i < ts_tensor_map_get_size (optimizer->parameters); i++)
    for (int which = 0; which < 2; which++) {
      g_autofree char *name = name_moment (optimizer, i, which);
      ts_tensor_map_add (state, name, optimizer->slots[i].moments[which]);
    }
}

void
ts_optimizer_restore_state (TsScope *s, TsOptimizer *optimizer, TsOptimizerKind kind,
                            const TsTensorMap *state)
{
  optimizer->kind = kind;
  ts_restore_tensor (s, optimizer->updates, state, UPDATES);
  for (guint i = 0; i < ts_tensor_map_get_size (optimizer->parameters); i++) {
    TsTensor *p = ts_tensor_map_get_tensors (optimizer->parameters)[i];
    Slot *slot = &optimizer->slots[i];

    g_clear_pointer (&slot->forerunner, ts_tensor_unref);
    for (int which = 0; which < 2; which++) {
      g_autofree char *name = name_moment (optimizer, i, which);
      if (!ts_tensor_map_lookup (state, name))
        g_clear_pointer (&slot->moments[which], ts_tensor_unref);
      else if (get_moment (s, slot, which, p))
        ts_restore_tensor (s, slot->moments[which], state, name);
    }
  }
}

bool
ts_is_moment_name (const TsTensorMap *parameters, const char *name)
{
  static const char *const ends[] = { ".exp_avg", ".exp_avg_sq", ".step", ".momentum_buffer",
                                      NULL };
  const char *end = strrchr (name, '.');
  g_autofree char *owner = end ? g_strndup (name, end - name) : NULL;

  return end && g_strv_contains (ends, end) && ts_tensor_map_lookup (parameters, owner);
}

void
ts_optimizer_load_moments (TsScope *s, TsOptimizer *optimizer, const TsTensorMap *weights)
{
  bool is_sgd = optimizer->kind == TS_OPTIMIZER_SGD;

  for (guint i = 0; i < ts_tensor_map_get_size (optimizer->parameters); i++) {
    const char *name = ts_tensor_map_get_names (optimizer->parameters)[i];
    TsTensor *p = ts_tensor_map_get_tensors (optimizer->parameters)[i];
    g_autofree char *first = g_strconcat (name, is_sgd ? ".momentum_buffer" : ".exp_avg", NULL);
    g_autofree char *second = g_strconcat (name, ".exp_avg_sq", NULL);
    g_autofree char *step = g_strconcat (name, ".step", NULL);
    TsTensor *count = ts_tensor_map_lookup (weights, step);
    guint mark = ts_scope_mark (s);

    if (!ts_tensor_map_lookup (weights, first) || !get_moment (s, &optimizer->slots[i], 0, p))
      continue;
    ts_restore_tensor (s, optimizer->slots[i].moments[0], weights, first);
    if (!is_sgd && !(count && ts_item (s, count) >= 0 && ts_item (s, count) < 1e15))
      ts_fail (s, "the starting weights have '%s', but no number of steps '%s'", first, step);
    else if (!is_sgd && get_moment (s, &optimizer->slots[i], 1, p)) {
      ts_restore_tensor (s, optimizer->slots[i].moments[1], weights, second);
      ((int64_t *) ts_tensor_get_data (optimizer->updates))[i] = (int64_t) ts_item (s, count);
    }
    ts_scope_release (s, mark);
  }
}
