! The five operations from Fortran, on ordinary arrays. They run on the GPU if there is one.
program five_problems
  use, intrinsic :: iso_fortran_env, only: real64
  use plumbline
  implicit none

  call least_squares
  call transposition
  call triangular_solve
  call band_product
  call sparse_product

contains

  subroutine expect(problem, got, wanted)
    character(*), intent(in) :: problem
    real(real64), intent(in) :: got(:)
    integer, intent(in) :: wanted(:)
    if (.not. all(abs(got - wanted) < 1d-12)) error stop problem // ': WRONG'
    print '(a)', problem // ': right'
  end subroutine

  subroutine least_squares
    real(real64) :: a(3, 2), b(3), x(2)
    type(plumbline_fit) :: fit
    a(:, 1) = 1
    a(:, 2) = [0, 1, 2]
    b = [1, 3, 5]
    call plumbline_least_squares(a, b, x, fit)
    print '(a, i0, a, f0.2, 2a)', 'rank ', fit%rank, ', condition ', fit%condition, ', route ', trim(fit%route)
    call expect('least squares', x, [1, 2])
  end subroutine

  subroutine transposition
    real(real64) :: a(2, 3), flipped(3, 2)
    a(1, :) = [1, 2, 3]
    a(2, :) = [4, 5, 6]
    call plumbline_transpose(a, flipped)
    call expect('transpose', [flipped], [1, 2, 3, 4, 5, 6])
  end subroutine

  subroutine triangular_solve
    real(real64) :: t(3, 3), x(3)
    t(1, :) = [1, 2, 3]
    t(2, :) = [0, 1, 4]
    t(3, :) = [0, 0, 1]
    call plumbline_solve(t, [14d0, 14d0, 3d0], x)
    call expect('triangular solve', x, [1, 2, 3])
  end subroutine

  subroutine band_product
    type(plumbline_sparse) :: a
    real(real64) :: diagonals(20), x(6), y(6)
    diagonals = [[1, 3, 5, 7, 9], [0, 2, 4, 6, 8, 10], [1, 3, 5, 7, 9], [2, 4, 6, 8]]
    call plumbline_band_from_diagonals(a, 6, 6, offsets=[1, 0, -1, -2], values=diagonals)
    x = [1, 2, 3, 4, 5, 6]
    y = x
    call plumbline_multiply(a, x, y, beta=1d0)
    call plumbline_destroy(a)
    call expect('band product', y, [3, 16, 43, 86, 145, 143])
  end subroutine

  subroutine sparse_product
    type(plumbline_sparse) :: a
    real(real64) :: x(3), y(3)
    integer :: stat
    character(300) :: message
    call plumbline_csr(a, 3, 3, row_offsets=[1, 3, 4, 5], column_indices=[2, 3, 3, 1], values=[1d0, 2d0, 3d0, 4d0])
    x = [1, 2, 3]
    call plumbline_multiply(a, x, x, stat=stat, errmsg=message)
    if (stat == plumbline_overlap) print '(2a)', 'refused: ', trim(message)
    call plumbline_multiply(a, x, y)
    call plumbline_destroy(a)
    call expect('sparse product', y, [8, 9, 4])
  end subroutine

end program
