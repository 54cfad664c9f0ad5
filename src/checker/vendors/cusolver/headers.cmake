declare(PREFIX cusolver MACRO CUSOLVERAPI OF ${CUDA_cusolver_LIBRARY}
  HEADERS cusolverDn.h cusolverRf.h cusolverSp.h cusolverSp_LOWLEVEL_PREVIEW.h cusolver_common.h)
