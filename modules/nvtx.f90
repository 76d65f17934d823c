! Named ranges for NVIDIA's profilers. Those with strings are in runtime/cudalib/Nvtx.cpp.
module nvtx
  implicit none

  type, bind(c) :: nvtxRangeId
    integer(8) :: id
  end type

  interface
    ! `id` chooses a colour.
    subroutine nvtxStartRange(name, id) bind(c, name='gw_nvtx_start_range')
      character(*), intent(in) :: name
      integer(8), dimension(..), intent(in), optional :: id
      !dir$ ignore_tkr (k) id
    end subroutine
    subroutine nvtxEndRange() bind(c, name='gw_nvtx_end_range')
    end subroutine
    integer(4) function nvtxRangePush(name) bind(c, name='gw_nvtx_range_push')
      character(*), intent(in) :: name
    end function
    integer(4) function nvtxRangePop() bind(c, name='nvtxRangePop')
    end function
    function nvtxRangeStart(name) bind(c, name='gw_nvtx_range_start')
      import
      character(*), intent(in) :: name
      type(nvtxRangeId) :: nvtxRangeStart
    end function
    subroutine nvtxRangeEnd(id) bind(c, name='nvtxRangeEnd')
      import
      type(nvtxRangeId), value :: id
    end subroutine
    subroutine nvtxMark(name) bind(c, name='gw_nvtx_mark')
      character(*), intent(in) :: name
    end subroutine
  end interface
end module
