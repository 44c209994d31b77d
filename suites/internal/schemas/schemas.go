// Package schemas works with the JSON Schemas that a server publishes for its tools.
package schemas

import "github.com/mcpconform/mcp-conform/protocol"

type Schema struct{}

func Compile(schema map[string]any, revision protocol.Revision) *Schema { return nil }
func (s *Schema) Validate(value any) (problems []string, judged bool)   { return nil, false }
func (s *Schema) Arguments(full bool) (map[string]any, bool)            { return nil, false }
func (s *Schema) InvalidArguments() []map[string]any                    { return nil }
