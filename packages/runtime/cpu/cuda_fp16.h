#error "<cuda_fp16.h> is GPU-only: -DCUGUARD_CPU does not support it"
