package probe

// HangUp stops reading an HTTP reply, and sends no cancellation.
func (p *Pending) HangUp() { p.hangUp() }
