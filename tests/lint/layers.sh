#!/bin/sh
# Fails if a layer of the library includes one above it. See docs/architecture.md.
set -eu

status=0
above=
for layer in jobs formats report analysis profile unwind symbols code exe kprf smp base; do
    for upper in $above; do
        if grep -rn "^#include \"$upper/" libsamp/"$layer"; then
            status=1
        fi
    done
    above="$above $layer"
done
exit $status
