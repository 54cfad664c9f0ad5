/* Stands in for a cuSPARSE from before CUDA 11, which still had csrmv. It computes nothing: the CPU device never calls
   it, and on a GPU it is there to be checked. */
#define STAND_IN(name) \
  __attribute__((visibility("default"))) int name(void) { return 0; }

STAND_IN(cusparseScsrmv)
STAND_IN(cusparseDcsrmv)
STAND_IN(cusparseCcsrmv)
STAND_IN(cusparseZcsrmv)
