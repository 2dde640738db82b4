// Compiles kernels.cu with NVRTC, and launches its kernel through the runtime.
#include <cuguard/api/nvrtc.hpp>
#include <cuguard/api/runtime.hpp>
#include <string>
#include <vector>

#include "guarded_scenario.hpp"

namespace checked = cuguard::checked;

static std::string compile() {
  const auto program =
      cuguard::owned::nvrtcCreateProgram("#include \"" KERNELS "\"", "program.cu", 0, nullptr, nullptr);
  const char* const options[] = {"-I" HEADERS, "-I" TOOLKIT, "-I" TOOLKIT "/cccl"};
  checked::nvrtcCompileProgram(program, 3, options);
  std::size_t size = 0;
  checked::nvrtcGetPTXSize(program, &size);
  std::string ptx(size, '\0');
  checked::nvrtcGetPTX(program, ptx.data());
  return ptx;
}

template <int Threads>
static void launch() {
  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  checked::cudaLibraryLoadData(&library, compile().c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0);
  checked::cudaLibraryGetKernel(&kernel, library, "fill");

  cuguard::device_buffer<int> values(4);
  cuguard::span<int> view = values;
  void* arguments[] = {&view};
  CUGUARD_CHECK(cudaLaunchKernel(kernel, 1, Threads, arguments, 0, nullptr));
  std::vector<int> filled(4);
  values.copy_to(filled);  // @copy
  EXPECT(filled == std::vector<int>(4, 1));
}

int main(int argc, char** argv) { return run_guarded(argc, argv, {{"healthy", launch<4>}, {"overrun", launch<5>}}); }
