// Macros that check a launch written with chevrons: kernel<<<...>>>(...).
#pragma once

#include "../detail/owners/stream_ref.hpp"
#include "../detail/record/launch_in_progress.hpp"
#include "../detail/reporting/raise.hpp"
#include "../detail/views/file_token.hpp"

/// Checks a chevron launch. Throws if CUDA refuses it. If an error is already pending, it throws that and launches
/// nothing. It does not synchronise, except under CUGUARD_TRACE=sync.
///
///   CUGUARD_LAUNCH(scale<<<blocks, threads>>>(values));
#define CUGUARD_LAUNCH(...)                                                     \
  ::cuguard::detail::chevron_launch(nullptr, #__VA_ARGS__, CUGUARD_DETAIL_HERE) \
      .check_launch(((void)(CUGUARD_DETAIL_CHEVRONS(__VA_ARGS__)), 0))

/// Like CUGUARD_LAUNCH, for a launch on `stream`, which the chevrons must name too. Knowing the stream lets cuguard
/// tell when the launch has finished, and so rule it out as the cause of a later fault.
///
///   CUGUARD_LAUNCH_ON(stream, scale<<<blocks, threads, 0, stream>>>(values));
#define CUGUARD_LAUNCH_ON(stream, ...)                                                                               \
  ::cuguard::detail::chevron_launch(::cuguard::detail::stream_ref(stream).handle, #__VA_ARGS__, CUGUARD_DETAIL_HERE) \
      .check_launch(((void)(CUGUARD_DETAIL_CHEVRONS(__VA_ARGS__)), 0))

/// Like CUGUARD_LAUNCH, but launches even if the error of an earlier call is pending, and leaves that error pending.
/// This suits programs that handle a failure without clearing it. CUDA keeps only one error, so a refusal with the same
/// status as the pending error goes unnoticed, unless that status is cudaErrorInvalidValue.
#define CUGUARD_CHECK_LAUNCH(...) CUGUARD_DETAIL_CHECK_LAUNCH(nullptr, #__VA_ARGS__, __VA_ARGS__)

/// Like CUGUARD_CHECK_LAUNCH, for a launch on `stream`, which the chevrons must name too.
#define CUGUARD_CHECK_LAUNCH_ON(stream, ...) \
  CUGUARD_DETAIL_CHECK_LAUNCH(::cuguard::detail::stream_ref(stream).handle, #__VA_ARGS__, __VA_ARGS__)

#define CUGUARD_DETAIL_CHECK_LAUNCH(stream, text, ...)                                                                 \
  ::cuguard::detail::chevron_launch(stream, text, CUGUARD_DETAIL_HERE, ::cuguard::detail::when_pending::launch_anyway) \
      .check_launch(((void)(CUGUARD_DETAIL_CHEVRONS(__VA_ARGS__)), 0))

CUGUARD_DETAIL_BEGIN
namespace detail {

enum class when_pending { fail, launch_anyway };

// The temporary object behind the macros above. It is constructed before the launch's arguments are evaluated, and
// lives until the end of the statement.
class chevron_launch {
 public:
  // `stream` is null if it is not known, and `chevrons` is the text of the launch.
  template <file_finder File = this_file>
  CUGUARD_DETAIL_MAY_FAIL chevron_launch(cudaStream_t stream, const char* chevrons, source_location where,
                                         when_pending choice = when_pending::fail)
      : chevrons_(chevrons), where_(where) {
    raise_if_failed(begin(stream, choice, File()));
  }
  chevron_launch(const chevron_launch&) = delete;

  CUGUARD_DETAIL_LOCAL ~chevron_launch() {
    if (!has_ended_) abandon();
  }

  // Raises the launch's failure, if any. The macros put the launch in this function's argument, so that it is evaluated
  // after the constructor and before this check.
  CUGUARD_DETAIL_MAY_FAIL void check_launch(int) {
    has_ended_ = true;
    raise_if_failed(end());
  }

 private:
  CUGUARD_DETAIL_API failure* begin(cudaStream_t stream, when_pending choice, source_file* file) noexcept;
  CUGUARD_DETAIL_API failure* end() noexcept;
  CUGUARD_DETAIL_API void abandon() noexcept;  // cleans up after one of the launch's arguments has thrown

  const char* chevrons_;
  source_location where_;
  guard_token outer_token_;
  launch_in_progress launch_;
  cudaError_t earlier_ = cudaSuccess;  // the error that was pending before the launch
  bool has_ended_ = false;
};

}  // namespace detail
CUGUARD_DETAIL_END
