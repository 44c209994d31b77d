// Command pack puts the binaries of scripts/release into npm packages and wheels, in the working directory.
//
//	pack LICENSE vX.Y.Z OS/ARCH=BINARY...
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

const (
	name       = "mcp-conform"
	summary    = "A conformance harness for Model Context Protocol servers"
	repository = "https://github.com/mcpconform/mcp-conform"
	readme     = "# " + name + "\n\n" + summary + ". The manual is at " + repository + ".\n"
)

// platform is what each ecosystem calls one of Go's.
type platform struct{ npmOS, npmCPU, wheelTag string }

// The Linux binaries are static, and so suit glibc and musl alike. Go 1.26 needs macOS 12.
var platforms = map[string]platform{
	"linux/amd64":   {"linux", "x64", "manylinux_2_17_x86_64.musllinux_1_1_x86_64"},
	"linux/arm64":   {"linux", "arm64", "manylinux_2_17_aarch64.musllinux_1_1_aarch64"},
	"darwin/amd64":  {"darwin", "x64", "macosx_12_0_x86_64"},
	"darwin/arm64":  {"darwin", "arm64", "macosx_12_0_arm64"},
	"windows/amd64": {"win32", "x64", "win_amd64"},
	"windows/arm64": {"win32", "arm64", "win_arm64"},
}

func (p platform) executable() string {
	if p.npmOS == "win32" {
		return name + ".exe"
	}
	return name
}

// file is a member of an archive.
type file struct {
	path string
	mode os.FileMode
	data []byte
}

// release is what all packages share. version has no leading v.
type release struct {
	version string
	license []byte
}

func main() {
	if err := pack(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		os.Exit(1)
	}
}

// pack leaves out a platform that has no name in the ecosystems.
func pack(args []string) error {
	if len(args) < 3 {
		return errors.New("usage: pack LICENSE vX.Y.Z OS/ARCH=BINARY")
	}
	license, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	r := release{strings.TrimPrefix(args[1], "v"), license}
	var packed []platform
	for _, arg := range args[2:] {
		target, path, _ := strings.Cut(arg, "=")
		p, known := platforms[target]
		if !known {
			continue
		}
		binary, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if err := errors.Join(r.writeNPMBinary(p, binary), r.writeWheel(p, binary)); err != nil {
			return err
		}
		packed = append(packed, p)
	}
	return r.writeNPMLauncher(packed)
}

// write names the file on stdout, for the checksums.
func write(path string, data []byte) error {
	fmt.Println(path)
	return os.WriteFile(path, data, 0o644)
}
