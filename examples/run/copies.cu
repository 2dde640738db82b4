// Every form of copy and set, first up to a buffer's last byte and then one byte further. It prints both statuses.
#include <cuda.h>

#include "../support/scenario.hpp"

#define OK(call) EXPECT((call) == CUDA_SUCCESS)

// The buffer has two layers of three rows, and no padding after the last row.
constexpr size_t pitch = 64, width = 20, size = 5 * pitch + width;

static CUcontext context;
static CUdeviceptr buffer, roomy;
static const CUstream stream = CU_STREAM_PER_THREAD;

static CUDA_MEMCPY2D read_2d(size_t more) {
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = buffer, copy.dstDevice = roomy;
  copy.srcPitch = copy.dstPitch = pitch;
  copy.srcXInBytes = 4, copy.srcY = 2;
  copy.WidthInBytes = width - 4 + more, copy.Height = 4;
  return copy;
}

template <class Copy = CUDA_MEMCPY3D>
static Copy write_3d(size_t more) {
  Copy copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = roomy, copy.dstDevice = buffer;
  copy.srcPitch = copy.dstPitch = pitch;
  copy.srcHeight = copy.dstHeight = 3;
  copy.dstXInBytes = 4, copy.dstY = 1;
  copy.WidthInBytes = width - 4 + more, copy.Height = copy.Depth = 2;
  return copy;
}

static CUDA_MEMSET_NODE_PARAMS set_rows(size_t more) { return {buffer, pitch, 0, 1, width + more, 6}; }

static CUgraphNodeParams any_node(CUgraphNodeType type, size_t more) {
  CUgraphNodeParams about{};
  about.type = type;
  if (type == CU_GRAPH_NODE_TYPE_MEMSET) about.memset = {buffer, pitch, 0, 1, width + more, 6, context};
  if (type == CU_GRAPH_NODE_TYPE_MEMCPY) about.memcpy = {0, 0, context, write_3d(more)};
  return about;
}

// Gives the address of a temporary, for the length of one call.
template <class T>
static T* given(T&& value) {
  return &value;
}

