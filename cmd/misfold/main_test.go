package main

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// TestMain builds the commands as users do, into $BIN, and puts that first on PATH.
func TestMain(m *testing.M) {
	bin, err := os.MkdirTemp("", "misfold-bin-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(bin) }()
	if out, err := exec.Command("go", "build", "-o", bin+string(filepath.Separator), "../...").CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	_ = os.Setenv("BIN", bin)
	_ = os.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	m.Run()
}
