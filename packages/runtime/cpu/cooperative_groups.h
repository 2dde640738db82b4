#error "<cooperative_groups.h> is GPU-only: -DCUGUARD_CPU does not support it"