#define TRY(call, ...)                                                                    \
  do {                                                                                    \
    const auto status = [&](size_t more) { return static_cast<int>(call(__VA_ARGS__)); }; \
    const int within = status(0);                                                         \
    std::printf("%s %d %d\n", #call, within, status(1));                                  \
  } while (0)

static void copies() {
  TRY(cuMemcpyDtoD, roomy, buffer, size + more);
  TRY(cuMemcpy2D, given(read_2d(more)));
  TRY(cuMemcpy2DUnaligned, given(read_2d(more)));
  TRY(cuMemcpy2DAsync, given(read_2d(more)), stream);
  TRY(cuMemcpy3D, given(write_3d(more)));
  TRY(cuMemcpy3DAsync, given(write_3d(more)), stream);
  const auto between_peers = [](size_t more) {
    auto copy = write_3d<CUDA_MEMCPY3D_PEER>(more);
    copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcContext = copy.dstContext = context;
    return copy;
  };
  TRY(cuMemcpy3DPeer, given(between_peers(more)));
  TRY(cuMemsetD2D8, buffer, pitch, 0, width + more, 6);
  TRY(cuMemsetD2D16, buffer, pitch, 0, width / 2 + more, 6);
  TRY(cuMemsetD2D32Async, buffer, pitch, 0, width / 4 + more, 6, stream);
}

static void batches() {
#if CUDA_VERSION >= 13000
  CUdeviceptr to[] = {roomy, roomy + 1024}, from[] = {buffer, buffer + 4};
  size_t sizes[] = {size, 0}, first = 0;
  CUmemcpyAttributes order{};
  order.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
  TRY(cuMemcpyBatchAsync, to, from, (sizes[1] = size - 4 + more, sizes), 2, &order, &first, 1, stream);

  CUDA_MEMCPY3D_BATCH_OP box{};
  box.src.type = box.dst.type = CU_MEMCPY_OPERAND_TYPE_POINTER;
  box.src.op.ptr = {buffer, pitch, 3, {}}, box.dst.op.ptr = {roomy, 0, 0, {}};
  box.srcAccessOrder = order.srcAccessOrder;
  TRY(cuMemcpy3DBatchAsync, 1, (box.extent = {width + more, 3, 2}, &box), 0, stream);

  // With an array on one side, widths count its elements.
  const CUDA_ARRAY3D_DESCRIPTOR shape{16, 3, 2, CU_AD_FORMAT_SIGNED_INT16, 2, 0};
  box.dst.type = CU_MEMCPY_OPERAND_TYPE_ARRAY;
  box.dst.op.array = {};
  OK(cuArray3DCreate(&box.dst.op.array.array, &shape));
  box.src.op.ptr.rowLength = pitch / 4;
  TRY(cuMemcpy3DBatchAsync, 1, (box.extent = {width / 4 + more, 3, 2}, &box), 0, stream);

  // An element of a compressed format is a block of pixels.
  const auto fill = [&](CUarray_format format, unsigned channels, size_t elements) {
    // The driver makes some formats only with certain flags.
    constexpr unsigned surface = CUDA_ARRAY3D_SURFACE_LDST, video = CUDA_ARRAY3D_VIDEO_ENCODE_DECODE;
    const auto create = [&](unsigned flags) {
      const CUDA_ARRAY3D_DESCRIPTOR image{512, 16, 0, format, channels, flags};
      return cuArray3DCreate(&box.dst.op.array.array, &image) == CUDA_SUCCESS;
    };
    EXPECT(create(0) || create(surface) || create(video) || create(surface | video));
    box.src.op.ptr = {buffer, 0, 0, {}};
    box.extent = {elements, 1, 1};
    return &box;
  };
  TRY(cuMemcpy3DBatchAsync, 1, fill(CU_AD_FORMAT_BC1_UNORM, 4, size / 8 + more), 0, stream);
  TRY(cuMemcpy3DBatchAsync, 1, fill(CU_AD_FORMAT_BC3_UNORM, 4, size / 16 + more), 0, stream);
  TRY(cuMemcpy3DBatchAsync, 1, fill(CU_AD_FORMAT_BC4_SNORM, 1, size / 8 + more), 0, stream);
  TRY(cuMemcpy3DBatchAsync, 1, fill(CU_AD_FORMAT_BC7_UNORM, 4, size / 16 + more), 0, stream);
  TRY(cuMemcpy3DBatchAsync, 1, fill(CU_AD_FORMAT_YUY2, 4, size / 4 + more), 0, stream);
  TRY(cuMemcpy3DBatchAsync, 1, fill(CU_AD_FORMAT_Y216, 2, size / 4 + more), 0, stream);
  TRY(cuMemcpy3DBatchAsync, 1, fill(CU_AD_FORMAT_Y410, 1, size / 4 + more), 0, stream);
  TRY(cuMemcpy3DBatchAsync, 1, fill(CU_AD_FORMAT_Y416, 4, size / 8 + more), 0, stream);
#endif
}

static void nodes() {
  CUgraph graph;
  CUgraphNode copy, set, other;
  CUgraphExec executable;
  OK(cuGraphCreate(&graph, 0));
  TRY(cuGraphAddMemcpyNode, more ? &other : &copy, graph, nullptr, 0, given(write_3d(more)), context);
  TRY(cuGraphAddMemsetNode, more ? &other : &set, graph, nullptr, 0, given(set_rows(more)), context);
  TRY(cuGraphMemcpyNodeSetParams, copy, given(write_3d(more)));
  TRY(cuGraphMemsetNodeSetParams, set, given(set_rows(more)));
#if CUDA_VERSION >= 13000
  TRY(cuGraphAddNode, &other, graph, nullptr, nullptr, 0, given(any_node(CU_GRAPH_NODE_TYPE_MEMCPY, more)));
#endif
  TRY(cuGraphNodeSetParams, set, given(any_node(CU_GRAPH_NODE_TYPE_MEMSET, more)));

  // An executable graph can be given only copies and sets in one dimension.
  const auto line = [](size_t more) {
    auto one = write_3d(0);
    one.dstXInBytes = one.dstY = 0, one.WidthInBytes = one.srcPitch = one.dstPitch = size + more;
    one.Height = one.Depth = one.srcHeight = one.dstHeight = 1;
    return one;
  };
  const auto row = [](size_t more) { return CUDA_MEMSET_NODE_PARAMS{buffer, 0, 0, 1, size + more, 1}; };
  OK(cuGraphCreate(&graph, 0));
  OK(cuGraphAddMemcpyNode(&copy, graph, nullptr, 0, given(line(0)), context));
  OK(cuGraphAddMemsetNode(&set, graph, nullptr, 0, given(row(0)), context));
  OK(cuGraphInstantiate(&executable, graph, 0));
  TRY(cuGraphExecMemcpyNodeSetParams, executable, copy, given(line(more)), context);
  TRY(cuGraphExecMemsetNodeSetParams, executable, set, given(row(more)), context);
}

int main(int argc, char** argv) {
  OK(cuInit(0));
  OK(cuDevicePrimaryCtxRetain(&context, 0));
  OK(cuCtxSetCurrent(context));
  OK(cuMemAlloc(&buffer, size));
  OK(cuMemAlloc(&roomy, 4096));
  return run_scenario(argc, argv, {{"copies", copies}, {"batches", batches}, {"nodes", nodes}});
}
