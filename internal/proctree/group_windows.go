package proctree

import (
	"errors"
	"os"
	"os/exec"
	"sync"

	"golang.org/x/sys/windows"
)

// group is a job object, which the descendants of its first process join.
type group struct{ kill func() }

func prepare(*exec.Cmd) {}

func adopt(leader *os.Process) (group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return group{}, err
	}
	var assigned error
	err = leader.WithHandle(func(handle uintptr) {
		assigned = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	})
	if err = errors.Join(err, assigned); err != nil {
		return group{}, errors.Join(err, windows.CloseHandle(job))
	}
	return group{kill: sync.OnceFunc(func() {
		_ = windows.TerminateJobObject(job, 1)
		_ = windows.CloseHandle(job)
	})}, nil
}

// Windows has no signal that asks a process to stop.
func (g group) terminate() { g.kill() }

func (g group) signal(os.Signal) { g.kill() }
