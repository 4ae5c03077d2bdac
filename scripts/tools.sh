# shellcheck shell=bash
# Finds the tools that ./dev needs, and installs the missing ones into a cache outside the checkout.

cache=${WARPSCOPE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/warpscope}
wasm_target=wasm32-unknown-unknown

say() { printf '\n== %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }
fail() {
    printf 'dev: %s\n' "$*" >&2
    exit 1
}

has_wasm_target() {
    have rustc && [[ -d $(rustc --print target-libdir --target "$wasm_target" 2>/dev/null) ]]
}

# conda_install FOLDER PACKAGE... A failed attempt leaves nothing behind.
conda_install() {
    local prefix=$cache/$1 tool
    shift
    for tool in micromamba mamba conda; do
        have "$tool" || continue
        say "Installing $* from conda-forge"
        "$tool" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 && return
        rm -rf "$prefix"
    done
    return 1
}

# rustup hangs where it cannot reach its server, so it comes last and under a time limit.
need_wasm_rust() {
    has_wasm_target && return
    if [[ -x $cache/conda/bin/rustc ]] ||
        conda_install conda rust=1.96.0 "rust-std-$wasm_target=1.96.0" trunk binaryen; then
        PATH=$cache/conda/bin:$PATH
    elif have rustup; then
        say "Adding the WebAssembly target with rustup"
        perl -e 'alarm shift; exec @ARGV' 180 rustup target add "$wasm_target" || true
    fi
    has_wasm_target || fail "no Rust with the $wasm_target target; install micromamba or rustup, and try again"
}

# cargo_install CRATE VERSION PROGRAM
cargo_install() {
    local root=$cache/$3-$2
    if [[ ! -x $root/bin/$3 ]]; then
        say "Building $1 $2, which takes a few minutes"
        CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_PROFILE_RELEASE_LTO=off \
            with_native_rust cargo install "$1" --locked --version "$2" --bin "$3" --root "$root"
    fi
    PATH=$root/bin:$PATH
}

# Runs a command with the WebAssembly toolchain. Its Rust may differ from the native one, so it has its own
# target folder, and neither evicts what the other built.
with_web_tools() (
    local bindgen
    bindgen=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
    [[ $(wasm-bindgen --version 2>/dev/null) == "wasm-bindgen $bindgen" ]] ||
        cargo_install wasm-bindgen-cli "$bindgen" wasm-bindgen
    need_wasm_rust
    have trunk || cargo_install trunk 0.21.14 trunk
    # Where wasm-opt is missing, Trunk downloads it.
    if have wasm-opt; then export TRUNK_OFFLINE=true; fi
    unset NO_COLOR # Trunk refuses its usual value, 1.
    CARGO_TARGET_DIR=$PWD/target/web "$@"
)

with_native_rust() (
    have cargo || need_wasm_rust
    "$@"
)

need_node_packages() {
    if ! have npm; then
        [[ -x $cache/node/bin/npm ]] || conda_install node nodejs=22 || fail "install Node.js 20 or later"
        PATH=$cache/node/bin:$PATH
    fi
    [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund
}

need_python_tools() {
    local venv=$cache/python
    if ! cmp -s scripts/requirements.txt "$venv/requirements.txt"; then
        say "Installing the Python and shell linters"
        python3 -m venv "$venv"
        "$venv/bin/pip" install --quiet --requirement scripts/requirements.txt
        cp scripts/requirements.txt "$venv/"
    fi
    PATH=$venv/bin:$PATH
}

find_chromium() {
    command -v chromium || command -v chromium-browser || command -v google-chrome
}

need_chromium() {
    if [[ -z ${CHROMIUM:-} ]] && ! find_chromium >/dev/null && have apt-get && ((EUID == 0)); then
        say "Installing Chromium"
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium fonts-liberation >/dev/null
    fi
    CHROMIUM=${CHROMIUM:-$(find_chromium)} || fail "install Chromium or Chrome, or set CHROMIUM to its path"
    export CHROMIUM
}
