package protocol

// RequestIDs returns the ids of the requests in a message or a batch. oneWay is set when text is
// well formed and holds no request, so that nothing answers it. Malformed text has no ids,
// yet may be answered with an error.
func RequestIDs(text []byte) (ids []ID, oneWay bool) {
	messages, _ := DecodeBatch(text)
	for _, m := range messages {
		if m.IsRequest() {
			ids = append(ids, m.ID)
		}
	}
	return ids, len(messages) > 0 && len(ids) == 0
}
