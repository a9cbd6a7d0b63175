/* With libver="latest", HDF5 1.12 and later write two things that HDF5 1.10, which Debian 12 has,
 * refuses. Compounds, enums and arrays, and with them h5py's booleans and complex numbers, have a
 * new version number though they are encoded as before. The selections of a virtual dataset are
 * encoded more tightly. So 1.10 reads through a driver that gives it the older versions of both. */
#pragma once

#include "formats/scientific/hdf5/server/handles.h"

/* It does nothing in later versions. */
void choose_driver (hid_t file_access);
