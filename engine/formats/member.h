/* A member as the file keeps it. This is shared by file.c, member.c and metadata.c alone. */
#pragma once

#include "formats/file-private.h"

typedef struct {
  TsMember header;
  TsReadFunc read;
  gpointer data;
  GDestroyNotify destroy;
  TsOpenFunc open;        /* may be NULL, as may the rest */
  TsRescaling *rescaling; /* of what `read` gives */
  const TsMember *raw;    /* that, as a member of its own */
  GArray *attributes;
  TsAxis *axes;
} TsFileMember;

/* Valid UTF-8 that lasts as long as the file; NULL for NULL. */
const char *ts_file_keep_text (TsFile *file, const char *text);

GArray **ts_file_get_own_attributes (TsFile *file);

/* FILE:MEMBER, or FILE if that means the member. */
char *ts_file_dup_full_name (TsFile *file, const TsMember *member);
