"""Prints a torrent of PATH, made by libtorrent. Usage: make-torrent.py v1|v2|hybrid PIECE_LENGTH PATH"""
import os
import sys

import libtorrent

version, piece_length, path = sys.argv[1:]
flags = {"v1": libtorrent.create_torrent.v1_only, "v2": libtorrent.create_torrent.v2_only, "hybrid": 0}
files = libtorrent.file_storage()
libtorrent.add_files(files, path)
torrent = libtorrent.create_torrent(files, int(piece_length), flags[version])
libtorrent.set_piece_hashes(torrent, os.path.dirname(path))
sys.stdout.buffer.write(libtorrent.bencode(torrent.generate()))
