/* libhdf5's handles and errors, and the limits on its work. The program has one thread. */
#pragma once

#include "formats/scientific/hdf5/protocol.h"

#include <hdf5.h>

/* For g_auto (Handle): any handle that has to be closed. */
typedef hid_t Handle;

void close_handle (Handle *handle);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Handle, close_handle)

/* Keeps the cause of each failure of libhdf5, where it would else be printed. */
void catch_failures (void);

/* Takes the error of one of our callbacks as the cause of the failure that it leads to. */
void blame (GError *error);

/* Sets the error of the last failure, and returns false. */
bool fail (GError **error);

/* The process ends if it uses more processor time than this from now on, or waits much longer. 0
 * means no limit. */
void allow_time (int64_t seconds);
void allow_memory (int64_t bytes);

#define USUAL_SECONDS 2
