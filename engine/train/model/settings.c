#include "train/model/settings.h"

#include <math.h>

#define MOST_STEPS 1e15

typedef enum { CHOICE, REAL, FRACTION, WHOLE, WHOLE_OR_AUTO, FLAG, TEXT } FieldKind;

typedef struct {
  TsSettingInfo info;
  FieldKind kind;
  size_t offset;
  double least, most;
} Field;

#define AT(member) offsetof (TsSettings, member)

/* A choice's placeholder lists its values, in the order of the enumeration. */
static const Field fields[] = {
  { { "optimizer", "sgd|adam|adamw", "The optimiser (adam)" }, CHOICE, AT (optimizer) },
  { { "lr", "RATE", "The learning rate (0.001)" }, REAL, AT (lr) },
  { { "momentum", "M", "The momentum of sgd (0)" }, REAL, AT (momentum) },
  { { "beta1", "B", "Adam's decay of the mean gradient (0.9)" }, FRACTION, AT (beta1) },
  { { "beta2", "B", "Adam's decay of the mean square (0.999)" }, FRACTION, AT (beta2) },
  { { "weight-decay", "D", "The weight decay (0)" }, REAL, AT (weight_decay) },
  { { "clip", "NORM", "Scale gradients down to this norm (0: never)" }, REAL, AT (clip) },
  { { "schedule", "constant|cosine|linear|step", "How the rate falls (constant)" },
    CHOICE,
    AT (schedule) },
  { { "warmup", "N", "Steps over which the rate rises (0)" }, WHOLE, AT (warmup), 0, MOST_STEPS },
  { { "horizon", "N", "The step at which the schedule ends (the last)" },
    WHOLE,
    AT (horizon),
    0,
    MOST_STEPS },
  { { "batch", "N", "Samples in a step (128)" }, WHOLE, AT (batch), 1, MOST_STEPS },
  { { "seed", "N", "The seed of all random numbers (0)" }, WHOLE, AT (seed), 0, 9e18 },
  { { "shuffle", "true|false", "Whether each epoch has its own order" }, FLAG, AT (shuffle) },
  { { "device", "DEVICE", "Where to compute" }, TEXT, AT (device) },
  { { "validate-every", "N", "Steps between validations (0: by epoch)" },
    WHOLE,
    AT (validate_every),
    0,
    MOST_STEPS },
  { { "budget", "MB|auto", "Room for a run's checkpoints (auto: sized to the model)" },
    WHOLE_OR_AUTO,
    AT (budget),
    0,
    1e9 },
};

TsSettings
ts_settings_default (void)
{
  return (TsSettings){ .optimizer = TS_OPTIMIZER_ADAM,
                       .lr = 0.001,
                       .beta1 = 0.9,
                       .beta2 = 0.999,
                       .batch = 128,
                       .shuffle = true,
                       .device = "cpu",
                       .budget = TS_BUDGET_AUTO };
}

const TsSettingInfo *
ts_settings_get_info (guint index)
{
  return index < G_N_ELEMENTS (fields) ? &fields[index].info : NULL;
}

static const Field *
find_field (const char *key)
{
  for (size_t i = 0; i < G_N_ELEMENTS (fields); i++)
    if (g_str_equal (fields[i].info.key, key))
      return &fields[i];
  return NULL;
}

char *
ts_settings_dup_text (const TsSettings *settings, const char *key)
{
  const Field *field = find_field (key);
  g_assert (field);
  const void *value = (const char *) settings + field->offset;

  switch (field->kind) {
  case CHOICE: {
    g_auto (GStrv) choices = g_strsplit (field->info.placeholder, "|", -1);
    return g_strdup (choices[*(const int *) value]);
  }
  case FLAG:
    return g_strdup (*(const bool *) value ? "true" : "false");
  case TEXT:
    return g_strdup (value);
  case WHOLE_OR_AUTO:
    return *(const int64_t *) value == TS_BUDGET_AUTO
               ? g_strdup ("auto")
               : g_strdup_printf ("%" G_GINT64_FORMAT, *(const int64_t *) value);
  default: {
    GString *text = g_string_new (NULL);
    ts_dtype_append_element (text, field->kind == WHOLE ? TS_INT64 : TS_FLOAT64, value);
    return g_string_free (text, FALSE);
  }
  }
}

