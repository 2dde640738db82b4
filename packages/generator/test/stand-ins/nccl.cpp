#include <cuguard/api/nccl.hpp>
#include <string>

#include "guarded_scenario.hpp"

struct ncclComm {
  ncclResult_t state = ncclSuccess;
  int busy_polls = 0;
};

static ncclComm communicator;
static ncclComm_t* given_address;
static std::string ending;

ncclResult_t ncclCommInitRank(ncclComm_t* made, int, ncclUniqueId, int) {
  *(given_address = made) = &(communicator = {});
  return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t asked, ncclResult_t* state) {
  *state = asked->busy_polls-- > 0 ? ncclInProgress : asked->state;
  return ncclSuccess;
}

// Gives the status that it is passed as its count.
ncclResult_t ncclSend(const void*, std::size_t count, ncclDataType_t, int, ncclComm_t, cudaStream_t) {
  return static_cast<ncclResult_t>(count);
}

ncclResult_t ncclCommDestroy(ncclComm_t held) {
  return ending = held->busy_polls > 0 ? "too soon" : "destroy", ncclSuccess;
}
ncclResult_t ncclCommAbort(ncclComm_t) { return ending = "abort", ncclSuccess; }
const char* ncclGetLastError(ncclComm_t) { return ""; }

template <class Use>
static std::string ending_after(Use use) {
  try {
    const auto owner = cuguard::owned::ncclCommInitRank(1, {}, 0);
    use(owner.get());
  } catch (int) {
  }
  return std::exchange(ending, "");
}

static auto failing_with(ncclResult_t status) {
  return [=](ncclComm_t held) {
    error_from([=] { cuguard::checked::ncclSend(nullptr, status, ncclInt, 0, held, nullptr); });
  };
}

int main() {
  EXPECT(ending_after([](ncclComm_t) {}) == "destroy");
  EXPECT(ending_after(failing_with(ncclSystemError)) == "abort");
  EXPECT(ending_after(failing_with(ncclInvalidArgument)) == "destroy");
  EXPECT(ending_after([](ncclComm_t held) { held->busy_polls = 3; }) == "destroy");
  EXPECT(ending_after([](ncclComm_t) { throw 1; }) == "abort");
  EXPECT(ending_after([](ncclComm_t held) { held->state = ncclRemoteError; }) == "abort");  // and is logged

  // Older releases go back to the address that they were given, after the call has returned.
  ending_after([](ncclComm_t held) {
    const char* const stack = static_cast<const char*>(__builtin_frame_address(0));
    EXPECT(std::abs(reinterpret_cast<const char*>(given_address) - stack) > 1 << 20 && *given_address == held);
  });
}
