declare(PREFIX cublas MACRO CUBLASWINAPI HEADERS cublas.h cublas_api.h cublasLt.h cublasXt.h
  OF ${CUDA_cublas_LIBRARY} ${CUDA_cublasLt_LIBRARY})
