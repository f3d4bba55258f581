// Package asm reads and prints LLVM IR as text.
//
// It reads the language of LLVM 22 and, by upgrading it, that of older versions. It prints
// the language of LLVM 22, or on request the dialect of a version back to LLVM 14.
package asm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
)

// The limits of the reader, all far above real files. Integer widths are limited by [ir.MaxIntBits].
const (
	MaxFileSize  = 1 << 30 // bytes
	MaxNesting   = 1000    // of types, constants and inline metadata
	MaxLanes     = 1 << 20 // of a vector
	MaxExpansion = 1 << 26 // bytes that short forms may stand for, beyond eight times the size of the file
	MaxDigits    = 100_000 // of a number
)

// Error is a fault in the text.
type Error struct {
	File  string
	Pos   ir.Pos
	Cause string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s", e.File, max(e.Pos.Line, 1), max(e.Pos.Column, 1), e.Cause)
}

// Parse reads, upgrades and verifies a module. The name is for messages only. The error, if any, is an *Error.
func Parse(name string, src []byte) (*ir.Module, error) { return ParseFor(name, src, ir.DefaultLayout) }

// ParseFor is Parse with the layout that the module gets if it states none.
func ParseFor(name string, src []byte, layout *ir.Layout) (*ir.Module, error) {
	if len(src) > MaxFileSize {
		return nil, tooLarge(name)
	}
	m := ir.NewModule()
	m.Layout = layout
	p := newParser(name, decodeText(src), m)
	if err := p.run(p.module); err != nil {
		return nil, err
	}
	if fault, ok := errors.AsType[*verify.Error](verify.Module(m)); ok {
		return nil, &Error{File: name, Pos: fault.Pos, Cause: shorten(fault.Error(), maxCause)}
	}
	return m, nil
}

// ParseConstant reads a type and a constant, such as `i8 -1`. It may mention the globals of m, which may be nil.
func ParseConstant(text string, m *ir.Module) (c *ir.Value, err error) {
	if m == nil {
		m = ir.NewModule()
	}
	p := newParser("constant", text, m)
	err = p.run(func() {
		c = p.typedConstant()
		p.take(endToken)
		p.requireDefinitions()
	})
	return c, err
}

// ReadFile is Parse of what [ReadSource] gives.
func ReadFile(path string) (*ir.Module, error) {
	src, err := ReadSource(path)
	if err != nil {
		return nil, err
	}
	if path == "-" {
		path = "<stdin>"
	}
	return Parse(path, src)
}

// ReadSource gives the text in a file, or for "-" on standard input. Bitcode goes through an installed llvm-dis.
func ReadSource(path string) ([]byte, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
	}
	var src bytes.Buffer
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		if info.Size() > MaxFileSize {
			return nil, tooLarge(path)
		}
		src.Grow(int(info.Size()) + bytes.MinRead)
	}
	if _, err := src.ReadFrom(io.LimitReader(file, MaxFileSize+1)); err != nil {
		return nil, err
	}
	if isBitcode(src.Bytes()) {
		return disassemble(path, src.Bytes())
	}
	return src.Bytes(), nil
}

func tooLarge(name string) error {
	return &Error{File: name, Cause: fmt.Sprintf("the file is over the limit of %d bytes", MaxFileSize)}
}

const maxCause = 500

// shorten keeps absurd input from making an absurd message.
func shorten(text string, limit int) string {
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "..."
	}
	return text
}
