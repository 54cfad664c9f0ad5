// Views of Eigen's objects, on the CPU and without a copy. The object must outlive its view and keep its size.
#pragma once

#include <plumbline/plumbline.hpp>

#include <Eigen/Core>
#include <Eigen/SparseCore>

namespace plumbline {

namespace detail {
/// False of an object that owns its elements and is about to be destroyed.
template <class Object, class Bare = std::remove_cvref_t<Object>>
concept OutlivesTheCall = std::is_lvalue_reference_v<Object> || !std::derived_from<Bare, typename Bare::PlainObject>;
}  // namespace detail

/// A matrix, array, Map or Ref, or a block, row, column, diagonal or transpose of one. Whatever Eigen knows at compile
/// time to be a vector is seen as one.
template <class Object, class Bare = std::remove_cvref_t<Object>>
  requires std::same_as<typename Bare::StorageKind, Eigen::Dense> && ((Bare::Flags & Eigen::DirectAccessBit) != 0) &&
           detail::OutlivesTheCall<Object>
auto view(Object&& object) {
  if constexpr (Bare::IsVectorAtCompileTime) {
    return view(Device::cpu(), object.data(), object.size(), object.innerStride());
  } else {
    return view(Device::cpu(), object.data(), object.rows(), object.cols(),
                Strides{object.rowStride(), object.colStride()});
  }
}

/// A compressed sparse matrix in either storage order; by rows is faster. Its values may change, its pattern may not.
template <class T, int Options, class Integer>
CsrMatrix<T> view(const Eigen::SparseMatrix<T, Options, Integer>& sparse) {
  if (!sparse.isCompressed()) {
    throw Error(ErrorCode::invalid_structure, "view: the sparse matrix has gaps; call makeCompressed() on it first");
  }
  const auto stored = CsrMatrix<T>::view(Device::cpu(), sparse.outerSize(), sparse.innerSize(), sparse.nonZeros(),
                                         sparse.outerIndexPtr(), sparse.innerIndexPtr(), sparse.valuePtr());
  return (Options & Eigen::RowMajor) != 0 ? stored : transposed(stored);
}

template <class T, int Options, class Integer> void view(const Eigen::SparseMatrix<T, Options, Integer>&&) = delete;

}  // namespace plumbline
