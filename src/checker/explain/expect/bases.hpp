// What a decomposition leaves to the library: the sign or phase of each vector, and the basis of the space that belongs
// to a repeated value or to none.
#pragma once

#include <span>

#include "checker/explain/expect/recording.hpp"
#include "model/typed_number.hpp"

namespace plumbline::explain {

/// Vectors of one problem for which any orthonormal basis of their space will do.
struct Subspace {
  Index batch = 0;
  std::vector<Index> vectors{};
  /// Their value is zero and some such vectors are left out, so the space is all that is orthogonal to the others.
  bool is_open = false;
  double drift = 0;  ///< The angle by which rounding may turn it towards its neighbours.

  [[nodiscard]] bool is_a_line() const { return vectors.size() == 1 && !is_open; }
};

struct Bases {
  /// Where an element of one of a subspace's vectors is among an Output's values.
  [[nodiscard]] Index place(Index batch, Index vector, Index element) const {
    return batch * length * count + (in_rows ? vector + element * count : element + vector * length);
  }

  bool in_rows = false;
  Index length = 0;                   ///< Of each vector.
  Index count = 0;                    ///< Of the operand's columns, or rows.
  std::vector<Subspace> subspaces{};  ///< None unless the output holds the vectors of a decomposition.
};

Bases bases_of(const Call& call, const Output& output, const Arithmetic& arithmetic);

/// Replaces each subspace's vectors with the basis that is nearest to the typed ones, and adds to `slack` what the
/// digits leave open about that choice. The three arrays are in one order.
void turn_towards(const Bases& bases, bool complex, std::span<const model::TypedNumber> typed, std::span<Number> values,
                  std::span<double> slack);

}  // namespace plumbline::explain
