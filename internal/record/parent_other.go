//go:build !linux

package record

import "os/exec"

// dieWithParent has no means here. The server of a killed wrapper reads the end of its input.
func dieWithParent(*exec.Cmd) {}
