/* Pictures of a TsEvaluation. Each leaves room for a title at the top, and draws nothing if the
 * evaluation lacks what it shows. They read only small tensors, so the main loop may call them. */
#pragma once

#include "render/array/pen.h"

#include <tensorscope.h>

/* Its name if it has one, or else its number. */
char *ts_name_class (const TsEvaluation *evaluation, int64_t index);

/* Rows are the true classes. `pointer`, if not NULL, picks a cell whose figures are spelled out. */
void ts_draw_confusion (TsPen *pen, const TsEvaluation *evaluation, const double pointer[2],
                        double width, double height);

/* The decision boundary: the plane coloured by the model's class, under the samples. */
void ts_draw_regions (TsPen *pen, const TsEvaluation *evaluation, double width, double height);

/* A cairo_surface_t for each of the worst samples. It reads them, so keep it off the main
 * loop. Where the output is like the input, as an autoencoder's, the two stand side by side. */
GPtrArray *ts_picture_worst_samples (const TsEvaluation *evaluation, bool dark);

void ts_draw_worst_samples (TsPen *pen, const TsEvaluation *evaluation, GPtrArray *pictures,
                            double width, double height);

/* worst-texts.c. In their place, where the samples are tokens. */
void ts_draw_worst_texts (TsPen *pen, const TsEvaluation *evaluation, double width, double height);

/* regression.c. Each sample's prediction against its target, beside the errors. */
void ts_draw_regression (TsPen *pen, const TsEvaluation *evaluation, double width, double height);
