#include "core/error.h"

G_DEFINE_QUARK (tensorscope_error, ts_error)
