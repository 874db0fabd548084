"""Usage: press-tab.py SETUP SHELL [ARGUMENT...]

Types each line of stdin into an interactive shell, then Tab and Enter, and prints the arguments that the
command received. The command must print them between angle brackets.
"""
import os
import pty
import re
import signal
import sys

lines = sys.stdin.read().splitlines()
shell_pid, terminal_fd = pty.fork()
if shell_pid == 0:
    os.execvp(sys.argv[2], sys.argv[2:])


def submit_line(keys):
    os.write(terminal_fd, f'{keys}\r'.encode())
    output = ''
    while not (match := re.search(r'<([^<>\n]*)>\r\n', output)):
        output += os.read(terminal_fd, 4096).decode(errors='replace')
    return match[1]


submit_line(f'{sys.argv[1]}; midfs')
for line in lines:
    print(submit_line(f'{line}\t'), flush=True)
os.kill(shell_pid, signal.SIGKILL)
