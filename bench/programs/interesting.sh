#!/bin/sh
# For both reducers: does an xor survive two passes? The tool is misfold, so that this needs no LLVM.
misfold opt -passes=sroa,early-cse "$1" | grep -q ' = xor '
