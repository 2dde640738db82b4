// Stands in for the toolkit's header of this name, so that including it gives a clear error.
#error "<cuda_bf16.h> is GPU-only: -DCUGUARD_CPU does not support it"
