#include "train/model/preset.h"

#include "ops/ops.h"
#include "train/data/survey.h"

#include <math.h>

#define MOST_CLASSES 1000
#define MOST_FLOAT_CLASSES 20 /* beyond that, whole numbers in a float column are quantities */
#define MOST_TOKENS 65536
#define MOST_SCALED_COLUMNS 128
#define MOST_POSITIONS 1024

typedef enum { CLASSIFY, CLASSIFY_EACH, CLASSIFY_ONE_HOT, REGRESS } Task;

typedef struct {
  TsScope *s;
  GString *text;
  TsTensor *x, *y;
  const char *const *classes;
  TsSurvey x_survey, y_survey;
  Task task;
  long n_inputs, n_outputs, n_classes; /* per sample */
} Draft;

#define WRITE(draft, ...) g_string_append_printf ((draft)->text, __VA_ARGS__)

const char *
ts_preset_get_name (TsPreset preset)
{
  return (const char *[]){ "linear", "mlp", "cnn", "autoencoder", "transformer" }[preset];
}

static TsSurvey
survey (Draft *draft, TsTensor *tensor)
{
  TsSurvey result = { 0 };
  GError *error = NULL;

  if (tensor && !ts_survey_tensor (tensor, &result, &error))
    ts_scope_take_error (draft->s, error);
  return result;
}

static long
count_per_sample (const TsTensor *tensor)
{
  return ts_tensor_get_numel (tensor) / tensor->shape[0];
}

static bool
holds_codes (const TsTensor *tensor, const TsSurvey *all, double limit)
{
  return !ts_dtype_is_float (tensor->dtype) && all->min >= 0 && all->max < limit;
}

static void
choose_task (Draft *draft)
{
  const TsSurvey *y = &draft->y_survey;
  long width = count_per_sample (draft->y);
  long n_named = draft->classes ? g_strv_length ((char **) draft->classes) : 0;
  bool is_float = ts_dtype_is_float (draft->y->dtype);

  draft->task = REGRESS;
  draft->n_outputs = width;
  if (!y->all_whole || y->min < 0)
    return;

  if (width == 1 && y->max < (is_float && !draft->classes ? MOST_FLOAT_CLASSES : MOST_CLASSES)
      && (y->min <= 1 || y->max < MOST_FLOAT_CLASSES)) {
    draft->task = CLASSIFY;
    draft->n_outputs = draft->n_classes = MAX (MAX (2, n_named), (long) y->max + 1);
  } else if (draft->y->rank == 2 && width > 1 && y->max == 1
             && fabs (y->mean * (double) width - 1) < 1e-9) {
    draft->task = CLASSIFY_ONE_HOT;
  } else if (draft->y->rank == 2 && width > 1 && holds_codes (draft->y, y, MOST_TOKENS)
             && ts_ints_equal (ts_tensor_get_shape (draft->x), ts_tensor_get_shape (draft->y))) {
    draft->task = CLASSIFY_EACH;
    draft->n_classes = MAX (2, (long) y->max + 1);
    draft->n_outputs = width * draft->n_classes;
  }
}

/* With enough digits to centre data whose mean dwarfs its spread. */
static void
write_number (Draft *draft, double value, double spread)
{
  int digits = 4 + (int) CLAMP (log10 (fabs (value) / spread), 0, 12);
  g_autofree char *format = g_strdup_printf ("%%.%dg", digits);
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (text, sizeof text, format, value);
  WRITE (draft, "%s%s", text, strpbrk (text, ".e") ? "" : ".0");
}

typedef struct {
  double mean, squares, count;
} Moments;

static void
add_squares (const void *block, int64_t first, int64_t count, TsDType dtype, gpointer data)
{
  Moments *moments = data;

  for (const double *value = block; value < (const double *) block + count; value++)
    if (isfinite (*value)) {
      moments->squares += (*value - moments->mean) * (*value - moments->mean);
      moments->count++;
    }
}

static void
measure (Draft *draft, TsTensor *tensor, double *mean, double *spread)
{
  Moments moments = { survey (draft, tensor).mean };
  GError *error = NULL;

  if (tensor && !ts_visit_blocks (tensor, TS_FLOAT64, add_squares, &moments, &error))
    ts_scope_take_error (draft->s, error);
  *mean = isfinite (moments.mean) ? moments.mean : 0;
  *spread = moments.squares > 0 && isfinite (moments.squares)
                ? sqrt (moments.squares / moments.count)
                : 1;
}

