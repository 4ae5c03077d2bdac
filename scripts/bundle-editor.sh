#!/usr/bin/env bash
# Makes one script of the editor and CodeMirror, which the page fetches when someone edits.
set -euo pipefail

node_modules/.bin/esbuild editor/editor.js --bundle --minify --format=esm --log-level=warning \
    --banner:js="/* Includes CodeMirror and Lezer. $(<node_modules/@codemirror/view/LICENSE) */" \
    --outfile="$TRUNK_STAGING_DIR/editor.js"
