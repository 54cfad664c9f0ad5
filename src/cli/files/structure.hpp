// What a square matrix in a file is like, found from its stored entries without expanding it.
#pragma once

#include <plumbline/band.hpp>

#include "library/io/matrix_file.hpp"

namespace plumbline::cli {

/// Of the non-zeros.
Bandwidths bandwidths_of(const io::MatrixFile& a);

/// Whether it is Hermitian with a positive diagonal, as every positive definite matrix is.
bool may_be_positive_definite(const io::MatrixFile& a);

/// Throws for a row or a column of zeros.
void require_no_empty_line(const io::MatrixFile& a);

/// Throws for a zero on the diagonal.
void require_pivots(const io::MatrixFile& t);

/// Drops the other triangle, and puts ones on the diagonal if asked.
void keep_triangle(io::MatrixFile& t, bool upper, bool unit_diagonal);

}  // namespace plumbline::cli
