// The leading axes of a tensor, broadcast as in NumPy, as the members of one batch.
#pragma once

#include "tensor.hpp"

#include <algorithm>
#include <vector>

namespace plumbline::python {

struct BatchAxis {
  Index extent;
  Index stride;
};

/// The axes of `tensor` before its last `own`, stretched to `shape`. Both lists have the fastest axis first. Neighbours
/// that one stride describes are merged, and one axis at least is left.
inline std::vector<BatchAxis> batch_axes(const Tensor& tensor, int own, const std::vector<Index>& shape) {
  std::vector<BatchAxis> axes{{1, 0}};
  Tensor::require(tensor.dimensions() <= own + std::ssize(shape), "has too many dimensions");
  if (std::ranges::count(shape, 0) > 0) return {{0, 0}};
  int axis = own;
  for (const Index extent : shape) {
    const Index present = tensor.extent(++axis);
    Tensor::require(present == extent || present == 1, "does not broadcast");
    if (extent == 1) continue;
    const Index stride = present == 1 ? 0 : tensor.stride(axis);
    BatchAxis& last = axes.back();
    if (last.extent == 1) {
      last = {extent, stride};
    } else if (stride == last.extent * last.stride) {
      last.extent *= extent;
    } else {
      axes.push_back({extent, stride});
    }
  }
  return axes;
}

/// `own` is 2 if the members are matrices, and 1 if they are vectors. The result is a copy only if no single stride
/// leads from each member to the next.
template <class T> BatchView<T> members(const Tensor& tensor, int own, const std::vector<Index>& shape, Device device) {
  const Index rows = tensor.extent(own);
  const Index columns = own == 2 ? tensor.extent(1) : 1;
  const auto along = [&](Index first, BatchAxis axis) {
    return view(device, tensor.data<T>(device) + first, axis.extent, rows, columns,
                BatchStrides{axis.stride, tensor.stride(own), own == 2 ? tensor.stride(1) : 1});
  };
  const std::vector<BatchAxis> axes = batch_axes(tensor, own, shape);
  Index count = 1;
  for (const BatchAxis& axis : axes) count *= axis.extent;
  if (axes.size() == 1 || rows == 0 || columns == 0) return along(0, {count, axes[0].stride});

  // One copy for each line of members along the longest axis.
  auto packed = Batch<T>::uninitialized(device, count, rows, columns, Order::row_major);
  const auto longest = std::ranges::max_element(axes, {}, &BatchAxis::extent);
  Index step = 1;
  for (auto axis = axes.begin(); axis != longest; ++axis) step *= axis->extent;
  for (Index line = 0; line < count / longest->extent; ++line) {
    const Index member = line % step + line / step * step * longest->extent;
    Index first = 0;
    Index rest = member;
    for (const BatchAxis& axis : axes) {
      first += rest % axis.extent * axis.stride;
      rest /= axis.extent;
    }
    copy(along(first, *longest), view(device, packed.data() + member * rows * columns, longest->extent, rows, columns,
                                      BatchStrides{step * rows * columns, columns, 1}));
  }
  return packed.view();
}

}  // namespace plumbline::python
