package traffic

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpconform/mcp-conform/protocol"
)

// match finds the call that a response answers: by its id, or failing that by where it arrived.
func (s *Session) match(response *Message) {
	call := s.callFor(response)
	switch response.Answers = call; {
	case call == nil && response.Frame.Exchange != nil && !response.Frame.Exchange.Succeeded():
		// The body of an HTTP error is about its own request, such as a GET.
	case call == nil:
		s.strays = append(s.strays, response)
	case call.Response != nil && call.Response.ID != call.ID && response.ID == call.ID:
		call.Response.Answers, call.Response = nil, response // the earlier one was a stray after all
		s.learn(call.Method, response.Result())
	case call.Response == nil:
		call.Response = response
		s.learn(call.Method, response.Result())
	default:
		response.Repeat, s.lastRepeat = true, response.Frame.Seq
	}
}

func (s *Session) callFor(response *Message) *Call {
	var carried []*Call // the calls whose HTTP reply this is
	if exchange := response.Frame.Exchange; exchange != nil {
		carried = exchange.Origin().Calls
	}
	if i := slices.IndexFunc(carried, func(c *Call) bool { return c.IsRequest() && c.ID == response.ID }); i >= 0 {
		return carried[i]
	}
	if waiting := s.shadowed[response.ID]; len(waiting) > 0 {
		s.shadowed[response.ID] = waiting[1:]
		return waiting[0]
	}
	if call := s.byID[response.ID]; call != nil && (call.Response == nil || len(carried) != 1 || carried[0].Response != nil) {
		return call
	}
	if len(carried) == 1 {
		return carried[0]
	}
	if call := s.byID[retyped(response.ID)]; call != nil && call.Response == nil {
		return call
	}
	return nil
}

// retyped turns "1" into 1 and 1 into "1".
func retyped(id protocol.ID) (other protocol.ID) {
	digits, isString := strings.CutPrefix(id.String(), `"`)
	if !isString {
		return protocol.StringID(digits)
	}
	_ = other.UnmarshalJSON([]byte(strings.TrimSuffix(digits, `"`))) // stays zero if it is no number
	return other
}

// Stray returns a response that came after the call, fits no request, and is not
// explained as the answer to a notification. Call it inside Inspect.
func (c *Call) Stray() *Message {
	s := c.Exchange.Session
	if len(s.strays) == 0 || slices.ContainsFunc(s.Calls, func(other *Call) bool {
		// An earlier probe with an odd id is the likelier owner, unless it has had a stray response already.
		isBetween := func(stray *Message) bool {
			return other.Exchange.Seq < stray.Frame.Seq && stray.Frame.Seq < c.Exchange.Seq
		}
		return other.Exchange.Seq < c.Exchange.Seq && other.Exchange.Negative() && other.IsRequest() && other.Response == nil &&
			!slices.ContainsFunc(s.strays, isBetween)
	}) {
		return nil
	}
	for _, stray := range s.strays {
		if stray.Frame.Seq > c.Exchange.Seq && (!stray.ID.IsZero() || !s.followsNotification(stray)) {
			return stray
		}
	}
	return nil
}

// FirstStray is Stray for a response that may as well be that to something else.
func (c *Call) FirstStray() *Message {
	for _, stray := range c.Exchange.Session.strays {
		if stray.Frame.Seq > c.Exchange.Seq {
			return stray
		}
	}
	return nil
}

// MayBeMisrouted reports whether the call is unanswered, while another has had a second response since. Call it inside Inspect.
func (c *Call) MayBeMisrouted() bool {
	return c.IsRequest() && c.Response == nil && c.Exchange.Session.lastRepeat > c.Exchange.Seq
}

// followsNotification reports whether the server may still have been working on a
// notification when it sent stray: no later request had been answered by then.
func (s *Session) followsNotification(stray *Message) bool {
	for _, call := range slices.Backward(s.Calls) {
		switch {
		case call.Exchange.Seq > stray.Frame.Seq:
		case !call.IsRequest():
			return true
		case call.AnsweredBefore(stray.Frame.Seq):
			return false
		}
	}
	return false
}

// settledBefore returns the Seq of the last request that had been answered when the last
// notification ahead of stray was sent. What the client sent before that has been dealt with.
func (s *Session) settledBefore(stray *Message) int {
	notified := 0
	for _, call := range slices.Backward(s.Calls) {
		if call.IsNotification() && call.Exchange.Seq < stray.Frame.Seq {
			notified = max(notified, call.Exchange.Seq)
		} else if call.IsRequest() && call.AnsweredBefore(notified) {
			return call.Exchange.Seq
		}
	}
	return 0
}

// settle gives each stray response to the call that most likely caused it. That can only
// be told at the end, when it is known which requests got no other answer.
func (s *Session) settle() {
	for _, stray := range s.strays {
		if stray.Frame.isAside() {
			continue
		}
		var cause *Call
		unparsed, settled := stray.ErrorCode() == protocol.CodeParseError, s.settledBefore(stray)
		for _, call := range s.Calls {
			if call.Exchange.Seq > stray.Frame.Seq {
				break
			}
			if call.IsUnreadable() && call.Exchange.Seq < settled && !unparsed {
				continue
			}
			awaited := call.Response == nil && call.CancelledAt == 0 && call.Method != protocol.MethodListen
			if awaited && (call.IsRequest() || call.IsUnreadable()) {
				cause, call.Response = call, stray
				break
			}
			// A server that cuts a long or split message into pieces fails to parse each.
			garbled := call.IsUnreadable() || unparsed && call.Exchange.Negative() && call.IsRequest()
			if garbled || call.IsNotification() && stray.ID.IsZero() && (cause == nil || cause.IsNotification()) {
				cause = call
			}
		}
		stray.Answers = cause
	}
	s.strays = nil
}

// wasCutOff holds for the start of a response that the process was still writing when it ended.
func (s *Session) wasCutOff(last *Frame) bool {
	return last.Messages == nil && last.Unterminated && bytes.HasPrefix(last.Raw, []byte(`{`)) && isIncomplete(last.Raw) &&
		slices.ContainsFunc(s.Calls, func(c *Call) bool {
			return c.IsRequest() && c.Response == nil && c.GaveUp == "" && c.Method != protocol.MethodListen
		})
}
