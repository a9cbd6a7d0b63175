/* The chart of a stack's drift, with a slider that picks one of its files. It shows only for a
 * stack. */
#pragma once

#include "document/file-survey.h"

#include <adwaita.h>

#define TS_TYPE_DRIFT_CARD (ts_drift_card_get_type ())
G_DECLARE_FINAL_TYPE (TsDriftCard, ts_drift_card, TS, DRIFT_CARD, GtkBox)

/* `rows` get a line each. Both may be NULL. */
void ts_drift_card_show (TsDriftCard *self, TsFileSurvey *survey, GPtrArray *rows);
