/* The cells of an overview's table. A column's key is one of ts_overview_get_keys(), "shape" or
 * "histogram". */
#pragma once

#include <gtk/gtk.h>
#include <tensorscope.h>

typedef struct {
  const TsOverviewRow *row;
  int64_t place;
  bool is_in_tree, is_folded;
} TsOverviewCell;

GtkWidget *ts_overview_cell_new (const char *key);
void ts_overview_cell_show (GtkWidget *widget, const char *key, const TsOverviewCell *cell);

/* "11.7 M" */
char *ts_format_count (double count);
