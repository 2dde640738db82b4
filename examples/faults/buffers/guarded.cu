// Buffers of every kind, and the names that their reports show.
#include <cuguard/api/runtime.hpp>
#include <cuguard/cuguard.cuh>
#include <string>
#include <string_view>
#include <vector>

#include "guarded_scenario.hpp"

using cuguard::device_buffer;
using cuguard::managed_buffer;
using cuguard::span;
using skipping = span<int, cuguard::guard_mode::skip>;

__global__ void add(span<const int> from, span<int> to, int at) {
  to[at] += from[0];  // @add
}

__global__ void set_both(skipping first, int first_at, skipping second, int second_at) {
  first[first_at] = 1;    // @first
  second[second_at] = 2;  // @second
}

struct wrapped {
  skipping view;
};

__global__ void past_wrapped(wrapped argument) { argument.view[argument.view.size()] = 1; }

static cuguard::launch_config once(cudaStream_t stream = nullptr) {
  return {cuguard::grid(1), cuguard::block(1), stream};  // @once
}

static cuguard::owned::cudaMemPool_t new_pool() {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  return cuguard::owned::cudaMemPoolCreate(&properties);
}

template <class Buffer>
static void expect_usable(Buffer& buffer, cudaStream_t stream) {
  std::vector<int> host{3, 4};
  buffer.copy_from(host);
  cuguard::launch(add, once(stream), buffer, buffer, 1);
  buffer.copy_to(host);
  EXPECT(host[0] == 3 && host[1] == 7);
}

static void every_kind() {
  const cuguard::stream stream(cudaStreamNonBlocking);
  const auto pool = new_pool();
  unsigned long long kept_bytes = 1 << 20;
  CUGUARD_CHECK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes));
  cudaMemPool_t default_pool = nullptr;
  CUGUARD_CHECK(cudaDeviceGetDefaultMemPool(&default_pool, 0));
  device_buffer<int> all[] = {device_buffer<int>(2),    {2, "plain"},      {2, stream},
                              {2, stream.get(), "raw"}, {2, stream, pool}, {2, stream, default_pool, "pooled"}};
  for (device_buffer<int>& each : all) expect_usable(each, stream);
  EXPECT(all[0].name() == std::string() && all[5].name() == std::string("pooled"));

  device_buffer<int> on_default(2, nullptr), on_zero(2, 0);
  expect_usable(on_default, nullptr);
  expect_usable(on_zero, nullptr);
  EXPECT(device_buffer<int>(0, stream, pool).data() == nullptr);

  managed_buffer<int> managed(2);
  cudaPointerAttributes attributes{};
  CUGUARD_CHECK(cudaPointerGetAttributes(&attributes, managed.data()));
  EXPECT(attributes.type == cudaMemoryTypeManaged);
  expect_usable(managed, stream);
  EXPECT(managed[1] == 7 && *managed.begin() == 3 && managed.end() == managed.data() + 2);
}

// The buffers are still usable on the stream's handle, since they keep it alive.
static void outlives() {
  device_buffer<int> kept(2, "replaced");
  cudaStream_t handle = nullptr;
  {
    const cuguard::stream stream;
    const auto pool = new_pool();
    device_buffer<int> first(2, stream, pool, "moved"), second(std::move(first));
    kept = std::move(second);
    EXPECT(first.empty() && !first.data() && !*first.name() && second.empty());
    handle = stream;
  }
  EXPECT(kept.name() == std::string("moved"));
  expect_usable(kept, handle);
  kept = {};
#ifdef CUGUARD_CPU  // only this backend can be asked about a stream that is gone
  EXPECT(cudaStreamQuery(handle) == cudaErrorInvalidResourceHandle && cudaGetLastError() != cudaSuccess);
#endif
}

static void expect_fence(bool is_on) {
  const cuguard::stream stream;
  const auto pool = new_pool();
  const device_buffer<int> ordered(1001, stream), pooled(1001, stream, pool);
  const auto ends_at_page = [](const int* data) { return reinterpret_cast<std::uintptr_t>(data + 1001) % 4096 == 0; };
  EXPECT(ends_at_page(ordered.data()) == is_on && !ends_at_page(pooled.data()));
}

static void overrun(int at) {
  const cuguard::stream stream;
  device_buffer<int> bias(1, "bias"), weights(4, stream, "layer " + std::to_string(3) + " weights");
  cuguard::launch(add, once(stream), bias, weights, at);
  stream.synchronize();  // @overrun
}

