#include "training/transport-state.h"

#include <glib.h>

static const struct {
  TsTransportState from;
  TsTransportEvent event;
  TsTransportState to;
} transitions[] = {
  { TS_TRANSPORT_IDLE, TS_TRANSPORT_ON_REWIND, TS_TRANSPORT_REWINDING },
  { TS_TRANSPORT_IDLE, TS_TRANSPORT_ON_STEP, TS_TRANSPORT_STEPPING },
  { TS_TRANSPORT_IDLE, TS_TRANSPORT_ON_PLAY, TS_TRANSPORT_PLAYING },
  { TS_TRANSPORT_REWINDING, TS_TRANSPORT_ON_ARRIVAL, TS_TRANSPORT_EVALUATING },
  { TS_TRANSPORT_STEPPING, TS_TRANSPORT_ON_ARRIVAL, TS_TRANSPORT_EVALUATING },
  { TS_TRANSPORT_STOPPING, TS_TRANSPORT_ON_ARRIVAL, TS_TRANSPORT_EVALUATING },
  { TS_TRANSPORT_STEPPING, TS_TRANSPORT_ON_PAUSE, TS_TRANSPORT_STOPPING },
  { TS_TRANSPORT_PLAYING, TS_TRANSPORT_ON_PAUSE, TS_TRANSPORT_PAUSING },
};

TsTransportState
ts_transport_state_after (TsTransportState state, TsTransportEvent event)
{
  for (size_t i = 0; i < G_N_ELEMENTS (transitions); i++)
    if (transitions[i].from == state && transitions[i].event == event)
      return transitions[i].to;
  return event == TS_TRANSPORT_ON_END ? TS_TRANSPORT_IDLE : state;
}
