! What examples/five_problems.f90 leaves out: other kinds, sections, optional arguments and failures.
program fortran_test
  use, intrinsic :: iso_fortran_env, only: int64, real32, real64
  use plumbline
  implicit none
  real(real32) :: wide(2, 3) = 1, same_shape(2, 3)

  if (command_argument_count() > 0) call plumbline_transpose(wide, same_shape)

  call run_on(plumbline_cpu())
  if (plumbline_gpu_count() > 0) call run_on(plumbline_gpu(0))

contains

  subroutine require(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop 'wrong: ' // what
  end subroutine

  subroutine run_on(device)
    type(plumbline_device), intent(in) :: device
    call sections(device)
    call complex_kinds(device)
    call bands(device)
    call failures(device)
    call square_solves(device)
    call batches(device)
    call fits_and_products(device)
  end subroutine

  subroutine sections(device)
    type(plumbline_device), intent(in) :: device
    real(real32) :: whole(4, 4), empty(0, 2), flipped(2, 0)
    integer :: i
    whole = reshape([(i, i=1, 16)], [4, 4])
    call plumbline_add(2.0, whole(1, :), -1.0, whole(4:1:-1, 1), whole(3, :), device)
    call require(all(whole(3, :) == [-2, 7, 16, 25]) .and. all(whole(2, :) == [2, 6, 10, 14]), 'strided sections')
    call plumbline_transpose(empty, flipped, device)
  end subroutine

  subroutine complex_kinds(device)
    type(plumbline_device), intent(in) :: device
    complex(real64), parameter :: i = (0, 1)
    complex(real64) :: y(2)
    complex(real32) :: t(2, 2), x(2)
    type(plumbline_sparse) :: a
    call plumbline_csr(a, 1_int64, 2_int64, [1_int64, 3_int64], [2_int64, 1_int64], [i, 2 * i], device)
    y = 1
    call plumbline_multiply(a, [i], y, alpha=i, beta=-i, form=plumbline_adjoint)
    call require(all(y == [i, 0 * i]), 'adjoint product')
    call plumbline_destroy(a)

    t = (0, 1)
    call plumbline_solve(t, [(1., 0.), (0., 0.)], x, plumbline_lower, plumbline_unit_diagonal, device)
    call require(all(x == [(1, 0), (0, -1)]), 'unit lower solve')
  end subroutine

  subroutine bands(device)
    type(plumbline_device), intent(in) :: device
    type(plumbline_sparse) :: a
    real(real64) :: y(2)
    integer :: stat
    call plumbline_band_from_dense(a, reshape([1d0, 2d0, 0d0, 3d0], [2, 2]), device)
    call plumbline_multiply(a, [1d0, 10d0], y)
    call require(all(y == [1, 32]), 'band from dense')
    call plumbline_band_from_packed(a, 2, 0, 1, reshape([-9d0, 1d0, 2d0, 3d0], [2, 2]), device)
    call plumbline_multiply(a, [1d0, 10d0], y)
    call require(all(y == [21, 30]), 'band from packed')
    call plumbline_band_from_packed(a, 2, 0, 1, reshape([-9d0, 1d0, 2d0, 3d0], [2, 2]), device, stat, checked=.true.)
    call require(stat == plumbline_invalid_structure, 'data in the corner of a band')
    call plumbline_destroy(a)
  end subroutine

  subroutine failures(device)
    type(plumbline_device), intent(in) :: device
    type(plumbline_sparse) :: a
    type(plumbline_fit) :: fit
    real(real64) :: x(2)
    integer :: stat
    character(300) :: message
    call plumbline_csr(a, 1, 1, [0, 1], [0], [1d0], device, stat, message)
    call require(stat == plumbline_invalid_structure, 'zero-based CSR')
    x = 7
    call plumbline_multiply(a, [1d0], x, stat=stat, errmsg=message)
    call require(stat == plumbline_invalid_argument .and. index(message, 'not been made') > 0, 'a matrix never made')
    call plumbline_least_squares(reshape([1d0, 1d0, 1d0, 1.000001d0], [2, 2]), [2d0], x, device=device, stat=stat)
    call require(stat == plumbline_shape_mismatch .and. all(x == 7), 'shapes that differ')
    call plumbline_least_squares(reshape([1d0, 1d0, 1d0, 1.000001d0], [2, 2]), [2d0, 2d0], x, fit, 1d-3, device, stat)
    call require(stat == plumbline_ok .and. fit%rank == 1 .and. fit%route == 'rank-revealing', 'rank tolerance')
    call require(fit%uncut_condition > 1d6 .and. fit%error_bound > 0 .and. fit%error_bound < 1d-12, 'error bound')
  end subroutine

  subroutine square_solves(device)
    type(plumbline_device), intent(in) :: device
    real(real64), parameter :: a(2, 2) = reshape([0, 1, 2, 1], [2, 2]), definite(2, 2) = reshape([2, -1, -1, 2], [2, 2])
    real(real64) :: x(2), many(2, 2)
    type(plumbline_accuracy) :: accuracy
    type(plumbline_factors) :: factors
    type(plumbline_sparse) :: sparse
    type(plumbline_iteration) :: iteration
    integer :: stat
    call plumbline_solve_general(a, [4d0, 3d0], x, accuracy, device)
    call require(near(x, [1, 2]) .and. accuracy%error_bound < 1d-14 .and. accuracy%condition >= 1, 'general')
    call plumbline_solve_positive_definite(definite, definite, many, device=device)
    call require(near(pack(many, .true.), [1, 0, 0, 1]), 'positive definite')
    call plumbline_lu(factors, a, device)
    call plumbline_cholesky(factors, -definite, device, stat)
    call require(stat == plumbline_not_positive_definite, 'not definite')
    call plumbline_solve_factored(factors, [2d0, 4d0], x, form=plumbline_transposed)
    call require(near(x, [1, 2]), 'the factors that a failure left in place')
    call plumbline_destroy_factors(factors)

    call plumbline_band_from_dense(sparse, a, device)
    call plumbline_solve_band(sparse, [2d0, 4d0], x, accuracy)
    call require(near(x, [3, 1]), 'band')
    call plumbline_csr(sparse, 2, 2, [1, 3, 5], [1, 2, 1, 2], pack(definite, .true.), device)
    call plumbline_conjugate_gradient(sparse, [0d0, 3d0], x, max_iterations=1, stat=stat)
    call require(stat == plumbline_not_converged .and. near(x, [3, 1]), 'an iteration cut short')
    call plumbline_conjugate_gradient(sparse, [5d0, -1d0], x, iteration, 1d-12, starts_from_x=.true.)
    call require(iteration%iterations == 0 .and. iteration%relative_residual <= 1d-12, 'a guess that is right')
    call plumbline_destroy(sparse)
  end subroutine

  subroutine batches(device)
    type(plumbline_device), intent(in) :: device
    real(real64), parameter :: a(2, 2, 2) = reshape([2, 1, 1, 3, 1, 1, 1, 1], [2, 2, 2])
    real(real64), parameter :: b(2, 2) = reshape([4, 7, 2, 2], [2, 2])
    real(real64) :: x(2, 2), many(2, 2, 2), bounds(2)
    integer :: statuses(4), stat
    statuses = -1
    call plumbline_batch_solve_general(a, b, x, bounds, statuses(::2), device)
    call require(near(x(:, 1), [1, 2]) .and. bounds(1) < 1d-13 .and. bounds(2) > huge(1d0), 'a batch')
    call require(all(statuses == [plumbline_ok, -1, plumbline_singular, -1]), 'its statuses')
    call plumbline_batch_solve_general(a, b, x, statuses=statuses, device=device, stat=stat)
    call require(stat == plumbline_shape_mismatch, 'too many statuses')
    call plumbline_batch_solve_positive_definite(a(:, :, :1), a(:, :, :1), many(:, :, :1), device=device)
    call require(near(pack(many(:, :, 1), .true.), [1, 0, 0, 1]), 'a definite batch')
    call plumbline_batch_solve_triangular(a, b, x, plumbline_lower, plumbline_unit_diagonal, device=device)
    call require(near(pack(x, .true.), [4, 3, 2, 0]), 'a triangular batch')
    call plumbline_batch_least_squares(a, b, x, device=device)
    call require(near(pack(x, .true.), [1, 2, 1, 1]), 'a batch of fits')
  end subroutine

  subroutine fits_and_products(device)
    type(plumbline_device), intent(in) :: device
    real(real64), parameter :: ones(4, 1) = 1, y(4) = [1, 1, 5, 5]
    real(real64) :: x(1), errors(1), covariance(1, 1), total
    real(real32) :: length
    complex(real32) :: z
    type(plumbline_regression) :: found
    call plumbline_regress(ones, y, x, found, [3d0, 3d0, 1d0, 1d0], standard_errors=errors, covariance=covariance, &
                           device=device)
    call require(near([x, errors, covariance, found%degrees_of_freedom], [2, 1, 1, 3]) .and. found%rank == 1, 'weights')
    call plumbline_regress(ones, y, x, ridge=8d0, device=device)
    call require(near(x, [1]), 'ridge')
    call plumbline_multiply_dense(transpose(ones), y, x, beta=2d0, device=device)
    call plumbline_dot(y, y, total, device)
    call require(near([x, total], [14, 52]), 'real products')
    call plumbline_dot([(0., 1.)], [(3., 4.)], z, device)
    call plumbline_norm([z], length, device)
    call require(z == (4, -3) .and. length == 5, 'complex products')
  end subroutine

  logical function near(got, wanted)
    real(real64), intent(in) :: got(:)
    integer, intent(in) :: wanted(:)
    near = all(abs(got - wanted) < 1d-12)
  end function

end program
