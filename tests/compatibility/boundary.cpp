// One function for each type that a program and the library pass to each other, so that abidiff compares the type. It
// is compiled with the headers of a release, and with today's.
#include <plumbline/plumbline.h>
#include <plumbline/plumbline.hpp>

using namespace plumbline;

#define CROSSES(...) \
  std::size_t size_of(const __VA_ARGS__& value) { return sizeof value; }
// Double stands for the element types that only fill a template in; complex float has another size and alignment.
#define CROSSES_WITH_ELEMENTS(Template) CROSSES(Template<double>) CROSSES(Template<std::complex<float>>)

// NOLINTBEGIN(misc-use-internal-linkage): abidiff reads exported functions.
CROSSES(Bandwidths)
CROSSES(Device)
CROSSES(Error)
CROSSES(ErrorCode)
CROSSES(IndexBase)
CROSSES(LeastSquaresInfo)
CROSSES(LeastSquaresOptions)
CROSSES(LeastSquaresResult<Matrix<double>>)
CROSSES(Order)
CROSSES_WITH_ELEMENTS(BandDiagonal)
CROSSES_WITH_ELEMENTS(BandMatrix)
CROSSES_WITH_ELEMENTS(CsrMatrix)
CROSSES_WITH_ELEMENTS(Matrix)
CROSSES_WITH_ELEMENTS(Scaling)
CROSSES_WITH_ELEMENTS(SolveOptions)
CROSSES_WITH_ELEMENTS(StreamingLeastSquares)
CROSSES_WITH_ELEMENTS(TriangularView)
CROSSES_WITH_ELEMENTS(Triplet)
CROSSES_WITH_ELEMENTS(VectorView)

// A C symbol's name does not hold its parameters, so their order and types are compared here too.
// A name that is a macro stands for another symbol, which is why it is expanded first.
#define DECLARED(function) SYMBOL(function)
#define SYMBOL(function) \
  extern "C" decltype(&function) address_of_##function() { return nullptr; }

DECLARED(plumbline_add)
DECLARED(plumbline_adjoint)
DECLARED(plumbline_automatic)
DECLARED(plumbline_band_from_dense)
DECLARED(plumbline_band_from_diagonals)
DECLARED(plumbline_band_from_packed)
DECLARED(plumbline_cpu)
DECLARED(plumbline_csr_from_arrays)
DECLARED(plumbline_csr_view)
DECLARED(plumbline_gpu)
DECLARED(plumbline_gpu_count)
DECLARED(plumbline_gpu_stream)
DECLARED(plumbline_last_error)
DECLARED(plumbline_least_squares)
DECLARED(plumbline_matrix)
DECLARED(plumbline_multiply)
DECLARED(plumbline_real)
DECLARED(plumbline_solve)
DECLARED(plumbline_sparse_destroy)
DECLARED(plumbline_synchronize)
DECLARED(plumbline_transpose)
DECLARED(plumbline_transposed)
DECLARED(plumbline_version)
// NOLINTEND(misc-use-internal-linkage)
