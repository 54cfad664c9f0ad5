// Every kind of memory, and the copies and fills that the host may have to wait for.
#include <algorithm>
#include <cstdlib>

#include "program.hpp"

namespace generator {
namespace {

constexpr std::size_t page = 4096;
/// A larger upload from pageable memory may wait for its stream.
constexpr std::size_t largest_free_upload = 1024;

}  // namespace

void Program::allocate(Array& array, Memory memory) {
  array = {memory};
  std::size_t pitch = 0;
  if (array.host_can_touch()) open_gates();
  switch (memory) {
    case Memory::device:
      MUST(cudaMalloc(&array.data, bytes()));
      break;
    case Memory::pitched:
      MUST(cudaMallocPitch(&array.data, &pitch, bytes(), 1));
      break;
    case Memory::pooled:
      array.user = &any_lane();
      MUST(cudaMallocAsync(&array.data, bytes(), array.user->stream));
      break;
    case Memory::managed:
      MUST(cudaMallocManaged(&array.data, bytes()));
      break;
    case Memory::pinned:
      MUST(cudaMallocHost(&array.data, bytes()));
      break;
    case Memory::registered:
    case Memory::pageable:
      array.data = static_cast<double*>(std::aligned_alloc(page, (bytes() / page + 1) * page));
      if (memory == Memory::registered) MUST(cudaHostRegister(array.data, bytes(), cudaHostRegisterDefault));
  }
  overwrite(array);
}

void Program::release(Array& array) {
  if (array.memory == Memory::pooled) {
    Lane& lane = any_lane();
    bring(array, lane);
    MUST(cudaFreeAsync(array.data, lane.stream));
    return;
  }
  open_gates();
  if (array.host_can_touch()) bring_home(array);  // Otherwise cudaFree does the waiting.
  if (array.memory == Memory::registered) MUST(cudaHostUnregister(array.data));
  if (array.memory == Memory::pinned) {
    MUST(cudaFreeHost(array.data));
  } else if (array.is_host_memory()) {
    std::free(array.data);
  } else {
    MUST(cudaFree(array.data));
  }
}

void Program::renew() {
  Array& array = operand();
  compare(array);
  release(array);
  if (coin()) close_gate();
  allocate(array, static_cast<Memory>(below(static_cast<int>(Memory::pageable))));
}

void Program::overwrite(Array& array) {
  constexpr int range = 100;
  array.values.resize(count());
  for (double& value : array.values) value = below(range) - range / 2.0;
  if (array.memory == Memory::pageable || (array.host_can_touch() && coin())) {
    bring_home(array);
    std::ranges::copy(array.values, array.data);
    return;
  }
  const bool is_async = coin();
  Lane& lane = is_async ? any_lane() : legacy();
  if (!is_async || array.host_can_touch() || bytes() > largest_free_upload) open_gates();
  bring(array, lane);
  std::vector<double> source = array.values;
  if (array.host_can_touch() || coin()) {
    queue_copy(array.data, source.data(), cudaMemcpyDefault, is_async ? &lane : nullptr, coin());
  } else if (is_async) {
    MUST(cublasSetVectorAsync(count(), sizeof(double), source.data(), 1, array.data, 1, lane.stream));
  } else {
    MUST(cublasSetVector(count(), sizeof(double), source.data(), 1, array.data, 1));
  }
  std::ranges::fill(source, 0);  // Pageable memory has been read by now.
  array.user = array.is_host_memory() ? nullptr : &lane;
}

void Program::compare(Array& array) {
  std::vector<double> found(count());
  if (array.memory == Memory::pageable || (array.host_can_touch() && coin())) {
    bring_home(array);
    std::copy_n(array.data, count(), found.begin());
  } else {
    open_gates();
    bring(array, legacy());
    queue_copy(found.data(), array.data, cudaMemcpyDefault, nullptr, coin());
    array.user = nullptr;
  }
  if (found != array.values)
    complain("the array of this number holds wrong values", static_cast<int>(&array - arrays_.data()));
}

cudaMemcpyKind Program::direction(const Array& to, const Array& from) {
  if (coin() || to.memory == Memory::managed || from.memory == Memory::managed) return cudaMemcpyDefault;
  if (from.is_host_memory()) return to.is_host_memory() ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
  return to.is_host_memory() ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

/// Without a lane, by the synchronous routines.
void Program::queue_copy(double* to, const double* from, cudaMemcpyKind kind, const Lane* lane, bool by_rows) const {
  const std::size_t row = side_ * sizeof(double);
  if (lane == nullptr) {
    MUST(by_rows ? cudaMemcpy2D(to, row, from, row, row, side_, kind) : cudaMemcpy(to, from, bytes(), kind));
    return;
  }
  MUST(by_rows ? cudaMemcpy2DAsync(to, row, from, row, row, side_, kind, lane->stream)
               : cudaMemcpyAsync(to, from, bytes(), kind, lane->stream));
}

void Program::copy_any() {
  Array& from = one_of(arrays_);
  Array& to = one_of(arrays_);
  if (&from == &to) return;
  const bool is_async = coin();
  Lane& lane = is_async ? any_lane() : legacy();
  open_gates();
  for (Array* array : {&from, &to})
    if (array->memory != Memory::pageable) bring(*array, lane);
  queue_copy(to.data, from.data, direction(to, from), is_async ? &lane : nullptr, coin());
  to.values = from.values;
  const bool is_done = to.is_host_memory() && (from.is_host_memory() || (!is_async && from.memory != Memory::managed));
  from.user = from.memory == Memory::pageable || is_done ? nullptr : &lane;
  to.user = is_done ? nullptr : &lane;
  if (to.memory == Memory::pageable) bring_home(to);
}

void Program::clear_any() {
  Array& array = operand();
  if (array.host_can_touch()) open_gates();
  bring(array, legacy());
  const std::size_t row = side_ * sizeof(double);
  MUST(coin() ? cudaMemset(array.data, 0, bytes() / 2) : cudaMemset2D(array.data, row, 0, row, side_ / 2));
  std::fill_n(array.values.begin(), count() / 2, 0);
  array.user = array.is_host_memory() ? nullptr : &legacy();
}

}  // namespace generator
