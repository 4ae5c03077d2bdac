#!/usr/bin/env bash
# Trunk builds one page. This gives each other page the hashed styles and scripts that it wrote into that one.
set -euo pipefail

assets=$(sed -n '/<!-- assets -->/,/<\/head>/p' "$TRUNK_STAGING_DIR/index.html")
page=$(<embed.html)
printf '%s%s</head>%s\n' "${page%%</head>*}" "${assets%%</head>*}" "${page#*</head>}" >"$TRUNK_STAGING_DIR/embed.html"
