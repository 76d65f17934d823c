#!/bin/bash
# attempt.sh VICTIM FAULT AFTER COMMAND...: runs a build that saboteur.c strikes, in a folder whose
# `out` is from an earlier one. It prints the messages, the status and whatever is left.
rm -rf work && mkdir -p work/tmp && cd work && echo old >out || exit
env VICTIM="$1" FAULT="$2" AFTER="$3" LD_PRELOAD=../saboteur.so TMPDIR=tmp GANGWAY_CACHE=off \
  LLVM_DISABLE_SYMBOLIZATION=1 env --default-signal "${@:4}" 2>&1
echo "status $?; out is $(head -c 4 out | tr -d '\177'); left: $(find . -mindepth 1 -printf '%P\n' | sort | xargs)."
