#!/bin/bash
# Runs a source, then saves it in other forms, each of which must give the same code and report.
set -euo pipefail
export LC_ALL=C
source=$1
mkdir "$source.forms"
cd "$source.forms"

plain() { cat; }
windows() { printf '\357\273\277' && sed 's/$/\r/'; }
tabs() { sed -E 's/^ {6}/\t/; s/^ {2,4}([^ 0-9&])/\t\1/; s/(parallel|kernel|#pragma) /\1\t/'; }
latin1() { iconv -f utf-8 -t latin1; }
no_final_newline() { head -c -1; }
upper_case() { if [[ $source == sum.* ]]; then cat; else tr '[:lower:]' '[:upper:]' | sed "s/'TOTAL'/'total'/"; fi; }
together() { upper_case | tabs | latin1 | windows | no_final_newline | head -c -1; }

plain <"../$source" >"$source"
gwcc -acc=emu "$source" -o program
GANGWAY_ACC_NOTIFY=1 ./program 2>&1
for form in plain windows tabs latin1 no_final_newline upper_case together; do
  "$form" <"../$source" >"$source"
  gwcc -acc=emu -O0 -Minfo=accel -c "$source" 2>"$form.report"
  cmp plain.report "$form.report"
  # Tabs move columns, and so change the bitcode and the numbers that are hashed from it.
  llvm-objdump -d --no-show-raw-insn "${source%.*}.o" | grep -v '>:$' | sed 's/<.*>//' >"$form.code"
  cmp plain.code "$form.code"
done
echo "every form agrees"
