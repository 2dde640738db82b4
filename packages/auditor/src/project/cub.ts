// CUB's device-wide algorithms, such as cub::DeviceReduce::Sum. Every public member of these classes returns a cudaError_t.

const CLASSES =
  /^Device(?:AdjacentDifference|Copy|Find|For|Histogram|Memcpy|Merge|MergeSort|Partition|RunLengthEncode|Select|Spmv|TopK|Transform|(?:Segmented)?(?:RadixSort|Reduce|Scan)|SegmentedSort)$/;

export const isCubClass = (name: string): boolean => name.startsWith('Device') && CLASSES.test(name);
