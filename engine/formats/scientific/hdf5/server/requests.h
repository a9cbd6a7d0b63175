/* The answers to the requests of protocol.h. Each adds to `reply`, an "a{sv}". */
#pragma once

#include "formats/scientific/hdf5/server/handles.h"

bool describe_object (hid_t object, GVariant *request, GVariantBuilder *reply, GError **error);

/* Both return the payload. */
GBytes *read_box (hid_t dataset, GVariant *request, GVariantBuilder *reply, GError **error);
GBytes *fetch_chunks (hid_t dataset, GVariant *request, GError **error);

/* Gives libhdf5 the filters that a TsPipeline can undo and it cannot, and keeps it from loading
 * plug-ins. */
void register_filters (void);
