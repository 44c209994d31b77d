package traffic

import "slices"

// Evidence is a piece of traffic that a report can show.
type Evidence interface {
	// Shown returns a request, which may be nil, and what came back for it.
	Shown() (*Exchange, []*Frame)
}

// IsConfirmed reports whether evidence is of a request that a run has sent by itself, to show a bug. It may be nil.
func IsConfirmed(evidence Evidence) bool {
	switch e := evidence.(type) {
	case *Call:
		return e.Exchange.Confirmed
	case *Message:
		return e.Answers != nil && e.Answers.Exchange.Confirmed
	}
	return false
}

// ReadAhead is all that the redactor looks at of a long text, and spares copying the rest.
const ReadAhead = 20 << 10

// Shown implements Evidence.
func (e *Exchange) Shown() (*Exchange, []*Frame) {
	frames := slices.Clone(e.Frames)
	for _, call := range e.Calls {
		if call.Response != nil && call.Response.Frame.Exchange != e {
			frames = append(frames, call.Response.Frame)
		}
		if final := call.Response.Final(); final != nil && final.Carrier != nil {
			frames = append(frames, final.Frame)
		}
	}
	return e, slices.Compact(frames)
}

// Shown implements Evidence.
func (f *Frame) Shown() (*Exchange, []*Frame) {
	cause := f.Exchange
	if len(f.Messages) > 0 && f.Messages[0].Answers != nil && cause == nil {
		cause = f.Messages[0].Answers.Exchange
	}
	if cause == nil && f.IsPrint() {
		cause = f.Session.Polluter
	}
	return cause, []*Frame{f}
}

// Shown implements Evidence.
func (m *Message) Shown() (*Exchange, []*Frame) {
	if m.Carrier != nil {
		return m.Answers.Exchange, []*Frame{m.Answers.Response.Frame, m.Frame}
	}
	return m.Frame.Shown()
}

// Shown implements Evidence.
func (c *Call) Shown() (*Exchange, []*Frame) { return c.Exchange.Shown() }
