// A call in the checker's terms: operands with exact footprints, and what is computed from them. Rules and the CPU
// reference work on this alone, and know no routine.
#pragma once

#include "checker/contracts/routine.hpp"
#include "model/op.hpp"

namespace plumbline::contracts {

enum class Access : std::uint8_t { none = 0, read = 1, write = 2, update = 3 };
enum class Space : std::uint8_t { device, host, any };
using model::Op;
enum class Storage : std::uint8_t { vector, full, band, packed };
/// How the stored cells stand for a matrix. A `diagonal` matrix is stored as a vector.
enum class Structure : std::uint8_t { general, symmetric, hermitian, triangular, diagonal };

enum class Role : std::uint8_t {
  data,
  scalar,    ///< An input that follows the pointer mode.
  result,    ///< An output that follows the pointer mode.
  indices,   ///< Of a sparse matrix.
  pivots,    ///< Row numbers from 1 to Operand::limit.
  pointers,  ///< The array that points to the members of the operand with the same name.
  workspace,
  spill,  ///< The other triangle of the matrix with the same name, which the routine overwrites.
  info,
  iterations,
  breakdown,  ///< A result on the host that is negative unless a solve has met a singular matrix.
};

/// How an array of pivots names rows.
enum class Numbering : std::uint8_t {
  exchanges,
  blocks,       ///< The same, but the two rows of a 2 x 2 pivot both hold one negated number.
  permutation,  ///< Each row once, counting from 0.
};

/// An alignment that a routine asks for beyond its elements' own.
struct WiderAlignment {
  Index bytes;
  bool always_faults;  ///< Otherwise that depends on the sizes, the GPU or the library's version.
  std::string_view reason;
  std::string_view fix;
};

struct Operand {
  std::string_view name;  ///< An argument that is read in one shape and written in another is two operands.
  Element element = Element::byte;
  Address pointer = 0;  ///< As passed; zero if `indirect`.
  Footprint cells{};
  Access access = Access::none;
  Space space = Space::device;
  Role role = Role::data;
  Storage storage = Storage::vector;
  Structure structure = Structure::general;
  bool lower = false;      ///< Which triangle is stored, if the structure has one.
  bool unit = false;       ///< The diagonal is taken to be 1, and is not among the cells.
  bool inverted = false;   ///< The call divides by this matrix's diagonal.
  bool destroyed = false;  ///< Its output means nothing; or, if only read, parts of it may not.
  bool lost = false;       ///< An input that the routine works in, and leaves nothing of use in.
  bool selective = false;  ///< The data decides which cells are touched, or which matter. Only its bounds are judged.
  bool offered = false;    ///< A workspace of which the routine may use nothing.
  bool indirect = false;   ///< Each member of the batch is reached through a pointer array.
  std::string_view stride{};        ///< The argument that holds its leading dimension or increment.
  std::string_view fill{};          ///< The argument that names its triangle.
  std::string_view twin{};          ///< An operand that may be exactly the same cells: an in-place mode.
  bool twin_in_any_layout = false;  ///< The two need only start at the same address.
  std::string_view typed_by{};      ///< The argument that gives its element type, if one does.
  std::string_view why_so_large{};  ///< A sentence, if programs often allocate less.
  Index alignment = 0;              ///< In bytes.
  const WiderAlignment* wider_alignment = nullptr;
  Numbering numbering = Numbering::exchanges;
  Index limit = 0;  ///< Pivots: the largest. Workspace: the elements that the routine needs.
  std::shared_ptr<const std::vector<Address>> targets{};  ///< If `indirect`, and the array could be read.

  [[nodiscard]] bool reads() const { return access == Access::read || access == Access::update; }
  [[nodiscard]] bool writes() const { return access == Access::write || access == Access::update; }
  [[nodiscard]] bool used() const { return access != Access::none && !cells.empty(); }

  /// An operand is one part, or one for each pointer of its array. Each part has its own allocation.
  [[nodiscard]] Index parts() const {
    if (!used()) return 0;
    if (!indirect) return 1;
    return targets ? std::ssize(*targets) : 0;
  }
  [[nodiscard]] Address part_pointer(Index part) const { return indirect ? (*targets)[part] : pointer; }
  [[nodiscard]] Footprint part(Index part) const;
  /// The cells that problem `batch` of the call uses.
  [[nodiscard]] Footprint member(Index batch) const;
};

/// Its arrays are the operands named here; one that the call lacks has no name.
struct Sparse {
  /// BSR is CSR with blocks. Blocked ELL has one array of indices, which is both `major` and `minor`.
  enum class Format : std::uint8_t { csr, csc, coo, sliced_ell, blocked_ell };

  /// What one index stands for.
  struct Block {
    Index rows = 1;
    Index columns = 1;
    bool by_rows = false;

