package suites

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/shapes"
)

// Shape is an object of the protocol in one revision: its Name, and the Fields that are checked in it.
type Shape = shapes.Description

// ShapeField is a member of a [Shape]: its Path, its Type in words, the Object that completes those words if it
// holds another Shape, whether it is Required, and When it is checked if not always.
type ShapeField = shapes.Field

var firstQuoted = regexp.MustCompile(`"([^"]*)"`)

// ShapesOf returns the shapes behind a built-in step that says "has the shape that the revision defines",
// and nil for any other step.
func ShapesOf(step string, revision protocol.Revision) []Shape {
	subject, _, found := strings.Cut(step, " has the shape that the revision defines")
	switch quoted := firstQuoted.FindStringSubmatch(subject); {
	case !found:
		return nil
	case strings.HasSuffix(subject, "result that asks for input"):
		return shapes.DescribeInputRequired(revision)
	case strings.HasSuffix(subject, "request or notification"):
		return shapes.DescribeMessages(revision)
	case strings.Contains(subject, "error with the code "):
		code, _ := strconv.Atoi(subject[strings.LastIndex(subject, " ")+1:]) // no error has the code 0
		return shapes.DescribeErrorData(revision, code)
	case quoted == nil:
		return nil
	case quoted[1] == "tasks/result" && shapes.DescribeResult(revision, quoted[1]) != nil:
		return shapes.DescribeResult(revision, protocol.MethodCallTool)[:1] // a server's tasks are all tool calls
	default:
		return shapes.DescribeResult(revision, quoted[1])
	}
}
