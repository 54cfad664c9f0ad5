// Views of Armadillo's objects, on the CPU and without a copy. The object must outlive its view and keep its size.
#pragma once

#include <plumbline/plumbline.hpp>

#include <armadillo>

namespace plumbline {

/// A Mat is seen as a matrix; a Col or a Row as a vector. A temporary is refused, since its view would dangle.
template <class Object, class Bare = std::remove_cvref_t<Object>>
  requires std::derived_from<Bare, arma::Mat<typename Bare::elem_type>> && std::is_lvalue_reference_v<Object>
auto view(Object&& object) {
  if constexpr (Bare::is_col || Bare::is_row) {
    return view(Device::cpu(), object.memptr(), static_cast<Index>(object.n_elem));
  } else {
    return view(Device::cpu(), object.memptr(), static_cast<Index>(object.n_rows), static_cast<Index>(object.n_cols),
                Order::column_major);
  }
}

/// What submat(), cols() and rows() return is seen as a matrix; what col(), row() and subvec() return, as a vector.
template <class Part, class Bare = std::remove_cvref_t<Part>>
  requires std::derived_from<Bare, arma::subview<typename Bare::elem_type>>
auto view(Part&& part) {
  // A subview holds a const reference even to a matrix that can be written; its own constness tells the two apart.
  using Whole = arma::Mat<typename Bare::elem_type>;
  auto& whole =
      const_cast<std::conditional_t<std::is_const_v<std::remove_reference_t<Part>>, const Whole, Whole>&>(part.m);
  auto block = view(whole).block(part.aux_row1, part.aux_col1, part.n_rows, part.n_cols);
  if constexpr (Bare::is_col) {
    return block.column(0);
  } else if constexpr (Bare::is_row) {
    return block.row(0);
  } else {
    return block;
  }
}

/// Armadillo stores compressed columns, which are the compressed rows of the transpose. Assigning to any element of
/// `sparse` ends the view, since Armadillo then builds new arrays.
template <class T> CsrMatrix<T> view(const arma::SpMat<T>& sparse) {
  using Signed = std::conditional_t<sizeof(arma::uword) == sizeof(std::int32_t), std::int32_t, std::int64_t>;
  sparse.sync();
  return transposed(CsrMatrix<T>::view(Device::cpu(), sparse.n_cols, sparse.n_rows, sparse.n_nonzero,
                                       reinterpret_cast<const Signed*>(sparse.col_ptrs),
                                       reinterpret_cast<const Signed*>(sparse.row_indices), sparse.values));
}

template <class T> void view(const arma::SpMat<T>&&) = delete;

}  // namespace plumbline
