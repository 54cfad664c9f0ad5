// From the user's strides to the layouts that kernels take. An operand that does not fit goes through scratch memory.
#pragma once

#include "library/backend/elementwise.hpp"

#include <plumbline/detail/dense.hpp>

namespace plumbline::detail {

using backend::assign;
using backend::Backend;
using backend::In;
using backend::Out;

/// Converts to In<T> too.
template <class T> Out<T> strided(const Dense<T>& a) {
  return {a.data, a.rows, a.columns, a.row_stride, a.column_stride, a.conjugated && backend::is_complex<T>};
}

enum class Layout {
  regular,     ///< Row-major or column-major, with any padding.
  contiguous,  ///< Column-major, without padding, and not conjugated.
};

template <class T> bool has_layout(backend::Strided<T> a, Layout layout) {
  if (a.empty()) return true;
  if (layout == Layout::regular) return a.regular();
  return a.column_major() && a.leading_dimension() == a.rows && !a.conjugated;
}

/// An input in the layout asked for: the operand itself if it has it, else a contiguous copy.
template <class T> class Input : public In<T> {
 public:
  Input(Backend& backend, In<T> source, Layout layout = Layout::regular) : In<T>(source) {
    if (has_layout(source, layout)) return;
    copy_ = backend::Temporary<T>(backend, source.rows, source.columns);
    assign<T>(backend, copy_, source);
    static_cast<In<T>&>(*this) = copy_;
  }
  explicit Input(const Dense<T>& source, Layout layout = Layout::regular)
      : Input(source.device.backend(), strided(source), layout) {}

 private:
  backend::Temporary<T> copy_;
};

/// An output in the layout asked for: the operand itself if it has it, else scratch that commit() copies to it.
template <class T> class Result : public Out<T> {
 public:
  Result(Backend& backend, Out<T> target, Layout layout = Layout::regular)
      : Out<T>(target), backend_(&backend), target_(target) {
    if (has_layout(target, layout)) return;
    copy_ = backend::Temporary<T>(backend, target.rows, target.columns);
    static_cast<Out<T>&>(*this) = copy_;
  }
  explicit Result(const Dense<T>& target, Layout layout = Layout::regular)
      : Result(target.device.backend(), strided(target), layout) {}

  /// For a kernel that reads its output too.
  void load() const {
    if (this->data != target_.data) assign<T>(*backend_, copy_, target_);
  }
  /// Leaves the never-written flag to mark_written().
  void commit() const {
    if (this->data != target_.data) assign<T>(*backend_, target_, copy_);
  }

 private:
  Backend* backend_;
  Out<T> target_;
  backend::Temporary<T> copy_;
};

}  // namespace plumbline::detail
