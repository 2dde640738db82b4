// `cuguard cc` includes this file before each CUDA source. It defines nvcc's macros, and what the translated text
// calls. The translation runs after the preprocessor, and is in packages/compiler/src/translate.
#pragma once
#pragma GCC system_header

#define CUDA_ON_CPU_REGISTERS_VARIABLES true
#include "../cuda_runtime.h"

CUDA_ON_CPU_BEGIN
namespace translated {

// Ends the program at something that it cannot do. This is no CUDA error, since the program could ignore one.
[[noreturn]] CUDA_ON_CPU_COLD void stop_program(const place& at, const char* message) noexcept {
  std::fflush(nullptr);
  std::fprintf(stderr, "cuguard: %s:%d: %s\n", at.file, at.line, message);
  std::_Exit(1);
}

// `k<<<c>>>(a)` becomes `(chevrons(c), k(a), chevrons::end())`. The call is an ordinary one, and the kernel's first
// statement takes the configuration from this temporary. An argument may launch other kernels, so they form a stack.
class chevrons {
 public:
  // The null stream stands for the default stream of the file that has the chevrons.
  template <class Default = default_stream>
  chevrons(dim3 grid_shape, dim3 block_shape, std::size_t bytes = 0, cudaStream_t queue = nullptr,
           const place& at = place::here()) noexcept
      : blocks_(grid_shape),
        threads_(block_shape),
        shared_bytes_(bytes),
        stream_(queue ? queue : Default::get()),
        at_(at),
        outer_(innermost_) {
    if (is_in_kernel) stop_program(at, "a launch from device code (dynamic parallelism) is not supported on the CPU");
    innermost_ = this;
  }
  chevrons(const chevrons&) = delete;
  ~chevrons() {
    if (innermost_ == this) innermost_ = outer_;
  }

  // Follows the call. An exception from an argument skips it.
  static void end() noexcept {
    if (!innermost_->is_launched_)
      stop_program(innermost_->at_, "the function before <<<...>>> is not a __global__ function");
    innermost_ = innermost_->outer_;
  }

  static void launch_pending(const void* kernel, void** arguments, const place& definition) noexcept {
    chevrons* const pending = innermost_;
    if (!pending || pending->is_launched_) stop_program(definition, "this kernel was called without <<<...>>>");
    pending->is_launched_ = true;
    (void)launch(kernel, pending->blocks_, pending->threads_, arguments, pending->shared_bytes_, pending->stream_);
  }

 private:
  static inline thread_local chevrons* innermost_ = nullptr;

  dim3 blocks_, threads_;
  std::size_t shared_bytes_;
  cudaStream_t stream_;
  place at_;
  chevrons* outer_;
  bool is_launched_ = false;
};

// The block size in __launch_bounds__. Its other arguments only guide a GPU's compiler.
constexpr int launch_bound(long long threads, long long = 0, long long = 0) noexcept {
  return static_cast<int>(threads > 0 && threads < most_threads ? threads : most_threads);
}

// Keeps a kernel's launch of itself from being a tail call. Reports leave out the frame above this file's, and that has
// to be the kernel's.
__attribute__((always_inline)) inline void keep_frame() noexcept { asm volatile(""); }

// On the host, each kernel only calls `kernel<its type, itself, its bound>::launch(its parameters)`.
template <class Function, Function* Kernel, int MostThreads>
class kernel;

template <class... Parameters, void (*Kernel)(Parameters...), int MostThreads>
class kernel<void(Parameters...), Kernel, MostThreads> {
 public:
  // The parameters are copied, so that the kernel's own can stay in registers.
  __attribute__((noinline)) static void launch(const char* file, int line, Parameters... parameters) noexcept {
    void* arguments[] = {const_cast<void*>(static_cast<const volatile void*>(__builtin_addressof(parameters)))...,
                         nullptr};
    chevrons::launch_pending(address_ ? address_ : enter(), arguments, {file, line, ""});
  }

