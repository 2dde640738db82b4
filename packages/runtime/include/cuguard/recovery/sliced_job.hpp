#pragma once

#include <cstddef>

#include "../detail/base/integer.hpp"
#include "../detail/os/clock.hpp"
#include "../owners/synchronize.hpp"

CUGUARD_DETAIL_BEGIN

namespace detail {
// The failure for a sliced_job that cannot be run. `problem` completes the sentence "a sliced_job ...".
CUGUARD_DETAIL_API failure* bad_job_failure(const char* problem, source_location where) noexcept;
}  // namespace detail

/// Splits a long job into consecutive slices, so that each stays within a time budget. That keeps kernels under a
/// display's watchdog limit, and lets the job stop and resume between slices. The first slice is one unit of work, and
/// each later one is sized from the time that the previous one took.
///
///   cuguard::sliced_job job(cells.size(), std::chrono::milliseconds(200));
///   job.run(stream, [&](std::size_t begin, std::size_t end) {
///     cuguard::launch(refine, {cuguard::over(end - begin), stream}, cells, begin, end);
///   });
class sliced_job {
 public:
  /// Describes a job of the units from `start` up to, but not including, `count`. `budget` is the std::chrono duration
  /// that a slice should stay within. To resume a job, pass its position() as `start`. Throws unless `start` is from 0
  /// to `count` and `budget` is positive.
  template <class Duration, class = typename Duration::period, detail::if_deadline<Duration> = 0>
  CUGUARD_DETAIL_MAY_FAIL sliced_job(detail::integer count, const Duration& budget, detail::integer start = 0,
                                     source_location where = source_location::current())
      : count_(count.bits), position_(start.bits), budget_(detail::seconds_until(budget)) {
    if (count.negative() || start.negative() || start.bits > count.bits)
      detail::raise_failure(detail::bad_job_failure("needs a start from 0 to its count", where));
    if (!(budget_ > 0)) detail::raise_failure(detail::bad_job_failure("needs a budget above 0", where));
  }

  /// Runs the next slice, if any, and returns whether more remain. It waits for earlier work on `stream`, calls
  /// `queue(begin, end)`, which must queue those units on `stream`, and waits again. If `queue` or a wait throws,
  /// position() stays at `begin`.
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

  /// Calls step() until the job is done. After an exception, calling it again starts with the slice that failed.
  template <class Queue>
  CUGUARD_DETAIL_MAY_FAIL void run(detail::stream_ref stream, Queue&& queue,
                                   source_location where = source_location::current()) {
    while (step(stream, queue, where)) {
    }
  }

  /// The first unit that has not finished. The job is done when this reaches its count.
  std::size_t position() const noexcept { return position_; }
  bool done() const noexcept { return position_ == count_; }

 private:
  std::size_t count_;
  std::size_t position_;
  double budget_;
  std::size_t size_ = 1;
};

CUGUARD_DETAIL_END
