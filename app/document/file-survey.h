/* A file's overview, whose figures come in while it is wanted. Main thread only.
 *
 * Signal "changed": it has more figures, or those of another of a stack's files. */
#pragma once

#include "jobs/worker.h"

#define TS_TYPE_FILE_SURVEY (ts_file_survey_get_type ())
G_DECLARE_FINAL_TYPE (TsFileSurvey, ts_file_survey, TS, FILE_SURVEY, GObject)

struct _TsFileSurvey {
  GObject parent;
  TsOverview *overview;
  int64_t place;  /* the file of a stack, at first its last; -1 for anything else */
  guint n_series; /* once it is known, how many files are numbered like this one, with it */

  /*< private >*/
  TsWorker workers[2];
  guint n_done[2];
  bool is_wanted;
};

TsFileSurvey *ts_file_survey_new (TsFile *file);
void ts_file_survey_set_wanted (TsFileSurvey *self, bool is_wanted);
void ts_file_survey_set_place (TsFileSurvey *self, int64_t place);

/* 1 once all is read. */
double ts_file_survey_get_fraction (TsFileSurvey *self);
