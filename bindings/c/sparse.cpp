// Band and CSR matrices in the C API.
#include "c/handles.hpp"

#include <plumbline/band.hpp>
#include <plumbline/csr.hpp>

#include <memory>

namespace plumbline::c {
namespace {

/// A handle's matrix and elements.
struct Held {
  std::any matrix;
  std::shared_ptr<const void> elements{};
};

/// Stores make(call, T{}) in a new handle, with T the element type of `values`.
template <class Make>
plumbline_status create(const char* operation, plumbline_device device, const Named& values, plumbline_sparse** result,
                        Make make) {
  if (result != nullptr) *result = nullptr;
  return guarded([&] {
    Call call(operation, device);
    call.require_result(static_cast<void*>(result));
    Held made;
    call.with_type_of(values, [&](auto zero) { made = make(call, zero); });
    *result = new plumbline_sparse{device, values.array.type, std::move(made.matrix), std::move(made.elements)};
  });
}

/// The elements of a plain vector, wherever they are.
template <class T> std::span<const T> list(const Call& call, const Named& named) {
  const plumbline_array& array = named.array;
  call.require_type(named, PLUMBLINE_TYPE_OF(static_cast<const T*>(nullptr)));
  const bool packed = array.order == PLUMBLINE_COLUMN_MAJOR || array.leading_dimension == 1;
  if (array.rows < 0 || array.columns != 1 || !packed || array.conjugated != 0 ||
      (array.data == nullptr && array.rows > 0)) {
    call.checks().fail(ErrorCode::invalid_argument, "{} must be a plain vector, as PLUMBLINE_VECTOR(data, size) makes",
                       named.name);
  }
  return {static_cast<const T*>(array.data), static_cast<std::size_t>(array.rows)};
}

void require_on_host(const Call& call, std::initializer_list<Named> arrays) {
  for (const Named& named : arrays) {
    if (call.device().backend().holds(named.array.data)) {
      call.checks().fail(ErrorCode::device_mismatch, "{} is in GPU memory, but must be on the host", named.name);
    }
  }
}

/// Calls action(span) with the elements of an array of either integer type.
template <class Action> auto with_integers(const Call& call, const Named& named, Action action) {
  if (named.array.type == PLUMBLINE_INT32) return action(list<std::int32_t>(call, named));
  if (named.array.type == PLUMBLINE_INT64) return action(list<std::int64_t>(call, named));
  call.refuse_type(named, "int32 or int64");
}

template <class T>
BandMatrix<T> band_from_diagonals(const Call& call, Index rows, Index columns, const Named& offsets,
                                  const Named& values) {
  require_on_host(call, {offsets, values});
  call.checks().not_negative("rows", rows);
  call.checks().not_negative("columns", columns);
  const auto all = list<T>(call, values);
  std::vector<BandDiagonal<T>> diagonals;
  Index needed = 0;
  for (const Index offset :
       with_integers(call, offsets, [](auto span) { return std::vector<Index>(span.begin(), span.end()); })) {
    const Index length =
        std::max<Index>(0, offset < 0 ? std::min(rows + offset, columns) : std::min(rows, columns - offset));
    if (length > std::ssize(all) - needed) {
      call.checks().fail(ErrorCode::shape_mismatch,
                         "values has {} elements, and ends inside diagonal {}, whose length is {}", all.size(), offset,
                         length);
    }
    diagonals.push_back({offset, {all.begin() + needed, all.begin() + needed + length}});
    needed += length;
  }
  if (needed != std::ssize(all)) {
    call.checks().fail(ErrorCode::shape_mismatch,
                       "values has {} elements, but these diagonals of a {} x {} matrix have {}; leave out any padding",
                       all.size(), rows, columns, needed);
  }
  return BandMatrix<T>::from_diagonals(call.device(), rows, columns, diagonals);
}

struct CsrArguments {
  Index rows, columns;
  plumbline_array row_offsets, column_indices, values;
  int base;
  bool viewed;
};

template <class T, class Integer>
CsrMatrix<T> make_csr(const Call& call, std::span<const Integer> offsets, const CsrArguments& given) {
  const auto indices = list<Integer>(call, {"column_indices", given.column_indices});
  const auto values = list<T>(call, {"values", given.values});
  call.require_among("base", given.base, 0, 1, "0 or 1");
  const auto base = static_cast<IndexBase>(given.base);

  if (!given.viewed) {
    require_on_host(
        call, {{"row_offsets", given.row_offsets}, {"column_indices", given.column_indices}, {"values", given.values}});
    return CsrMatrix<T>::from_arrays(call.device(), given.rows, given.columns, offsets, indices, values, base);
  }
  if (std::ssize(offsets) - 1 != given.rows || indices.size() != values.size()) {
    call.checks().fail(ErrorCode::shape_mismatch,
                       "there are {} row offsets for {} rows, and {} column indices for {} values; the offsets must be "
                       "one more, the indices as many",
                       offsets.size(), given.rows, indices.size(), values.size());
  }
  return CsrMatrix<T>::view(call.device(), given.rows, given.columns, std::ssize(values), offsets.data(),
                            indices.data(), values.data(), base);
}

plumbline_status create_csr(const char* operation, plumbline_device device, const CsrArguments& given,
                            plumbline_sparse** result) {
  return create(operation, device, {"values", given.values}, result, [&]<class T>(Call& call, T) {
    return Held{with_integers(call, {"row_offsets", given.row_offsets},
                              [&](auto offsets) { return make_csr<T>(call, offsets, given); })};
  });
}

}  // namespace
}  // namespace plumbline::c

