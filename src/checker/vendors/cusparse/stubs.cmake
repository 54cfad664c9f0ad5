intercept(EXPORTS "cusparse[A-Za-z0-9_]+" OF ${CUDA_cusparse_LIBRARY})
# Routines with a contract that this toolkit may not have.
intercept(NAMES cusparseScsrmv cusparseDcsrmv cusparseCcsrmv cusparseZcsrmv
  cusparseSpMV_preprocess cusparseSpSV_updateMatrix cusparseSpSM_updateMatrix)