// The report of a launch that skips an access just past the end of `view`.
static cuguard::error skip_past(skipping view) {
  cuguard::launch(set_both, once(), view, static_cast<int>(view.size()), view, static_cast<int>(view.size()));
  return error_from([] { cuguard::synchronize(nullptr); });
}

static void names() {
  device_buffer<int> empty(0, "empty"), named(4, "named"), unnamed(4);
  managed_buffer<int> managed(4, std::string_view("managed memory", 7));
  cuguard::pinned_buffer<int> pinned(4, "100%s {index}");
  // These all launch from one line.
  EXPECT(skip_past(named).fact("buffer") == "named");
  EXPECT(!std::strstr(skip_past(unnamed).what(), "in buffer"));
  EXPECT(skip_past(named.view().subspan(1, 2)).fact("buffer") == "named");
  EXPECT(skip_past(empty).fact("buffer") == "empty");
  EXPECT(skip_past(managed).fact("buffer") == "managed");
  EXPECT(skip_past(pinned).fact("buffer") == "100%s {index}");
  cuguard::launch(past_wrapped, once(), wrapped{named});
  EXPECT(error_from([] { cuguard::synchronize(nullptr); }).fact("buffer") == "named");

  const auto shown = [](const auto& name) { return std::string(device_buffer<int>(0, name).name()); };
  const std::string longest(63, 'x'), start(59, 'x');
  EXPECT(shown(longest) == longest && skip_past(named = {1, longest}).fact("buffer") == longest);
  EXPECT(shown(longest + "y") == start + "x...");
  EXPECT(shown(start + "\u00e9 and more") == start + "...");
  EXPECT(shown("two\nlines") == "two?lines" && shown(static_cast<const char*>(nullptr)).empty());
}

static void two_skips() {
  device_buffer<int> keys(2, "keys"), values(3, "values");
  cuguard::launch(set_both, once(), keys, 2, values, 3);
  cuguard::synchronize(nullptr);  // @skips
}

// Names that no longer fit are left out, and never mistaken for another. A launch from a new line is still confirmed.
static void many_names() {
  const device_buffer<int> sets_up_the_context(1);
  for (int i = 0; i < 3000; ++i) {
    const std::string name = "request " + std::to_string(i);
    device_buffer<int> each(0, name);
    const cuguard::error failure = skip_past(each);
    EXPECT(failure.fact("buffer") == name || (i >= 700 && failure.fact("buffer").empty()));
  }
  device_buffer<int> last(1, "last");
  cuguard::launch(set_both, {cuguard::grid(1), cuguard::block(1)}, last, 1, last, 0);
  EXPECT(std::strstr(error_from([] { cuguard::synchronize(nullptr); }).what(), "(confirmed)"));
}

template <class Body>
static void show(const char* fact, const char* name, Body body) {
  const cuguard::error failure = error_from(body);
  std::puts(failure.what());
  EXPECT(failure.fact(fact) == name);
}

static void host_failures() {
  constexpr std::size_t too_much = std::size_t{1} << 44;
  const cuguard::stream stream;
  const auto pool = new_pool();
  const cuguard::owned::cudaMemPool_t no_pool;
  device_buffer<int> small(2, "small"), large(3, "large");
  managed_buffer<int> managed(2, "managed");
  const span<int> nowhere(nullptr, 2);
  show("buffer", "huge", [&] { device_buffer<char>(too_much, stream, "huge"); });   // @huge
  show("buffer", "", [&] { device_buffer<char>(too_much, stream, pool); });         // @pooled
  show("buffer", "minus", [&] { managed_buffer<int>(-1, "minus"); });               // @minus
  show("buffer", "lost", [&] { device_buffer<int>(1, stream, no_pool, "lost"); });  // @lost
  show("destination_buffer", "large", [&] { large.copy_from(small); });             // @sizes
  show("source_buffer", "small", [&] { small.copy_to(nowhere); });                  // @nowhere
  show("buffer", "managed", [&] { managed[-1] = 0; });                              // @index
  expect_usable(small, stream);
}

static void freed_twice() {
  device_buffer<int> values(1, "values");  // @twice
  CUGUARD_CHECK(cudaFree(values.data()));
}

int main(int argc, char** argv) {
  return run_guarded(argc, argv,
                     {{"every-kind", every_kind},
                      {"outlives", outlives},
                      {"fenced", [] { expect_fence(true); }},
                      {"unfenced", [] { expect_fence(false); }},
                      {"overrun", [] { overrun(4); }},
                      {"in-range", [] { overrun(3); }},
                      {"names", names},
                      {"two-skips", two_skips},
                      {"many-names", many_names},
                      {"host-failures", host_failures},
                      {"freed-twice", freed_twice}});
}
