package record

import (
	"os/exec"
	"syscall"
)

// dieWithParent passes on the one signal that cannot be caught.
func dieWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
