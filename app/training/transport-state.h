/* What the transport is doing, and every way from one such state to another. */
#pragma once

typedef enum {
  TS_TRANSPORT_IDLE,
  TS_TRANSPORT_REWINDING,  /* bringing back a step that the run has */
  TS_TRANSPORT_STEPPING,   /* going to a step, and taking those that are new */
  TS_TRANSPORT_STOPPING,   /* the same, but only until the step under way is done */
  TS_TRANSPORT_EVALUATING, /* the step has arrived, and its evaluation is to come */
  TS_TRANSPORT_PLAYING,
  TS_TRANSPORT_PAUSING, /* playing until the step under way is done */
} TsTransportState;

typedef enum {
  TS_TRANSPORT_ON_REWIND,
  TS_TRANSPORT_ON_STEP,
  TS_TRANSPORT_ON_PLAY,
  TS_TRANSPORT_ON_ARRIVAL, /* of a step */
  TS_TRANSPORT_ON_PAUSE,
  TS_TRANSPORT_ON_END, /* the order is done, has failed or is abandoned */
} TsTransportEvent;

/* An order starts only from IDLE. A pause that changes no state has nothing to wait for, and
 * cancels the order. */
TsTransportState ts_transport_state_after (TsTransportState state, TsTransportEvent event);
