/* A group or a dataset of an HDF5 file. Once it is listed, any thread may use it. Errors give just
 * the cause. */
#pragma once

#include "formats/scientific/hdf5/client.h"

typedef struct {
  TsHdf5 *hdf5;
  int64_t base; /* the address from which `path` leads to it, or 0 for the root */
  char *path;
  GVariant *description; /* see protocol.h */
  TsHdf5Kind kind;
  GVariant *attributes; /* as ts_file_dup_attributes() gives them */
  GVariant *fields;     /* empty unless it is a dataset */
  int rank;
  int64_t shape[TS_MAX_RANK]; /* may be made larger, and is then read with fill values */
} TsHdf5Object;

/* Has `file` watch any others that the object involves. */
TsHdf5Object *ts_hdf5_object_open (TsHdf5 *hdf5, TsFile *file, int64_t base, const char *path,
                                   GError **error);
TsHdf5Object *ts_hdf5_object_open_link (TsHdf5Object *group, TsFile *file, const char *name,
                                        GError **error);
TsHdf5Object *ts_hdf5_object_ref (TsHdf5Object *object);
void ts_hdf5_object_unref (TsHdf5Object *object);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (TsHdf5Object, ts_hdf5_object_unref)

/* In natural order. Free just the list. */
const char **ts_hdf5_object_list_links (TsHdf5Object *group);

/* What tells the object at `address` in this one's file from all others. 0 means this one. */
char *ts_hdf5_object_dup_key (TsHdf5Object *object, int64_t address);

/* An attribute that is a text, or else "". */
const char *ts_hdf5_object_get_text (TsHdf5Object *object, const char *name);

/* Adds what names the object to a request, and sends that. */
GVariant *ts_hdf5_object_ask (TsHdf5Object *object, TsHdf5Request task, GVariantBuilder *request,
                              GBytes **payload, GError **error);

/* The elements of a field, with no shape yet. */
bool ts_hdf5_field_get_layout (GVariant *field, TsLayout *layout);

/* One text, or a list of them. */
GVariant *ts_hdf5_texts_to_attribute (TsArray *texts);
