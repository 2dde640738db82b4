// Stands in for the toolkit's header of this name, with its commonest constants.
#pragma once

#include <math.h>

#define CUDART_INF_F INFINITY
#define CUDART_NAN_F NAN
#define CUDART_PI_F static_cast<float>(M_PI)
#define CUDART_INF static_cast<double>(INFINITY)
#define CUDART_NAN static_cast<double>(NAN)
#define CUDART_PI M_PI
