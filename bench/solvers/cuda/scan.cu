#include <cub/device/device_scan.cuh>

#include "../../cuda/twin.h"
#include "../scan.c"

static void run(int n, const double *a, double *b)
{
    double *da = upload(a, n), *db = on_device<double>(n);
    size_t bytes = 0;
    CUDA(cub::DeviceScan::InclusiveSum(nullptr, bytes, da, db, n));
    char *scratch = on_device<char>(bytes);
    while (repeat()) {
        CUDA(cub::DeviceScan::InclusiveSum(scratch, bytes, da, db, n));
        finish();
    }
    download(b, db, n);
}
