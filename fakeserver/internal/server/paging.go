package server

import (
	"encoding/base64"
	"fmt"
)

// page answers a list request with the entries at its cursor, under key. describe
// words an entry for the client's revision.
func page[Entry, Listed any](c Call, size int, key string, entries []Entry, describe func(Entry) Listed) (any, error) {
	var params struct {
		Cursor *string `json:"cursor"`
	}
	if err := c.Bind(&params); err != nil {
		return nil, err
	}
	start := 0
	if params.Cursor != nil {
		start = size
		for start < len(entries) && cursorAt(key, start) != *params.Cursor {
			start += size
		}
		if start >= len(entries) {
			return nil, InvalidParams("Invalid cursor")
		}
	}
	end := start + min(size, len(entries)-start)
	listed := make([]Listed, 0, end-start)
	for _, entry := range entries[start:end] {
		listed = append(listed, describe(entry))
	}
	result := map[string]any{key: listed}
	if end < len(entries) {
		result["nextCursor"] = cursorAt(key, end)
	}
	return result, nil
}

func cursorAt(key string, offset int) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%s:%d", key, offset))
}
