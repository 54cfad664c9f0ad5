// gbmv, geam, trsm, trsv and gels on the library, whose own checks of bounds, alignment and overlap come before any
// write. The operands are the contract's, so the generations of the API look alike here.
#include "cuda/tuning.hpp"
#include "linalg/layout.hpp"
#include "linalg/triangular.hpp"
#include "redirect/kernels.hpp"
#include "redirect/operations.hpp"

#include <plumbline/plumbline.hpp>

namespace plumbline::redirect {
namespace {

using contracts::Call;
using contracts::Factor;
using contracts::Op;
using detail::strided;

namespace solve_tuning = backend::cuda::tuning::solve;

template <class T> class DenseCall {
 public:
  DenseCall(const Call& call, Device device) : call_(call), formula_(call.formula), device_(device) {}

  [[nodiscard]] Verdict band_product() const {
    const contracts::Operand& a = *call_.find("A");
    const auto stored = BandMatrix<T>::view(device_, pointer_to<T>(a.pointer), a.cells.rows, a.cells.columns,
                                            {integer("kl"), integer("ku")}, Order::column_major, integer("lda"));
    const BandMatrix<T> matrix = applied(formula_.terms.front().left.op, stored);
    const MatrixView<T> x = operand("x");
    const MatrixView<T> y = operand("y");
    if (const auto alpha = scalar("alpha")) {
      if (*alpha == T{}) return Verdict::no_faster;
      multiply(matrix, x, y, {*alpha, scalar("beta").value_or(0)});
      return Verdict::replaced;
    }
    if (model::overlap(a.cells, cells("y")) || model::overlap(cells("x"), cells("y"))) return Verdict::bad_arguments;
    const T* alpha = on_gpu("alpha", "y");
    const T* beta = on_gpu("beta", "y");
    const Scratch product(device_, y.rows(), 1);
    multiply(matrix, x, product.view);
    update<T>(context_of(device_), alpha, product.memory, beta, strided(y.dense()));
    return Verdict::replaced;
  }

  [[nodiscard]] Verdict add() const {
    const auto alpha = scalar("alpha");
    const auto beta = scalar("beta");
    // Either array may be invalid if its scalar turns out to be 0.
    if (!alpha || !beta) return Verdict::other_form;
    for (const contracts::Term& term : formula_.terms) {
      // cuBLAS refuses this even for a term whose scalar is 0.
      const contracts::Operand& input = *call_.find(term.left.operand);
      if (input.pointer == call_.find("C")->pointer &&
          (term.left.op != Op::none || integer(input.stride) != integer("ldc")))
        return Verdict::bad_arguments;
    }
    const MatrixView<T> c = operand("C");
    const auto input = [&](T factor, Factor term) {
      return factor == T{} ? MatrixView<const T>(c) : applied<MatrixView<const T>>(term.op, operand(term.operand));
    };
    plumbline::add<T, 2>(*alpha, input(*alpha, formula_.terms[0].left), *beta, input(*beta, formula_.terms[1].left), c);
    return Verdict::replaced;
  }

  [[nodiscard]] Verdict solve() const {
    const auto alpha = scalar(formula_.terms.front().scalar);
    if (alpha == T{}) return Verdict::no_faster;
    const contracts::Operand& a = *call_.find("A");
    const TriangularView<T> stored{operand("A"), a.lower ? Triangle::lower : Triangle::upper,
                                   a.unit ? Diagonal::unit : Diagonal::stored};
    const auto op = static_cast<Op>(integer("trans"));
    const bool from_right = integer("side") == 1;
    const MatrixView<T> b = operand(formula_.result);
    if (model::overlap(a.cells, cells(formula_.result))) return Verdict::bad_arguments;
    // The CPU's kernel answers a zero pivot with NaN throughout.
    for (Index i = 0; !device_.is_gpu() && !a.unit && i < a.cells.rows; ++i)
      if (*pointer_to<T>(a.cells.at(i, i)) == T{}) return Verdict::bad_data;
    const T* late_alpha = alpha ? nullptr : on_gpu("alpha", formula_.result);
    if (device_.is_gpu() && a.cells.rows > solve_tuning::most_direct_order<T> &&
        b.size() > solve_tuning::most_direct_elements<T>)
      rehearse_gemm(strided(b.dense()));

    const Index launched = Context::launches;
    try {
      if (late_alpha) update<T>(context_of(device_), late_alpha, strided(b.dense()), nullptr, strided(b.dense()));
      detail::solve_reporting<T>(detail::Reporting::none, applied(op, stored), b.dense(), b.dense(), 2,
                                 {from_right ? Side::right : Side::left, alpha.value_or(1)});
      // With alpha = 0 the triangle may hold anything.
      if (late_alpha) clear_if_zero<T>(context_of(device_), late_alpha, strided(b.dense()));
    } catch (const std::exception& error) {
      if (Context::launches == launched) throw;
      throw std::runtime_error(std::string("the right-hand sides are half solved: ") + error.what());
    }
    return Verdict::replaced;
  }

  [[nodiscard]] Verdict least_squares() const {
    const MatrixView<T> a = operand("dA");
    const MatrixView<T> b = operand("dB");
    const MatrixView<T> x = operand("dX");
    const Address info = call_.find(contracts::Role::info)->pointer;
    backend::Backend& backend = device_.backend();
    backend.check_reachable(pointer_to<int>(info), 0, sizeof(int));

    // cuSOLVER has no test of rank, so only a matrix that is singular to working precision is left to it.
    const double tolerance = std::max<double>(16 * std::numeric_limits<backend::Real<T>>::epsilon(),
                                              a.rows() * std::numeric_limits<double>::epsilon());
    const Scratch solution(device_, x.rows(), x.columns());
    if (plumbline::least_squares(a, b, solution.view, {tolerance}).rank < a.columns()) return Verdict::bad_data;
    copy(solution.view, x);
    const int success = 0;
    backend.upload(pointer_to<int>(info), &success, sizeof success);  // It waits, as cuSOLVER does.
    *pointer_to<int>(call_.find(contracts::Role::iterations)->pointer) = 1;
    return Verdict::replaced;
  }

 private:
  /// Unlike a Matrix, it may be released during a graph's capture.
  struct Scratch {
    Scratch(Device device, Index rows, Index columns)
        : memory(device.backend(), rows, columns),
          view(detail::Dense<T>{device, nullptr, memory.data, rows, columns, 1, rows}) {}

    backend::Temporary<T> memory;
    MatrixView<T> view;
  };

  template <class Matrix> static Matrix applied(Op op, const Matrix& a) {
    if (op == Op::none) return a;
    return op == Op::transpose ? Matrix(transposed(a)) : Matrix(adjoint(a));
  }

  [[nodiscard]] Index integer(std::string_view name) const { return call_.arguments.value(name); }
  [[nodiscard]] const Footprint& cells(std::string_view name) const { return call_.find(name)->cells; }

  [[nodiscard]] MatrixView<T> operand(std::string_view name) const {
    const Footprint& a = cells(name);
    return view(device_, pointer_to<T>(a.address), a.rows, a.columns,
                Strides{a.row_stride, a.columns == 1 ? a.rows : a.column_stride});
  }

  [[nodiscard]] std::optional<T> scalar(std::string_view name) const {
    const auto number = call_.scalar(name);
    if (!number) return std::nullopt;
    T value{};
    model::store(call_.find(formula_.result)->element, &value, *number);
    return value;
  }

  /// A scalar that kernels read while they write `result`.
  [[nodiscard]] const T* on_gpu(std::string_view name, std::string_view result) const {
    if (model::overlap(cells(name), cells(result))) throw Error(ErrorCode::overlap, "a scalar is part of the result");
    return operand(name).data();
  }

  /// A large solve calls gemm between its steps. If there is no memory for that, better learn it before the first.
  void rehearse_gemm(backend::In<T> any) const {
    const backend::Temporary<T> product(device_.backend(), 1, 1);
    const auto element = backend::In<T>::packed(any.data, 1, 1);
    device_.backend().template kernels<T>().multiply(1, element, element, 0, product);
  }

  const Call& call_;
  const contracts::Formula& formula_;
  Device device_;
};

}  // namespace

Verdict run_dense(Operation operation, const Call& call, Device device) {
  const Element element = call.find(operation == Operation::least_squares ? "dA" : "A")->element;
  return with_type(element, [&]<class T>(T) {
    const DenseCall<T> typed(call, device);
    if (operation == Operation::band_product) return typed.band_product();
    if (operation == Operation::add) return typed.add();
    return operation == Operation::solve ? typed.solve() : typed.least_squares();
  });
}

}  // namespace plumbline::redirect
