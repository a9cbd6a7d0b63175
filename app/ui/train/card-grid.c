#include "ui/train/card-grid.h"

#define GAP 10
#define LEAST_WIDTH 240
#define LEAST_HEIGHT 190
#define TWO_COLUMNS 680

struct _TsCardGrid {
  GtkWidget parent_instance;
};

G_DEFINE_FINAL_TYPE (TsCardGrid, ts_card_grid, GTK_TYPE_WIDGET)

static int
count_cards (GtkWidget *grid)
{
  int count = 0;

  for (GtkWidget *card = gtk_widget_get_first_child (grid); card;
       card = gtk_widget_get_next_sibling (card))
    count += gtk_widget_should_layout (card);
  return count;
}

static int
count_columns (GtkWidget *grid, int width)
{
  return width >= TWO_COLUMNS && count_cards (grid) > 2 ? 2 : 1;
}

static int
count_rows (GtkWidget *grid, int width)
{
  return MAX (1,
              (count_cards (grid) + count_columns (grid, width) - 1) / count_columns (grid, width));
}

static GtkSizeRequestMode
get_request_mode (GtkWidget *grid)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
measure (GtkWidget *grid, GtkOrientation orientation, int width, int *minimum, int *natural,
         int *minimum_baseline, int *natural_baseline)
{
  *minimum = *natural =
      orientation == GTK_ORIENTATION_HORIZONTAL
          ? LEAST_WIDTH
          : count_rows (grid, width < 0 ? G_MAXINT : width) * (LEAST_HEIGHT + GAP) + GAP;
}

static void
allocate (GtkWidget *grid, int width, int height, int baseline)
{
  int columns = count_columns (grid, width), spare = count_cards (grid) % columns, place = 0;
  int column_width = (width - GAP) / columns,
      row_height = (height - GAP) / count_rows (grid, width);

  for (GtkWidget *card = gtk_widget_get_first_child (grid); card;
       card = gtk_widget_get_next_sibling (card)) {
    int span = place == 0 ? 1 + spare : 1;

    if (!gtk_widget_should_layout (card))
      continue;
    gtk_widget_measure (card, GTK_ORIENTATION_HORIZONTAL, -1, NULL, NULL, NULL, NULL);
    gtk_widget_size_allocate (card,
                              &(GtkAllocation){ GAP + place % columns * column_width,
                                                GAP + place / columns * row_height,
                                                span * column_width - GAP, row_height - GAP },
                              -1);
    place += span;
  }
}

static void
ts_card_grid_dispose (GObject *object)
{
  for (GtkWidget *card; (card = gtk_widget_get_first_child (GTK_WIDGET (object)));)
    gtk_widget_unparent (card);
  G_OBJECT_CLASS (ts_card_grid_parent_class)->dispose (object);
}

static void
ts_card_grid_class_init (TsCardGridClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = ts_card_grid_dispose;
  GTK_WIDGET_CLASS (klass)->get_request_mode = get_request_mode;
  GTK_WIDGET_CLASS (klass)->measure = measure;
  GTK_WIDGET_CLASS (klass)->size_allocate = allocate;
}

static void
ts_card_grid_init (TsCardGrid *self)
{
}
