// The kernel is in another file or shared library than the check that reports it. Nothing here uses -rdc, and each
// library has its own static copy of cudart.
#include <dlfcn.h>

#include "guarded_scenario.hpp"
#include "parts.cuh"

static void synchronize() {
  CUGUARD_CHECK(cudaDeviceSynchronize());  // @synchronize
}

static void other_file(int index) {
  cuguard::device_buffer<float> values(10);
  in_other_file(values, index);
  synchronize();
}

static void linked(int index, bool refused = false) {
  cuguard::device_buffer<float> values(10);
  in_library(values.data(), index, refused);
  synchronize();
}

// The plug-in exports one function, and shares no symbol with this program.
static void plug_in(int index) {
  void* library = dlopen("./libplug_in.so", RTLD_NOW | RTLD_LOCAL);
  EXPECT(library != nullptr);
  cuguard::device_buffer<float> values(10);
  reinterpret_cast<decltype(&in_library)>(dlsym(library, "in_library"))(values.data(), index, false);
  synchronize();
  dlclose(library);
}

// A wait in this program clears the library's first launch, and its report lists the second.
static void unguarded(bool is_unloaded) {
  void* library = dlopen("./libplug_in.so", RTLD_NOW | RTLD_LOCAL);
  const auto launch = reinterpret_cast<decltype(&in_library)>(dlsym(library, "in_library"));
  launch((new cuguard::device_buffer<float>(10))->data(), 0, false);
  cuguard::synchronize(nullptr);
  launch(reinterpret_cast<float*>(16), 1, false);
  if (is_unloaded) dlclose(library);
  synchronize();
}

static void healthy() {
  other_file(9);
  linked(9);
  plug_in(9);
  plug_in(9);
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"other-file", [] { other_file(10); }},
                      {"linked", [] { linked(10); }},
                      {"refused", [] { linked(0, true); }},
                      {"plug-in", [] { plug_in(10); }},
                      {"unguarded", [] { unguarded(false); }},
                      {"unloaded", [] { unguarded(true); }},
                      {"healthy", healthy}});
}
