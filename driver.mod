!mod$ v2 sum:8809e78ee5d6fd1a
!need$ 8e8220ca288bd3c7 n storage
module driver
use storage,only:fixed_nx
use storage,only:fixed_ny
use storage,only:fixed_nz
use storage,only:all
use storage,only:fixed_alpha
use storage,only:grid_type
use storage,only:grid
use storage,only:grids
use storage,only:static_a
use storage,only:static_b
use storage,only:static_c
use storage,only:heap_a
use storage,only:heap_b
use storage,only:heap_c
use storage,only:pointer_a
use storage,only:pointer_b
use storage,only:pointer_c
use storage,only:module_nx
use storage,only:module_ny
use storage,only:module_nz
use storage,only:module_n
use storage,only:module_alpha
use storage,only:module_alphas
use storage,only:module_total
use storage,only:pointer_nx
use storage,only:pointer_ny
use storage,only:pointer_nz
use storage,only:pointer_alpha
use storage,only:offloads
use storage,only:common_a
use storage,only:common_b
use storage,only:common_c
use storage,only:common_alpha
use storage,only:common_nx
use storage,only:common_ny
use storage,only:common_nz
use storage,only:times
use storage,only:point
use storage,only:shaped_point
use storage,only:plain
use storage,only:run_plain
use storage,only:spelling_1109_point
use storage,only:spelling_1109
use storage,only:run_spelling_1109
real(8)::first(1_8:6561_8,1_8:3_8)
real(8)::wanted(1_8:6561_8)
real(8)::wanted_total
integer(4)::skipped
contains
subroutine fill(a,b,c)
real(8)::a(1_8:6561_8)
real(8)::b(1_8:6561_8)
real(8)::c(1_8:6561_8)
end
function is_wanted(a)
real(8)::a(1_8:6561_8)
logical(4)::is_wanted
end
subroutine check(seed,run,home,arrays,sizes)
integer(4)::seed
procedure()::run
integer(4)::home
logical(4)::arrays
logical(4)::sizes
end
subroutine prepare()
end
end
