#include "training/step-link.h"

#include "training/transport-private.h"

typedef struct {
  TsStepLink link;
  TsRunner *runner;
  TsProject *project;
  TsRun *run;
  int64_t step;
} Link;

bool
ts_step_link_ask_at (TsStepLink *link, int64_t step, TsQuestion *question, const TsAsker *asker,
                     GCancellable *cancellable, GError **error)
{
  Link *self = (Link *) link;

  return ts_runner_ask (self->runner, self->project, self->run, step, question, asker, cancellable,
                        error);
}

static bool
ask (TsStepLink *link, TsQuestion *question, const TsAsker *asker, GCancellable *cancellable,
     GError **error)
{
  return ts_step_link_ask_at (link, ((Link *) link)->step, question, asker, cancellable, error);
}

static void
free_link (TsStepLink *link)
{
  Link *self = (Link *) link;

  g_clear_pointer (&link->step, ts_step_unref);
  ts_runner_unref (self->runner);
  ts_project_unref (self->project);
  ts_run_unref (self->run);
  g_free (self);
}

bool
ts_transport_can_be_asked (TsTransport *self)
{
  return self->run && ts_run_get_script (self->run) && !ts_transport_is_playing (self)
         && self->position > 0 && ts_draft_get_project (self->document->draft);
}

TsStepLink *
ts_transport_link_run (TsTransport *self)
{
  Link link = { { self->step ? ts_step_ref (self->step) : NULL, ask, free_link },
                ts_runner_ref (self->runner),
                ts_project_ref (ts_draft_get_project (self->document->draft)),
                ts_run_ref (self->run),
                self->position };
  return g_memdup2 (&link, sizeof link);
}
