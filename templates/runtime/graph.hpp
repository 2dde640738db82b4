// Stream capture and graphs, with everything in cuguard.cuh.
#pragma once

#include "cuguard.cuh"
#include "detail/capture.hpp"
#include "detail/graph.hpp"
#include "detail/graph_exec.hpp"
