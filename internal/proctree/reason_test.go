package proctree_test

import (
	"io"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcp-conform/internal/proctree"
)

var _ = DescribeTable("the reason in a process's last output", func(output, want string) {
	var tail proctree.Tail
	_, _ = io.WriteString(&tail, output)
	Expect(tail.Reason()).To(Equal(want))
},
	Entry("Python", "Traceback (most recent call last):\r\n  File \"s.py\", line 3\r\n    raise ValueError(x)\r\nValueError: no city\r\n", "ValueError: no city"),
	Entry("an exception group", "  | ExceptionGroup: unhandled errors (1 sub-exception)\n    | anyio.ClosedResourceError\n    +------\n", "anyio.ClosedResourceError"),
	Entry("Node.js", "s.js:4\n  throw new TypeError(x);\n  ^\n\nTypeError [ERR_X]: no id\n    at f (s.js:4:9)\n\nNode.js v24.1.0\n", "TypeError [ERR_X]: no id"),
	Entry("Go", "ready\npanic: nil map\n\ngoroutine 7 [running]:\nmain.f()\n", "panic: nil map"),
	Entry("Rust", "thread 'main' panicked at src/main.rs:2:5:\nno config\nnote: run with RUST_BACKTRACE=1\n", "thread 'main' panicked at src/main.rs:2:5: no config"),
	Entry("a log in colours", "\x1b[2m12:00\x1b[0m \x1b[1;31mERROR\x1b[m no input\n", "12:00 ERROR no input"),
	Entry("anything else", "starting\nlock is held\n", "lock is held"),
	Entry("nothing", "", ""),
)
