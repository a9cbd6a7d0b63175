/* Lays its children out as equal cards that fill it: in two columns where there is room, and then
 * the first of an odd number takes a whole row. */
#pragma once

#include <gtk/gtk.h>

#define TS_TYPE_CARD_GRID (ts_card_grid_get_type ())
G_DECLARE_FINAL_TYPE (TsCardGrid, ts_card_grid, TS, CARD_GRID, GtkWidget)
