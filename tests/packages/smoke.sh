#!/usr/bin/env bash
# Tries an installed Parfocal as a user would: smoke.sh PARFOCAL [PARFOCAL_GUI]
set -euo pipefail

program=$1 window=${2:-}
scratch=$(mktemp -d)
trap 'cd / && rm -rf "$scratch"' EXIT
cd "$scratch"

cells="Zellen µ 细胞"
"$program" devices --test | tee report.txt
grep -q 'Self-test of cpu: passed' report.txt
"$program" simulate -o "$cells"
"$program" convert "$cells/image.tif" "$cells/image.ome.zarr"
"$program" deconvolve "$cells/image.ome.zarr" --psf "$cells/psf.tif" -o "$cells/result.ome.tif"

brightest() { "$program" info "$cells/$1" --stats --json | sed -n 's/^ *"max": \([0-9]*\).*/\1/p' | head -n 1; }
# A restoration gathers the light of a spot.
(($(brightest result.ome.tif) > 2 * $(brightest image.tif))) || { echo "The result is no sharper." >&2 && exit 1; }

if [[ -n $window ]]; then
    "$window" "$cells/image.tif" --psf "$cells/psf.tif" --run --screenshot "$cells/window.png"
    test -s "$cells/window.png"
fi
echo "$program works."
