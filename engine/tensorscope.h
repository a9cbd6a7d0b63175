/* libtensorscope: tensors, autograd and replayable training. */
#pragma once

#include "core/autograd.h"
#include "core/device.h"
#include "core/dtype.h"
#include "core/error.h"
#include "core/scope.h"
#include "core/tensor.h"
#include "core/value.h"
#include "formats/compare.h"
#include "formats/file.h"
#include "formats/format.h"
#include "formats/npy.h"
#include "formats/statistics.h"
#include "ops/ops.h"
#include "ops/table.h"
#include "script/script.h"
#include "script/syntax.h"
