/* Writing tensors to a file of the user's choice. */
#pragma once

#include "document/document.h"

/* A TIFF is written for its values. A PNG or a JPEG is a picture, and may be scaled. */
TsSaveMode ts_choose_export_mode (const char *path);

/* Writes one entry, or some of one file, as a job. Members that cannot be read are left out of
 * several, and the user is told. */
void ts_document_export (TsDocument *self, GListModel *entries, const char *path);
