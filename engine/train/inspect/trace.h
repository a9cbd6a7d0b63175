/* An autograd graph as a user thinks of it: one vertex for each call of an operation, with its
 * name, value and gradient. Counted. A finished trace is a snapshot, which any thread may read. */
#pragma once

#include "core/autograd.h"
#include "script/script.h"
#include "train/data/survey.h"

typedef enum { TS_VERTEX_INPUT, TS_VERTEX_PARAMETER, TS_VERTEX_OPERATION } TsVertexKind;

typedef struct {
  TsVertexKind kind;
  const char *operation; /* "linear"; NULL unless it is an operation */
  char *name;            /* of the variable, or NULL */
  char *numbers;         /* the plain operands, as the "255" of `x / 255`, or NULL */
  TsSite *site;          /* may be NULL */
  int *inputs;           /* earlier vertices, rising */
  int n_inputs;

  TsTensor *value, *grad;             /* either may be NULL */
  TsSurvey value_survey, grad_survey; /* `count` is 0 if absent or too big to read */
  bool requires_grad;
  bool overwritten; /* changed in place afterwards, so that `value` is the later one */
  bool deliberate;  /* its infinities were written in the script, as those of a mask are */
  double seconds;   /* of the forward pass; NaN if not measured */
  int64_t bytes;    /* 0 for a view */
  char *script;     /* a GRefString with the text that `site` is in, if the trace's maker sets it */
} TsVertex;

typedef struct {
  TsVertex *vertices; /* in the order of computation; the last is the root */
  int n_vertices;

  /* For each vertex, NULL unless it is an attention: its matrix [..., queries, keys]. */
  TsTensor **attention;
} TsTrace;

TsTrace *ts_trace_ref (TsTrace *trace);
void ts_trace_unref (TsTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsTrace, ts_trace_unref)

/* Gathers what the graph itself does not know, on the thread that computes. */
typedef struct TsTracer TsTracer;

TsTracer *ts_tracer_new (void);
void ts_tracer_free (TsTracer *tracer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsTracer, ts_tracer_free)

/* The first name of a tensor counts. */
void ts_tracer_name (TsTracer *tracer, const char *name, TsTensor *tensor);

/* Sets the script's hooks, to hear names and to time operations. Remove them before freeing. */
void ts_tracer_listen (TsTracer *tracer, TsScript *script, TsDevice *device);

/* Copies all that lies behind `root` to the host. Only a tensor over 256 MiB stays shared. */
TsTrace *ts_tracer_finish (TsTracer *tracer, TsTensor *root, GCancellable *cancellable,
                           GError **error);

/* After finishing: the vertex that a node is part of, or -1. */
int ts_tracer_find_vertex (TsTracer *tracer, TsNode *node);

/* The vertex that first made the non-finite values of `vertex`. It follows them back, so it passes
 * over a deliberate mask and over bad values that were dropped on the way. */
int ts_trace_find_origin (const TsTrace *trace, int vertex);

/* The first vertex with a NaN, or with an infinity that is not deliberate; -1 if there is none. */
int ts_trace_find_non_finite (const TsTrace *trace);
