intercept(RUNTIME EXPORTS "cuda[A-Za-z0-9_]+|__cudaPushCallConfiguration|__cudaLaunchKernel[a-z_]*" OF ${CUDA_cudart_LIBRARY})
# CUDA 12's names for functions that CUDA 13 renamed or dropped. The real runtime must never see the CPU device's objects.
intercept(RUNTIME NAMES cudaGetDeviceProperties_v2 cudaEventElapsedTime_v2 cudaMemAdvise_v2 cudaLaunchCooperativeKernelMultiDevice
  cudaThreadSynchronize cudaThreadExit cudaThreadGetLimit cudaThreadSetLimit cudaThreadGetCacheConfig cudaThreadSetCacheConfig
  cudaGraphAddNode_v2 cudaGraphAddDependencies_v2 cudaGraphRemoveDependencies_v2 cudaGraphGetEdges_v2
  cudaGraphNodeGetDependencies_v2 cudaGraphNodeGetDependentNodes_v2)
foreach(name cudaMemPrefetchAsync_v2 cudaStreamGetCaptureInfo_v2 cudaStreamGetCaptureInfo_v3
    cudaStreamUpdateCaptureDependencies_v2 cudaSignalExternalSemaphoresAsync_v2 cudaWaitExternalSemaphoresAsync_v2)
  intercept(RUNTIME NAMES ${name} ${name}_ptsz)
endforeach()
