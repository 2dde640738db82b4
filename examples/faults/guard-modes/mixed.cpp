#include "scenario.hpp"

int with_stop(), with_off();

int main(int argc, char** argv) {
  return run_scenario(argc, argv, {{"each", [] { EXPECT(with_stop() == 2 && with_off() == 0); }}});
}
