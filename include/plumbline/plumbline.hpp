// The whole library. It needs a C++20 compiler and no CUDA headers.
#pragma once

#include <plumbline/band.hpp>
#include <plumbline/batch.hpp>
#include <plumbline/batch_least_squares.hpp>
#include <plumbline/batch_solve.hpp>
#include <plumbline/conjugate_gradient.hpp>
#include <plumbline/csr.hpp>
#include <plumbline/device.hpp>
#include <plumbline/error.hpp>
#include <plumbline/files.hpp>
#include <plumbline/least_squares.hpp>
#include <plumbline/matrix.hpp>
#include <plumbline/product.hpp>
#include <plumbline/regression.hpp>
#include <plumbline/solution.hpp>
#include <plumbline/solve.hpp>
#include <plumbline/streaming.hpp>
#include <plumbline/transpose.hpp>
#include <plumbline/triangular.hpp>
#include <plumbline/view.hpp>
