// The missing waits between streams, and with the host, that `cuguard cc --check races` finds.
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "cases.cuh"

__global__ void produce(int* value) { *value = 1; }                     // @produce
__global__ void consume(const int* value, int* out) { *out = *value; }  // @consume

cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

void wait_for(cudaStream_t waiter, cudaStream_t other) {
  cudaEvent_t done;
  cudaEventCreate(&done);
  cudaEventRecord(done, other);
  cudaStreamWaitEvent(waiter, done);
}

void produce_and_consume(int* values, cudaStream_t first, cudaStream_t second, bool waits) {
  produce<<<1, 1, 0, first>>>(values);  // @producer
  if (waits) wait_for(second, first);
  consume<<<1, 1, 0, second>>>(values, values + 1);  // @consumer
}

// Queues a copy and then a host function, and returns the memory that the copy writes.
const int* download_and_call(cudaHostFn_t function, void* data = nullptr) {
  const cudaStream_t stream = new_stream();
  int* result;
  cudaMallocHost(&result, sizeof(int));                                                 // @downloaded
  cudaMemcpyAsync(result, zeros<int>(1), sizeof(int), cudaMemcpyDeviceToHost, stream);  // @copy
  cudaLaunchHostFunc(stream, function, data);
  return result;
}

void use(const int* result) { std::printf("%.0d", *result / 2); }  // @use

const test_case cases[] = {
    {"streams",
     [](bool is_wrong) { produce_and_consume(zeros<int>(2), new_stream(), new_stream(), !is_wrong); }},  // @streams
    {"default-stream",
     [](bool is_wrong) {
       const cudaStream_t other = new_stream(is_wrong ? cudaStreamNonBlocking : cudaStreamDefault);
       produce_and_consume(zeros<int>(2), nullptr, other, false);  // @legacy
     }},
    {"graph",
     [](bool is_wrong) {
       int* const values = zeros<int>(2);  // @graph_values
       const cudaStream_t first = new_stream(), second = new_stream();
       cudaGraph_t graph;
       cudaGraphExec_t runnable;
       cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
       wait_for(second, first);
       produce_and_consume(values, first, second, !is_wrong);
       wait_for(first, second);
       cudaStreamEndCapture(first, &graph);
       cudaGraphInstantiate(&runnable, graph, 0);
       for (int i = 0; i < 2; ++i) cudaGraphLaunch(runnable, first);  // @graph
     }},
    {"reused-buffer",
     [](bool is_wrong) {
       const cudaStream_t stream = new_stream();
       int* staging;
       cudaMallocHost(&staging, sizeof(int));  // @staging
       *staging = 1;
       cudaMemcpyAsync(zeros<int>(1), staging, sizeof(int), cudaMemcpyHostToDevice, stream);  // @upload
       if (!is_wrong) std::thread(cudaStreamSynchronize, stream).join();
       *staging = 2;  // @reuse
     }},
    {"callback",
     [](bool is_wrong) {
       static std::atomic<bool> is_done;
       const cudaStream_t stream = new_stream();
       int* results;
       cudaMallocHost(&results, 256);                                                  // @results
       cudaMemcpyAsync(results, zeros<int>(64), 256, cudaMemcpyDeviceToHost, stream);  // @download
       cudaLaunchHostFunc(
           stream,
           [](void* flag) {
             if (flag) is_done = true;
           },
           is_wrong ? nullptr : &is_done);
       while (!is_wrong && !is_done) {
       }
       const std::vector<int> copy(results, results + 64);  // @vector
       std::printf("%.0d", copy[63]);
     }},
    {"unread-flag",
     [](bool is_wrong) {
       static std::atomic<int> calls;
       const int* const result = download_and_call([](void*) { ++calls; });
       while (!is_wrong && calls == 0) {
       }
       use(result);
     }},
    {"mutex",
     [](bool is_wrong) {
       static std::mutex mutex;
       static bool is_done;
       const int* const result = download_and_call([](void*) { std::lock_guard{mutex}, is_done = true; });
       while (!is_wrong && (std::lock_guard{mutex}, !is_done)) {
       }
       use(result);
     }},
    {"pipe",
     [](bool is_wrong) {
       static int ends[2];
       char byte;
       if (pipe(ends) != 0) return;
       const int* const result = download_and_call(
           [](void* file) {
             if (file && write(ends[1], "x", 1) != 1) std::abort();
           },
           is_wrong ? nullptr : ends);
       if (is_wrong || read(ends[0], &byte, 1) == 1) use(result);
     }},
    {"woken-thread",
     [](bool is_wrong) {
       static int* result;
       static std::thread reader;
       const cudaStream_t stream = new_stream();
       const cudaHostFn_t start_reader = [](void*) { reader = std::thread(use, result); };
       cudaMallocManaged(&result, sizeof(int));  // @for_reader
       if (is_wrong) cudaLaunchHostFunc(stream, [](void*) {}, nullptr);
       produce<<<1, 1, 0, stream>>>(result);  // @before_reader
       is_wrong ? start_reader(nullptr) : void(cudaLaunchHostFunc(stream, start_reader, nullptr));

       reader.join();
     }},
    {"idle-stream",
     [](bool is_wrong) {
       const cudaStream_t blocking = new_stream(cudaStreamDefault);
       int* value;
       cudaMallocManaged(&value, sizeof(int));  // @awaited
       produce<<<1, 1>>>(value);                // @on_legacy
       cudaStreamSynchronize(is_wrong ? blocking : nullptr);
       *value = 2;  // @too_soon
     }},
    {"managed",
     [](bool is_wrong) {
       int *value, copy;
       cudaMallocManaged(&value, sizeof(int));  // @managed
       produce<<<1, 1>>>(value);                // @early
       if (!is_wrong) cudaDeviceSynchronize();
       memcpy(&copy, value, sizeof copy);  // @result
       if (copy != 1) std::puts("wrong");
     }},
};

int main(int, char** arguments) { return run_case(cases, arguments); }