/* NAME_mean and NAME_std: for each column of a table, and otherwise for the whole. */
static void
write_scale (Draft *draft, const char *name, TsTensor *tensor)
{
  bool by_column = tensor->rank == 2 && tensor->shape[1] > 1
                   && tensor->shape[1] <= MOST_SCALED_COLUMNS && tensor->dtype != TS_UINT8;
  int count = by_column ? (int) tensor->shape[1] : 1;
  double figures[2][MOST_SCALED_COLUMNS];

  for (int i = 0; i < count; i++)
    measure (draft, by_column ? ts_select (draft->s, tensor, 1, i) : tensor, &figures[0][i],
             &figures[1][i]);
  for (int which = 0; which < 2; which++) {
    WRITE (draft, "%s_%s = %s", name, which ? "std" : "mean", by_column ? "tensor([" : "");
    for (int i = 0; i < count; i++) {
      WRITE (draft, "%s", i == 0 ? "" : i % 4 ? ", " : ",\n    ");
      write_number (draft, figures[which][i], figures[1][i]);
    }
    WRITE (draft, "%s\n", by_column ? "])" : "");
  }
}

static void
write_classes (Draft *draft)
{
  for (int i = 0; draft->classes[i]; i++) {
    WRITE (draft, "%s\"", i == 0 ? "classes = [" : i % 3 ? ", " : ",\n    ");
    for (const char *c = draft->classes[i]; *c; c++)
      WRITE (draft, "%s%c", strchr ("\"\\", *c) ? "\\" : "", g_ascii_iscntrl (*c) ? ' ' : *c);
    WRITE (draft, "\"%s", draft->classes[i + 1] ? "" : "]\n");
  }
}

static void
write_opening (Draft *draft, const char *title, bool scales_x)
{
  if (draft->task == REGRESS)
    WRITE (draft, "# %s for %ld value%s a sample.\n", title, draft->n_outputs,
           draft->n_outputs == 1 ? "" : "s");
  else
    WRITE (draft, "# %s for %ld classes.\n", title, draft->n_classes ?: draft->n_outputs);
  if (draft->classes && draft->task == CLASSIFY)
    write_classes (draft);
  if (scales_x)
    write_scale (draft, "x", draft->x);
  if (draft->task == REGRESS && draft->y != draft->x)
    write_scale (draft, "y", draft->y);
  WRITE (draft, "\ndef weight(*shape):\n"
                "    w = randn(shape)\n"
                "    return param(w / w[0].numel() ** 0.5)\n\n");
}

static void
write_layer (Draft *draft, int number, long n_outputs, long n_inputs)
{
  WRITE (draft, "w%d = weight(%ld, %ld)\nb%d = param(zeros(%ld))\n", number, n_outputs, n_inputs,
         number, n_outputs);
}

static void
open_forward (Draft *draft)
{
  WRITE (draft, "\ndef forward(x):\n    scaled = (x.float() - x_mean) / x_std\n");
}

static const char *
get_flat_input (const Draft *draft)
{
  return draft->x->rank == 1   ? "scaled.unsqueeze(1)"
         : draft->x->rank == 2 ? "scaled"
                               : "scaled.flatten(1)";
}

/* ".reshape(-1, 28, 28)" for the samples of `like`. */
static void
write_reshape (Draft *draft, const TsTensor *like, long last)
{
  WRITE (draft, ".reshape(-1");
  for (int axis = 1; axis < like->rank; axis++)
    WRITE (draft, ", %ld", (long) like->shape[axis]);
  if (last)
    WRITE (draft, ", %ld", last);
  WRITE (draft, ")");
}

static void
write_loss (Draft *draft)
{
  WRITE (draft, "\ndef loss(output, y):\n");
  if (draft->task == REGRESS && draft->y == draft->x)
    WRITE (draft, "    target = (y.float() - x_mean) / x_std\n"
                  "    return mse_loss(output, target)\n");
  else if (draft->task == REGRESS)
    WRITE (draft, "    return mse_loss(output / y_std, y.float() / y_std)\n");
  else if (draft->task == CLASSIFY_EACH)
    WRITE (draft, "    scores = output.flatten(0, 1)\n"
                  "    return cross_entropy(scores, y.flatten().long())\n");
  else
    WRITE (draft, "    return cross_entropy(output, %s)\n",
           draft->task == CLASSIFY_ONE_HOT ? "y.argmax(1)"
           : draft->y->rank == 1           ? "y.long()"
                                           : "y.flatten().long()");
}

