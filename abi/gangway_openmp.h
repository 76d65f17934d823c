/* OpenMP's device routines. A file that is compiled with -mp=gpu calls these in the place of the
 * host library's, which knows of no device. Each has the name and the meaning of the standard's,
 * after its prefix. One whose name ends in an underscore is for Fortran with no interface. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

int gw_omp_get_num_devices(void);
int gw_omp_get_initial_device(void);
int gw_omp_get_device_num(void);
int gw_omp_get_default_device(void);
void gw_omp_set_default_device(int device);
void gw_omp_set_default_device_(const int *device);
/* Device code has this one too. */
int gw_omp_is_initial_device(void);

void *gw_omp_target_alloc(size_t bytes, int device);
void gw_omp_target_free(void *address, int device);
int gw_omp_target_is_present(const void *host, int device);
void *gw_omp_get_mapped_ptr(const void *host, int device);
int gw_omp_target_memcpy(void *to, const void *from, size_t bytes, size_t to_offset,
                         size_t from_offset, int to_device, int from_device);

/* ---- For the code of target regions; device code has these too ---- */

/* How many threads a team gets that must meet. On the CPU it has one. */
int gw_omp_team_size(int wanted);
/* Each thread of a block calls this first, whether it is in the team or not. */
void gw_omp_start_thread(int thread);
/* `is_whole` says that the team is the whole block. Any other counts in `arrivals`, which its
 * `threads` share, and which starts at 0. */
void gw_omp_barrier(int is_whole, int threads, uint64_t *arrivals);
/* How many lanes of the caller's warp are here together, and which of those it is. */
int gw_omp_turns(int *own);
void gw_omp_lock(int *lock);
void gw_omp_unlock(int *lock);
void gw_omp_flush(void);

#ifdef __cplusplus
}
#endif
