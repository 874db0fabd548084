#!/bin/sh
# Installed as `midfs` and as `mount.midfs`. It runs the script of that name with the package's own Node.js.
self=$(readlink -f "$0")
exec "${self%/*}/node" "${self%/*}/bin/${self##*/}.js" "$@"
