#error "<cuda_bf16.h> is GPU-only: -DCUGUARD_CPU does not support it"
