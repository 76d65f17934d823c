/* Lets a synchronous compute construct leave its wait to the next one.
 *
 * Stored objects depend on these. See GW_ABI_VERSION. */
#ifndef GANGWAY_WAITS_H
#define GANGWAY_WAITS_H

#include "gangway_abi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Follows the gw_begin of a construct that will end with gw_end_late. */
void gw_begin_late(struct gw_construct *construct);
/* In place of gw_end, for a construct whose kernels reach only its `count` records. It waits only
 * if the host could see the work. Before the thread makes any other call or returns, it must begin
 * another synchronous compute construct with no condition, or call gw_settle. */
void gw_end_late(struct gw_construct *construct, const struct gw_data *data, int64_t count);
/* Does the wait that this thread left, if there is one. */
void gw_settle(void);

#ifdef __cplusplus
}
#endif

#endif
