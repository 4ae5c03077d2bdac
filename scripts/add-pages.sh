#!/usr/bin/env bash
# Trunk builds one page. This writes embed.html beside it, with the lean builds that an embed loads.
set -euo pipefail
site=$TRUNK_STAGING_DIR

# lean_build NAME FEATURES: prints the stem of its files, which carries a hash as Trunk's names do.
lean_build() {
    local wasm=${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/page/warpscope.wasm name
    cargo build --quiet --profile page --target wasm32-unknown-unknown --no-default-features --features "$2" || return
    name=$1-$(cksum <"$wasm" | tr ' ' -)
    wasm-bindgen --target web --no-typescript --remove-name-section --out-dir "$site" --out-name "$name" "$wasm" || return
    if command -v wasm-opt >/dev/null; then
        wasm-opt -Oz --enable-bulk-memory --enable-nontrapping-float-to-int --enable-simd \
            "$site/${name}_bg.wasm" --output "$site/${name}_bg.wasm" || return
    fi
    echo "$name"
}

lab=$(sed -n "s|^import init.* from '\./\(.*\)\.js';|\1|p" "$site/index.html")
simulation=$lab calculator=$lab
if [[ $TRUNK_PROFILE == release ]]; then
    simulation=$(lean_build simulation simulation)
    calculator=$(lean_build calculator "")
fi

styles=$(grep -o '<link rel="stylesheet"[^>]*>' "$site/index.html")
page=$(<embed.html)
page=${page/<!-- styles -->/$styles}
printf '%s\n' "${page/id=\"builds\"/id=\"builds\" data-lab=\"$lab\" data-simulation=\"$simulation\" data-calculator=\"$calculator\"}" >"$site/embed.html"
