#include <cuguard/api/cusparse.hpp>

#include "guarded_scenario.hpp"

static cusparseStatus_t next_status;

cusparseStatus_t cusparseXcsrilu02_zeroPivot(cusparseHandle_t, csrilu02Info_t, int* position) {
  *position = 3;
  return next_status;
}

int main() {
  int position = 0;
  const auto ask = [&] { return cuguard::checked::cusparseXcsrilu02_zeroPivot(nullptr, nullptr, &position); };
  next_status = CUSPARSE_STATUS_ZERO_PIVOT;
  EXPECT(ask() == CUSPARSE_STATUS_ZERO_PIVOT && position == 3);
  next_status = CUSPARSE_STATUS_INVALID_VALUE;
  EXPECT(error_from(ask).status() == CUSPARSE_STATUS_INVALID_VALUE);
}
