// Arrays on the GPU, as the faulty examples use them.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <vector>

template <class T> T* device_array(std::size_t count) {
  T* array = nullptr;
  cudaMalloc(&array, count * sizeof(T));
  return array;
}

template <class T> T* upload(const std::vector<T>& values) {
  T* array = device_array<T>(values.size());
  cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return array;
}

template <class T> void print(const char* name, const T* array, std::size_t count) {
  std::vector<T> values(count);
  cudaMemcpy(values.data(), array, count * sizeof(T), cudaMemcpyDeviceToHost);
  std::printf("%s =", name);
  for (const T value : values) std::printf(" %g", value);
  std::printf("\n");
}
