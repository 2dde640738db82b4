// Picks a library by the type of a status. Each header in api/ redefines its own macro here to add its type.
#pragma once

#define CUGUARD_DETAIL_C_driver
#define CUGUARD_DETAIL_C_cublas
#define CUGUARD_DETAIL_C_cufft
#define CUGUARD_DETAIL_C_curand
#define CUGUARD_DETAIL_C_cusolver
#define CUGUARD_DETAIL_C_cusparse
#define CUGUARD_DETAIL_C_nvrtc
#define CUGUARD_DETAIL_C_nvml
#define CUGUARD_DETAIL_C_nvjpeg
#define CUGUARD_DETAIL_C_cudnn
#define CUGUARD_DETAIL_C_nccl

#define CUGUARD_DETAIL_LOOK_UP(...) \
  (__extension__ _Generic((__VA_ARGS__), cudaError_t: cuguard_detail_runtime \
                          CUGUARD_DETAIL_C_driver \
                          CUGUARD_DETAIL_C_cublas \
                          CUGUARD_DETAIL_C_cufft \
                          CUGUARD_DETAIL_C_curand \
                          CUGUARD_DETAIL_C_cusolver \
                          CUGUARD_DETAIL_C_cusparse \
                          CUGUARD_DETAIL_C_nvrtc \
                          CUGUARD_DETAIL_C_nvml \
                          CUGUARD_DETAIL_C_nvjpeg \
                          CUGUARD_DETAIL_C_cudnn \
                          CUGUARD_DETAIL_C_nccl \
                          ))
