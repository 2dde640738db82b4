// Built once for each mode, with UNIT naming its function. The linker must not give one another's code.
#include <cuguard/cuguard.cuh>

// Reads just beyond a view and an array, where there is memory, and gives how many of the two reads were refused.
int UNIT() {
  cuguard::array<int, 2> arrays[2] = {};
  int refused = 0;
  for (int form = 0; form < 2; ++form) {
    try {
      refused += form == 0 ? arrays[0].view().subspan(0, 1)[1] : arrays[0][2];
    } catch (const cuguard::error&) {
      ++refused;
    }
  }
  return refused;
}
