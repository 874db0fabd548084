#!/usr/bin/env bash
# Installs the given Debian packages and the npm dependencies, if they are missing, and builds midfs.
set -euo pipefail
cd "$(dirname "$0")/.."

node bin/check-node-version.js

missing_packages=()
if command -v dpkg-query >/dev/null; then
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing_packages+=("$package")
  done
else
  echo "dpkg-query was not found. If a step fails, install your system's equivalents of: $*" >&2
fi

if [ ${#missing_packages[@]} -gt 0 ]; then
  if [ "$(id -u)" != 0 ]; then
    echo "Required Debian packages are missing. Run this command, then retry:" >&2
    echo "  sudo apt-get update && sudo apt-get install --no-install-recommends ${missing_packages[*]}" >&2
    exit 1
  fi
  echo "Installing ${missing_packages[*]}" >&2
  apt-get update -qq
  # Only the executables are needed, so policy-rc.d prevents the packages from starting their services.
  if [ ! -e /usr/sbin/policy-rc.d ]; then
    trap 'rm -f /usr/sbin/policy-rc.d' EXIT
    printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
    chmod +x /usr/sbin/policy-rc.d
  fi
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing_packages[@]}" >/dev/null
fi

# npm drops the optional fuse-native if libfuse2 is absent, as it may have been during an earlier `npm start`.
if [[ " $* " == *" libfuse2 "* && ! -d node_modules/fuse-native ]] ||
  [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
  echo "Installing the npm dependencies" >&2
  JOBS=max npm ci --no-audit --no-fund >&2
fi
npm run --silent build
