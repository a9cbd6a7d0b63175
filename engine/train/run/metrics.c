/* Which series of different runs are the same metric. */
#include "train/run/compare.h"
#include "train/run/run-private.h"

char *
ts_metric_dup_plain (const char *heading)
{
  return g_strdelimit (g_strstrip (g_ascii_strdown (heading, -1)), " /-.", '_');
}

/* What Keras, Lightning, TensorBoard and W&B call the series that we draw together. */
const char *
ts_metric_find_own_name (const char *name)
{
  static const struct {
    const char *own, *others[12];
  } names[] = {
    { TS_SERIES_LOSS,
      { "loss", "train_loss", "training_loss", "loss_train", "value", "epoch_loss",
        "train_loss_step" } },
    { TS_SERIES_ACCURACY,
      { "accuracy", "acc", "train_accuracy", "train_acc", "accuracy_train", "acc_train",
        "epoch_accuracy" } },
    { TS_SERIES_TEST_LOSS,
      { "test_loss", "val_loss", "valid_loss", "validation_loss", "eval_loss", "loss_test",
        "loss_val", "loss_valid", "loss_validation" } },
    { TS_SERIES_TEST_ACCURACY,
      { "test_accuracy", "test_acc", "val_accuracy", "val_acc", "validation_accuracy",
        "eval_accuracy", "accuracy_test", "accuracy_val", "acc_test", "acc_val" } },
    { TS_SERIES_RATE, { "lr", "learning_rate", "train_learning_rate", "train_lr" } },
  };
  g_autofree char *plain = ts_metric_dup_plain (name);

  for (size_t i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_strv_contains (names[i].others, plain))
      return names[i].own;
  return NULL;
}

const char *
ts_run_find_metric (TsRun *run, const char *metric)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&run->mutex);
  const TsSeries *series = g_hash_table_lookup (run->series_by_name, metric);
  const char *own = series || run->script ? NULL : ts_metric_find_own_name (metric);

  (void) locker;
  for (guint i = 0; own && g_str_equal (own, metric) && !series && i < run->series->len; i++)
    if (ts_metric_find_own_name (((TsSeries *) run->series->pdata[i])->name) == own)
      series = run->series->pdata[i];
  return series ? series->name : NULL;
}

/* A run of our own has a series for each parameter or activation, under these. */
static bool
is_of_a_layer (TsRun *run, const char *name)
{
  static const char *const prefixes[] = { TS_SERIES_GRAD_NORM, TS_SERIES_UPDATE_RATIO,
                                          TS_SERIES_DEAD, TS_SERIES_ACTIVATION };

  for (size_t i = 0; i < G_N_ELEMENTS (prefixes) && run->script; i++)
    if (g_str_has_prefix (name, prefixes[i]))
      return true;
  return g_str_has_prefix (name, TS_SERIES_HISTOGRAM);
}

static const char *
name_metric (TsRun *run, const char *series)
{
  const char *own = run->script ? NULL : ts_metric_find_own_name (series);
  const char *name = own && g_strcmp0 (ts_run_find_metric (run, own), series) == 0 ? own : series;

  return g_str_has_prefix (name, TS_SERIES_TEST) && name[strlen (TS_SERIES_TEST)]
             ? name + strlen (TS_SERIES_TEST)
             : name;
}

static int
rank_metric (const char *name)
{
  return g_str_equal (name, TS_SERIES_LOSS)       ? 0
         : g_str_equal (name, TS_SERIES_ACCURACY) ? 1
         : g_str_equal (name, TS_SERIES_RATE)     ? 3
                                                  : 2;
}

static int
compare_metrics (gconstpointer a, gconstpointer b)
{
  return rank_metric (*(char *const *) a) - rank_metric (*(char *const *) b);
}

GStrv
ts_runs_list_metrics (TsRun *const *runs, guint count)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *metrics = g_ptr_array_new ();

  for (guint i = 0; i < count; i++) {
    g_auto (GStrv) names = ts_run_dup_series_names (runs[i]);

    for (char **name = names; *name; name++) {
      const char *metric = is_of_a_layer (runs[i], *name) ? NULL : name_metric (runs[i], *name);

      if (metric && !g_hash_table_contains (seen, metric)) {
        g_ptr_array_add (metrics, g_strdup (metric));
        g_hash_table_add (seen, metrics->pdata[metrics->len - 1]);
      }
    }
  }
  g_ptr_array_sort (metrics, compare_metrics);
  g_ptr_array_add (metrics, NULL);
  return (GStrv) g_ptr_array_free (metrics, FALSE);
}
