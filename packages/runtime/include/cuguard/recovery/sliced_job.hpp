#pragma once

#include <cstddef>

#include "../detail/base/integer.hpp"
#include "../detail/os/clock.hpp"
#include "../owners/synchronize.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
// The failure for a sliced_job that cannot be run. `problem` completes the sentence "a sliced_job ...".
CUGUARD_DETAIL_API failure* bad_job(const char* problem, source_location where) noexcept;
}  // namespace detail

/// Runs the units 0 to `count` of a long job as consecutive slices, each sized from the time that those before it took.
/// No kernel then meets a watchdog, and the job can stop and resume between any two.
class sliced_job {
 public:
  /// `budget` is a std::chrono duration that a slice should stay within. `start` is the position() to resume from.
  template <class Duration, class = typename Duration::period, detail::if_deadline<Duration> = 0>
  CUGUARD_DETAIL_MAY_FAIL sliced_job(detail::integer count, const Duration& budget, detail::integer start = 0,
                                     source_location where = source_location::current())
      : count_(count.bits), position_(start.bits), budget_(detail::seconds_until(budget)) {
    if (count.negative() || start.negative() || start.bits > count.bits)
      detail::raise_failure(detail::bad_job("needs a start from 0 to its count", where));
    if (!(budget_ > 0)) detail::raise_failure(detail::bad_job("needs a budget above 0", where));
  }

  /// Calls `queue(begin, end)` to queue the next slice on `stream`, and waits for it. False once the job is done.
  /// If either throws, position() stays at `begin`.
  template <class Queue>
  CUGUARD_DETAIL_MAY_FAIL bool step(detail::stream_ref stream, Queue&& queue,
                                    source_location where = source_location::current()) {
    if (done()) return false;
    const std::size_t size = size_ < count_ - position_ ? size_ : count_ - position_;
    ::cuguard::synchronize(stream, where);  // so that earlier work is not timed
    const double start = detail::os::seconds_now();
    queue(position(), position_ + size);
    ::cuguard::synchronize(stream, where);
    position_ += size;

    // Aiming at half the budget, and at most doubling, leaves room for units that get slower.
    const double change = budget_ / 2 / (detail::os::seconds_now() - start);
    size_ = change < 2          ? static_cast<std::size_t>(static_cast<double>(size) * change)
            : size > count_ / 2 ? count_
                                : 2 * size;
    if (size_ == 0) size_ = 1;
    return !done();
  }

  /// Runs every slice that is left.
  template <class Queue>
  CUGUARD_DETAIL_MAY_FAIL void run(detail::stream_ref stream, Queue&& queue,
                                   source_location where = source_location::current()) {
    while (step(stream, queue, where)) {
    }
  }

  /// Every unit before this one has finished.
  std::size_t position() const noexcept { return position_; }
  bool done() const noexcept { return position_ == count_; }

 private:
  std::size_t count_;
  std::size_t position_;
  double budget_;
  std::size_t size_ = 1;
};

CUGUARD_DETAIL_END
