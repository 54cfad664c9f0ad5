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

end program
