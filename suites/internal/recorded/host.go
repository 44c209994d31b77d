package recorded

import (
	"bytes"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpconform/mcp-conform/internal/loosejson"
	"github.com/mcpconform/mcp-conform/internal/traffic"
	"github.com/mcpconform/mcp-conform/transport/sse"
	"github.com/mcpconform/mcp-conform/transport/transcript"
)

// withoutHostsDoing removes what would look like the server's fault and is not: refusals of
// credentials, and output that a hang-up, a signal or the end of the recording cut short.
// A run waits for what it asks and marks what it provokes, so its traffic stays as it is.
func withoutHostsDoing(entries []traffic.Entry) []traffic.Entry {
	type channel struct {
		session *traffic.Session
		stream  int
	}
	var (
		refused    = map[channel]bool{}
		deleted    = map[*traffic.Session]bool{}
		lastOutput = map[channel]int{}
		ending     = map[channel]string{}
	)
	for i, entry := range entries {
		switch on := (channel{entry.Session, entry.Stream}); {
		case entry.Kind == transcript.Received:
			lastOutput[on] = i
		case entry.Kind == transcript.Ended:
			if deleted[entry.Session] && entry.Note == transcript.EndedByServer {
				entries[i].Note = transcript.EndedByClient // it asked for the session to end
			}
			ending[on] = entries[i].Note
		case entry.Session.Probe:
		case entry.Method == http.MethodDelete:
			deleted[entry.Session] = true
		case entry.Status == http.StatusUnauthorized || entry.Status == http.StatusForbidden:
			refused[on] = true
		}
	}
	for on, i := range lastOutput {
		last := &entries[i]
		switch note := ending[on]; {
		case note == transcript.EndedByServer, last.Session.Probe && note != "":
		case on.stream != 0 && isPartOfBody(last.Data), on.stream == 0 && isPartOfLine(last.Data, note != ""):
			last.Data = nil
		}
	}
	return slices.DeleteFunc(entries, func(entry traffic.Entry) bool {
		return refused[channel{entry.Session, entry.Stream}] || entry.Kind == transcript.Received && len(entry.Data) == 0
	})
}

func isPartOfBody(piece []byte) bool {
	event, _ := sse.Parse(piece)
	return event.CutOff && !isJSON(piece)
}

// isPartOfLine lets a whole message stand if the process has ended, since its newline is then known to be missing.
func isPartOfLine(piece []byte, ended bool) bool {
	return !bytes.HasSuffix(piece, []byte("\n")) && (!ended || bytes.HasPrefix(piece, []byte("{")) && !isJSON(piece))
}

func isJSON(text jsontext.Value) bool {
	return text.IsValid(loosejson.Syntax)
}
