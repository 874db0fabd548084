#!/usr/bin/env bash
# `npm start`: builds midfs, and mounts the given directories or, with no arguments, a sample library.
set -euo pipefail
project_directory="$(cd "$(dirname "$0")/.." && pwd)"

if [ $# -gt 0 ]; then
  "$project_directory/scripts/set-up.sh" fuse3
  # npm runs scripts in the project directory, but the arguments are relative to the caller's directory.
  cd "${INIT_CWD:-.}"
  exec node "$project_directory/bin/midfs.js" mount "$@"
fi

"$project_directory/scripts/set-up.sh" fuse3 ffmpeg
sample_directory="$project_directory/.sample"
[ -d "$sample_directory/Downloads" ] || "$project_directory/scripts/make-sample.sh" "$sample_directory/Downloads"
cat >&2 <<END

Source directory: $sample_directory/Downloads
Mount point:      $sample_directory/Media
Open the mount point in a file manager or a player. Ctrl-C unmounts it.

END
exec node "$project_directory/bin/midfs.js" mount --state "$sample_directory/state" --config /dev/null --settle 0 \
  "$sample_directory/Downloads" "$sample_directory/Media"
