// What the generated functions in cuguard::kernels stand on.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <type_traits>

#include "../cuguard.cuh"
#include "arguments.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Keeps a type in one piece where it stands in for an alias.
template <class Type>
using type = Type;

// An integer parameter. It keeps what the caller passed, so that a value which does not fit is refused, not wrapped.
template <class Integer>
struct fitted {
  fitted() noexcept : fitted(0) {}

  template <class Value, if_integer<Value> = 0>
  fitted(const Value& given) noexcept : passed(+given), value(static_cast<Integer>(passed.bits)) {}

  bool fits() const noexcept {
    const integer kept(value);
    return kept.bits == passed.bits && kept.negative() == passed.negative();
  }

  integer passed;
  Integer value;
};

// For a type that the program has named itself.
template <class Type>
using fitted_if_integer =
    std::conditional_t<std::is_integral_v<Type> && (sizeof(Type) > 1 && sizeof(Type) <= 8), fitted<Type>, Type>;

template <class>
constexpr bool is_fitted = false;
template <class Integer>
constexpr bool is_fitted<fitted<Integer>> = true;

CUGUARD_DETAIL_RAISE void raise_misfit(const char* kernel, const char* parameter, integer passed, bool is_signed,
                                       std::size_t bytes, source_location where) {
  report out(error_kind::bad_argument, look_up(cudaErrorInvalidValue), where);
  out.line("argument %s of kernel %s does not fit its parameter", parameter, kernel);
  out.line("%s is %s%llu, and the parameter is %s integer of %zu bits", parameter, passed.sign(), passed.magnitude(),
           is_signed ? "a signed" : "an unsigned", 8 * bytes);
  out.fact("kernel", "%s", kernel);
  out.fact("parameter", "%s", parameter);
  out.fact("value", "%s%llu", passed.sign(), passed.magnitude());
  raise_refusal(out);
}

// One argument of a launcher, under its parameter's name.
template <class Argument>
struct named {
  const char* name;
  Argument& given;

  CUGUARD_DETAIL_MAY_FAIL void* address([[maybe_unused]] const char* kernel,
                                        [[maybe_unused]] source_location where) const {
    if constexpr (is_fitted<Argument>) {
      using target = decltype(given.value);
      if (!given.fits()) raise_misfit(kernel, name, given.passed, std::is_signed_v<target>, sizeof(target), where);
      return &given.value;
    } else {
      return const_cast<void*>(static_cast<const volatile void*>(__builtin_addressof(given)));
    }
  }

  // Each view gets a launch site of its own, so that a guard's report can say which one it was.
  CUGUARD_DETAIL_LOCAL void give_token([[maybe_unused]] const void* kernel,
                                       [[maybe_unused]] source_location where) const noexcept {
    if constexpr (is_view<Argument>) view_access::set_token(given, launch_token(kernel, name, where));
  }

  argument shown() const noexcept {
    if constexpr (is_fitted<Argument>) {
      return {name, given.value};
    } else if constexpr (is_view<Argument>) {
      return {name, as_elements{given.size()}};
    } else {
      return {name, given};
    }
  }
};

template <class Argument>
named(const char*, Argument&) -> named<Argument>;

template <class... Arguments>
CUGUARD_DETAIL_MAY_FAIL CUGUARD_DETAIL_LOCAL void launch_named(const void* kernel, const char* name,
                                                               const launch_config& config,
                                                               named<Arguments>... arguments) {
  const launch_request& request = request_of(config);
  void* addresses[] = {arguments.address(name, request.where)..., nullptr};
  const launch_outcome outcome =
      submit(kernel, request, addresses, [&] { (arguments.give_token(kernel, request.where), ...); });
  if (outcome.how == outcome.done) return;
  const std::initializer_list<argument> shown = {arguments.shown()...};
  const call_details details{describe_arguments, shown.begin(), shown.end(), nullptr};
  raise_failed_launch(kernel, request, outcome, name, &details);
}

// A kernel's address, as the runtime takes it. Naming the type picks one overload.
template <class Kernel>
const void* address_of(Kernel* kernel) noexcept {
  return reinterpret_cast<const void*>(kernel);
}

}  // namespace detail
CUGUARD_DETAIL_END
