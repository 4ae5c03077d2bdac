#!/usr/bin/env bash
# Writes learn/. After a change to the simulator that takes a native build of it, which SKIP_COURSE=1 saves.
set -euo pipefail
[[ -n ${SKIP_COURSE:-} ]] || cargo run --quiet --package warpscope-course
