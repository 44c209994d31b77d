package auth

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/internal/flaw"
	"github.com/mcpconform/mcp-conform/internal/oauthmeta"
	"github.com/mcpconform/mcp-conform/internal/tree"
	"github.com/mcpconform/mcp-conform/protocol"
	"github.com/mcpconform/mcp-conform/suites/internal/grammar"
	"github.com/mcpconform/mcp-conform/suites/internal/inventory"
	"github.com/mcpconform/mcp-conform/suites/internal/judge"
	"github.com/mcpconform/mcp-conform/suites/internal/scenario"
)

// maxIssuers bounds how many hosts one document can send the run to.
const maxIssuers = 5

// issuer is an authorization server, and the search for its metadata.
type issuer struct {
	lookup
	name string
}

func (i issuer) subject() string { return inventory.Named("authorization server", i.name) }

func (i issuer) flag(t *judge.Tally, key flaw.Key, expected, got string) {
	t.Add(evidenceOf(i.reply), key.In(i.subject()), expected, got)
}

func issuerSteps() []judge.Step {
	return []judge.Step{
		{
			Phrase: `the "issuer" in each authorization server's metadata is, letter for letter, the name that it is listed by`, Traits: isolated,
			Bind: do(func(q inquiry) error { return q.checkIssuers(namesItself) }),
		},
		{
			Phrase: "each authorization server is https or on a loopback address, and so is any URL that its metadata has as:", Traits: isolated,
			Bind: func(w *scenario.Written) (func(*judge.Case) error, error) {
				if w.Table == nil {
					return nil, errors.New("the step takes a table of members")
				}
				return func(c *judge.Case) error {
					return ofRun(c).checkIssuers(func(t *judge.Tally, i issuer) { isSecure(t, i, slices.Concat(w.Table...)) })
				}, nil
			},
		},
	}
}

func issuerSubjects() []grammar.Subject {
	return []grammar.Subject{subject("authorization server",
		`Each that the protected resource metadata lists, or in 2025-03-26 the server's origin. "$" is the metadata at its well-known URLs.`, grammar.JSON|grammar.HTTP,
		func(q inquiry) (grammar.Selection, error) {
			issuers, err := q.issuersToJudge()
			var reached []grammar.Item
			for _, i := range issuers {
				if item := i.item(); i.obstacle == nil {
					item.Place.Subject = i.subject()
					reached = append(reached, item)
				}
			}
			return grammar.Selection{Items: slices.Values(reached), None: "no authorization server could be reached"}, err
		})}
}

func issuerPredicates() []grammar.Predicate {
	return []grammar.Predicate{{
		Term: grammar.Term{
			Phrase: "has the grant {string}",
			Help:   `An authorization server has it in "grant_types_supported". No list stands for "authorization_code" and "implicit".`,
		},
		Looks: grammar.JSON,
		Build: func(args []grammar.Arg) (grammar.Test, error) {
			return grammar.ValueTest("metadata with the grant "+args[0].Written, flaw.WrongValue, func(value any) bool {
				grants := tree.AsObject(value).Array("grant_types_supported")
				if len(grants) == 0 {
					grants = []any{"authorization_code", "implicit"} // the default of RFC 8414
				}
				return slices.Contains(grants, any(args[0].Text))
			}), nil
		},
	}}
}

// issuerAtOrigin is the authorization server of 2025-03-26, which has no resource metadata.
func (q inquiry) issuerAtOrigin() issuer {
	origin := oauthmeta.Origin(q.endpoint())
	return issuer{q.lookUp(oauthmeta.IssuerURLs(webURL(origin))[:1], issuerMembers), origin}
}

func (q inquiry) issuers() (issuers []issuer, err error) {
	if q.Revision < protocol.Rev20250618 {
		return []issuer{q.issuerAtOrigin()}, nil
	}
	p, err := q.protection()
	if err != nil {
		return nil, err
	}
	resource := q.resourceMetadata(p)
	listed := resource.body.Array("authorization_servers")
	if q.All = len(listed) <= maxIssuers; !q.All {
		q.Remark(fmt.Sprintf("checked the first %d of %d authorization servers", maxIssuers, len(listed)))
	}
	for _, value := range listed[:min(len(listed), maxIssuers)] {
		if name, _ := value.(string); webURL(name) != nil && !strings.ContainsAny(name, "?#") {
			found := q.lookUp(oauthmeta.IssuerURLs(webURL(name)), issuerMembers)
			if found.reply.Exchange == nil {
				found.reply = resource.reply // the evidence is then where it is listed
			}
			issuers = append(issuers, issuer{found, name})
		}
	}
	if issuers == nil {
		return nil, cmp.Or(resource.obstacle, scenario.Skip("no authorization server is named"))
	}
	return issuers, nil
}

// issuersToJudge is issuers for a step that judges them. One that is out of reach hides no flaw of another.
func (q inquiry) issuersToJudge() ([]issuer, error) {
	issuers, err := q.issuers()
	for _, i := range issuers {
		q.Cite(i.reply)
		if q.JudgeSubject(i.subject()); i.body == nil {
			q.Miss(i.subject())
			err = cmp.Or(err, q.Postpone(i.obstacle))
		}
	}
	return issuers, err
}

// checkIssuers runs a check, which calls See for each server that it could judge.
func (q inquiry) checkIssuers(check func(*judge.Tally, issuer)) error {
	issuers, err := q.issuersToJudge()
	if err != nil {
		return err
	}
	var t judge.Tally
	for _, i := range issuers {
		check(&t, i)
	}
	return q.Conclude(t, "no authorization server has metadata")
}

func namesItself(t *judge.Tally, i issuer) {
	if i.body == nil {
		return
	}
	if t.See(); i.body.Text("issuer") != i.name {
		i.flag(t, judge.MissingOr(flaw.WrongValue, "$", i.body, "issuer"), "issuer "+tree.Show(i.name), i.body.Describe("issuer"))
	}
}

func isSecure(t *judge.Tally, i issuer, members []string) {
	t.See()
	addresses := map[string]string{"$.issuer": i.name}
	for _, name := range members {
		addresses["$."+name] = i.body.Text(name)
	}
	for path, address := range addresses {
		if u := webURL(address); u != nil && u.Scheme != "https" && !isLocal(u) {
			i.flag(t, flaw.WrongValue.At(path), "https", address)
		}
	}
}
