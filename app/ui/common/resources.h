#pragma once

/* Where the templates, styles and icons of app/ui/ are, each under its path there. */
#define TS_RESOURCES "/io/github/tensorscope/Tensorscope"
