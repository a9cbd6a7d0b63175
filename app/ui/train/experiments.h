/* Sweeps and predictions, with their dialogs. */
#pragma once

#include "training/training.h"

#include <adwaita.h>

/* Adds train-sweep (s), whose text is a name and settings, such as "wide seed=0..4 lr=0.1,0.01". An
 * empty one asks. */
void ts_sweep_action_add (GtkWidget *page, TsTraining *training, GActionMap *window);

/* Adds train-predict (s), whose lines are the path to write and the id of each input's entry. An
 * empty one asks. */
void ts_predict_action_add (GtkWidget *page, TsTraining *training, GActionMap *window);
