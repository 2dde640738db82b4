#pragma once

#include <cstdio>
#include <cuguard/cuguard.cuh>
#include <type_traits>
#include <vector>

template <class T>
std::vector<T> fetch(const cuguard::device_buffer<T>& buffer) {
  std::vector<T> values(buffer.size());
  buffer.copy_to(values);
  return values;
}

template <class T>
cuguard::device_buffer<T> zeros(std::size_t count) {
  cuguard::device_buffer<T> buffer(count);
  buffer.copy_from(std::vector<T>(count));
  return buffer;
}

// One line. A real is written with an exponent, which tells the test that it may differ a little.
template <class T>
void print(const char* title, const std::vector<T>& values) {
  std::printf("%s:", title);
  for (const T value : values) {
    if constexpr (std::is_integral_v<T>) std::printf(" %lld", static_cast<long long>(value));
    if constexpr (std::is_floating_point_v<T>) value != value ? std::printf(" nan") : std::printf(" %.7e", value);
  }
  std::printf("\n");
}

// Has a kernel fill a table with a row for each title, and prints the rows.
template <class T>
void print_table(void (*kernel)(cuguard::span2d<T>), unsigned threads, std::initializer_list<const char*> titles) {
  auto table = zeros<T>(titles.size() * threads);
  cuguard::launch(kernel, {cuguard::grid(1), cuguard::block(threads)},
                  cuguard::span2d<T>(table, titles.size(), threads));
  const std::vector<T> values = fetch(table);
  const T* row = values.data();
  for (const char* title : titles) print(title, std::vector<T>(row, row + threads)), row += threads;
}
