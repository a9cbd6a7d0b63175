#pragma once

#include "ui/view/attribute-list.h"
#include "ui/view/canvas.h"
#include "ui/view/profile.h"
#include "ui/view/readout.h"
#include "ui/view/sliders.h"
#include "ui/view/table-view.h"
#include "ui/view/tensor-view.h"
#include "ui/view/view-bar.h"

struct _TsTensorView {
  GtkWidget parent_instance;

  TsViewModel *model;
  GSimpleActionGroup *actions;
  char *title;        /* of what the model shows, or last showed */
  char *next_state;   /* to restore once the data is there */
  TsSpot next_cursor; /* likewise, to reveal */
  TsWorker loader;
  char *loading_title;
  guint loading_source;
  bool compact, wants_panel, wants_attributes, has_drawn, is_arranging;
  bool chose_panel;  /* until the user has, the panel shows if there is room */
  GtkWindow *dialog; /* a weak pointer */
  int64_t chosen_point;
  bool is_raw;    /* it shows the stored numbers of the labels' member */
  bool is_linked; /* its sliders are elsewhere */

  GtkWidget *root, *toolbar, *tools, *header_tools, *panel, *footer, *options_button, *zoom_box,
      *note_box;
  GtkLabel *title_label, *type_label, *note;
  GtkStack *stack, *panel_pages;
  GtkWidget *panel_switcher, *values_page;
  TsAttributeList *attributes;
  AdwStatusPage *status;
  AdwBin *bar_slot, *panel_slot, *popover_bar_slot, *popover_panel_slot;
  GtkProgressBar *loading_bar;
  GtkMenuButton *menu_button, *read_as_button;
  GtkPopover *go_popover;
  GtkWidget *context_menu;
  GMenu *dtype_menu;
  GMenuModel *menu;
  GtkEditable *go_entry;
  GtkLabel *go_error;
  TsViewCanvas *canvas;
  TsTableView *table;
  TsProfile *profile;
  TsSliders *sliders;
  TsReadout *readout;
};

/* In view-commands.c: the actions that need the widget, and the keys. */
void ts_tensor_view_add_commands (TsTensorView *self);
void ts_tensor_view_remove_commands (TsTensorView *self);

/* In view-loading.c. */
void ts_tensor_view_stop_loading (TsTensorView *self);
void ts_tensor_view_set_raw (TsTensorView *self, bool raw);

/* As ts_tensor_view_set_array(). `labels` may be NULL. */
void ts_tensor_view_set_labelled (TsTensorView *self, TsArray *array, TsLabels *labels,
                                  const char *title);

/* In view-display.c. `labels` and `note` may be NULL. */
void ts_tensor_view_show (TsTensorView *self, TsArray *array, TsLabels *labels, const char *title,
                          const char *note);

/* Shows plain text in place of the values. */
void ts_tensor_view_show_status (TsTensorView *self, const char *heading, const char *text);

/* For the model's "changed". */
void ts_tensor_view_follow_model (TsTensorView *self, TsChange changes);

/* Makes the controls that the slots lack. `panel_slot` may be NULL. */
void ts_tensor_view_fill_slots (TsTensorView *self, AdwBin *bar_slot, AdwBin *panel_slot);

/* Shows and hides the parts to suit the data and the settings. */
void ts_tensor_view_arrange (TsTensorView *self);

/* Loads the style sheet, once. */
void ts_view_style_ensure (void);

/* "32 × 3 × 5 × 5" */
char *ts_describe_shape (TsInts shape);
