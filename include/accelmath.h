/* The vendor's header for the maths of device code, which is all of the C library's. */
#include <math.h>
