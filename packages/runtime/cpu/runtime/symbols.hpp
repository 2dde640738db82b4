// The calls that take a __device__ or __constant__ variable. Without `cuguard cc`, such a variable is an ordinary
// one until it is first passed as a symbol, which makes it a region of device memory.
#pragma once

#include <cstddef>
#include <type_traits>

#include "copies.hpp"

#ifndef CUDA_ON_CPU_REGISTERS_VARIABLES
#define CUDA_ON_CPU_REGISTERS_VARIABLES false
#endif

CUDA_ON_CPU_BEGIN

// A parameter that takes a variable, or as in C its address in a `const void*`. Any other temporary, such as a typed
// address, is no symbol on a GPU either.
struct symbol_ref {
  template <class Symbol, bool RegistersVariables = CUDA_ON_CPU_REGISTERS_VARIABLES,
            class = std::enable_if_t<!std::is_same_v<std::decay_t<Symbol>, symbol_ref>>>
  symbol_ref(Symbol&& symbol) noexcept {
    if constexpr (std::is_same_v<std::remove_const_t<std::remove_reference_t<Symbol>>, const void*>) {
      start = const_cast<char*>(static_cast<const char*>(symbol));
    } else if constexpr (std::is_lvalue_reference_v<Symbol>) {
      start = const_cast<char*>(&reinterpret_cast<const volatile char&>(symbol));
      const bool is_registered = RegistersVariables && !std::is_const_v<std::remove_reference_t<Symbol>>;
      bytes = is_registered ? 0 : sizeof symbol;
      needs_region = is_registered;
    }
  }

  char* start = nullptr;
  std::size_t bytes = 0;      // 0 if it has to be looked up
  bool needs_region = false;  // `cuguard cc` has given it one, unless it is the host's variable
};

// Finds the size of the variable at an address, from the symbol table. Returns 0 if none starts there.
CUDA_ON_CPU_COLD std::size_t size_of_variable(char* start, bool needs_region) noexcept {
  if (const memory_region* const known = region_starting_at(start)) return is_variable(*known) ? known->bytes : 0;
  if (needs_region) return 0;
  const os::symbol_table symbols(os::file_of(start));
  for (std::size_t i = 0; i < symbols.size(); ++i) {
    const os::symbol each = symbols[i];
    if (each.start == start && !each.is_function && each.bytes > 0) return os::usable_bytes(start, each.bytes);
  }
  return 0;
}

// Registers a symbol, sets its size, and checks that a range lies inside it. One that is to be written must be in a
// writable segment of a module, which a string literal with the variable's name, for example, is not.
CUDA_ON_CPU_COLD cudaError_t enter_symbol(symbol_ref& symbol, std::size_t offset, std::size_t bytes,
                                          bool is_written) noexcept {
  return runtime_call(describes, [&] {
    add_managed_regions(symbol.start);
    if (symbol.start && symbol.bytes == 0) symbol.bytes = size_of_variable(symbol.start, symbol.needs_region);
    const os::loaded_file file = os::file_of(symbol.start);
    if (symbol.bytes == 0 || !*file.path || (is_written && !file.is_writable)) {
      if (bytes > 0)
        refuse_pointer(symbol.start, symbol.needs_region ? "a copy's symbol is no __device__ or __constant__ variable"
                                                         : "a copy needs the variable itself as its symbol, not its "
                                                           "address or its name, and cannot write a const one");
      return cudaErrorInvalidSymbol;
    }
    add_symbol_region({symbol.start, symbol.bytes});
    return valid_if((offset <= symbol.bytes && bytes <= symbol.bytes - offset) ||
                    refuse_pointer(symbol.start, "a copy goes past the end of its variable"));
  });
}

inline cudaError_t copy_to_symbol(const char* call, form how, named_stream stream, symbol_ref symbol, const void* from,
                                  std::size_t bytes, std::size_t offset, cudaMemcpyKind kind) noexcept {
  if (const cudaError_t code = enter_symbol(symbol, offset, bytes, true)) return code;
  return queue_copy(call, how, stream, copy_of_bytes(symbol.start + offset, from, bytes, kind), symbol_side::to);
}

inline cudaError_t copy_from_symbol(const char* call, form how, named_stream stream, void* to, symbol_ref symbol,
                                    std::size_t bytes, std::size_t offset, cudaMemcpyKind kind) noexcept {
  if (const cudaError_t code = enter_symbol(symbol, offset, bytes, false)) return code;
  return queue_copy(call, how, stream, copy_of_bytes(to, symbol.start + offset, bytes, kind), symbol_side::from);
}

CUDA_ON_CPU_API_BEGIN

inline cudaError_t cudaMemcpyToSymbol(symbol_ref symbol, const void* from, std::size_t bytes, std::size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice) noexcept {
  return copy_to_symbol(__func__, form::plain, nullptr, symbol, from, bytes, offset, kind);
}

inline cudaError_t cudaMemcpyToSymbolAsync(symbol_ref symbol, const void* from, std::size_t bytes,
                                           std::size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                           cudaStream_t stream = nullptr) noexcept {
  return copy_to_symbol(__func__, form::async, stream, symbol, from, bytes, offset, kind);
}

inline cudaError_t cudaMemcpyFromSymbol(void* to, symbol_ref symbol, std::size_t bytes, std::size_t offset = 0,
                                        cudaMemcpyKind kind = cudaMemcpyDeviceToHost) noexcept {
  return copy_from_symbol(__func__, form::plain, nullptr, to, symbol, bytes, offset, kind);
}

inline cudaError_t cudaMemcpyFromSymbolAsync(void* to, symbol_ref symbol, std::size_t bytes, std::size_t offset = 0,
                                             cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                             cudaStream_t stream = nullptr) noexcept {
  return copy_from_symbol(__func__, form::async, stream, to, symbol, bytes, offset, kind);
}

inline cudaError_t cudaGetSymbolAddress(void** result, symbol_ref symbol) noexcept {
  if (const cudaError_t code = enter_symbol(symbol, 0, 0, false)) return code;
  return runtime_call(asks, [=] {
    device.memory.find({symbol.start, symbol.bytes})->has_given_address = true;
    return set_result(result, symbol.start);
  });
}

inline cudaError_t cudaGetSymbolSize(std::size_t* result, symbol_ref symbol) noexcept {
  if (const cudaError_t code = enter_symbol(symbol, 0, 0, false)) return code;
  return runtime_call(asks, [=] { return set_result(result, symbol.bytes); });
}

CUDA_ON_CPU_API_END
CUDA_ON_CPU_END
