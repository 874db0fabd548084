#!/usr/bin/env bash
# Creates the directory $1 and fills it with short playable clips that have typical download names.
set -euo pipefail
staging_directory="$1.draft"
rm -rf "$staging_directory"
mkdir -p "$staging_directory"
cd "$staging_directory"

frequency_hz=200
generate_media() {
  mkdir -p "$(dirname "$1")"
  frequency_hz=$((frequency_hz + 55))
  ffmpeg -loglevel error -nostdin -f lavfi -i "sine=$frequency_hz:duration=6" "${@:2}" "./$1"
}
generate_video() {
  generate_media "$1" -f lavfi -i "testsrc2=640x360:24:6,hue=h=$frequency_hz" -c:v libx264 -preset ultrafast -c:a aac
}
write_subtitle() {
  mkdir -p "$(dirname "$1")"
  printf '1\n00:00:00,500 --> 00:00:05,000\n%s\n' "$2" >"$1"
}

movie_directory=Night.of.the.Living.Dead.1968.1080p.BluRay.x264-GRP
generate_video "$movie_directory/a8f3k2.mkv"
generate_video "$movie_directory/Featurettes/Making.Of.mkv"
write_subtitle "$movie_directory/Subs/2_English.srt" 'A subtitle, found in Subs.'
generate_video 'nosferatu.1922.720p.mp4'
generate_video 'Nosferatu (1922) 2160p.mkv'
generate_video 'Dragnet.S01.DVDRip/dragnet.s01e01.mkv'
generate_video 'Dragnet.S01.DVDRip/dragnet.s01e02.mkv'
generate_video 'tv/Dragnet/Staffel 2/Folge 3.mkv'
generate_video 'phone/VID_20240612_183001.mp4'
generate_media 'track01.flac' -metadata artist='Test Tones' -metadata album='Sine Waves' -metadata date=2001 \
  -metadata title='One Note' -metadata track=1
mkdir backup
cp nosferatu.1922.720p.mp4 backup/copy.mp4
mv "$staging_directory" "$1"
