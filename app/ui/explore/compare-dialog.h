#pragma once

#include "document/document.h"

#include <adwaita.h>

/* Asks for two tensors or two files, starting from the entry or source `id`, and activates
 * "win.compare" with them. */
void ts_compare_dialog_show (GtkWindow *parent, TsDocument *document, const char *id);
