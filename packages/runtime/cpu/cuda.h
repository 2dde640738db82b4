#error "<cuda.h> is GPU-only: -DCUGUARD_CPU does not support it"
