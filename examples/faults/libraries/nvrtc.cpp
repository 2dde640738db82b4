#include <cuguard/api/nvrtc.hpp>
#include <string>

#include "guarded_scenario.hpp"

static cuguard::owned::nvrtcProgram program_of(const std::string& body) {
  const std::string source = "__global__ void kernel(int* out) {\n" + body + "}";
  return cuguard::owned::nvrtcCreateProgram(source.c_str(), "kernel.cu", 0, nullptr, nullptr);
}

static void compile(const std::string& body) {
  const auto program = program_of(body);
  cuguard::checked::nvrtcCompileProgram(program, 0, nullptr);  // @nvrtc_wrapper
}

static void compile_with_macro() {
  const auto program = program_of("*out = missing;\n");
  CUGUARD_CHECK(nvrtcCompileProgram(program, 0, nullptr));  // @nvrtc_macro
}

static void long_log() {
  std::string body;
  for (int line = 0; line < 90; ++line) body += "*out = missing" + std::to_string(line) + ";\n";
  const cuguard::error failure = error_from([&] { compile(body); });
  const std::string log = failure.fact("log");
  EXPECT(log.size() > 5000 && log.find("missing89") != log.npos && std::strstr(failure.what(), log.c_str()));
  EXPECT(failure.fact("argument.numOptions") == "0" && failure.status() == NVRTC_ERROR_COMPILATION);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"healthy", [] { compile("*out = 1;\n"); }},
                      {"wrapper", [] { compile("*out = missing;\n"); }},
                      {"macro", compile_with_macro},
                      {"long-log", long_log}});
}
