/* The operations. Each means what its namesake means in PyTorch, returns a tensor that the scope
 * owns, and returns NULL once the scope has failed. A negative axis counts from the end. */
#pragma once

#include "ops/creation.h"
#include "ops/decomposition.h"
#include "ops/elementwise.h"
#include "ops/network.h"
#include "ops/reduction.h"
#include "ops/shape.h"
#include "ops/spectral.h"
#include "ops/state.h"
