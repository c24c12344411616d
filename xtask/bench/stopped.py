"""Prints the MIR that `llc-22 WORDS` makes, in a form that it can read back.

Usage: stopped.py JUDGE WORDS...
"""

import subprocess
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])
import cases

print(cases.readable_by_llc(subprocess.check_output(["llc-22", *sys.argv[2:], "-o", "-"], text=True)), end="")
