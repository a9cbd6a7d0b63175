/* The scalars and histograms of TensorBoard's Event messages, by tag. Private to the engine. */
#pragma once

#include "formats/onnx/protobuf.h"
#include "train/run/run-private.h"

/* What one file has said. It remembers the kind of each tag, which some writers give only once. */
typedef struct TsEvents TsEvents;

TsEvents *ts_events_new (void);
void ts_events_free (TsEvents *events);

/* A TsRecordFunc. */
bool ts_events_add (TsProtobuf event, gpointer events);

/* Lends a TsSeries for each tag, with the rows since they were last cleared, sorted by step. Equal
 * steps keep their order. */
GPtrArray *ts_events_get_series (TsEvents *events);
void ts_events_clear_rows (TsEvents *events);

double ts_event_get_time (TsProtobuf event);