static void
write_closing (Draft *draft, const char *features, int layer)
{
  WRITE (draft, "    return linear(%s, w%d, b%d)", features, layer, layer);
  if (draft->task == CLASSIFY_EACH || (draft->task == REGRESS && draft->y->rank != 2))
    write_reshape (draft, draft->y, draft->n_classes);
  WRITE (draft, "%s\n", draft->task == REGRESS && draft->y != draft->x ? " * y_std + y_mean" : "");
  write_loss (draft);
}

static void
write_linear (Draft *draft)
{
  write_opening (draft, "A linear model", true);
  write_layer (draft, 1, draft->n_outputs, draft->n_inputs);
  open_forward (draft);
  write_closing (draft, get_flat_input (draft), 1);
}

static void
write_mlp (Draft *draft)
{
  long width = draft->n_inputs > 100 ? 128 : 64;

  write_opening (draft, "A perceptron", true);
  write_layer (draft, 1, width, draft->n_inputs);
  write_layer (draft, 2, 64, width);
  write_layer (draft, 3, draft->n_outputs, 64);
  open_forward (draft);
  WRITE (draft,
         "    hidden1 = relu(linear(%s, w1, b1))\n"
         "    hidden2 = relu(linear(hidden1, w2, b2))\n",
         get_flat_input (draft));
  write_closing (draft, "hidden2", 3);
}

static void
write_autoencoder (Draft *draft)
{
  long width = draft->n_inputs > 100 ? 128 : 64, code = CLAMP (draft->n_inputs / 2, 1, 16);

  write_opening (draft, "An autoencoder", true);
  write_layer (draft, 1, width, draft->n_inputs);
  write_layer (draft, 2, code, width);
  write_layer (draft, 3, width, code);
  write_layer (draft, 4, draft->n_outputs, width);
  open_forward (draft);
  WRITE (draft,
         "    encoded = relu(linear(%s, w1, b1))\n"
         "    code = linear(encoded, w2, b2)\n"
         "    decoded = relu(linear(code, w3, b3))\n",
         get_flat_input (draft));
  write_closing (draft, "decoded", 4);
}

static void
write_cnn (Draft *draft)
{
  const int64_t *shape = draft->x->shape;
  int rank = draft->x->rank;
  bool channels_last = rank == 4 && shape[3] <= 4 && shape[1] > 4;
  int rows = rank == 3 || channels_last ? 1 : 2, n_blocks = 0;

  if (rank < 3 || rank > 4 || shape[rows] < 2 || shape[rows + 1] < 2) {
    g_autofree char *text = ts_ints_to_string (ts_tensor_get_shape (draft->x));
    ts_fail (draft->s,
             "a CNN needs pictures, as (samples, height, width) or with an axis of "
             "channels, but the inputs have the shape %s",
             text);
    return;
  }

  long channels = rank == 3 ? 1 : shape[channels_last ? 3 : 1];
  long height = shape[rows], width = shape[rows + 1];
  write_opening (draft, "A convolutional network", true);
  for (; MIN (height, width) >= 2 && (n_blocks < 2 || height * width > 64); n_blocks++) {
    long next = 16L << MIN (n_blocks, 2);
    WRITE (draft, "k%d = weight(%ld, %ld, 3, 3)\nc%d = param(zeros(%ld))\n", n_blocks + 1, next,
           channels, n_blocks + 1, next);
    channels = next;
    height /= 2;
    width /= 2;
  }
  write_layer (draft, 1, 64, channels * height * width);
  write_layer (draft, 2, draft->n_outputs, 64);
  WRITE (draft, "\ndef block(h, kernel, bias):\n"
                "    maps = relu(conv2d(h, kernel, bias, padding=1))\n"
                "    return max_pool2d(maps, 2)\n");
  open_forward (draft);
  WRITE (draft, "    level1 = block(scaled%s, k1, c1)\n",
         rank == 3       ? ".unsqueeze(1)"
         : channels_last ? ".permute(0, 3, 1, 2)"
                         : "");
  for (int i = 2; i <= n_blocks; i++)
    WRITE (draft, "    level%d = block(level%d, k%d, c%d)\n", i, i - 1, i, i);
  WRITE (draft, "    hidden = relu(linear(level%d.flatten(1), w1, b1))\n", n_blocks);
  write_closing (draft, "hidden", 2);
}

