__global__ void elsewhere() {}
