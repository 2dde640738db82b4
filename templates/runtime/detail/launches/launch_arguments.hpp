// Turns a kernel's typed arguments into what the runtime, the record and a report take.
#pragma once

#include <type_traits>

#include "../views/span.hpp"
#include "launch_report.hpp"
#include "parameter_traits.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// An integer parameter. It keeps what the caller passed, so that a value which does not fit is refused, not wrapped.
template <class Integer>
struct fitted {
  fitted() noexcept : fitted(0) {}

  template <class Value, if_integer<Value> = 0>
  fitted(const Value& given) noexcept : passed(+given), value(static_cast<Integer>(passed.bits)) {}

  integer passed;
  Integer value;
};

template <class Type, bool = std::is_integral_v<Type>>
constexpr bool is_integer_parameter = false;
template <class Type>
constexpr bool is_integer_parameter<Type, true> = sizeof(Type) <= 8 && !std::is_same_v<std::remove_cv_t<Type>, bool>;

// This also keeps a parameter out of deduction, so that its argument is converted at the call, as under chevrons.
template <class Type>
using fitted_if_integer = typename std::conditional<is_integer_parameter<Type>, fitted<Type>, Type>::type;

template <class>
constexpr bool is_fitted = false;
template <class Integer>
constexpr bool is_fitted<fitted<Integer>> = true;

// One argument, under its parameter's name if that is known.
template <class Argument>
struct named {
  const char* name;
  Argument& given;

  // Makes it the next argument of `call`.
  CUGUARD_DETAIL_LOCAL void add_to(launch_call& call, argument* all) const noexcept {
    argument& shown = all[call.argument_count];
    void*& address = call.addresses[call.argument_count++];
    if constexpr (is_fitted<Argument>) {
      address = &given.value;
      shown = {name, given.passed.bits};
      if (given.passed.is_signed) shown.form = argument::signed_number;
      const integer kept(given.value);
      if (call.misfit || (kept.bits == given.passed.bits && kept.negative() == given.passed.negative())) return;
      call.misfit = &shown;
      call.misfit_bits = 8 * sizeof given.value;
      call.misfit_is_signed = std::is_signed_v<decltype(given.value)>;
    } else {
      address = const_cast<void*>(static_cast<const volatile void*>(__builtin_addressof(given)));
      if constexpr (is_view<Argument>) {
        shown = {name, as_elements{given.size(), given.data()}};
      } else {
        shown = {name, given};
      }
    }
  }

  // Each named view gets a launch site of its own, so that a guard's report can say which one it was.
  CUGUARD_DETAIL_LOCAL void give_token([[maybe_unused]] const launch_call& call,
                                       [[maybe_unused]] const launch_in_progress& launch,
                                       [[maybe_unused]] bool can_store_views) const noexcept {
    if constexpr (is_view<Argument>) {
      guard_token token = launch_token(launch.context, call.kernel, name, call.request.where, can_store_views);
      // A launch in a capture has no origin, since any thread may replay its graph on any stream.
      if (Argument::mode == guard_mode::skip && token && launch.stream.id)
        token |= enter_origin(*launch.record, launch.stream.id);
      view_access::set_token(given, token);
    }
  }
};

template <class Argument>
named(const char*, Argument&) -> named<Argument>;

CUGUARD_DETAIL_TRIVIAL inline bool is_empty(const launch_request& request) noexcept {
  return request.has_count && request.count.bits == 0;
}

// CUDA judges the rest. It could not notice a number that was narrowed to 32 bits, or that a block with more than one
// row repeats the work of over().
CUGUARD_DETAIL_LOCAL launch_outcome vet(const launch_call& call) noexcept {
  if (call.misfit) return {launch_outcome::malformed, cudaErrorInvalidValue};
  const cudaError_t pending = cudaGetLastError();
  if (pending != cudaSuccess) return {launch_outcome::error_was_pending, pending};
  const launch_request& request = call.request;
  unsigned long long all = request.shared_bytes.bits;
  for (int axis = 0; axis < 3; ++axis)
    all |= request.grid.axis[axis].bits | request.block.axis[axis].bits | request.cluster.axis[axis].bits;
  const bool one_row = request.block.axis[1].bits == 1 && request.block.axis[2].bits == 1;
  const bool has_cluster_size =
      request.cluster.axis[0].bits && request.cluster.axis[1].bits && request.cluster.axis[2].bits;
  const bool is_well_formed =
      all >> 32 == 0 && has_cluster_size && (!request.has_count || (one_row && !request.count.negative()));
  if (!is_empty(request) && !is_well_formed) return {launch_outcome::malformed, cudaErrorInvalidValue};
  return {launch_outcome::done, cudaSuccess};
}

// A launch_call with the storage for its arguments, which must outlive it. A graph's node is not `IsQueued`.
template <unsigned Count, bool IsQueued = true>
struct prepared_call : launch_call {
  template <class... Arguments>
  CUGUARD_DETAIL_LOCAL prepared_call(const void* function, const char* known_name, const launch_config& config,
                                     named<Arguments>... given) noexcept
      : launch_call{function,
                    known_name,
                    request_of(config),
                    own_addresses,
                    own_arguments,
                    0,
                    nullptr,
                    0,
                    false,
                    !((!is_fitted<Arguments> && may_hide_addresses<Arguments>) || ...)} {
    (given.add_to(*this, own_arguments), ...);
    outcome = vet(*this);
    if (outcome.how != outcome.done || is_empty(request)) return;
    locate_launch(progress, launch_kind::kernel, IsQueued ? request.stream : nullptr);
    [[maybe_unused]] constexpr bool can_store_views = (may_store_views<Arguments> || ...);
    (given.give_token(*this, progress, can_store_views), ...);
  }
  prepared_call(const prepared_call&) = delete;

  launch_outcome outcome;  // so far
  launch_in_progress progress;
  void* own_addresses[Count + 1];
  argument own_arguments[Count + 1];
};

}  // namespace detail
CUGUARD_DETAIL_END
