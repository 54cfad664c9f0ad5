intercept(EXPORTS "cusolver[A-Za-z0-9_]+" OF ${CUDA_cusolver_LIBRARY})
# cuSOLVERMg has a library of its own. Its routines are counted, and the CPU device refuses its handle.
intercept(NAMES cusolverMgCreate cusolverMgDestroy
  cusolverMgGetrf cusolverMgGetrs cusolverMgPotrf cusolverMgPotri cusolverMgPotrs cusolverMgSyevd)
