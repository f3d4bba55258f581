package cli

import "golang.org/x/sys/unix"

// preferHugePages is advice, which a kernel without them may refuse.
func preferHugePages(block []byte) { _ = unix.Madvise(block, unix.MADV_HUGEPAGE) }
