package features

import "strings"

// SDK is a library that servers are built on.
type SDK string

// The SDKs that a run can recognize.
const (
	TypeScript1 SDK = "typescript-1"
	TypeScript2 SDK = "typescript-2"
	Python      SDK = "python"
	FastMCP     SDK = "python-fastmcp"
	GoSDK       SDK = "go"
	MCPGo       SDK = "mcp-go"
)

var sdkTitles = map[SDK]string{
	TypeScript1: "TypeScript SDK 1.x", TypeScript2: "TypeScript SDK 2.x", Python: "Python SDK 1.x", FastMCP: "fastmcp", GoSDK: "Go SDK", MCPGo: "mcp-go",
}

// Title is the name for people.
func (s SDK) Title() string { return sdkTitles[s] }

// FixIn returns the fix for a server on an SDK, which may be empty. It names no other SDK.
func (r Rule) FixIn(sdk SDK) string {
	how, known := r.sdkFixes[sdk]
	name := sdk.Title()
	if strings.Contains(name, "SDK") {
		name = "the " + name
	}
	switch {
	case !known:
		return r.Fix
	case how == "":
		return r.Fix + " There is no option for this in " + name + "."
	}
	return r.Fix + " In " + name + ", " + how
}
