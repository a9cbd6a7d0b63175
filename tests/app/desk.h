/* A document and its training with no window, in an empty folder for each case. */
#pragma once

#include "app/loop.h"
#include "training/training.h"

typedef struct {
  TsDocument *document;
  TsRecipeEditor *editor;
  TsTransport *transport;
  GString *told; /* its problems and toasts, a line each */
} Desk;

void desk_init (int *argc, char ***argv);
void desk_add (const char *path, void (*test) (Desk *desk));

/* Drops the document as a crash would, and loads another, as ts_document_load() does. */
void desk_load (Desk *desk, const char *name, TsOpenMode mode);

/* Names are relative to the case's folder, which is the current one. These wait for the result. */
void desk_open (Desk *desk, const char *name);
void desk_save (Desk *desk, const char *name);
void desk_assert_prints (Desk *desk, const char *command, const char *text);

/* Runs a script outside the document. */
void write_files (const char *script);

/* Lasts as long as the process. */
const char *path_of (const char *name);
