/* The window's actions for the transport and the runs, and for what goes in and out by file. */
#pragma once

#include "ui/train/charts.h"
#include "ui/train/train-page.h"

void ts_train_actions_add (TsTrainPage *page, TsCharts *charts, TsTraining *training,
                           GActionMap *window);

/* train-files.c. Each action takes a path, or "" to ask for one. */
void ts_train_files_add (TsTrainPage *page, TsCharts *charts, TsTraining *training,
                         GActionMap *window);
