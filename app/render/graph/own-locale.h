/* Graphviz calls setlocale() around a layout, which changes how every other thread prints numbers
 * and can free a locale that one is reading. Between these two, the calling thread has the C locale
 * to itself, and its calls of setlocale() change nothing. */
#pragma once

void ts_locale_isolate (void);
void ts_locale_rejoin (void);
