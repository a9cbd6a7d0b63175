/* With libver="latest", HDF5 1.12 and later give compounds, enums and arrays a new version number,
 * though they are encoded as before. HDF5 1.10, which Debian 12 has, refuses them for the number
 * alone, and with them h5py's booleans and complex numbers. So that version reads through a driver
 * that lowers the number. */
#pragma once

#include "formats/scientific/hdf5/server/handles.h"

/* The file access properties to open files with, which are lent. */
hid_t get_file_access (void);
