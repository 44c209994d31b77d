package jsonmatch

import (
	"maps"
	"slices"
)

// Mismatch is a place where a value departs from a pattern.
type Mismatch struct {
	Path      string
	Want, Got any
	// Absent is set if the value has nothing there.
	Absent bool
}

// Matches reports whether [Compare] finds no mismatch.
func Matches(value, pattern any) bool { return Compare(value, pattern) == nil }

// Compare returns the first place where value departs from pattern, or nil. An object may have more
// members than its pattern. An array has as many items as its pattern, which match in order.
// A member that is null in the pattern has to be null or absent, since SDKs differ on which they send.
func Compare(value, pattern any) *Mismatch { return compare("$", value, pattern) }

func compare(path string, value, pattern any) *Mismatch {
	switch want := pattern.(type) {
	case map[string]any:
		got, ok := value.(map[string]any)
		if !ok {
			break
		}
		for _, name := range slices.Sorted(maps.Keys(want)) {
			member, present := got[name]
			if mismatch := compare(Member(path, name), member, want[name]); mismatch != nil {
				mismatch.Absent = mismatch.Absent || !present
				return mismatch
			}
		}
		return nil
	case []any:
		got, ok := value.([]any)
		if !ok || len(got) != len(want) {
			break
		}
		for i := range want {
			if mismatch := compare(Item(path, i), got[i], want[i]); mismatch != nil {
				return mismatch
			}
		}
		return nil
	default:
		if Equal(pattern, value) {
			return nil
		}
	}
	return &Mismatch{Path: path, Want: pattern, Got: value}
}
