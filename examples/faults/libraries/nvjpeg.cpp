#include <cuguard/api/nvjpeg.hpp>

#include "library_scenario.hpp"

namespace checked = cuguard::checked;

static void body(mistake made) {
  const auto jpeg = cuguard::owned::nvjpegCreateSimple();
  const auto image = cuguard::owned::nvjpegJpegStreamCreate(jpeg);
  const unsigned char text[] = "this is not an image";
  if (made == mistake::in_wrapper) checked::nvjpegJpegStreamParse(jpeg, text, 20, 0, 0, image);      // @nvjpeg_wrapper
  if (made == mistake::in_macro) CUGUARD_CHECK(nvjpegJpegStreamParse(jpeg, text, 20, 0, 0, image));  // @nvjpeg_macro
  checked::nvjpegSetDeviceMemoryPadding(64, jpeg);
  std::size_t padding = 0;
  checked::nvjpegGetDeviceMemoryPadding(&padding, jpeg);
  EXPECT(padding == 64);
}

int main(int argc, char** argv) { return run_library<body>(argc, argv); }