static void
write_transformer_blocks (Draft *draft, bool causal)
{
  WRITE (draft,
         "qkv = [weight(3 * width, width) for i in range(depth)]\n"
         "merge = [weight(width, width) for i in range(depth)]\n"
         "grow = [weight(4 * width, width) for i in range(depth)]\n"
         "shrink = [weight(width, 4 * width) for i in range(depth)]\n\n"
         "def attend(h, i):\n"
         "    n, length = h.shape[0], h.shape[1]\n"
         "    split = linear(h, qkv[i]).reshape(n, length, 3 * heads, -1)\n"
         "    q, k, v = split.transpose(1, 2).chunk(3, 1)\n"
         "    mixed = scaled_dot_product_attention(q, k, v%s)\n"
         "    return linear(mixed.transpose(1, 2).flatten(2), merge[i])\n\n"
         "def layer(h, i):\n"
         "    h = h + attend(layer_norm(h, (width,)), i)\n"
         "    wide = gelu(linear(layer_norm(h, (width,)), grow[i]))\n"
         "    return h + linear(wide, shrink[i])\n",
         causal ? ", is_causal=True" : "");
}

/* Whole numbers are tokens. Otherwise each place along axis 1 is one: a column, or a picture's row.
 */
static void
write_transformer (Draft *draft)
{
  const TsTensor *x = draft->x;
  bool each = draft->task == CLASSIFY_EACH;
  bool tokens = x->rank == 2 && holds_codes (x, &draft->x_survey, MOST_TOKENS);
  bool channels_first = x->rank == 4 && x->shape[1] <= 4;
  long length = x->rank < 2 ? 1 : x->shape[channels_first ? 2 : 1];

  if (length > MOST_POSITIONS) {
    ts_fail (draft->s, "the small transformer takes up to %d positions, but the inputs have %ld",
             MOST_POSITIONS, length);
    return;
  }
  write_opening (draft, each ? "A causal transformer" : "A transformer", !tokens);
  WRITE (draft, "width, heads, depth = 64, 4, 2\n");
  if (tokens)
    WRITE (draft, "embed = weight(%ld, width)\n", (long) draft->x_survey.max + 1);
  else
    WRITE (draft, "embed = weight(width, %ld)\n", draft->n_inputs / length);
  WRITE (draft, "place = param(randn(%ld, width) * 0.1)\n", length);
  write_layer (draft, 1, each ? draft->n_classes : draft->n_outputs, 64);
  write_transformer_blocks (draft, each);

  if (tokens) {
    WRITE (draft, "\ndef forward(x):\n    h = embedding(x.long(), embed) + place\n");
  } else {
    open_forward (draft);
    WRITE (draft,
           "    pieces = scaled%s.reshape(len(x), %ld, -1)\n"
           "    h = linear(pieces, embed) + place\n",
           channels_first ? ".transpose(1, 2)" : "", length);
  }
  WRITE (draft,
         "    for i in range(depth):\n        h = layer(h, i)\n"
         "    features = layer_norm(h, (width,))%s\n",
         each ? "" : ".mean(1)");
  if (each) {
    WRITE (draft, "    return linear(features, w1, b1)\n");
    write_loss (draft);
  } else {
    write_closing (draft, "features", 1);
  }
}

char *
ts_preset_write (TsPreset preset, TsTensor *x, TsTensor *y, const char *const *classes,
                 GError **error)
{
  static void (*const writers[]) (Draft *) = { write_linear, write_mlp, write_cnn,
                                               write_autoencoder, write_transformer };
  g_autoptr (TsScope) s = ts_scope_new (NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  Draft draft = { s, text, x, preset == TS_PRESET_AUTOENCODER ? x : y, classes };

  if (x->rank == 0 || draft.y->rank == 0 || ts_tensor_get_numel (x) == 0
      || ts_tensor_get_numel (draft.y) == 0) {
    ts_fail (s, "the inputs and the targets must hold samples, along axis 0");
  } else {
    draft.x_survey = survey (&draft, x);
    draft.y_survey = draft.y == x ? draft.x_survey : survey (&draft, y);
    draft.n_inputs = draft.n_outputs = count_per_sample (x);
    draft.task = REGRESS;
    if (preset != TS_PRESET_AUTOENCODER)
      choose_task (&draft);
    writers[preset](&draft);
  }
  return ts_scope_check (s, error) ? g_strdup (text->str) : NULL;
}
