package asm

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

// decodeText undoes what editors do to a file: a byte order mark, and UTF-16.
func decodeText(src []byte) string {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(src, []byte("\xff\xfe")):
		order = binary.LittleEndian
	case bytes.HasPrefix(src, []byte("\xfe\xff")):
		order = binary.BigEndian
	default:
		return strings.TrimPrefix(string(src), "\ufeff")
	}
	units := make([]uint16, len(src)/2)
	for i := range units {
		units[i] = order.Uint16(src[2*i:])
	}
	return string(utf16.Decode(units[1:]))
}

func isBitcode(src []byte) bool {
	const bare, wrapped = "BC\xc0\xde", "\xde\xc0\x17\x0b"
	return bytes.HasPrefix(src, []byte(bare)) || bytes.HasPrefix(src, []byte(wrapped))
}

const disassemblyTimeout = 2 * time.Minute

func disassemble(name string, bitcode []byte) ([]byte, error) {
	tool := findDisassembler()
	if tool == "" {
		return nil, &Error{File: name, Cause: "this is bitcode, and no llvm-dis is installed to turn it into text"}
	}
	ctx, cancel := context.WithTimeout(context.Background(), disassemblyTimeout)
	defer cancel()
	var complaint strings.Builder
	command := exec.CommandContext(ctx, tool, "-o", "-", "-")
	command.Stdin, command.Stderr = bytes.NewReader(bitcode), &complaint
	text, err := command.Output()
	if err != nil {
		firstLine, _, _ := strings.Cut(complaint.String(), "\n")
		cause := fmt.Sprintf("%s cannot read this bitcode (%v): %s", tool, err, firstLine)
		return nil, &Error{File: name, Cause: shorten(cause, maxCause)}
	}
	return text, nil
}

// findDisassembler prefers the newest version that we read, since each reads the bitcode of older ones.
func findDisassembler() string {
	names := []string{"llvm-dis-" + strconv.Itoa(Newest), "llvm-dis"}
	for major := Newest - 1; major >= Oldest; major-- {
		names = append(names, "llvm-dis-"+strconv.Itoa(major))
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}
