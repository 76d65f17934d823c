C     openacc_lib.h serves fixed form, and DECLARE lasts to each RETURN.
      PROGRAM OLD
      IMPLICIT NONE
      INCLUDE 'openacc_lib.h'
      REAL A(50)
      A = 1
      IF (ACC_GET_NUM_DEVICES(ACC_GET_DEVICE_TYPE()) .LT. 1) STOP 1
      CALL TWICE(A, 50)
      CALL TWICE(A, 10)
      IF (SUM(A) .NE. 130) STOP 2
      END

      SUBROUTINE TWICE(A, N)
      REAL A(N)
C$ACC DECLARE COPY(A)
C$ACC PARALLEL LOOP PRESENT(A)
      DO 10 I = 1, N
   10 A(I) = 2*A(I)
      IF (N .GT. 20) RETURN
C$ACC KERNELS PRESENT(A)
      A = A + 1
C$ACC END KERNELS
      END
