// Solves with a lower triangle that was typed row by row, which the column-major library sees as an upper one.
#include <cublas.h>

#include "device_array.hpp"

int main() {
  const int n = 3;
  auto* dA = upload<double>({1, 0, 0,  //
                             2, 1, 0,  //
                             3, 4, 1});
  auto* dB = upload<double>({1, 4, 14});

  cublasInit();
  cublasDtrsm('L', 'L', 'N', 'N', n, 1, 1.0, dA, n, dB, n);
  print("x", dB, n);  // Should be 1 2 3.
}
