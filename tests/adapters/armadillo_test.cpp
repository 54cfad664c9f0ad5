#include <plumbline/armadillo.hpp>

#include <gtest/gtest.h>

namespace plumbline {
namespace {

using Doubles = std::vector<double>;

template <class Object>
concept Viewable = requires { view(std::declval<Object>()); };
template <class Object> using ViewOf = decltype(view(std::declval<Object>()));

static_assert(std::same_as<ViewOf<arma::cx_fmat&>, MatrixView<std::complex<float>>>);
static_assert(std::same_as<ViewOf<const arma::rowvec&>, VectorView<const double>>);
static_assert(std::same_as<ViewOf<decltype(std::declval<const arma::mat&>().cols(0, 1))>, MatrixView<const double>>);
static_assert(!Viewable<arma::mat> && !Viewable<const arma::vec> && !Viewable<arma::sp_mat>);

TEST(Armadillo, PartsAreViewedInPlace) {
  arma::mat a{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  EXPECT_EQ(view(a).data(), a.memptr());
  EXPECT_EQ(view(a.submat(1, 1, 2, 2)).to_host(Order::row_major), (Doubles{5, 6, 8, 9}));
  const arma::vec v{10, 20, 30, 40};
  EXPECT_EQ(view(v.subvec(1, 2)).to_host(), (Doubles{20, 30}));
  copy(view(v.tail(3)), view(a.row(1)));
  EXPECT_EQ(view(a.col(2)).to_host(), (Doubles{3, 40, 9}));
}

TEST(Armadillo, SparseMatricesAreViewedByColumns) {
  arma::sp_mat a(2, 3);
  a(0, 2) = 2;
  a(1, 0) = 3;
  const arma::vec x{1, 10, 100};
  EXPECT_EQ(multiply(view(a), view(x)).to_host(), (Doubles{200, 3}));
}

}  // namespace
}  // namespace plumbline
