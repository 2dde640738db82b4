// After a fatal fault, only another process can use the GPU.
#include <chrono>
#include <csignal>
#include <cuguard/recovery.hpp>
#include <thread>

#include "guarded_scenario.hpp"

using namespace std::chrono_literals;

__global__ void shift(cuguard::span<const int> from, cuguard::span<int> to, int by) {
  for (auto i : cuguard::grid_stride(to.size())) to[i] = from[i + by];  // @access
}

static std::vector<int> first_two(const std::vector<int>& values, int by) {
  auto &from = *new cuguard::device_buffer<int>(values.size()), &to = *new cuguard::device_buffer<int>(2);
  std::vector<int> result(2);
  from.copy_from(values);
  cuguard::launch(shift, {cuguard::over(2)}, from, to, by);  // @launch
  to.copy_to(result);
  return result;
}

static void retry() {
  const std::vector<int> values{5, 6, 7};
  EXPECT(error_from([&] { first_two(values, 2); }).fatal());  // this process has lost the GPU too
  const auto failed = cuguard::fresh_process().run(first_two, values, 2);
  EXPECT(!failed && failed.error().fatal() && failed.error().fact("index") == "3");
  EXPECT(failed.error().status() == cudaErrorAssert && std::strstr(failed.error().location().file, "guarded.cu"));
  std::puts(failed.error().what());
  EXPECT(cuguard::fresh_process(30s).run(first_two, values, 1).value() == std::vector<int>{6, 7});
}

static void leave_work(int by) {
  auto& values = *new cuguard::device_buffer<int>(1);
  cuguard::launch(shift, {cuguard::over(1)}, values, values, by);
}

static void left_behind() {
  EXPECT(cuguard::fresh_process().run(leave_work, 0).ok());
  EXPECT(cuguard::fresh_process().run(leave_work, 1).error().kind() == cuguard::error_kind::out_of_bounds);
}

static void end_by(std::string how) {
  if (how == "signal") std::raise(SIGKILL);
  if (how == "exit") std::exit(3);
  if (how == "exception") throw std::logic_error("no such mesh");
  if (how == "sleep") std::this_thread::sleep_for(30s);
  if (how == "check") CUGUARD_CHECK(cudaErrorInvalidPitchValue);  // @check
}

static void endings() {
  const cuguard::fresh_process patient;  // @patient
  for (const char* how : {"signal", "exit", "exception", "check"}) std::puts(patient.run(end_by, how).error().what());
  std::puts(cuguard::fresh_process(200ms).run(end_by, "sleep").error().what());  // @impatient
}

struct point {
  double x, y;
};

static std::vector<std::string> describe(point at, const std::vector<std::string>& names, std::vector<char> large) {
  return {names[1] + std::to_string(static_cast<int>(at.x + at.y)), "", std::to_string(large.size())};
}

static int nested(int depth) { return depth == 0 ? 0 : 1 + cuguard::fresh_process().run(nested, depth - 1).value(); }

static void values() {
  const auto described =
      cuguard::fresh_process().run(describe, {1, 2}, {"", std::string("a\0b", 3)}, std::vector<char>(5 << 20));
  EXPECT(described.value() == std::vector<std::string>{std::string("a\0b3", 4), "", "5242880"});
  EXPECT(nested(2) == 2);
}

static void escapes() {
  const auto in_thread = cuguard::fresh_process().run(+[] {
    EXPECT(std::freopen("/dev/null", "w", stderr));
    std::thread(end_by, "check").join();
  });
  EXPECT(in_thread.error().status() == cudaErrorInvalidPitchValue);
  EXPECT(!cuguard::fresh_process().run(+[] { throw 3; }).error().fact("exception").empty());
  int sum = 0;
  for (const int each : cuguard::fresh_process().run(+[] { return std::vector<int>(100, 7); }).value()) sum += each;
  EXPECT(sum == 700);
}

static void unserved() {
  (void)cuguard::fresh_process().run(nested, 0);  // @unserved
}

int main(int argc, char** argv) {
  if (argc != 2 || std::strcmp(argv[1], "unserved") != 0) cuguard::serve_fresh_process();
  return run_guarded(argc, argv,
                     {{"retry", retry},
                      {"left-behind", left_behind},
                      {"endings", endings},
                      {"values", values},
                      {"escapes", escapes},
                      {"unserved", unserved}});
}
