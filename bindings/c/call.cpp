#include "c/call.hpp"

#include "library/backend/scalar.hpp"

#include <array>
#include <new>
#include <string>

namespace plumbline::c {
namespace {

static_assert(PLUMBLINE_BAD_FILE == static_cast<int>(ErrorCode::bad_file));

enum DeviceKind { automatic, cpu, gpu, gpu_stream };

// A fixed buffer, since the failure to record may be a lack of memory.
thread_local std::array<char, 2048> last_error{};

plumbline_status record(ErrorCode code, std::string_view message) {
  last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
  return static_cast<plumbline_status>(code);
}

Device open_device(const detail::Checks& checks, plumbline_device handle) {
  if (handle.kind == automatic) return Device::automatic();
  if (handle.kind == cpu) return Device::cpu();
  if (handle.kind == gpu) return Device::gpu(handle.index);
  if (handle.kind == gpu_stream) return Device::gpu(handle.index, static_cast<Stream>(handle.stream));
  checks.fail(ErrorCode::invalid_argument, "device is not one that plumbline_automatic() or its kin returned");
}

std::string type_name(plumbline_type type) {
  constexpr std::array names{"float", "double", "complex float", "complex double", "int32", "int64"};
  const auto position = static_cast<std::size_t>(type - PLUMBLINE_FLOAT);
  return position < names.size() ? names[position] : fmt::format("the unknown type {}", static_cast<int>(type));
}

}  // namespace

plumbline_status guarded(const std::function<void()>& action) noexcept {
  try {
    action();
    return PLUMBLINE_OK;
  } catch (const Error& error) {
    return record(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return record(ErrorCode::out_of_memory, "the host is out of memory");
  } catch (const std::exception& error) {
    return record(ErrorCode::device_failure, error.what());
  }
}

Call::Call(const char* operation, plumbline_device handle)
    : checks_(operation), device_(open_device(checks_, handle)), waits_(handle.kind != gpu_stream) {}

void Call::require_result(const void* result) const {
  if (result == nullptr) checks_.fail(ErrorCode::invalid_argument, "result is null");
}

void Call::require_type(const Named& named, plumbline_type type) const {
  if (named.array.type != type) refuse_type(named, (type_name(type) + " to match the other arrays").c_str());
}

void Call::refuse_type(const Named& named, const char* wanted) const {
  checks_.fail(ErrorCode::invalid_argument, "{} holds {}, but must hold {}", named.name, type_name(named.array.type),
               wanted);
}

void Call::require_among(const char* name, int value, int first, int last, const char* choices) const {
  if (value < first || value > last) {
    checks_.fail(ErrorCode::invalid_argument, "{} is {}, but must be {}", name, value, choices);
  }
}

Diagonal Call::diagonal(plumbline_diagonal value) const {
  require_among("diagonal", value, PLUMBLINE_STORED_DIAGONAL, PLUMBLINE_UNIT_DIAGONAL,
                "PLUMBLINE_STORED_DIAGONAL or PLUMBLINE_UNIT_DIAGONAL");
  return value == PLUMBLINE_UNIT_DIAGONAL ? Diagonal::unit : Diagonal::stored;
}

template <class T> T Call::scalar(const char* name, plumbline_scalar value) const {
  if constexpr (std::is_floating_point_v<T>) {
    if (value.imaginary != 0) {
      checks_.fail(ErrorCode::invalid_argument, "{} has the imaginary part {}, but the arrays are real", name,
                   value.imaginary);
    }
    return static_cast<T>(value.real);
  } else {
    return T(std::complex(value.real, value.imaginary));
  }
}

template <class T> MatrixView<T> Call::in_place(const Named& named) const {
  const plumbline_array& array = named.array;
  require_type(named, PLUMBLINE_TYPE_OF(static_cast<const T*>(nullptr)));
  require_among("an array's order", array.order, PLUMBLINE_ROW_MAJOR, PLUMBLINE_COLUMN_MAJOR,
                "PLUMBLINE_ROW_MAJOR or PLUMBLINE_COLUMN_MAJOR");
  try {
    detail::Dense<T> dense = detail::borrow(device_.backend().holds(array.data) ? device_ : Device::cpu(),
                                            static_cast<const T*>(array.data), array.rows, array.columns,
                                            array.order == PLUMBLINE_ROW_MAJOR ? Order::row_major : Order::column_major,
                                            array.leading_dimension);
    dense.conjugated = array.conjugated != 0 && !std::is_floating_point_v<T>;
    return MatrixView<T>(std::move(dense));
  } catch (const Error& error) {
    checks_.fail(error.code(), "{}: {}", named.name, error.what());
  }
}

template <class T> MatrixView<T> Call::input(const Named& named) {
  MatrixView<T> own = in_place<T>(named);
  if (own.device() == device_) return own;
  copied_inputs_.emplace_back(named.name, own.dense());
  return Matrix<T>(device_, own).view();
}

template <class T> MatrixView<T> Call::writable(const Named& named) const {
  MatrixView<T> own = in_place<T>(named);
  if (own.dense().conjugated) {
    checks_.fail(ErrorCode::invalid_argument, "{} is an output, so it cannot be conjugated", named.name);
  }
  for (const detail::Argument& kept : kept_inputs_) checks_.disjoint(kept, {named.name, own.dense()});
  return own;
}

template <class T> MatrixView<T> Call::output(const Named& named, Index rows, Index columns) {
  MatrixView<T> own = writable<T>(named);
  checks_.shape(kept_inputs_.emplace_back(named.name, own.dense()), rows, columns, "to match A");
  return own;
}

template <class T>
void Call::finish(const Named& named, Output kind, const std::function<void(const MatrixView<T>&)>& compute) {
  const MatrixView<T> own = writable<T>(named);
  if (own.device() == device_) {
    compute(own);
    if (waits_) device_.synchronize();
    return;
  }

  // The copies cannot overlap, but a call that the CPU refuses must not pass here.
  const detail::Argument output(named.name, own.dense());
  for (const detail::Argument& input : copied_inputs_) {
    kind == Output::may_be_an_input ? checks_.disjoint_or_same(input, output) : checks_.disjoint(input, output);
  }
  Matrix<T> staged =
      kind == Output::updated ? Matrix<T>(device_, own) : Matrix<T>::uninitialized(device_, own.rows(), own.columns());
  compute(staged.view());
  device_.synchronize();
  copy(staged, own);
}

plumbline_fit to_fit(const LeastSquaresInfo& info) {
  plumbline_fit fit{info.rank, info.condition, info.residual_norm, {}, info.error_bound, info.uncut_condition};
  to_string(info.route).copy(fit.route, sizeof(fit.route) - 1);
  return fit;
}

#define PLUMBLINE_INSTANTIATE(T)                                   \
  template T Call::scalar(const char*, plumbline_scalar) const;    \
  template MatrixView<T> Call::in_place(const Named&) const;       \
  template MatrixView<T> Call::input(const Named&);                \
  template MatrixView<T> Call::output(const Named&, Index, Index); \
  template void Call::finish(const Named&, Output, const std::function<void(const MatrixView<T>&)>&);
PLUMBLINE_FOR_EACH_SCALAR(PLUMBLINE_INSTANTIATE)

}  // namespace plumbline::c

namespace c = plumbline::c;

const char* plumbline_last_error() { return c::last_error.data(); }
const char* plumbline_version() { return PLUMBLINE_VERSION; }

plumbline_device plumbline_automatic() { return {c::automatic, 0, nullptr}; }
plumbline_device plumbline_cpu() { return {c::cpu, 0, nullptr}; }
plumbline_device plumbline_gpu(int index) { return {c::gpu, index, nullptr}; }
plumbline_device plumbline_gpu_stream(int index, void* stream) { return {c::gpu_stream, index, stream}; }
int plumbline_gpu_count() { return plumbline::Device::gpu_count(); }

plumbline_status plumbline_synchronize(plumbline_device device) {
  return c::guarded([&] { c::Call("synchronize", device).device().synchronize(); });
}
