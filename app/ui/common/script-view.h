/* Editing scripts, for the console and the model's editor. */
#pragma once

#include "document/document.h"
#include "ui/common/catalog.h"

/* Gives the view the script language's colours, in the light or dark scheme that the application
 * has, with Python's indentation and completion of the operations' names. */
void ts_script_view_set_up (GtkSourceView *view);

/* Completes the names of the document's tensors and variables too. */
void ts_script_view_set_document (GtkSourceView *view, TsDocument *document);

/* Finishes the word before the cursor with the first proposal, or lists them if it is too short. */
void ts_script_view_complete (GtkSourceView *view);

/* The function whose brackets the cursor is in, or whose name it has just passed; or NULL. */
TsTopic *ts_script_view_get_topic (GtkSourceView *view);
