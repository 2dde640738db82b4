// The checked, typed way to launch a kernel.
#pragma once

#include "../detail/launches/launch_arguments.hpp"
#include "../reporting/result.hpp"

CUGUARD_DETAIL_BEGIN

/// Launches `kernel` with a configuration and arguments. It does not synchronise, except under CUGUARD_TRACE=sync.
///
///   cuguard::launch(scale, {cuguard::over(values.size()), stream}, values, 2.0f);
///
/// Arguments convert as they do under chevrons, except that an integer parameter takes only an integer. Throws if CUDA
/// refuses the launch, if an integer does not fit its parameter, or if the error of an earlier call is pending. In the
/// last two cases nothing is launched.
template <class... Parameters>
CUGUARD_DETAIL_MAY_FAIL void launch(void (*kernel)(Parameters...), const launch_config& config,
                                    detail::checked_if_integer<Parameters>... arguments) {
  detail::launch_named(detail::address_of(kernel), nullptr, nullptr, config,
                       detail::named<decltype(arguments)>{nullptr, arguments}...);
}

/// Like launch, but returns the failure, whatever the policy.
template <class... Parameters>
[[nodiscard]] CUGUARD_DETAIL_LOCAL result try_launch(void (*kernel)(Parameters...), const launch_config& config,
                                                     detail::checked_if_integer<Parameters>... arguments) {
  const detail::prepared_call<sizeof...(Parameters)> call(detail::address_of(kernel), nullptr, config,
                                                          detail::named<decltype(arguments)>{nullptr, arguments}...);
  return detail::result_of(detail::run_launch(call, nullptr));
}

CUGUARD_DETAIL_END
