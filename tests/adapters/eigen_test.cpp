#include <plumbline/eigen.hpp>

#include <gtest/gtest.h>

namespace plumbline {
namespace {

using Doubles = std::vector<double>;

template <class Object>
concept Viewable = requires { view(std::declval<Object>()); };

static_assert(
    std::same_as<decltype(view(std::declval<const Eigen::VectorXcf&>())), VectorView<const std::complex<float>>>);
static_assert(Viewable<Eigen::Map<const Eigen::MatrixXd>> && Viewable<Eigen::ArrayXXf&>);
static_assert(!Viewable<Eigen::MatrixXd> && !Viewable<Eigen::SparseMatrix<double>>);
static_assert(!Viewable<decltype(Eigen::MatrixXd() + Eigen::MatrixXd())>);

template <int Options> void expect_views_in_place() {
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Options> a{{1, 2, 3}, {4, 5, 6}};
  EXPECT_EQ(view(a).data(), a.data());
  EXPECT_EQ(view(a.rightCols(2)).to_host(Order::row_major), (Doubles{2, 3, 5, 6}));
  EXPECT_EQ(view(a.transpose()).to_host(Order::row_major), (Doubles{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(view(a.row(1)).to_host(), (Doubles{4, 5, 6}));
  copy(view(a.diagonal()), view(a.col(2)));
  EXPECT_EQ(a(1, 2), 5);

  Eigen::SparseMatrix<double, Options> sparse(2, 3);
  sparse.insert(0, 2) = 2;
  sparse.insert(1, 0) = 3;
  EXPECT_THROW(view(sparse), Error);
  sparse.makeCompressed();
  const Eigen::Vector3d x(1, 10, 100);
  EXPECT_EQ(multiply(view(sparse), view(x)).to_host(), (Doubles{200, 3}));
}

TEST(Eigen, ColumnMajor) { expect_views_in_place<Eigen::ColMajor>(); }
TEST(Eigen, RowMajor) { expect_views_in_place<Eigen::RowMajor>(); }

}  // namespace
}  // namespace plumbline
