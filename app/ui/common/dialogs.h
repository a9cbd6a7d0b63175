/* The small dialogs that any page may need. Each calls back only if the user goes through with it
 * and `parent` is still on screen, and frees `data` with `free_data` in any case. */
#pragma once

#include <adwaita.h>

typedef enum {
  TS_CHOOSE_ONE,
  TS_CHOOSE_MANY,
  TS_CHOOSE_FOLDER,
  TS_CHOOSE_SAVE,
} TsChooserMode;

typedef struct {
  TsChooserMode mode;
  const char *title;
  const char *name; /* proposed for saving; a name typed without an extension gets this one's */
  const char *kind; /* what the extensions have in common */
  const char *const *extensions; /* without dots; NULL for any file */
} TsChooser;

typedef void (*TsPathsFunc) (GtkWidget *parent, const char *const *paths, gpointer data);
typedef void (*TsNameFunc) (GtkWidget *parent, const char *name, gpointer data);

void ts_choose_files (GtkWidget *parent, const TsChooser *chooser, TsPathsFunc func, gpointer data,
                      GDestroyNotify free_data);

/* Asks for a name that is not empty. `verb` labels the button. */
void ts_ask_name (GtkWidget *parent, const char *heading, const char *verb, const char *proposal,
                  TsNameFunc func, gpointer data, GDestroyNotify free_data);

/* A file's path or, if it has none, its URI. */
char *ts_file_dup_location (GFile *file);
