package grammar

import (
	"iter"
	"slices"

	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
)

// Selection is the items that a subject stands for.
type Selection struct {
	// Items are made one at a time, since a flood of messages would take too much memory as a list.
	Items iter.Seq[Item]
	// None is the reason to skip if no item is left to judge.
	None string
	// List is set if the items come from the entries of a list, all of which then count as judged.
	List *inventory.Listing
	// ResultsOf is set if the items are the results of a method. There may be none because a list has failed.
	ResultsOf string
	// MaxFlaws, if set, bounds the findings about one subject.
	MaxFlaws int
}

// Only returns the selection of one item.
func Only(item Item) Selection { return Selection{Items: slices.Values([]Item{item})} }

// ItemsOf returns an item for each of values.
func ItemsOf[V any](values []V, itemOf func(V) Item) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for _, value := range values {
			if !yield(itemOf(value)) {
				return
			}
		}
	}
}

// Expand returns the selection with the parts of each item in its place.
func (s Selection) Expand(partsOf func(Item) []Item) Selection {
	wholes := s.Items
	s.Items = func(yield func(Item) bool) {
		for whole := range wholes {
			for _, part := range partsOf(whole) {
				if !yield(part) {
					return
				}
			}
		}
	}
	return s
}

// IsEmpty reports whether there is no item.
func (s Selection) IsEmpty() bool {
	for range s.Items {
		return false
	}
	return true
}