 private:
  static const void* enter() noexcept {
    const void* const address = register_kernel(Kernel);
    if constexpr (MostThreads < static_cast<int>(most_threads)) {
      (void)quiet_call(describes, [=] {
        device.kernels.enter(address).most_threads_per_block = MostThreads;
        return cudaSuccess;
      });
    }
    return address;
  }

  // This registers the kernel at start-up, for the calls that know it only by its address. It is still null during an
  // earlier constructor.
  static inline const void* const address_ = enter();
};

// `extern __shared__ T name[];` becomes `typedef T name[];`, and each use becomes `dynamic_shared<name>()`.
template <class Array>
__attribute__((always_inline)) inline Array& dynamic_shared() noexcept {
  return *reinterpret_cast<Array*>(grid.shared);
}

// A call of this follows the definition of each __device__ or __constant__ variable. The host may read a const one.
template <class T>
bool add_variable(T& variable, const char* name) noexcept {
  if constexpr (!std::is_const_v<T> && !std::is_function_v<T>) {
    char* const start = const_cast<char*>(&reinterpret_cast<volatile char&>(variable));
    (void)quiet_call(describes, [=] { return add_device_variable(start, sizeof(T), name), cudaSuccess; });
  }
  return true;
}

// A call of this starts a file that has a template of a __device__ or __constant__ variable.
static inline bool add_instances_of_module() noexcept {
  static char in_module;
  (void)quiet_call(describes, [] { return add_template_instances(os::file_of(&in_module)), cudaSuccess; });
  return true;
}

// Mentioning this in a function has `Action::run()` called when the program starts.
template <class Action>
inline const bool at_start = Action::run();

template <class T>
__attribute__((always_inline)) inline T* hide_from_optimiser(T* pointer) noexcept {
  asm("" : "+r"(pointer));
  return pointer;
}

// Returns its argument. Under the memory check, host code names a device variable through this function, because
// AddressSanitizer leaves out the accesses that it can prove to be within a variable.
template <class T>
__attribute__((always_inline)) constexpr T&& exposed(T&& variable) noexcept {
  return static_cast<T&&>(__builtin_is_constant_evaluated() ? variable
                                                            : *hide_from_optimiser(__builtin_addressof(variable)));
}

// Takes the place of an asm statement in device code.
[[noreturn]] inline void inline_ptx(const place& at = place::here()) noexcept {
  stop_program(at, "inline PTX is not supported on the CPU");
}

// Chooses between the two bodies of a function that depends on __CUDA_ARCH__. A constant expression does not say which
// side it is on, so there this fails to compile, with the next function's name as the message.
inline bool constant_that_depends_on___CUDA_ARCH___is_not_supported() noexcept { return false; }

template <class = void>
constexpr bool is_device_side() noexcept {
  return __builtin_is_constant_evaluated() ? constant_that_depends_on___CUDA_ARCH___is_not_supported() : is_in_kernel;
}

}  // namespace translated
CUDA_ON_CPU_END

// These keywords pass through the preprocessor, for the translation to read.
#undef __global__
#undef __device__
#undef __host__
#undef __constant__
#undef __shared__
#undef __launch_bounds__
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __constant__ __device__
#define __shared__ __shared__
#define __launch_bounds__(...) __launch_bounds__(__VA_ARGS__)

#define __inline_hint__
#define __cluster_dims__(...) _Pragma("GCC error \"thread block clusters are not supported on the CPU\"")
#ifndef __clang__
#define __builtin_assume(condition) ((void)sizeof(!(condition)))
#endif

#define CUDA_ON_CPU_TRANSLATED
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDA_ARCH_LIST__ 900
#ifdef CUDA_ON_CPU_DEVICE_PASS
#define __CUDA_ARCH__ 900
#endif

// The translation starts here, and learns what to write for __shared__.
cuda_on_cpu_translation_starts(CUDA_ON_CPU_SHARED_STORAGE)
