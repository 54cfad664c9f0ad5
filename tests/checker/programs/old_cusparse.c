/* Stands in for a cuSPARSE from before CUDA 11, which still had csrmv. It computes nothing: the CPU device never calls
   it, and on a GPU it is there to be checked. */
#pragma GCC visibility push(default)

// NOLINTBEGIN(misc-use-internal-linkage): they are looked up by name.
int cusparseScsrmv(void) { return 0; }
int cusparseDcsrmv(void) { return 0; }
int cusparseCcsrmv(void) { return 0; }
int cusparseZcsrmv(void) { return 0; }
// NOLINTEND(misc-use-internal-linkage)
