/* A tensor view's two dialogs. Both change its settings as they are typed. */
#pragma once

#include "ui/view/tensor-view.h"

/* The names, units and coordinates of the axes, the picture's shape, and missing values. */
void ts_axes_dialog_show (TsTensorView *view);

/* A figure's texts and size, with a preview, and the ways to copy or save it. */
void ts_figure_dialog_show (TsTensorView *view, bool for_movie);

/* For those two: the window "dialog" of a builder, which closes when the view shows other data. */
GtkWindow *ts_view_dialog_present (TsTensorView *view, GtkBuilder *builder);
