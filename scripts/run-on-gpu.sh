#!/usr/bin/env bash
# Runs a bundle made by `make gpu-bundle`. It fails without a GPU.
#   run.sh                      the GPU tests, then the benchmarks
#   run.sh test [ARGS...]       the GPU tests; ARGS go to pytest
#   run.sh sanitize [TOOL...]   the tests of the operations under compute-sanitizer's memcheck and racecheck
#   run.sh bench [NAME...]      the benchmarks, or some of them; `operations` is the one beside NPP
# docs/testing.md lists what the machine needs.
set -euo pipefail
cd "$(dirname "$0")"
export PYTHONUNBUFFERED=1 PYTHONDONTWRITEBYTECODE=1 PYTEST_DISABLE_PLUGIN_AUTOLOAD=1

pytest=(python3 -m pytest --require-gpu --only-gpu)

run_test() {
    [ $# -eq 0 ] || exec "${pytest[@]}" -p xdist.plugin "$@"
    # These spend their time compiling. The others measure the GPU's free memory, and need it to themselves.
    "${pytest[@]}" -p xdist.plugin -n auto tests/toolbox tests/ops
    "${pytest[@]}" --ignore tests/ops --ignore tests/toolbox
}

# A sanitizer for each core: under one sanitizer, xdist's workers never start.
run_sanitize() {
    [ $# -gt 0 ] || set -- memcheck racecheck
    for tool in "$@"; do
        local chosen=() quiet=()
        [ "$tool" != racecheck ] || chosen=(-m "not large")
        # Keel learns what the driver can do from calls that may fail, such as cuDeviceGetLuid.
        [ "$tool" != memcheck ] || quiet=(--report-api-errors no)
        seq 0 $(($(nproc) - 1)) | xargs -P 0 -I '{}' compute-sanitizer --tool "$tool" --error-exitcode 1 "${quiet[@]}" \
            --target-processes application-only "${pytest[@]}" tests/ops -k "not (cuda-isolated or isolated-cuda)" "${chosen[@]}" --shard "{}/$(nproc)"
    done
}

run_bench() { PYTHONPATH="tests${PYTHONPATH:+:$PYTHONPATH}" python3 bench/run.py "$@"; }

case "${1:-all}" in
test | sanitize | bench) "run_$1" "${@:2}" ;;
all) "$BASH" run.sh test && "$BASH" run.sh bench ;;
*) echo "usage: run.sh [test [PYTEST ARGS...] | sanitize [TOOL...] | bench [NAME...]]" >&2; exit 2 ;;
esac
