#pragma once

#include "../detail/base/integer.hpp"

CUGUARD_DETAIL_BEGIN

/// An integer that remembers the line on which it was passed. Every view takes its indices as this type. Give it to the
/// parameters of your own wrapper, and a failed guard names the wrapper's caller:
///
///   __device__ float& operator()(cuguard::located_index row, cuguard::located_index column) const {
///     return elements[row * columns + column];
///   }
///
/// The result of +, -, *, / or % keeps the line, and index.with(value) gives the line to any other integer. It can be
/// compared, and static_cast turns it into a plain integer.
using located_index = detail::located_index;

CUGUARD_DETAIL_END
