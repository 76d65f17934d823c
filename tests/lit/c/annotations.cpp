// RUN: gangway-c -fopenacc -S -emit-llvm %s -o - | FileCheck %s
// CHECK-DAG: @table = {{.*}} #[[TABLE:[0-9]+]]
// CHECK-DAG: attributes #[[TABLE]] = { "gangway-name"="table" "gangway-residence"="1" }
int table[4];
#pragma acc declare create(table)

// CHECK-DAG: define {{.*}} @_Z5twiceIiET_S0_({{.*}}) #[[TWICE:[0-9]+]]
// CHECK-DAG: attributes #[[TWICE]] = {{.*}} "gangway-routine"="1"
#pragma acc routine vector
template <typename T> T twice(T x) { return 2 * x; }

// CHECK-DAG: declare {{.*}} @early({{.*}}) #[[EARLY:[0-9]+]]
// CHECK-DAG: attributes #[[EARLY]] = {{.*}} "gangway-gang-dimension"="2" {{.*}} "gangway-routine"="3"
#pragma acc routine(early) gang(dim:2)
extern "C" int early(int);

// CHECK-DAG: define {{.*}} @_Z6onHosti({{.*}}) #[[BOUND:[0-9]+]]
// CHECK-DAG: define internal {{.*}} @_ZL8onDevicei(
// CHECK-DAG: attributes #[[BOUND]] = {{.*}} "gangway-bind"="_ZL8onDevicei"
static int onDevice(int x) { return -x; }
#pragma acc routine seq bind(onDevice)
int onHost(int x) { return x; }
int caller(int x) { return early(twice(x)); }
