/* Runs the real application inside a test: on the screen and bus of build-aux/headless, with empty
 * folders and settings for each case, and with every warning fatal. */
#pragma once

#include "app/desk.h"
#include "ui/window/window.h"

typedef struct {
  TsWindow *window; /* on screen and loaded when the case starts; closed after it */
  TsDocument *document;
  GString *problems; /* what the document has reported, a line each */
} Gui;

typedef void (*GuiTest) (Gui *gui);

void gui_init (int *argc, char ***argv);
void gui_add (const char *path, GuiTest test);

/* Waits until the window has been laid out and drawn anew. */
void gui_wait_for_frame (Gui *gui);

/* Throws the window away unsaved, whatever it is doing, and makes another. */
void gui_restart (Gui *gui);

/* Activates an action of the window, whose parameter may be NULL, and settles. */
void gui_activate (Gui *gui, const char *action, GVariant *parameter);
void gui_open (Gui *gui, const char *path);
void gui_run (Gui *gui, const char *command);
void gui_save (Gui *gui, const char *path);

/* A path in the case's own folder, which lasts as long as the process. */
const char *gui_path (const char *name);

/* The first widget on screen below `root` of that type, or with that id in its template; or NULL.
 */
gpointer gui_find (gpointer root, GType type);
gpointer gui_find_id (gpointer root, const char *id);

/* Whether a label or text on screen below `root` contains `text`. */
bool gui_shows (gpointer root, const char *text);

const char *gui_get_selected_id (Gui *gui); /* or NULL */

/* Runs a command in a cleared console, which must then show `text`. */
void gui_assert_prints (Gui *gui, const char *command, const char *text);

/* Waits for a message dialog, and presses one of its buttons. */
void gui_answer (const char *response);

/* As a click does. A dialog with no such button is closed. */
void gui_press_response (AdwMessageDialog *dialog, const char *response);

/* What a widget draws, as an ARGB32 image. */
cairo_surface_t *gui_capture (gpointer widget);

/* How many pixels of a widget are within 3 of the colour 0xRRGGBB in each channel. */
int gui_count_pixels (gpointer widget, guint32 color);