static bool
refuse (const Field *field, const char *wanted, const char *text, GError **error)
{
  g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "%s must be %s, not '%s'", field->info.key,
               wanted, text);
  return false;
}

static bool
set_choice (const Field *field, void *value, const char *text, GError **error)
{
  g_auto (GStrv) choices = g_strsplit (field->info.placeholder, "|", -1);

  for (int i = 0; choices[i]; i++)
    if (g_ascii_strcasecmp (choices[i], text) == 0) {
      if (field->kind == FLAG)
        *(bool *) value = i == 0;
      else
        *(int *) value = i;
      return true;
    }

  g_autofree char *list = g_strjoinv (", ", choices);
  g_autofree char *wanted = g_strconcat ("one of ", list, NULL);
  return refuse (field, wanted, text, error);
}

static bool
set_real (const Field *field, double *value, const char *text, GError **error)
{
  char *end;
  double number = g_ascii_strtod (text, &end);
  bool valid = end != text && !*end && isfinite (number) && number >= 0;

  if (field->kind == FRACTION && !(valid && number < 1))
    return refuse (field, "a number from 0 up to, but not, 1", text, error);
  if (!valid)
    return refuse (field, "a number from 0 up, such as 0.001 or 1e-3", text, error);
  *value = number;
  return true;
}

bool
ts_settings_set_text (TsSettings *settings, const char *key, const char *text, GError **error)
{
  const Field *field = find_field (key);
  if (!field) {
    g_set_error (error, TS_ERROR, TS_ERROR_ARGUMENT, "there is no setting '%s'", key);
    return false;
  }

  void *value = (char *) settings + field->offset;
  g_autofree char *bare = g_strstrip (g_strdup (text));

  switch (field->kind) {
  case CHOICE:
  case FLAG:
    return set_choice (field, value, bare, error);
  case TEXT:
    if (strlen (bare) >= sizeof settings->device)
      return refuse (field, "the name of a device", bare, error);
    g_strlcpy (value, bare, sizeof settings->device);
    return true;
  case WHOLE:
  case WHOLE_OR_AUTO: {
    gint64 number = TS_BUDGET_AUTO;
    if (!(field->kind == WHOLE_OR_AUTO && g_ascii_strcasecmp (bare, "auto") == 0)
        && !g_ascii_string_to_signed (bare, 10, (gint64) field->least, (gint64) field->most,
                                      &number, NULL)) {
      g_autofree char *wanted =
          g_strdup_printf ("%sa whole number from %.0f to %.0f",
                           field->kind == WHOLE ? "" : "auto or ", field->least, field->most);
      return refuse (field, wanted, bare, error);
    }
    *(int64_t *) value = number;
    return true;
  }
  default:
    return set_real (field, value, bare, error);
  }
}

bool
ts_settings_equal (const TsSettings *a, const TsSettings *b)
{
  for (size_t i = 0; i < G_N_ELEMENTS (fields); i++) {
    g_autofree char *left = ts_settings_dup_text (a, fields[i].info.key);
    g_autofree char *right = ts_settings_dup_text (b, fields[i].info.key);
    if (!g_str_equal (left, right))
      return false;
  }
  return true;
}

double
ts_settings_get_rate (const TsSettings *settings, int64_t step)
{
  if (step <= settings->warmup)
    return settings->lr * (double) step / (double) settings->warmup;
  if (settings->horizon <= settings->warmup)
    return settings->lr;

  double done = MIN (1.0, (double) (step - 1 - settings->warmup)
                              / (double) (settings->horizon - settings->warmup));
  switch (settings->schedule) {
  case TS_SCHEDULE_COSINE:
    return settings->lr * (1 + cos (G_PI * done)) / 2;
  case TS_SCHEDULE_LINEAR:
    return settings->lr * (1 - done);
  case TS_SCHEDULE_STEP:
    return settings->lr * (done < 0.5 ? 1 : done < 0.75 ? 0.1 : 0.01);
  default:
    return settings->lr;
  }
}
