// Stands in for libcuda.so.1 in gpu_pointers_test.cpp. Its one function calls an array of its own a GPU's memory.
#pragma GCC visibility push(default)

// NOLINTBEGIN(misc-use-internal-linkage): they are found with dlsym.
int fake_driver_started = 0;
double fake_gpu_memory[1];

int cuPointerGetAttributes(unsigned count, const int* names, void** values, const void* pointer) {
  enum { not_initialized = 3, memory_type = 2, device_memory = 2 };
  for (unsigned k = 0; k < count; ++k)
    *(int*)values[k] = names[k] == memory_type && pointer == fake_gpu_memory ? device_memory : 0;
  return fake_driver_started ? 0 : not_initialized;
}
// NOLINTEND(misc-use-internal-linkage)
