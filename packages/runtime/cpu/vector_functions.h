// Stands in for the toolkit's header of this name, where this folder is on the include path.
#pragma once

#include "cuda_runtime.h"
