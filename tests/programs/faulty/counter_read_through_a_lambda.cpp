// names: pass add
int main() {
  int pass = 0, values[50] = {};
  auto add = [&](int i) { values[i] += pass; };
#pragma acc kernels
  for (pass = 0; pass < 3; pass++)
    for (int i = 0; i < 50; i++) add(i);
  return 0;
}
