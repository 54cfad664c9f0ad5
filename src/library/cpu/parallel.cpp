#include "library/cpu/parallel.hpp"

#include <exception>

namespace plumbline::backend::cpu {

void run_on_threads(Index count, const std::function<void(Index)>& piece) {
  std::exception_ptr failure;  // An exception that left the region would end the process.
#pragma omp parallel for schedule(guided)
  for (Index index = 0; index < count; ++index) {
    try {
      piece(index);
    } catch (...) {
#pragma omp critical(plumbline_failure)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace plumbline::backend::cpu
