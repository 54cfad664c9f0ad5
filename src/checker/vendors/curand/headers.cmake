declare(PREFIX curand MACRO CURANDAPI HEADERS curand.h OF ${CUDA_curand_LIBRARY})
