#include "checker/state/device.hpp"

#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace plumbline::state {

Address stream_key(Address handle) {
  if (handle == per_thread_stream) return pthread_self();
  return handle == legacy_stream ? 0 : handle;
}

void read_on_host(void* to, Address from, Index width, Index count, Index pitch) {
  for (Index i = 0; i < count; ++i)
    std::memcpy(static_cast<char*>(to) + i * width, reinterpret_cast<const void*>(from + i * pitch), width);
}

bool is_readable(Address address) {
  char byte = 0;
  const iovec to{&byte, 1};
  const iovec from{reinterpret_cast<void*>(address), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT;
}

}  // namespace plumbline::state
