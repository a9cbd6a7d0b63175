#pragma once

#include "console/interpreter.h"

/* A larger tensor is only named in the console, since the view shows it. */
#define TS_MAX_PRINTED_ELEMENTS 64

struct TsInterpreter {
  TsScope *s;
  TsScript *script;
  TsVariables *variables;
  TsJournal *journal;
  GHashTable *deleted; /* number → TsValue */

  /* During a command. */
  GHashTable *names;
  GHashTable *loaded; /* name → Loaded */
  char *assigned;
};

/* A tensor or a whole file of `names`, read for a command; or NULL. */
TsValue *ts_interpreter_resolve (TsInterpreter *interpreter, const char *name);
