/* Small data, models and runs for the tests of training and of the project file. */
#pragma once

#include <tensorscope.h>

/* Uses all that a step can change: random numbers, a buffer, a list and a rebound global. Its
 * validation changes them too, as a careless model's would. */
extern const char restless_model[];

/* The value of a script's last expression, on the CPU. */
TsTensor *evaluate_tensor (const char *text);

/* From the scripts of x and y. */
TsDataset *make_data (const char *x_text, const char *y_text, double split);

/* 50 samples of 4 features, in 3 classes that the features decide. */
TsDataset *make_blobs (double split);

/* The default settings, changed by "key=value key=value". */
TsSettings parse_settings (const char *changes);
void change_settings (TsRun *run, const char *changes);

/* Takes the data. */
TsRun *make_run (const char *script, TsDataset *data, const char *changes);
TsTrainer *make_trainer (TsRun *run, bool diagnostics);
void train_until (TsTrainer *trainer, int64_t last);

/* Trains with a trainer of its own, and gives the final weights. */
TsTensorMap *finish_run (TsRun *run, int64_t last);

double get_metric (TsRun *run, const char *series, int64_t step);
double get_element (TsTensor *tensor, int64_t place);

bool have_same_bits (TsTensor *a, TsTensor *b);
void assert_same_tensors (const TsTensorMap *a, const TsTensorMap *b);
void assert_same_series (TsRun *a, TsRun *b, const char *series);

/* Skips the test, or in CI fails it, if there is no Vulkan device. */
bool require_device (const char *name);

#define assert_contains(text, part)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (!strstr (text, part))                                                                      \
      g_error ("'%s' lacks '%s'", text, part);                                                     \
  }                                                                                                \
  G_STMT_END