    [[nodiscard]] Index area() const { return rows * columns; }
    [[nodiscard]] Index position(Index row, Index column) const {
      return by_rows ? row * columns + column : row + column * rows;
    }
  };

  std::string_view name;
  Format format = Format::csr;
  Index rows = 0;  ///< These three count elements, not blocks. Padding counts among the entries.
  Index columns = 0;
  Index entries = 0;
  Index base = 0;
  std::string_view major{};  ///< The offsets, or COO's rows.
  std::string_view minor{};
  std::string_view values{};
  std::string_view base_argument{};
  Structure structure = Structure::general;  ///< Unless general, entries outside one triangle are ignored.
  bool lower = false;
  bool unit = false;
  std::string_view fill{};  ///< The argument that names the triangle. Without one, the routine takes symmetry on trust.
  bool any_order = false;   ///< COO entries need not be sorted.
  bool needs_rising_indices = false;  ///< Within each line.
  bool needs_distinct_indices = false;
  bool goes_by_offsets = false;  ///< The routine does no harm if they end before `entries`.
  Block block{};
  Index slice = 1;        ///< The rows of one slice, in sliced ELL.
  bool has_count = true;  ///< Otherwise `entries` is to come from offsets that could not be read, and is 0.

  /// One fewer than there are offsets, in a format that has them.
  [[nodiscard]] Index lines() const {
    return format == Format::csc ? columns / block.columns : (rows / block.rows + slice - 1) / slice;
  }
  [[nodiscard]] Index indices() const { return entries / block.area(); }
  [[nodiscard]] bool has_offsets() const { return format != Format::coo && format != Format::blocked_ell; }
  [[nodiscard]] bool owns(std::string_view array) const { return array == major || array == minor || array == values; }

  [[nodiscard]] bool uses(Index row, Index column) const {
    return structure == Structure::general || (row == column ? !unit : lower == (row > column));
  }
};

/// op(operand), where the operand may be one of the call's sparse matrices.
struct Factor {
  std::string_view operand{};
  Op op = Op::none;
};

/// scalar * left * right. The scalar and the right factor may be absent.
struct Term {
  std::string_view scalar{};
  Factor left{};
  Factor right{};
  bool conjugate_scalar = false;
  bool multiplies_zero = false;  ///< It is computed even if its scalar is 0, so a NaN in a factor reaches the result.
};

/// Which entries a sparse result has, and where the call says how many.
struct Pattern {
  enum class Entries : std::uint8_t {
    structural,  ///< Wherever a term has one, even if the values cancel.
    given,       ///< Those that its own indices name.
    nonzero,
    above_cutoff,      ///< In magnitude.
    above_percentile,  ///< The cutoff is the percentage of the entries to drop.
  };

