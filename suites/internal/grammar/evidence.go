package grammar

import (
	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/suites/internal/probe"
)

// EvidenceTest returns a test of an item's [Frame] or [Exchange]. find returns nil for one without a flaw.
func EvidenceTest[T traffic.Evidence](wants string, find func(T) *Flaw) Test {
	return Test{
		Holds: func(item Item) bool { return find(item.Evidence.(T)) == nil },
		Explain: func(item Item, want bool) []Flaw {
			if !want {
				return []Flaw{{Key: flaw.Unexpected, Expected: Expecting(wants, want), Got: wants}}
			}
			return []Flaw{*find(item.Evidence.(T))}
		},
	}
}

// Fixed returns a predicate without arguments.
func Fixed(phrase, help string, looks Aspect, test Test) Predicate {
	return Predicate{Term: Term{Phrase: phrase, Help: help}, Looks: looks, Build: func([]Arg) (Test, error) { return test, nil }}
}

// ExchangeItem returns an HTTP exchange of the finished traffic as an item. Its name starts with noun.
func ExchangeItem(e *traffic.Exchange, noun string) Item {
	item := Item{Reply: probe.Reply{Exchange: e, Status: e.Status, Header: e.Header}, Name: noun + " " + e.Name(), Evidence: e}
	if len(e.Frames) > 0 {
		item.Reply.Body = traffic.Withheld
	}
	return item
}
