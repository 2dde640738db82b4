// Files built with and without --default-stream=per-thread share a program, and each keeps its own default stream.
#include <cuguard/cuguard.cuh>

#include "guarded_scenario.hpp"

using part = void(int, cuguard::device_buffer<int>&, const cuguard::device_buffer<int>&);
part per_thread_part, legacy_part;

// While this thread's own stream is captured, work on it joins the graph, and work on the legacy stream is an error.
static void mixed() {
  cuguard::device_buffer<int> to(1), from(1);
  for (int form = 0; form < 3; ++form) {
    cudaGraph_t graph = nullptr;
    std::size_t nodes = 0;
    CUGUARD_CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    per_thread_part(form, to, from);
    CUGUARD_CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    CUGUARD_CHECK(cudaGraphGetNodes(graph, nullptr, &nodes));
    EXPECT(nodes == 1);

    CUGUARD_CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    EXPECT(error_from([&] { legacy_part(form, to, from); }).status() == cudaErrorStreamCaptureImplicit);
    CUGUARD_CHECK_ALLOW(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(cudaStreamPerThread, &graph));
  }
}

int main(int argc, char** argv) { return run_guarded(argc, argv, {{"mixed", mixed}}); }
