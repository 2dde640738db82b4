// Compiles standard input with NVRTC and the options given. Prints the PTX, and the log on standard error.
#include <nvrtc.h>

#include <iostream>
#include <iterator>
#include <string>

int main(int argc, char** argv) {
  const std::string source(std::istreambuf_iterator<char>(std::cin), {});
  nvrtcProgram program = nullptr;
  if (nvrtcCreateProgram(&program, source.c_str(), "user.cu", 0, nullptr, nullptr) != NVRTC_SUCCESS) return 2;
  const nvrtcResult status = nvrtcCompileProgram(program, argc - 1, argv + 1);

  std::size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::string text(size, '\0');
  nvrtcGetProgramLog(program, text.data());
  std::cerr << text.c_str();
  if (status != NVRTC_SUCCESS) return 1;

  nvrtcGetPTXSize(program, &size);
  text.resize(size);
  nvrtcGetPTX(program, text.data());
  std::cout << text.c_str();
}
