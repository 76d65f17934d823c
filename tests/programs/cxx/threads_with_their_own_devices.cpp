// Host threads share the devices that there are, each with its own data, queue and current device.
// test-flags: -pthread
#include <openacc.h>

#include <cassert>
#include <thread>
#include <vector>

static void work(int thread, int device) {
  constexpr int n = 500;
  acc_set_device_num(device, acc_get_device_type());
  std::vector<double> values(n);
  double *a = values.data();
  for (int round = 1; round <= 30; round++) {
    double sum = 0;
#pragma acc data copy(a[:n])
    {
#pragma acc parallel loop async(thread)
      for (int i = 0; i < n; i++) a[i] += thread;
#pragma acc parallel loop reduction(+ : sum) wait(thread)
      for (int i = 0; i < n; i++) sum += a[i];
    }
    assert(sum == n * thread * round);
    assert(acc_get_device_num(acc_get_device_type()) == device);
  }
}

int main() {
  const int devices = acc_get_num_devices(acc_get_device_type());
  std::vector<std::thread> threads;
  for (int thread = 0; thread < 6; thread++) threads.emplace_back(work, thread, thread % devices);
  for (std::thread &each : threads) each.join();
}
