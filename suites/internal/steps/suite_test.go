package steps_test

import (
	"testing"

	"github.com/mcpconform/mcp-conform/suites/internal/testbed"
)

func TestSteps(t *testing.T) { testbed.RunSuite(t, "steps") }

func TestMain(m *testing.M) { testbed.Main(m) }
