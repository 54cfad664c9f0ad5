// What the checker meets of PyTorch's libraries: the function that its pool reports to, and a thread with a name.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  int8_t type, index;
} Device;

// NOLINTBEGIN(misc-use-internal-linkage): Python looks these up.
int64_t profiled_bytes = 0;

void report_usage(void* block, int64_t change, size_t allocated, size_t reserved,
                  Device device) __asm__("_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE");

void report_usage(void* block, int64_t change, size_t allocated, size_t reserved, Device device) {
  if (block != NULL && allocated == 1 && reserved == 2 && device.index == 0) profiled_bytes += change;
}

typedef struct {
  const char* name;
  int (*scal)(void* handle, int n, const double* alpha, double* x, int incx);
  void* handle;
  double* x;
  int n;
} Work;

static void* run(void* given) {
  const Work* work = given;
  const double alpha = 2;
  pthread_setname_np(pthread_self(), work->name);
  work->scal(work->handle, work->n, &alpha, work->x, 1);
  return NULL;
}

void scale_on_thread(const char* name, int (*scal)(void*, int, const double*, double*, int), void* handle, double* x,
                     int n) {
  Work work = {name, scal, handle, x, n};
  pthread_t thread;
  pthread_create(&thread, NULL, run, &work);
  pthread_join(thread, NULL);
}
// NOLINTEND(misc-use-internal-linkage)
