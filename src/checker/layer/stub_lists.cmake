# Lists the functions to intercept, from the toolkit's own symbol tables, in stubs_gpu.inc and stubs_cpu.inc.

function(plumbline_append_exports result library pattern)
  execute_process(COMMAND ${CMAKE_NM} -D --defined-only ${library} OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " T (${pattern})[@\n]" exports "${table}")
  list(TRANSFORM exports REPLACE " T |[@\n]" "")
  set(${result} ${${result}} ${exports} PARENT_SCOPE)
endfunction()

function(plumbline_write_stubs device names)
  list(REMOVE_DUPLICATES names)
  list(SORT names)
  list(JOIN names "\nSTUB " text)
  file(CONFIGURE OUTPUT stubs_${device}.inc CONTENT "STUB ${text}\n")
endfunction()

# Routines with a contract that this toolkit may not have.
set(names cusparseScsrmv cusparseDcsrmv cusparseCcsrmv cusparseZcsrmv
  cusparseSpMV_preprocess cusparseSpSV_updateMatrix cusparseSpSM_updateMatrix)
plumbline_append_exports(names ${CUDA_cublas_LIBRARY} "cublas[A-Za-z0-9_]+")
plumbline_append_exports(names ${CUDA_cublasLt_LIBRARY} "cublasLt(Matmul|MatrixTransform)")
plumbline_append_exports(names ${CUDA_cusolver_LIBRARY} "cusolver[A-Za-z0-9_]+")
plumbline_append_exports(names ${CUDA_cusparse_LIBRARY} "cusparse[A-Za-z0-9_]+")
# cuSOLVERMg has a library of its own. Its routines are counted, and the CPU device refuses its handle.
list(APPEND names cusolverMgCreate cusolverMgDestroy
  cusolverMgGetrf cusolverMgGetrs cusolverMgPotrf cusolverMgPotri cusolverMgPotrs cusolverMgSyevd)
plumbline_write_stubs(gpu "${names}")

# The CPU device also stands in for cuBLASLt's handle and algorithms, and for cuRAND's generators.
plumbline_append_exports(names ${CUDA_cublasLt_LIBRARY}
  "cublasLt(Create|Destroy|MatmulAlgo(GetHeuristic|GetIds|Init|Check|CapGetAttribute|Config[GS]etAttribute))")
list(APPEND names curandCreateGenerator curandDestroyGenerator curandSetStream curandGenerate curandGenerateLongLong
  curandGenerateUniform curandGenerateUniformDouble curandGenerateNormal curandGenerateNormalDouble
  curandGenerateLogNormal curandGenerateLogNormalDouble curandGeneratePoisson)
# CUDA 12's names for functions that CUDA 13 renamed or dropped. The real runtime must never see the CPU device's objects.
list(APPEND names cudaGetDeviceProperties_v2 cudaEventElapsedTime_v2 cudaMemAdvise_v2 cudaLaunchCooperativeKernelMultiDevice
  cudaThreadSynchronize cudaThreadExit cudaThreadGetLimit cudaThreadSetLimit cudaThreadGetCacheConfig cudaThreadSetCacheConfig
  cudaGraphAddNode_v2 cudaGraphAddDependencies_v2 cudaGraphRemoveDependencies_v2 cudaGraphGetEdges_v2
  cudaGraphNodeGetDependencies_v2 cudaGraphNodeGetDependentNodes_v2)
foreach(name cudaMemPrefetchAsync_v2 cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo_v3
    cudaStreamUpdateCaptureDependencies_v2 cudaSignalExternalSemaphoresAsync_v2 cudaWaitExternalSemaphoresAsync_v2)
  list(APPEND names ${name} ${name}_ptsz)
endforeach()
plumbline_append_exports(names ${CUDA_cudart_LIBRARY} "cuda[A-Za-z0-9_]+|__cudaPushCallConfiguration|__cudaLaunchKernel[a-z_]*")
plumbline_write_stubs(cpu "${names}")
