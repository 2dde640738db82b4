// Finds the mistake in a launch's arguments at compile time, and names it in a short error.
#pragma once

#include <type_traits>

#include "launch_arguments.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// The errors. Compilers print a template's arguments with their names, which so become part of the message.
template <int ArgumentNumber, class KernelTakes, class Given>
struct wrong_argument {
  static void refuse() {
    static_assert(ArgumentNumber == 0, "could not convert an argument to the type that the kernel takes");
  }
};

template <int ArgumentNumber, class KernelTakes>
struct missing_argument {
  static void refuse() {
    static_assert(ArgumentNumber == 0, "too few arguments for the kernel; its default arguments do not apply");
  }
};

template <int ArgumentNumber, class Given>
struct extra_argument {
  static void refuse() { static_assert(ArgumentNumber == 0, "too many arguments for the kernel"); }
};

// Whether an argument may convert to its parameter. `Given` is the type that a forwarding reference deduces. A type
// cannot show that an integer is 0 or NULL, so any integer that is not a variable may be a null pointer.
template <class Parameter, class Given>
constexpr bool may_convert =
    std::is_same_v<Given, Parameter> || std::is_convertible_v<Given, checked_if_integer<Parameter>> ||
    (std::is_integral_v<Given> && std::is_convertible_v<decltype(nullptr), checked_if_integer<Parameter>>);

// `type` is the error for the first argument that is certainly wrong. If there is none, neither is there a `type`.
template <int Number, class Kernel, class... Given>
struct first_mistake {};

template <int Number, class... Parameters, class... Given>
struct first_mistake<Number, void (*)(Parameters...) noexcept, Given...>
    : first_mistake<Number, void (*)(Parameters...), Given...> {};

template <int Number, class Parameter, class... Parameters>
struct first_mistake<Number, void (*)(Parameter, Parameters...)> {
  using type = missing_argument<Number, Parameter>;
};

template <int Number, class Given, class... Others>
struct first_mistake<Number, void (*)(), Given, Others...> {
  using type = extra_argument<Number, std::remove_reference_t<Given>>;
};

template <int Number, class Parameter, class... Parameters, class Given, class... Others>
struct first_mistake<Number, void (*)(Parameter, Parameters...), Given, Others...>
    : std::conditional_t<may_convert<Parameter, Given>, first_mistake<Number + 1, void (*)(Parameters...), Others...>,
                         std::enable_if<true, wrong_argument<Number, Parameter, std::remove_reference_t<Given>>>> {};

}  // namespace detail
CUGUARD_DETAIL_END
