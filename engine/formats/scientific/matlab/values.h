/* What the versions of MATLAB's files share. Errors give just the cause. */
#pragma once

#include "formats/file-private.h"

#define TS_MATLAB_MAX_DEPTH 64
#define TS_MATLAB_MAX_CHARACTERS (1 << 20)
#define TS_MATLAB_OBJECT_PROBLEM                                                                   \
  "it is a MATLAB object, such as a string, a table or a function; save it as numbers or "         \
  "characters"

/* An array is stored in up to four parts. The last two are those of a sparse matrix: the row of
 * each value, and where each column's values start. */
typedef enum { TS_MATLAB_REAL, TS_MATLAB_IMAGINARY, TS_MATLAB_ROWS, TS_MATLAB_STARTS } TsMatlabPart;

typedef struct {
  TsDType dtype; /* that of its class: a part may be stored in a smaller one */
  bool is_complex, is_sparse;
  int rank;
  int64_t shape[TS_MAX_RANK];

  /* In MATLAB's order of axes, or as a vector if the array is sparse. */
  TsArray *(*open_part) (gpointer data, TsMatlabPart part, GError **error);
  gpointer data;
  GDestroyNotify destroy;
} TsMatlabArray;

/* Takes the array's `data`. */
void ts_matlab_add_array (TsFile *file, const char *name, const TsMatlabArray *array);

/* Adds characters as an attribute: a text, or one for each row. They come column by column, as
 * Unicode or UTF-16. */
void ts_matlab_add_text (TsFile *file, const char *name, const gunichar *codes, int64_t count,
                         int64_t n_rows);

/* The name of a cell's element. A cell of one element is that element. */
char *ts_matlab_name_element (const char *name, int64_t position, int64_t count);

bool ts_matlab_list_level4 (TsFile *file, GBytes *contents, GError **error);
bool ts_matlab_list_level5 (TsFile *file, GBytes *contents, const TsMonitor *monitor,
                            GError **error);
bool ts_matlab_list_hdf5 (TsFile *file, GBytes *contents, const TsMonitor *monitor, GError **error);