  Entries entries = Entries::structural;
  std::string_view cutoff{};      ///< A scalar.
  std::string_view counts{};      ///< An operand with the number of indices in each line.
  std::string_view total{};       ///< An operand with their sum.
  std::string_view counted_by{};  ///< The earlier step whose count this call relies on, if there is one.
};

/// result = the sum of the terms, divided on one side by the triangular `divisor` if there is one.
struct Formula {
  std::string_view result{};
  std::vector<Term> terms{};
  Factor divisor{};
  bool divides_on_right = false;
  Pattern pattern{};  ///< If the result is sparse.
};

/// What a call computes.
enum class Operation : std::uint8_t {
#define OPERATION(name, ...) name,
#include "checker/contracts/operations/all.def"
};

/// How far one element of an input reaches.
enum class Reach : std::uint8_t {
  spreads,
  elementwise,  ///< Into one element of each output.
  moved,        ///< The same, and no other element is added to it.
};

/// Data that is stored by rows is the transposed matrix to the library. These changes state the transposed problem.
struct RowMajorForm {
  std::string_view exchanged{};  ///< Pairs of arguments: "m/n A/B".
  std::string_view flipped{};    ///< Options that take their other value: "side uplo".
  Op transposing = Op::transpose;
  /// Otherwise they leave a conjugation over, or cannot be written as arguments. --expect tries them; no rule advises
  /// them.
  bool is_exact = true;
};

/// What an analysis keeps for the calls that use it.
enum class Kept : std::uint8_t {
  nothing,
  hints,    ///< About the pattern, in its buffer. Only a call that is given that buffer uses them.
  pattern,  ///< In the descriptor. No call can do without it.
  values,   ///< And the pattern, partly in its buffer. No call can do without them.
};

/// How stored Householder vectors differ from those that a QR factorisation leaves.
struct ReflectorForm {
  bool shifted = false;   ///< Each starts one element later, so Q leaves the first row alone.
  bool in_rows = false;   ///< They are conjugated, and lie to the right of the diagonal.
  bool reversed = false;  ///< Rows, columns and reflectors count from the other end.
};

/// How a sparse matrix is factored.
enum class Elimination : std::uint8_t { none, cholesky, lu, qr, given_pivots };

/// What a positive info means.
enum class Failure : std::uint8_t { none, zero_pivot, not_positive_definite, not_converged };

/// What a violation's fix is worth.
enum class Advice : std::uint8_t {
  specific,
  legal_values,  ///< It only says what is allowed. The value that was meant is better, if a rule can find it.
};

/// A requirement on the arguments that the call breaks.
struct Violation {
  std::string_view argument;
  std::string message;
  std::string fix;
  Advice advice = Advice::specific;
  int status = 0;  ///< What the library returns for it, if not its usual status for an invalid value.
};

/// Contracts hold references to operands, so the list is reserved once and never moves.
inline constexpr std::size_t most_operands = 16;

struct Fusion;

struct Call {
  Arguments arguments;
  std::vector<Operand> operands{};
  std::optional<Sparse> sparse{};
  std::optional<Sparse> second_sparse{};
  std::optional<Sparse> sparse_result{};
  Operation operation = Operation::nothing;
  Formula formula{};
  Index batches = 1;
  Failure failure = Failure::none;
  Index minor_offset = 0;   ///< What a pencil's info adds to the order of B's minor that is not positive definite.
  bool blocking = false;    ///< It returns only when its stream has finished.
  std::string_view plan{};  ///< The descriptor argument under which an analysis is kept.
  Kept kept = Kept::nothing;
  std::vector<Violation> violations{};
  std::optional<Violation> unsupported{};  ///< A combination that today's libraries lack, and later ones may add.
  std::optional<Violation> tolerated{};    ///< Something that the manual forbids, and that may work all the same.
  Reach reach = Reach::spreads;
  std::optional<RowMajorForm> row_major{};
  std::string_view algorithm{};  ///< The argument that chooses among the library's algorithms.
  Index default_algorithm = 0;
  bool exchanges_rows = false;    ///< A tridiagonal solve that pivots.
  bool factors_copy = false;      ///< A solver that leaves its matrix alone on the CPU device.
  bool may_be_unsorted = false;   ///< A spectrum that is sorted only if the program asks for that.
  bool has_many_answers = false;  ///< Right results may differ in more than rounding, or depend on earlier calls.
  bool counts_breakdown_from_one = false;  ///< The position of a pivot that is not positive; a small one's is from 0.
  bool follows_all_streams = false;        ///< It may wait for the whole device before its own work starts.
  bool can_be_captured = false;  ///< Although it is blocking: in a graph, each launch copies the result to the host.
  ReflectorForm reflectors{};
  Elimination elimination = Elimination::none;
  std::shared_ptr<const Fusion> fusion{};  ///< Of a fused product.

  [[nodiscard]] const Routine& routine() const { return *arguments.routine; }
  /// The first operand of that name, pointer arrays aside, or null.
  [[nodiscard]] const Operand* find(std::string_view name) const;
  [[nodiscard]] const Operand* find(Role role) const;
  /// Those of the three that it has, the result last.
  [[nodiscard]] std::vector<const Sparse*> sparse_matrices() const;
  [[nodiscard]] const Sparse* find_sparse(std::string_view name) const;
  /// The value of a scalar argument: 1 for no name, and nothing if it could not be read.
  [[nodiscard]] std::optional<Number> scalar(std::string_view name) const;
  /// Whether the term's factors are certainly read. Nothing is certain if an unknown scalar decides that.
  [[nodiscard]] bool evaluates(const Term& term) const {
    return term.multiplies_zero || scalar(term.scalar).value_or(0) != Number{0};
  }
};

/// What a call's handle and descriptors say beyond its arguments.
struct Settings {
  Index math_mode = 0;          ///< A cublasMath_t.
  double tolerance = 0;         ///< Where the program has told an iteration to stop.
  bool may_stop_early = false;  ///< At a limit that the program has set, and with an info of 0.
};

/// Reads the scalars and pointer arrays that a contract depends on.
class Loader {
 public:
  virtual ~Loader() = default;
  /// False if the bytes are not there to be read.
  virtual bool read(void* to, Address from, Index bytes, Space space) = 0;
};

/// Applies the routine's contract. What `loader` reads is kept in the call's arguments, so a changed copy of them can
/// be described again without one. Throws Unsupported.
Call describe(Arguments arguments, Loader* loader = nullptr);

/// The arguments after the changes of `form`. A name that the routine lacks is passed over.
Arguments with_changes(Arguments arguments, const RowMajorForm& form);
/// The argument that changes places with `name`, or nothing.
std::string_view counterpart(const RowMajorForm& form, std::string_view name);

}  // namespace plumbline::contracts
