__global__ void too_new() {}