namespace pl = plumbline;
using pl::c::Call;

plumbline_status plumbline_band_from_dense(plumbline_device device, plumbline_array dense, plumbline_sparse** result) {
  return pl::c::create("band_from_dense", device, {"dense", dense}, result, [&]<class T>(Call& call, T) {
    return pl::c::Held{pl::BandMatrix<T>::from_dense(call.input<T>({"dense", dense}))};
  });
}

plumbline_status plumbline_band_from_diagonals(plumbline_device device, int64_t rows, int64_t columns,
                                               plumbline_array offsets, plumbline_array values,
                                               plumbline_sparse** result) {
  return pl::c::create("band_from_diagonals", device, {"values", values}, result, [&]<class T>(Call& call, T) {
    return pl::c::Held{pl::c::band_from_diagonals<T>(call, rows, columns, {"offsets", offsets}, {"values", values})};
  });
}

namespace {

plumbline_status band_from_packed(bool checked, plumbline_device device, int64_t rows, int64_t lower, int64_t upper,
                                  plumbline_array packed, plumbline_sparse** result) {
  return pl::c::create("band_from_packed", device, {"packed", packed}, result, [&]<class T>(Call& call, T) {
    const auto source = call.in_place<T>({"packed", packed});
    if (lower < 0 || upper < 0 || packed.rows - 1 - lower != upper) {
      call.checks().fail(pl::ErrorCode::shape_mismatch,
                         "packed has {} rows, but needs lower + upper + 1, with lower = {} and upper = {}", packed.rows,
                         lower, upper);
    }
    const auto elements =
        std::make_shared<pl::Matrix<T>>(pl::Matrix<T>::uninitialized(call.device(), packed.rows, packed.columns));
    pl::copy(source, *elements);
    call.device().synchronize();
    const auto view = checked ? pl::BandMatrix<T>::checked_view : pl::BandMatrix<T>::view;
    return pl::c::Held{view(call.device(), elements->data(), rows, packed.columns, {lower, upper},
                            pl::Order::column_major, packed.rows),
                       elements};
  });
}

}  // namespace

plumbline_status plumbline_band_from_checked(plumbline_device device, int64_t rows, int64_t lower, int64_t upper,
                                             plumbline_array packed, plumbline_sparse** result) {
  return band_from_packed(true, device, rows, lower, upper, packed, result);
}

plumbline_status plumbline_band_from_packed(plumbline_device device, int64_t rows, int64_t lower, int64_t upper,
                                            plumbline_array packed, plumbline_sparse** result) {
  return band_from_packed(false, device, rows, lower, upper, packed, result);
}

plumbline_status plumbline_csr_from_arrays(plumbline_device device, int64_t rows, int64_t columns,
                                           plumbline_array row_offsets, plumbline_array column_indices,
                                           plumbline_array values, int base, plumbline_sparse** result) {
  return pl::c::create_csr("csr_from_arrays", device, {rows, columns, row_offsets, column_indices, values, base, false},
                           result);
}

plumbline_status plumbline_csr_view(plumbline_device device, int64_t rows, int64_t columns, plumbline_array row_offsets,
                                    plumbline_array column_indices, plumbline_array values, int base,
                                    plumbline_sparse** result) {
  return pl::c::create_csr("csr_view", device, {rows, columns, row_offsets, column_indices, values, base, true},
                           result);
}

void plumbline_sparse_destroy(plumbline_sparse* a) { delete a; }

plumbline_status plumbline_multiply(plumbline_scalar alpha, const plumbline_sparse* a, plumbline_form form,
                                    plumbline_array x, plumbline_scalar beta, plumbline_array y) {
  return pl::c::guarded([&] {
    Call call = pl::c::call_on("multiply", a);
    pl::c::require_form(call, form);
    call.with_type("A", a->type, [&]<class T>(T) {
      call.product<T>(alpha, x, beta, y, [&](const auto& vectors, const auto& out, const auto& scaling) {
        if (const auto* band = std::any_cast<pl::BandMatrix<T>>(&a->matrix)) {
          multiply(pl::c::in_form(*band, form), vectors, out, scaling);
        } else {
          multiply(pl::c::in_form(std::any_cast<const pl::CsrMatrix<T>&>(a->matrix), form), vectors, out, scaling);
        }
      });
    });
  });
}
