#pragma once

#include "../base/text.hpp"
#include "../failure/failure.hpp"

CUGUARD_DETAIL_BEGIN
namespace detail {

// Builds the message and the facts of one failure. It can do without the heap until finish() is called.
class report : public failure_head {
 public:
  // Starts a report, and marks its status as handled so that `cuguard run` does not report it again.
  CUGUARD_DETAIL_API report(error_kind initial_kind, const status_entry& status, source_location noticed) noexcept;

  // Starts a report that another copy of cuguard has asked for.
  CUGUARD_DETAIL_API explicit report(const failure_head& asked) noexcept;

  CUGUARD_DETAIL_API ~report();

  // Starts a line. The first is the headline.
  CUGUARD_DETAIL_PRINTF(2, 3) CUGUARD_DETAIL_API void line(const char* format, ...) noexcept;

  // Starts a line that gives a place in the user's source.
  CUGUARD_DETAIL_API void place(const char* label, source_location at) noexcept;

  // The text so far. Adding to it continues the last line.
  [[gnu::always_inline]] text& current_line() noexcept { return message_; }

  // Adds a value for error::fact and the report file.
  CUGUARD_DETAIL_PRINTF(3, 4) CUGUARD_DETAIL_API void fact(const char* name, const char* format, ...) noexcept;

  // Adds the lines and the facts of another report.
  CUGUARD_DETAIL_API void append(const char* other_message, const char* other_facts) noexcept;

  [[gnu::always_inline]] const char* message() const noexcept { return message_.c_str(); }
  [[gnu::always_inline]] const char* facts() const noexcept { return facts_.c_str(); }

  // Gives the failure, for the caller to raise or to return. If there is no memory for it, this logs and aborts.
  [[nodiscard]] CUGUARD_DETAIL_API failure* finish() const noexcept;

  // Prints the report and adds it to the report file. This is for places where nothing may be raised.
  CUGUARD_DETAIL_API void log() const noexcept;

  unsigned long long bytes_asked = 0;  // the size of a failed allocation, or 0 if it is not known
  bool asked_for_host_memory = false;

 private:
  text message_;
  text facts_;
};

}  // namespace detail
CUGUARD_DETAIL_END
