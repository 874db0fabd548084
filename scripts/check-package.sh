#!/bin/sh
# Usage: scripts/check-package.sh PACKAGE.deb [ROOT]
# Installs, mounts, upgrades and removes the package in a Debian system without Node.js. ROOT is a fresh result of
# debootstrap, which this script changes; by default it creates a temporary one, from $MIRROR if that is set.
# Needs root and the network.
set -eu

prepare_root() {
  package=$1 root=${2:-}
  if [ -z "$root" ]; then
    root=$(mktemp -d)
    trap 'rm -rf --one-file-system "$root"' EXIT
    chmod 755 "$root"
    debootstrap --variant=minbase bookworm "$root" ${MIRROR:+"$MIRROR"}
  fi
  cp "$package" "$root/tmp/midfs.deb"
  cp "$0" "$root/tmp/check-package.sh"
  cp /etc/hosts /etc/resolv.conf "$root/etc/"
  [ -e "$root/dev/fuse" ] || mknod -m 666 "$root/dev/fuse" c 10 229
  # The namespaces end every process and mount, and hide the host's daemons from the package's scripts.
  unshare --mount --pid --fork --kill-child sh -ec '
    mount --bind "$0" "$0"
    mount -t proc proc "$0/proc"
    chroot "$0" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive sh /tmp/check-package.sh --inside' "$root"
}

check() {
  description=$1
  shift
  "$@" || { echo "FAILED: $description" >&2; exit 1; }
  echo "ok: $description"
}

check_package() {
  state=/var/lib/midfs
  source='/srv/a/Heat.1995.mkv'
  movie='/srv/media/Movies/Heat (1995)/Heat (1995).mkv'
  check 'there is no Node.js' test -z "$(command -v node nodejs)"
  apt-get update -qq
  check 'the package installs' apt-get install -qq --no-install-recommends /tmp/midfs.deb

  mkdir -p /srv/a /srv/b /srv/media
  head -c 5000000 /dev/urandom >"$source"
  echo "/srv/a:/srv/b /srv/media midfs preset=jellyfin,settle=0,state=$state,nofail 0 0" >/etc/fstab
  check 'mount -a succeeds' mount -a
  midfs --state "$state" scan
  check 'the mount serves a file' cmp "$source" "$movie"
  mount_info=$(grep /srv/media /proc/self/mountinfo)
  check 'mount -a succeeds again' mount -a

  dpkg-deb --raw-extract /tmp/midfs.deb /tmp/next
  sed -i 's/^Version: .*/Version: 999.0.0/' /tmp/next/DEBIAN/control
  sed -i 's/"version": "[^"]*"/"version": "999.0.0"/' /tmp/next/usr/lib/midfs/package.json
  dpkg-deb -Znone --build /tmp/next /tmp/next.deb
  exec 3<"$movie"
  dpkg --install /tmp/next.deb >/tmp/upgrade.log
  check 'the upgrade restarts the daemon' grep 'as 999.0.0, serving /srv/media' /tmp/upgrade.log
  check 'no process runs the replaced Node.js' test -z "$(readlink /proc/[0-9]*/exe | grep deleted)"
  check 'the mount is the same' test "$(grep /srv/media /proc/self/mountinfo)" = "$mount_info"
  check 'a file that was open is still readable' cmp "$source" - <&3
  exec 3<&-

  midfs --state "$state" set "$movie" title=Corrected year=2000
  check 'the package is removed' dpkg --purge midfs
  check 'nothing stays mounted' test -z "$(grep /srv/media /proc/self/mountinfo)"
  check 'the catalog is kept' test -s "$state/catalog.db"
  check 'the corrections are kept' grep -q Corrected "$state/corrections.jsonl"
}

if [ "${1:?usage: $0 PACKAGE.deb [ROOT]}" = --inside ]; then check_package; else prepare_root "$@"; fi
