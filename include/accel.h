/* The header of the PGI Accelerator directives, whose routines went into OpenACC. */
#include "openacc.h"
