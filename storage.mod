!mod$ v2 sum:8e8220ca288bd3c7
module storage
integer(4),parameter::fixed_nx=79_4
integer(4),parameter::fixed_ny=79_4
integer(4),parameter::fixed_nz=0_4
integer(4),parameter::all=6561_4
real(8),parameter::fixed_alpha=3._8
type::grid_type
integer(4)::nx=79_4
integer(4)::ny=79_4
integer(4)::nz=0_4
integer(4)::n(1_8:3_8)=[INTEGER(4)::79_4,79_4,0_4]
real(8)::alpha=3._8
real(8)::alphas(1_8:1_8)=[REAL(8)::3._8]
real(8),allocatable::a(:,:)
real(8),allocatable::b(:,:)
real(8),allocatable::c(:,:)
end type
type(grid_type),target::grid
type(grid_type),target::grids(1_8:2_8)
real(8)::static_a(0_8:80_8,0_8:80_8)
real(8)::static_b(0_8:80_8,0_8:80_8)
real(8)::static_c(0_8:80_8,0_8:80_8)
real(8)::common_a(0_8:80_8,0_8:80_8)
real(8)::common_b(0_8:80_8,0_8:80_8)
real(8)::common_c(0_8:80_8,0_8:80_8)
real(8),allocatable::heap_a(:,:)
real(8),allocatable::heap_b(:,:)
real(8),allocatable::heap_c(:,:)
real(8),pointer::pointer_a(:,:)
real(8),pointer::pointer_b(:,:)
real(8),pointer::pointer_c(:,:)
integer(4),target::module_nx
integer(4),target::module_ny
integer(4),target::module_nz
integer(4)::module_n(1_8:3_8)
integer(4)::common_nx
integer(4)::common_ny
integer(4)::common_nz
real(8),target::module_alpha
real(8)::module_alphas(1_8:1_8)
real(8)::common_alpha
real(8)::module_total
integer(4),pointer::pointer_nx
integer(4),pointer::pointer_ny
integer(4),pointer::pointer_nz
real(8),pointer::pointer_alpha
logical(4)::offloads
common/fields/common_a,common_b,common_c
common/sizes/common_alpha,common_nx,common_ny,common_nz
contains
elemental function times(x,y)
real(8),intent(in)::x
real(8),intent(in)::y
real(8)::times
!$acc routine seq
end
function point(a,b,c,i,j,nx,ny,alpha) result(t)
integer(4)::nx
integer(4)::ny
real(8)::a(0_8:int(nx+1_4,kind=8),0_8:int(ny+1_4,kind=8))
real(8)::b(0_8:int(nx+1_4,kind=8),0_8:int(ny+1_4,kind=8))
real(8)::c(0_8:int(nx+1_4,kind=8),0_8:int(ny+1_4,kind=8))
integer(4)::i
integer(4)::j
real(8)::alpha
real(8)::t
!$acc routine seq
end
function shaped_point(a,b,c,i,j,nx,ny,alpha) result(t)
real(8)::a(0_8:,0_8:)
real(8)::b(0_8:,0_8:)
real(8)::c(0_8:,0_8:)
integer(4)::i
integer(4)::j
integer(4)::nx
integer(4)::ny
real(8)::alpha
real(8)::t
!$acc routine seq
end
subroutine plain(nx,ny,alpha,a,b,c)
integer(4)::nx
integer(4)::ny
real(8)::alpha
real(8)::a(0_8:int(nx+1_4,kind=8),0_8:int(ny+1_4,kind=8))
real(8)::b(0_8:int(nx+1_4,kind=8),0_8:int(ny+1_4,kind=8))
real(8)::c(0_8:int(nx+1_4,kind=8),0_8:int(ny+1_4,kind=8))
end
subroutine run_plain()
end
function spelling_1109_point(nx,ny,alphas,g,i,j) result(t)
integer(4),value::nx
integer(4),value::ny
real(8),intent(in)::alphas(1_8:1_8)
class(grid_type),target::g
integer(8)::i
integer(8)::j
real(8)::t
end
subroutine spelling_1109(nx,ny,alphas,g)
integer(4),value::nx
integer(4),value::ny
real(8),intent(in)::alphas(1_8:1_8)
class(grid_type),target::g
end
subroutine run_spelling_1109()
end
end
