/* For the loops that every element of a large file passes through. */
#pragma once

/* Compiles a function for each width of vector, to be chosen when the program starts. */
#if defined(__x86_64__) && !defined(__clang__)
#define TS_VECTORISED                                                                              \
  __attribute__ ((target_clones ("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define TS_VECTORISED
#endif
