declare(PREFIX cusparse MACRO CUSPARSEAPI HEADERS cusparse.h OF ${CUDA_cusparse_LIBRARY})
