// Multiplies by a band matrix that is stored one diagonal after another.
#include <cublas.h>

#include "device_array.hpp"

int main() {
  const int n = 6;
  const int kl = 2;
  const int ku = 1;
  auto* dA = upload<float>({0, 1, 3, 5, 7, 9,   //
                            0, 2, 4, 6, 8, 10,  //
                            1, 3, 5, 7, 9, 0,   //
                            2, 4, 6, 8, 0, 0});
  auto* dx = upload<float>({1, 2, 3, 4, 5, 6});
  auto* dy = upload<float>({1, 2, 3, 4, 5, 6});

  cublasInit();
  cublasSgbmv('N', n, n, kl, ku, 1.0F, dA, kl + ku + 1, dx, 1, 1.0F, dy, 1);
  print("y", dy, n);  // Should be 3 16 43 86 145 143.
}
