// Kernels as people write them for plain pointers, with no thought of guards. pointers.cu includes this file once for
// each kind of pointer, after it has defined the types `in`, `out` and `indices`, and the functions `wide` and `range`.

__global__ void optimiser_step(out weights, in gradients, out momenta, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  const float momentum = 0.9f * momenta[i] + 0.1f * gradients[i];
  momenta[i] = momentum;
  weights[i] -= 0.001f * momentum;
}

__global__ void activation(in x, out y, int size) {
  const int i = (blockIdx.x * blockDim.x + threadIdx.x) * 4;
  if (i >= size) return;
  const float4 v = *wide(x + i);
  *wide(y + i) = make_float4(tanhf(v.x), tanhf(v.y), tanhf(v.z), tanhf(v.w));
}

__global__ void embedding_gradient(out table, in gradients, indices tokens, int width) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  atomicAdd(table + tokens[i / width] * width + i % width, gradients[i]);
}

__global__ void unfold(in image, out patches, int side) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int pixel = i / 9, y = pixel / side + i % 9 / 3 - 1, x = pixel % side + i % 3 - 1;
  patches[i] = y >= 0 && y < side && x >= 0 && x < side ? image[y * side + x] : 0;
}

__global__ void scale_eight(in x, in scale, out y) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) * 8;
#pragma unroll
  for (int j = 0; j < 8; ++j) y[first + j] = x[first + j] * scale[0];
}

__global__ void tiled_product(in a, in b, out c, int side) {
  __shared__ float left[32][32], right[32][32];
  const int x = threadIdx.x, y = threadIdx.y;
  a += blockIdx.y * 32 * side;
  b += blockIdx.x * 32;
  float sum = 0;
  for (int done = 0; done < side; done += 32, a += 32, b += 32 * side) {
    left[y][x] = a[y * side + x];
    right[y][x] = b[y * side + x];
    __syncthreads();
    for (int k = 0; k < 32; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[(blockIdx.y * 32 + y) * side + blockIdx.x * 32 + x] = sum;
}

// The last two wait for each load in a loop. With `Once`, they check a range before the loop, and nothing inside it.
template <bool Once>
__global__ void normalise_rows(in all_x, out all_y, int width) {
  const int first = (blockIdx.x * blockDim.y + threadIdx.y) * width;
  const auto x = range<Once>(all_x + first, width);
  const auto y = range<Once>(all_y + first, width);
  float squares = 0;
  for (int i = threadIdx.x; i < width; i += 32) squares += x[i] * x[i];
  for (int lanes = 16; lanes > 0; lanes /= 2) squares += __shfl_xor_sync(~0u, squares, lanes);
  const float scale = rsqrtf(squares / width);
  for (int i = threadIdx.x; i < width; i += 32) y[i] = x[i] * scale;
}

template <bool Once>
__global__ void naive_product(in a, in b, out c, int side) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;
  const auto row = range<Once>(a + y * side, side);
  const auto column = range<Once>(b + x, (side - 1) * side + 1);
  float sum = 0;
  for (int k = 0; k < side; ++k) sum += row[k] * column[k * side];
  c[y * side + x] = sum;
}

inline std::vector<workload> workloads(in a, in b, indices tokens, out c, out d) {
  const dim3 tiles(side / 32, side / 32), tile(32, 32), warps(32, 8);
  return {
      {"optimiser-step", [=] { optimiser_step<<<count / 256, 256>>>(c, a, d, count); }},
      {"activation", [=] { activation<<<count / 1024, 256>>>(a, c, count); }},
      {"embedding-gradient", [=] { embedding_gradient<<<count / 256, 256>>>(c, a, tokens, width); }},
      {"unfold", [=] { unfold<<<side * side * 9 / 256, 256>>>(a, c, side); }},
      {"scale-eight", [=] { scale_eight<<<count / 2048, 256>>>(a, b, c); }},
      {"tiled-product", [=] { tiled_product<<<tiles, tile>>>(a, b, c, side); }},
      {"normalise-rows", [=] { normalise_rows<false><<<count / width / 8, warps>>>(a, c, width); }},
      {"naive-product", [=] { naive_product<false><<<tiles, tile>>>(a, b, c, side); }},
      {"normalise-rows/once", [=] { normalise_rows<true><<<count / width / 8, warps>>>(a, c, width); }},
      {"naive-product/once", [=] { naive_product<true><<<tiles, tile>>>(a, b, c, side); }},
  };
}
